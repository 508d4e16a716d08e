"""`webnn-spec compare`"""

import argparse
import json
from pathlib import Path

from webnn_spec.commands.options import add_format, add_kernels, add_only, add_spec, kernels_from, spec_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--browser", metavar="PATH", help="a Chromium to start (default: Chrome or Edge)")
    where.add_argument("--serve", action="store_true", help="print an address to open in any browser")
    parser.add_argument("--device", choices=["cpu", "gpu", "npu"], help="default: the browser's choice")
    parser.add_argument("--script", metavar="FILE.js", type=Path, help="loads first, as a polyfill must")
    parser.add_argument(
        "--cases",
        metavar="CASES",
        type=Path,
        action="extend",
        nargs="+",
        help="run these instead of the suite: case files, folders of them, or a report's witnesses",
    )
    parser.add_argument(
        "--base", metavar="REPORT", type=Path, help="show what changed since this JSON report"
    )
    parser.add_argument(
        "--timeout", metavar="SECONDS", type=float, help="for one case (default: 10, or 120 for a graph)"
    )
    parser.add_argument("--out", metavar="FILE.json", type=Path, help="also write the witnesses as cases")
    add_only(parser, "only this operator")
    add_kernels(parser)
    add_format(parser, "markdown")


def run(options: argparse.Namespace) -> int:
    from webnn_generator.problems import UnusableInput
    from webnn_spec.analysis.coverage.points import chosen_operators
    from webnn_spec.compare import formats
    from webnn_spec.compare.browser import opened
    from webnn_spec.compare.changes import changes_since
    from webnn_spec.compare.comparison import Comparison
    from webnn_spec.compare.report import cases_in, read_report
    from webnn_spec.compare.tabs import DrivenTab, UsersTab
    from webnn_spec.engine.case_files import write_cases
    from webnn_spec.engine.reference import compile_spec
    from webnn_spec.rendering.formats import render
    from webnn_spec.writing import require_writable

    if options.timeout is not None and not 0 < options.timeout <= 86_400:
        raise UnusableInput("--timeout must be more than 0 seconds, and at most a day")
    base = options.base and read_report(options.base)
    if options.base and not base:
        raise UnusableInput(f"{options.base} is not a report of compare --format json")
    spec = spec_from(options)
    operators = chosen_operators(spec, options.only)
    cases = options.cases and cases_in(options.cases, options.only)
    kernels = kernels_from(options, spec)
    reference = compile_spec(spec, instrumented=True, kernels=kernels)
    seconds = options.timeout or (120 if any(len(case["calls"]) > 10 for case in cases or ()) else 10)
    if options.out:
        require_writable(options.out)
    tab = UsersTab() if options.serve else DrivenTab(options.browser)
    with opened(tab, script=options.script, device=options.device, seconds=seconds) as browser:
        comparison = Comparison(reference, browser)
        if cases:
            comparison.add_cases(cases)
        else:
            comparison.add_operators(operators, kernels)
            comparison.add_errata(options.only)
        report = changes_since(comparison, base, options.only) if base else comparison.report()
    report["device"] = options.device
    if options.format == "json":
        print(json.dumps(report, indent=2))
    else:
        print(render(formats.as_document(spec, report), options.format))
    if options.out:
        write_cases(options.out, (finding.shrunk.case for finding in comparison.findings))
    return 1 if report["disagreements"] or report.get("gone") else 0
