"""`webnn-spec check`"""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from webnn_spec.commands.options import add_format, add_kernels, add_only, add_spec, spec_from

if TYPE_CHECKING:
    from webnn_spec.check.report import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    add_only(parser, "only this operation")
    parser.add_argument("--base", metavar="SPEC", help="report only what this spec does not have")
    parser.add_argument("--static", action="store_true", help="only the rules that run nothing")
    parser.add_argument("--watch", action="store_true", help="check again whenever SPEC is saved")
    add_kernels(parser)
    add_format(parser, "sarif", "github", "markdown")
    parser.add_argument(
        "--summary", metavar="FILE", type=Path, help="also append the Markdown report to FILE"
    )


def run(options: argparse.Namespace) -> int:
    from webnn_generator.specs import open_spec
    from webnn_spec.check.checker import check
    from webnn_spec.check.families import FAMILIES
    from webnn_spec.check.formats import render
    from webnn_spec.check.progress import ProgressBar
    from webnn_spec.watcher import watch

    base = open_spec(options.base, errata=options.errata) if options.base else None
    if options.summary:
        options.summary.touch()  # so that a bad path is refused before the work
    # By the kernels' text, since new kernels make an earlier report void.
    latest: dict[bytes, Report] = {}

    def answer() -> int:
        kernels = Path(options.kernels).read_bytes() if options.kernels else b""
        with ProgressBar() as observer:
            report = check(
                spec_from(options),
                only=options.only,
                base=base,
                since=latest.get(kernels),
                kernels=options.kernels,
                workers=os.cpu_count() or 1,
                observer=observer,
                families=["static"] if options.static else FAMILIES,
            )
        latest.clear()
        latest[kernels] = report
        if options.summary:
            with options.summary.open("a", encoding="utf-8") as summary:
                summary.write(render(report, "markdown") + "\n\n")
        print(render(report, options.format))
        return 1 if report.findings else 0

    return watch(options.spec, answer, also=[options.kernels]) if options.watch else answer()
