"""Times `webnn-spec generate` from cold, and each stage after an edit of one step.

Run as `python -m benchmarks.generate SPEC`.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec
from webnn_spec.engine.reference import compile_spec

MOST_SECONDS, MOST_MEGABYTES = 5, 500


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} CPU-seconds, {self.megabytes:.0f} MB"


def cold_cost(spec: Path, runs: int) -> Cost:
    """The median of new processes that reuse nothing, with their children."""
    costs = []
    for _ in range(runs):
        with TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "webnn_spec", "generate", str(spec), "--out", folder]
            started = time.perf_counter()
            process = subprocess.Popen(
                command, env=os.environ | {"WEBNN_SPEC_NO_CACHE": "1"}, stdout=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                sys.exit(f"generate ended with status {process.returncode}")
            costs.append(
                (time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
            )
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def warm_costs(text: str, runs: int) -> dict[str, float]:
    """The median CPU-seconds of each stage, when a step has been added to one operator."""
    costs = defaultdict(list)

    def timed(stage: str, work: Callable[..., object], *arguments: object, **options: object) -> object:
        started = time.process_time()
        result = work(*arguments, **options)
        costs[stage].append(time.process_time() - started)
        return result

    compile_spec(parse_spec(Source("index.bs", text)), instrumented=True)
    places = [step.start() for step in re.finditer(r"(?m)^    1\. Return \|output\|\.", text)]
    for place in places[:: len(places) // runs]:
        edited = f"{text[:place]}    1. Let |added| be {time.time_ns()} + 1.\n{text[place:]}"
        spec = timed("parse", parse_spec, Source("index.bs", edited))
        timed("errata", getattr, spec, "corrected")
        timed("resolve", getattr, spec, "resolved")
        timed("emit and import", compile_spec, spec, instrumented=True)
    return {stage: statistics.median(seconds) for stage, seconds in costs.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    cold, warm = (
        cold_cost(options.spec, options.runs),
        warm_costs(options.spec.read_text("utf-8"), options.runs),
    )
    print(f"cold: {cold} (at most {MOST_SECONDS} s and {MOST_MEGABYTES} MB)")
    stages = ", ".join(f"{stage} {seconds:.3f}" for stage, seconds in warm.items())
    print(f"after one edit: {sum(warm.values()):.2f} CPU-seconds ({stages})")
    return 0 if cold.seconds <= MOST_SECONDS and cold.megabytes <= MOST_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
