"""`webnn-spec diff`"""

import argparse
import json

from webnn_generator.problems import UnusableInput
from webnn_spec.commands.options import (
    add_format,
    add_kernels,
    add_no_errata,
    add_only,
    add_strict,
    add_summary,
    append_summary,
    base_from,
    kernels_from,
)

_MOST_EFFORT = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a .bs file, a folder with index.bs, a URL, or REV:PATH")
    parser.add_argument(
        "new", metavar="NEW", nargs="?", help="the new spec; if only one is given, OLD is the pin"
    )
    add_no_errata(parser)
    add_kernels(parser, has_base=True)
    add_only(parser, "only this method")
    parser.add_argument("--effort", metavar="N", type=int, default=1, help="try about N times as many calls")
    add_summary(parser)
    add_strict(parser)
    parser.add_argument("--exit-zero", action="store_true", help="exit with 0 even if something differs")
    add_format(parser, "markdown", "github")


def run(options: argparse.Namespace) -> int:
    from webnn_generator.specs import open_spec
    from webnn_spec.diff.comparison import compare
    from webnn_spec.diff.formats import as_document, as_json
    from webnn_spec.rendering.formats import render

    if not 1 <= options.effort <= _MOST_EFFORT:
        raise UnusableInput(f"--effort must be from 1 to {_MOST_EFFORT}")
    names = (None, options.old) if options.new is None else (options.old, options.new)
    old, new = base_from(*names, errata=options.errata), open_spec(names[1], errata=options.errata)
    kernels = kernels_from(options, new, old)
    append_summary(options, "")
    report = compare(old, new, only=options.only, effort=options.effort, kernels=kernels, parallel=True)
    document = as_document(report, new.source)
    print(
        json.dumps(as_json(report), indent=2)
        if options.format == "json"
        else render(document, options.format)
    )
    append_summary(options, render(document, "markdown"))
    return int(
        bool((report.changes and not options.exit_zero) or (options.strict and not report.is_complete))
    )
