"""`webnn-spec run`"""

import argparse
import json
from pathlib import Path

from webnn_spec.commands.options import add_format, add_kernels, add_spec, spec_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cases", metavar="CASES", nargs="+", type=Path, help="case files, or folders of them")
    add_spec(parser, "--spec")
    add_kernels(parser)
    parser.add_argument(
        "--limits", metavar="PROFILE", help='"required", or a JSON file that holds an opSupportLimits()'
    )
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    from webnn_spec.cases.judging import judge
    from webnn_spec.cases.reading import read_cases
    from webnn_spec.cases.running import Runner
    from webnn_spec.loading import compile_spec

    cases = [(path, case) for named in options.cases for path, case in read_cases(named)]
    runner = Runner(compile_spec(spec_from(options), kernels=options.kernels).module, options.limits)
    failures, skipped = [], 0
    for path, case in cases:
        if "skip" in case:
            skipped += 1
        elif problem := judge(runner, case):
            failures.append({"file": str(path), "name": case["name"], "message": problem})
            if options.format == "text":
                print(f"FAIL {path}: {case['name']}: {problem}")
    passed = len(cases) - len(failures) - skipped
    if options.format == "json":
        totals = {"passed": passed, "failed": len(failures), "skipped": skipped}
        print(json.dumps({**totals, "failures": failures}, indent=2))
    else:
        print(f"{passed} passed, {len(failures)} failed, {skipped} skipped")
    return 1 if failures else 0
