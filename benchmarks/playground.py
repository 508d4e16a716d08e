"""Times the playground in Chromium: from a cold start to the first result, and from an edit to what it shows.

    python -m benchmarks.playground [--runs N]

The files come from loopback, so a real visit adds their download. It fails if a median misses its target.
"""

import argparse
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.review.playground.driving import Visitor, chromium, served
from webnn_generator.specs import open_spec
from webnn_spec.playground.assets import asset_folders
from webnn_spec.playground.builder import operator_examples, write_playground

TARGETS = {"ready, cold": 4.5, "edit to result": 1.0, "edit to its whole review": 3.0}
EDITS = 3
REVIEWED = "body:has([data-activity=ready]) .review[aria-busy=false]"


def until_shown(visitor: Visitor, selector: str, text: str = "") -> float:
    has_text = "([s, text]) => [...document.querySelectorAll(s)].some((e) => e.textContent.includes(text))"
    visitor.page.wait_for_function(has_text, arg=[selector, text], polling=10)
    return time.perf_counter()


def visit(visitor: Visitor, seconds: dict[str, list[float]]) -> None:
    start = time.perf_counter()
    visitor.go()
    seconds["ready, cold"].append(until_shown(visitor, ".output", "[2, 3]") - start)
    until_shown(visitor, REVIEWED)
    # Each edit adds a line, which moves all the sections below.
    step = "1. [=list/Append=] |outputSize|"
    for count in range(1, EDITS + 1):
        visitor.select(step)
        start = time.perf_counter()
        visitor.page.keyboard.insert_text(f"1. Set |outputSize| to |outputSize| + 1.\n        {step}")
        for name, *shown in [
            ("edit to result", ".output", f"[{2 + count}, {3 + count}]"),
            ("edit to its first change", ".review:not(.is-stale) .change", "slice now"),
            ("edit to its first change and its check", ".review:not(.is-stale) .finding", "wrong-shape"),
            ("edit to its whole review", REVIEWED, ""),
        ]:
            seconds[name].append(until_shown(visitor, *shown) - start)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=3)
    runs, spec = parser.parse_args().runs, open_spec()
    seconds: dict[str, list[float]] = defaultdict(list)
    with TemporaryDirectory() as folder, served(Path(folder)) as root:
        write_playground(Path(folder), asset_folders(), spec, operator_examples(spec))
        print(f"size: {sum(path.stat().st_size for path in Path(folder).iterdir()) / 1e6:.1f} MB")
        for _ in range(runs):
            with chromium() as browser:
                visit(Visitor(browser, root), seconds)
    for name, times in seconds.items():
        target = f" (target {TARGETS[name]:g} s)" if name in TARGETS else ""
        print(f"{name}: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s{target}")
    return int(any(statistics.median(seconds[name]) > target for name, target in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())
