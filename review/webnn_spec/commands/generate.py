"""`webnn-spec generate`"""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from webnn_spec.commands.options import add_format, add_spec, spec_from

if TYPE_CHECKING:
    from webnn_generator.specs import Spec


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    parser.add_argument(
        "--target",
        choices=("python", "javascript", "rust"),
        default="python",
        help="python, the default, is the whole reference; the others are validation and shapes",
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="default: generated, or generated/TARGET for another target"
    )
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if DIR is stale")
    parser.add_argument("--show", action="store_true", help="print the code of the steps that SPEC defines")
    parser.add_argument("--watch", action="store_true", help="run again each time that SPEC is saved")
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    from webnn_spec.watcher import watch

    return watch(options.spec, lambda: _generate(options)) if options.watch else _generate(options)


def _generate(options: argparse.Namespace) -> int:
    from webnn_spec.folders import stale_files, write_folder
    from webnn_spec.generation import counts, package_files, unread_parts
    from webnn_spec.rendering.terminal import printable

    spec = spec_from(options)
    if options.target == "python":
        files, unread = package_files(spec), unread_parts(spec)
        folder = (options.out or Path("generated")) / "webnn_ref"
    else:
        from webnn_spec.packages import target_files

        files, unread = target_files(spec, options.target)
        folder = options.out or Path("generated", options.target)
    stale = stale_files(folder, files) if options.check else []
    if not options.check:
        write_folder(folder, files)
    for part in unread:
        place = f"{part.algorithm}, step {part.step}" if part.step else part.algorithm
        print(
            printable(f"{spec.file_of(part.span)}:{part.span.line}: {place}: {part.problem}"), file=sys.stderr
        )
    for name in stale:
        print(f"{folder / name} is stale", file=sys.stderr)
    figures = counts(spec)
    if options.format == "json":
        unparsed = [
            {"algorithm": part.algorithm, "step": part.step, "line": part.span.line, "message": part.problem}
            for part in unread
        ]
        print(json.dumps({**figures, "unparsed": unparsed, "stale": stale}, indent=2))
    else:
        if options.show:
            own = _own_modules(spec)
            print(
                *(text for name, text in files.items() if re.sub(r"^src/|\.\w+$", "", name) in own), sep="\n"
            )
        print(
            f"{folder}: {figures['operators']} operators, {figures['algorithms']} algorithms, "
            f"{figures['steps']} steps ({figures['compiled']} compiled, {figures['host']} host, "
            f"{len(unread)} unparsed), {figures['errata']} errata"
        )
    return 1 if unread or stale else 0


def _own_modules(spec: "Spec") -> list[str]:
    from webnn_generator.python.layout import Layout

    return [
        f"steps/{module}"
        for module, functions in Layout(spec.core).modules.items()
        if any(spec.resolved.by_name[one.name].span.in_proposal == spec.is_proposal for one in functions)
    ]
