"""Times `diff` on real pull requests from a cold start, and `--watch` on a saved edit.

Run as `python -m benchmarks.diff SHARED`. It fails if a median is above its target.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.labels import edited_text, labels

COMMAND = [sys.executable, "-m", "webnn_spec"]
DIFF_SECONDS, WATCH_SECONDS = 10, 3
WATCHED_EDITS = 10


def time_diffs(shared: Path) -> float:
    walls, cpus = [], []
    for entry in labels(shared, "history.json"):
        files = [shared / "spec/revisions" / entry[side] for side in ("before", "after")]
        start = os.times()
        cold = os.environ | {"WEBNN_SPEC_NO_CACHE": "1"}
        subprocess.run([*COMMAND, "diff", "--exit-zero", *files], env=cold, capture_output=True, check=True)
        end = os.times()
        walls.append(end.elapsed - start.elapsed)
        cpus.append(end.children_user + end.children_system - start.children_user - start.children_system)
        print(f"diff of pull request {entry['pr']}: {walls[-1]:.1f} s, {cpus[-1]:.1f} s of CPU", flush=True)
    print(f"diff: median {statistics.median(walls):.1f} s, {statistics.median(cpus):.1f} s of CPU")
    return statistics.median(walls)


def time_watch(shared: Path, command: str) -> float:
    source, seconds = (shared / "spec/index.bs").read_text("utf-8"), []
    with TemporaryDirectory() as folder:
        path = Path(folder, "index.bs")
        path.write_text(source, "utf-8")
        arguments = [*COMMAND, command, path, "--watch"]
        with subprocess.Popen(
            arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as process:
            assert process.stderr
            answers = (line for line in process.stderr if line.startswith(b"watching"))
            try:
                next(answers)
                for edit in labels(shared, "edits.json")[:WATCHED_EDITS]:
                    saved = edited_text(source, edit)
                    start = time.monotonic()
                    path.write_text(saved, "utf-8")
                    next(answers)
                    seconds.append(time.monotonic() - start)
                    path.write_text(source, "utf-8")  # so that the next save changes one thing only
                    next(answers)
            finally:
                process.terminate()
    print(f"{command} --watch: median {statistics.median(seconds):.1f} s, at most {max(seconds):.1f} s")
    return statistics.median(seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds defects/ and spec/")
    shared = parser.parse_args().shared
    watches = [time_watch(shared, command) for command in ("generate", "check")]
    return int(time_diffs(shared) > DIFF_SECONDS or max(watches) > WATCH_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
