"""`webnn-spec review`"""

import argparse
import os

from webnn_spec.commands.options import (
    SPEC_HELP,
    add_format,
    add_kernels,
    add_no_errata,
    add_only,
    add_strict,
    add_summary,
    append_summary,
    base_from,
    kernels_from,
    spec_from,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help=SPEC_HELP.partition(" (")[0])
    parser.add_argument("--base", metavar="SPEC", help="the text before the change (default: the pin)")
    add_no_errata(parser)
    add_only(parser, "only this operation")
    add_strict(parser)
    add_kernels(parser, has_base=True)
    add_format(parser, "sarif", "github", "markdown")
    add_summary(parser)


def run(options: argparse.Namespace) -> int:
    from webnn_spec.pull_request.formats import render
    from webnn_spec.pull_request.review import review
    from webnn_spec.settings import waivers_of

    base, spec = base_from(options.base, options.spec, errata=options.errata), spec_from(options)
    append_summary(options, "")
    kernels, waivers = kernels_from(options, spec, base), waivers_of(spec, base)
    result = review(
        base, spec, only=options.only, kernels=kernels, waivers=waivers, workers=os.cpu_count() or 1
    )
    append_summary(options, render(result, "markdown"))
    print(render(result, options.format))
    return 0 if result.passes(strict=options.strict) else 1
