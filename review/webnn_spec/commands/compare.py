"""`webnn-spec compare`"""

import argparse
import json
import sys
from contextlib import AbstractContextManager, closing
from pathlib import Path

from webnn_spec.commands.options import add_format, add_kernels, add_only, add_spec, kernels_from, spec_from

_GRAPHS_FOR_AN_OPERATOR, _LEAST_GRAPHS = 95, 1200
_MOST_GRAPHS = 100_000


def default_count_of_graphs(operators: int) -> int:
    return max(_GRAPHS_FOR_AN_OPERATOR * operators, _LEAST_GRAPHS)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--browser", metavar="PATH", help="a Chromium to start (default: Chrome or Edge)")
    where.add_argument("--serve", action="store_true", help="print an address to open in any browser")
    where.add_argument(
        "--command", metavar="CMD", dest="adapter", help="a program to start, in place of a browser"
    )
    parser.add_argument(
        "--browser-flag",
        metavar="FLAG",
        action="append",
        default=[],
        help="passed on to the browser, as in --browser-flag=--enable-features=WebNNOnnxRuntime",
    )
    parser.add_argument(
        "--device", choices=["cpu", "gpu", "npu"], help="the device to request; a browser may use another"
    )
    parser.add_argument(
        "--script",
        metavar="FILE.js",
        type=Path,
        help="a script that the page loads first, such as a polyfill",
    )
    parser.add_argument(
        "--cases",
        metavar="CASES",
        type=Path,
        action="extend",
        nargs="+",
        help="run these instead of the suite: case files, folders of them, or a report's witnesses",
    )
    parser.add_argument(
        "--each-operator", action="store_true", help="judge each operator of --cases by itself"
    )
    parser.add_argument(
        "--graphs",
        metavar="N",
        type=int,
        help=f"seeded graphs to add (default: {_GRAPHS_FOR_AN_OPERATOR} an operator "
        f"and at least {_LEAST_GRAPHS}, or none with --cases)",
    )
    parser.add_argument(
        "--public", action="store_true", help="only count the crashes, and leave out their witnesses"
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
    from webnn_spec.compare.adapter import Adapter
    from webnn_spec.compare.answers import Implementation, is_browser_crash
    from webnn_spec.compare.browser import opened
    from webnn_spec.compare.changes import changes_since
    from webnn_spec.compare.comparison import Comparison
    from webnn_spec.compare.report import cases_in, read_report, without_crashes
    from webnn_spec.compare.tabs import DrivenTab, UsersTab
    from webnn_spec.engine.case_files import write_cases
    from webnn_spec.engine.reference import compile_spec
    from webnn_spec.rendering.formats import render
    from webnn_spec.writing import require_writable

    _check(options)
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
    opening: AbstractContextManager[Implementation]
    if options.adapter is not None:
        opening = closing(Adapter(options.adapter, seconds))
    else:
        tab = UsersTab() if options.serve else DrivenTab(options.browser, options.browser_flag)
        opening = opened(tab, script=options.script, device=options.device, seconds=seconds)
    with opening as implementation:
        comparison = Comparison(reference, implementation)
        if options.each_operator:
            for case in cases:
                comparison.add_each_operator(case, options.only)
        elif cases:
            comparison.add_cases(cases)
        by_default = 0 if cases else default_count_of_graphs(len(operators))
        graphs = by_default if options.graphs is None else options.graphs
        comparison.add_generated(
            () if cases else operators, graphs, operators if options.only else (), kernels
        )
        if not cases:
            comparison.add_errata(options.only)
            comparison.add_choices(options.only)
        report = changes_since(comparison, base, options.only) if base else comparison.report()
    status = 1 if report["disagreements"] or report.get("gone") else 0
    report |= {"device": options.device} if options.adapter is None else {}
    witnesses = [finding.shrunk for finding in comparison.findings]
    if options.public:
        report = without_crashes(report)
        witnesses = [each for each in witnesses if not is_browser_crash(vars(each.answer))]
    if options.format == "json":
        print(json.dumps(report, indent=2))
        if report["crashes"]:
            print(formats.PRIVATE, file=sys.stderr)
    else:
        print(render(formats.as_document(spec, report), options.format))
    if options.out:
        write_cases(options.out, (each.case for each in witnesses))
    return status


def _check(options: argparse.Namespace) -> None:
    from webnn_generator.problems import UnusableInput

    if options.timeout is not None and not 0 < options.timeout <= 86_400:
        raise UnusableInput("--timeout must be more than 0 seconds, and at most a day")
    if not 0 <= (options.graphs or 0) <= _MOST_GRAPHS:
        raise UnusableInput(f"--graphs must be from 0 to {_MOST_GRAPHS}")
    if options.each_operator and not options.cases:
        raise UnusableInput("--each-operator needs --cases, such as a saved graph")
    if options.adapter is not None and (options.script or options.device):
        raise UnusableInput("--script and --device are for a browser, and cannot be used with --command")
    if options.browser_flag and (options.serve or options.adapter is not None):
        raise UnusableInput("--browser-flag is for a browser that compare starts itself")
