"""`webnn-spec diff`"""

import argparse
import json
from pathlib import Path

from webnn_generator.problems import UnusableInput
from webnn_spec.commands.options import add_format, add_kernels, add_no_errata, add_only

_MOST_EFFORT = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a .bs file, a folder with index.bs, a URL, or REV:PATH")
    parser.add_argument("new", metavar="NEW", nargs="?", help="likewise; given one spec, the pin is OLD")
    add_no_errata(parser)
    add_kernels(parser)
    add_only(parser, "only this method")
    parser.add_argument("--effort", metavar="N", type=int, default=1, help="try about N times as many calls")
    parser.add_argument(
        "--summary", metavar="FILE", type=Path, help="also append the Markdown report to FILE"
    )
    parser.add_argument("--exit-zero", action="store_true", help="exit with 0 even if something differs")
    add_format(parser, "markdown", "github")


def run(options: argparse.Namespace) -> int:
    from webnn_generator.specs import open_spec
    from webnn_spec.diff.comparison import compare
    from webnn_spec.diff.formats import as_annotations, as_json, as_markdown, as_text

    if not 1 <= options.effort <= _MOST_EFFORT:
        raise UnusableInput(f"--effort must be from 1 to {_MOST_EFFORT}")
    names = (None, options.old) if options.new is None else (options.old, options.new)
    old, new = (open_spec(name, errata=options.errata) for name in names)
    report = compare(
        old, new, only=options.only, effort=options.effort, kernels=options.kernels, parallel=True
    )
    if options.format == "json":
        print(json.dumps(as_json(report), indent=2))
    else:
        print({"text": as_text, "github": as_annotations}.get(options.format, as_markdown)(report))
    if options.summary:
        with options.summary.open("a", encoding="utf-8") as file:
            file.write(f"{as_markdown(report)}\n\n")
    return 1 if report.changes and not options.exit_zero else 0
