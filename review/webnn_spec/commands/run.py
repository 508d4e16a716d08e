"""`webnn-spec run`"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from webnn_spec.commands.options import (
    add_format,
    add_kernels,
    add_only,
    add_spec,
    kernels_from,
    note_emulated,
    scripts_for,
    spec_from,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cases", metavar="CASES", nargs="+", type=Path, help="case files, or folders of them")
    add_spec(parser, "--spec")
    add_kernels(parser)
    parser.add_argument(
        "--limits", metavar="PROFILE", help='"required", or a JSON file that holds an opSupportLimits()'
    )
    parser.add_argument(
        "--coverage", action="store_true", help="show which steps, branches and conditions the cases reach"
    )
    parser.add_argument(
        "--mutants", action="store_true", help="show the mutants of the steps that no case catches"
    )
    parser.add_argument("--strict", action="store_true", help="warn of options that the spec does not have")
    add_only(parser, "measure only this operator's steps")
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    from webnn_generator.problems import UnusableInput
    from webnn_spec.analysis.coverage.points import Hit, chosen_operators
    from webnn_spec.analysis.coverage.recorder import judge_and_record
    from webnn_spec.engine.case_files import read_cases
    from webnn_spec.engine.misspellings import Misspelling, misspellings_in
    from webnn_spec.engine.reference import compile_spec
    from webnn_spec.engine.runner import Runner
    from webnn_spec.engine.verdicts import judge
    from webnn_spec.inspection.limits import refusals_in
    from webnn_spec.inspection.options import warn_of_unknown_options
    from webnn_spec.rendering.progress import with_progress
    from webnn_spec.rendering.terminal import printable
    from webnn_spec.suite.choices import why_open

    is_measured = options.coverage or options.mutants
    if options.only and not is_measured:
        raise UnusableInput("--only needs --coverage or --mutants")
    if options.limits and options.mutants:
        raise UnusableInput(
            "--mutants cannot be used with --limits, which would refuse calls in a check's place"
        )
    cases = [(path, case) for named in options.cases for path, case in read_cases(named)]
    live = [(path, case) for path, case in cases if "skip" not in case]
    spec = spec_from(options)
    kernels = kernels_from(options, spec)
    reference = compile_spec(spec, instrumented=is_measured, kernels=kernels)
    operators = chosen_operators(reference.spec, options.only)
    runner = Runner(reference.module, options.limits, scripts_for(spec, kernels, [case for _, case in live]))
    failures, warnings, unchecked = [], [], 0
    hits: set[Hit] = set()
    ignored: list[str] = []
    if options.strict:
        warn_of_unknown_options(reference.api, ignored.append)
    for _, (path, case) in zip(with_progress([path.stem for path, _ in live], "running"), live, strict=True):
        problem, reached = (
            judge_and_record(runner, case) if options.coverage else (judge(runner, case), set())
        )
        hits |= reached
        misspellings = [
            *misspellings_in(reference.api, case),
            *(Misspelling(message, is_fatal=False) for message in ignored),
        ]
        ignored.clear()
        for misspelling in misspellings:
            warnings.append({"file": str(path), "name": case["name"], "message": misspelling.message})
            print(printable(f"warning: {path}: {case['name']}: {misspelling.message}"), file=sys.stderr)
        unchecked += not problem and (
            "expect" not in case or any(misspelling.is_fatal for misspelling in misspellings)
        )
        if problem:
            refusals = refusals_in(runner, case) if options.limits else []
            if reason := not refusals and why_open(runner, case):
                problem += f"; {reason}"
            more = {"refusals": refusals} if options.limits else {}
            failures.append({"file": str(path), "name": case["name"], "message": problem} | more)
            if options.format == "text":
                listed = [f"  {refusal}" for refusal in refusals if len(refusals) > 1]
                print("\n".join(map(printable, [f"FAIL {path}: {case['name']}: {problem}", *listed])))
    passed = len(live) - len(failures) - unchecked
    totals = {"passed": passed, "failed": len(failures), "skipped": len(cases) - len(live)}
    report: dict[str, Any] = {**totals, "unchecked": unchecked, "failures": failures, "warnings": warnings}
    report["emulated"] = note_emulated(reference.api, (case for _, case in live))
    lines: list[str] = []
    if options.coverage:
        from webnn_spec.analysis.coverage import report as coverage_report
        from webnn_spec.analysis.coverage.measures import Coverage

        coverage = Coverage(reference, hits, operators)
        report["coverage"] = coverage_report.as_json(coverage)
        lines += coverage_report.as_lines(coverage)
    if options.mutants:
        from webnn_spec.analysis.mutation import report as mutation_report
        from webnn_spec.analysis.mutation.scores import try_mutants

        verdicts = try_mutants(reference, [case for _, case in live], operators, kernels)
        report["mutants"] = mutation_report.as_json(verdicts)
        lines += mutation_report.as_lines(verdicts, reference.spec)
    apart = f", {unchecked} unchecked (no expectation, or a misspelling)" if unchecked else ""
    lines.append(", ".join(f"{count} {word}" for word, count in totals.items()) + apart)
    print(json.dumps(report, indent=2) if options.format == "json" else "\n".join(map(printable, lines)))
    return 1 if failures else 0
