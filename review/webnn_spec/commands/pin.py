"""`webnn-spec pin`"""

import argparse
import json
import re
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from webnn_generator.problems import UnusableInput
from webnn_spec.commands.options import add_format

if TYPE_CHECKING:
    from webnn_spec.pinning.move import Move


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help="a .bs file, a folder with index.bs, a URL, or REV:PATH")
    parser.add_argument("--commit", metavar="HASH", help="SPEC's commit, if git or its URL cannot tell")
    parser.add_argument(
        "--project", metavar="DIR", type=Path, default=Path(), help="the checkout to change (default: .)"
    )
    parser.add_argument("--dry-run", action="store_true", help="report, and change nothing")
    parser.add_argument("--exit-zero", action="store_true", help="exit with 0 whatever is reported")
    add_format(parser, "markdown")


def run(options: argparse.Namespace) -> int:
    from webnn_generator.pin import UNKNOWN_COMMIT
    from webnn_generator.sources import commit_of
    from webnn_generator.specs import open_spec
    from webnn_spec.pinning.move import plan_move
    from webnn_spec.pinning.project import Project

    if options.commit is not None and not re.fullmatch(r"[0-9a-f]{7,64}", options.commit):
        raise UnusableInput("--commit must be a commit's hash, in lower-case hexadecimal")
    project = Project(options.project.resolve())
    move = plan_move(project, open_spec(options.spec), options.commit or commit_of(options.spec))
    output = _rendered(move, options.format, options.dry_run)
    if not options.dry_run:
        project.move(move.new, move.files, move.retired)
    if move.new.commit == UNKNOWN_COMMIT:
        print("note: the commit of SPEC is not known; give it with --commit", file=sys.stderr)
    print(output)
    return 1 if (move.report.changes or any(move.work.values())) and not options.exit_zero else 0


def _rendered(move: "Move", form: str, is_dry_run: bool) -> str:
    from webnn_spec.diff import formats
    from webnn_spec.pinning.move import TITLES
    from webnn_spec.rendering.document import Notes
    from webnn_spec.rendering.formats import render

    if form == "json":
        pins = {"old": asdict(move.old), "new": asdict(move.new)}
        return json.dumps(pins | move.work | formats.as_json(move.report), indent=2)
    verb = "would move" if is_dry_run else "has moved"
    state = (
        f"stays at {move.old.commit}"
        if move.new == move.old
        else f"{verb} from {move.old.commit} to {move.new.commit}"
    )
    changes = formats.as_document(move.report)
    work = [Notes(TITLES[key], items) for key, items in move.work.items()]
    summary = f"The pin {state} (sha256 {move.new.sha256}). {changes.summary}"
    return render(replace(changes, title="A new pin", summary=summary, parts=[*work, *changes.parts]), form)
