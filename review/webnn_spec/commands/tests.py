"""`webnn-spec tests`"""

import argparse
import json
from functools import partial
from itertools import zip_longest
from pathlib import Path

from webnn_spec.commands.options import (
    add_format,
    add_kernels,
    add_only,
    add_spec,
    kernels_from,
    note_emulated,
    spec_from,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the folder to write into")
    parser.add_argument(
        "--as",
        dest="form",
        choices=["cases", "wpt"],
        default="cases",
        help="case files (the default), or files for the folder webnn/ of web-platform-tests",
    )
    add_only(parser, "only this operator")
    parser.add_argument(
        "--missing-from",
        metavar="CASES",
        type=Path,
        action="append",
        help="only the cases that reach a step, branch or condition which these do not (repeatable)",
    )
    parser.add_argument(
        "--graphs",
        metavar="N",
        type=int,
        help="add N seeded graphs of several operators (default: two for each operator, if all are written)",
    )
    add_kernels(parser)
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    from webnn_generator.problems import UnusableInput
    from webnn_generator.specs import Spec, pinned_model
    from webnn_spec.analysis.coverage.measures import Coverage
    from webnn_spec.analysis.coverage.points import chosen_operators
    from webnn_spec.analysis.coverage.report import point_as_json, point_as_line
    from webnn_spec.check.scope import changed_operations
    from webnn_spec.engine.case_files import read_cases
    from webnn_spec.engine.programs import Program
    from webnn_spec.engine.reference import compile_spec
    from webnn_spec.folders import require_folder, write_folder
    from webnn_spec.rendering.terminal import counted, note, printable
    from webnn_spec.suite.case_files import case_files, is_file_of
    from webnn_spec.suite.suites import hits_of, reached_by, suite_parts, unreached
    from webnn_spec.suite.synthesis import GRAPHS, Test
    from webnn_spec.suite.wpt_files import wpt_files

    existing = [case for path in options.missing_from or () for _, case in read_cases(path)]
    spec = spec_from(options)
    kernels = kernels_from(options, spec)
    operators = chosen_operators(spec, options.only)
    if spec.is_proposal and not options.only:
        proposed = changed_operations(Spec(pinned_model(), spec.errata), spec)
        operators = [operator for operator in operators if operator in proposed]
    is_whole = not (options.only or spec.is_proposal)
    graphs = 2 * len(operators) * (is_whole and not existing) if options.graphs is None else options.graphs
    if graphs < 0:
        raise UnusableInput("--graphs: the number must not be negative")
    replaces = partial(is_file_of, options.form, None if is_whole else [*operators, *[GRAPHS] * bool(graphs)])
    require_folder(options.out, replaces)
    reference = compile_spec(spec, instrumented=True, kernels=kernels)
    reached = reached_by(reference, existing)
    wanted = unreached(reference, operators, reached)
    as_files = partial(wpt_files, reference) if options.form == "wpt" else case_files
    tests: list[Test] = []
    problems: dict[str, str] = {}
    sized = 0
    with suite_parts(reference, kernels, operators, graphs) as parts:
        for operator, part in zip_longest(operators, parts):
            kept = [
                t for t in part.tests if not (operator and options.missing_from and wanted.isdisjoint(t.hits))
            ]
            writable = [t for t in kept if not (options.form == "wpt" and Program.of(t.case).has_sizes)]
            tests += writable
            sized += len(kept) - len(writable)
            problems |= {operator: part.problem} if part.problem else {}
            if operator:  # at once, so that a run that is stopped keeps it
                write_folder(
                    options.out, as_files(writable), replaces=partial(is_file_of, options.form, [operator])
                )
    write_folder(options.out, as_files(tests), replaces=replaces)

    emulated = note_emulated(reference.api, (test.case for test in tests if test.has_values))
    if sized:
        note(f"{counted(sized, 'case')} that run a dynamic dimension can be written only as cases")
    for operator, problem in problems.items():
        note(f"{operator} has no value cases: {problem}")
    coverage = Coverage(reference, reached | hits_of(tests), operators)
    branches, missed = coverage.tally("branch"), [p for p in coverage.missed() if p.kind == "branch"]
    if options.format == "json":
        report = {
            "cases": len(tests),
            "branches": branches.total,
            "covered": branches.covered,
            "uncovered": [point_as_json(coverage, point) for point in missed],
            "open": [point_as_json(coverage, point) for point in coverage.open],
            "without_values": problems,
            "emulated": emulated,
        }
        print(json.dumps(report, indent=2))
        return 0
    for point in missed:
        print(printable(f"{point.algorithm}: {point_as_line(coverage, point)}"))
    together = ", together with the existing cases" * bool(options.missing_from)
    print(f"{options.out}: {counted(len(tests), 'case')}; branches covered{together}: {branches}")
    return 0
