"""Makes the whole suite, times that, and holds the suite to its promises.

Run as `python -m benchmarks.suite SHARED [--wpt CHECKOUT] [--made DIR]`.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.labels import Label, edited_spec, labels
from webnn_generator.specs import open_spec
from webnn_spec.analysis.coverage.measures import Coverage
from webnn_spec.engine.case_files import read_cases
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

MOST_CASES, MOST_SECONDS, LEAST_SHARE = 7000, 300, 0.98


def report_of(*arguments: object) -> Any:
    command = [sys.executable, "-m", "webnn_spec", *map(str, arguments), "--format", "json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)


def make(folder: Path) -> bool:
    start = time.perf_counter()
    report_of("tests", "--out", folder)
    seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"made in {seconds:.0f} s (limit {MOST_SECONDS}), {used.ru_utime + used.ru_stime:.0f} s of CPU")
    return seconds <= MOST_SECONDS


def measure(title: str, folder: Path) -> Any:
    report = report_of("run", folder, "--coverage")
    coverage = report["coverage"]
    tallies = (
        f"{k} {coverage[k]['covered']} of {coverage[k]['total']}" for k in ("steps", "branches", "conditions")
    )
    print(f"{title}: {report['passed']} passed, {report['failed']} failed; {', '.join(tallies)}")
    return report


def covers_enough(folder: Path) -> bool:
    """Each branch that it does not take has a reason, and none with a reason is taken."""
    report = measure("the suite", folder)
    branches = report["coverage"]["branches"]
    missed = [p for a in report["coverage"]["algorithms"] for p in a["missed"] if p["kind"] == "branch"]
    for point in (point for point in missed if not point["reason"]):
        print(f"  not listed: {point['algorithm']}, step {point['step']}, {point['outcome']}")
    reference = compile_spec(open_spec(), instrumented=True)
    listed = Coverage(reference, set(), list(reference.api.operators))
    is_exact = all(point["reason"] for point in missed) and len(missed) == sum(
        listed.reason(point) is not None for point in listed.points
    )
    print(f"  {len(missed)} not taken, {len(listed.open)} left to implementations; list exact: {is_exact}")
    is_enough = branches["covered"] >= LEAST_SHARE * branches["total"]
    return is_exact and is_enough and not report["failed"] and report["passed"] <= MOST_CASES


def behavioural_edits(shared: Path) -> list[Label]:
    return [edit for edit in labels(shared, "edits.json") if edit["kind"] not in ("neutral", "new-operator")]


def catches(cases: Sequence[Case], runner: Runner, operator: str) -> bool:
    return any(judge(runner, case) for case in cases if case["calls"][-1]["method"] == operator)


def catches_every_edit(shared: Path, folder: Path) -> bool:
    source, edits = (shared / "spec/index.bs").read_text("utf-8"), behavioural_edits(shared)
    suites = {
        title: [case for _, case in read_cases(path) if "skip" not in case]
        for title, path in (("the suite", folder), ("WPT", shared / "wpt"))
    }
    missed: dict[str, list[str]] = {title: [] for title in suites}
    for edit in edits:
        runner = Runner(compile_spec(edited_spec(source, edit)).module)
        for title, cases in suites.items():
            missed[title] += [edit["id"]] * (not catches(cases, runner, edit["operation"]))
    for title, names in missed.items():
        print(f"{title} catches {len(edits) - len(names)} of {len(edits)} edits; missed: {names}")
    return not missed["the suite"]


def passes_as_wpt(folder: Path, checkout: Path) -> bool:
    cases = report_of("tests", "--as", "wpt", "--out", folder)["cases"]
    report = report_of("wpt", folder, "--root", checkout)
    print(f"as WPT: {report['passed']} of {cases} passed, {report['failed']} failed")
    return bool(report["passed"] == cases and not report["failed"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds spec/, wpt/ and defects/")
    parser.add_argument("--wpt", type=Path, help="a WPT checkout: also make the WPT form, and run it there")
    parser.add_argument("--made", type=Path, help="a suite that is made already, which is then not timed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.made or Path(scratch, "cases")
        results = [bool(options.made) or make(folder), covers_enough(folder)]
        measure("WPT", options.shared / "wpt")
        results.append(catches_every_edit(options.shared, folder))
        if options.wpt:
            results.append(passes_as_wpt(Path(scratch, "webnn"), options.wpt))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
