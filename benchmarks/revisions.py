"""Compiles and runs revisions of index.bs, and lists each distinct problem once.

Run as `python -m benchmarks.revisions FILE... [--cases FOLDER...]`.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec, open_spec
from webnn_generator.syntax.expressions import Invalid
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Stuck
from webnn_spec.engine.case_files import read_cases
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner, output_names
from webnn_spec.generation import counts, unread_parts

LARGEST_CASE = 3000  # characters
Problem = tuple[str, str]


def sample(folders: Sequence[Path], per_method: int) -> list[Case]:
    """For each folder and method, evenly spaced small cases whose calls succeed on the pin."""
    groups: dict[tuple[Path, str], list[Case]] = defaultdict(list)
    for folder in folders:
        for _, case in read_cases(folder):
            if "skip" not in case and "outputs" in case["expect"] and len(str(case)) < LARGEST_CASE:
                groups[folder, case["calls"][-1]["method"]].append(case)
    return [case for group in groups.values() for case in group[:: -(-len(group) // per_method)]]


def static_problems(spec: Spec) -> Iterator[Problem]:
    for part in unread_parts(spec):
        text = " ".join((spec.text_of(part.span) or "").split())
        yield "unparsed", f"{text}\n      {part.problem.partition('; expected')[0]}"
    for algorithm in spec.resolved.algorithms:
        for invalid in find(algorithm.steps, Invalid):
            yield "invalid", f"{algorithm.name}: {invalid.message}"


def stuck_calls(spec: Spec, cases: Sequence[Case], outcomes: Counter[str]) -> Iterator[Problem]:
    runner = Runner(compile_spec(spec).module)
    for case in cases:
        if not all(call["method"] in runner.api.operators for call in case["calls"]):
            continue
        has_data = all("data" in tensor for tensor in case.get("inputs", {}).values())
        error = runner.run(case, compute=output_names(case) if has_data else ()).error
        outcomes[type(error).__name__ if error else "finished"] += 1
        if isinstance(error, Stuck):
            reason = re.sub(r"\[[\d, ]*\]|\b\d+\b", "N", error.reason)
            yield "stuck", f"{error.algorithm or case['calls'][-1]['method']}: {reason}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--cases", nargs="+", type=Path, default=[])
    parser.add_argument("--per-method", type=int, default=3)
    options = parser.parse_args()
    cases = sample(options.cases, options.per_method)
    seen: dict[Problem, list[str]] = defaultdict(list)
    steps: Counter[str] = Counter()
    outcomes: Counter[str] = Counter()
    for path in tqdm(options.files, disable=None):
        try:
            spec = open_spec(path)
            problems = {*static_problems(spec), *(stuck_calls(spec, cases, outcomes) if cases else ())}
            steps.update(counts(spec))
        except UnusableInput as error:
            problems = {("refused", str(error))}
        for problem in problems:
            seen[problem].append(path.stem)
    for (kind, text), names in sorted(seen.items()):
        print(f"{kind} in {len(names)} ({min(names)} to {max(names)}): {text}")
    unparsed = steps["steps"] - steps["compiled"] - steps["host"]
    print(f"{len(options.files)} revisions, {steps['steps']} steps, {unparsed} unparsed")
    print(f"calls: {dict(outcomes)}")


if __name__ == "__main__":
    main()
