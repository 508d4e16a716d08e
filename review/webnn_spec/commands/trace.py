"""`webnn-spec trace`"""

import argparse
import json
import sys
from pathlib import Path

from webnn_spec.commands.options import (
    add_format,
    add_kernels,
    add_spec,
    kernels_from,
    note_emulated,
    scripts_for,
    spec_from,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("case", metavar="CASE", help="a file with a case or several, or - for standard input")
    parser.add_argument("--name", metavar="TEXT", default="", help="only the cases whose name contains TEXT")
    parser.add_argument(
        "--setup", action="store_true", help="also show the steps that set up and run the graph"
    )
    add_spec(parser, "--spec")
    add_kernels(parser)
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    from dataclasses import asdict

    from webnn_generator.problems import UnusableInput
    from webnn_spec.analysis.trace.text import as_text
    from webnn_spec.analysis.trace.traces import trace_case
    from webnn_spec.engine.case_files import parse_cases, read_cases
    from webnn_spec.engine.reference import compile_spec
    from webnn_spec.engine.runner import Runner
    from webnn_spec.engine.verdicts import judge
    from webnn_spec.rendering.terminal import printable

    if options.case == "-":
        cases = parse_cases(sys.stdin.buffer.read(), "standard input")
    else:
        cases = [case for _, case in read_cases(Path(options.case))]
    cases = [case for case in cases if "skip" not in case and options.name in str(case["name"])]
    if not cases:
        named = f" whose name contains {options.name!r}" if options.name else ""
        raise UnusableInput(f"{options.case}: there is no case to run{named}")
    spec = spec_from(options)
    kernels = kernels_from(options, spec)
    reference, scripts = (
        compile_spec(spec, instrumented=True, kernels=kernels),
        scripts_for(spec, kernels, cases),
    )
    runner, traces, has_failed = Runner(reference.module, scripts=scripts), [], False
    note_emulated(reference.api, cases)
    for position, case in enumerate(cases):
        trace, problem = (
            trace_case(reference, case, with_setup=options.setup, scripts=scripts),
            judge(runner, case),
        )
        has_failed |= problem is not None
        if options.format == "json":
            traces.append({**asdict(trace), "failure": problem})
            continue
        print("\n" * bool(position) + as_text(trace))
        if problem and "expect" in case:
            print(printable(f"FAIL: {problem}"))
    if options.format == "json":
        print(json.dumps({"traces": traces}, indent=2))
    return 1 if has_failed else 0
