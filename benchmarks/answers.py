"""Runs `check` and `diff` on every old revision and every draft. Each must give an answer or a refusal.

Run as `python -m benchmarks.answers SHARED [--only OP,...]`. It fails on a fault of our own.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ENDINGS = {0: "clean", 1: "reports", 2: "refuses"}


def answer(*arguments: object) -> tuple[int, str]:
    """The exit status and the standard error of `webnn-spec`."""
    command = [sys.executable, "-m", "webnn_spec", *map(str, arguments)]
    ended = subprocess.run(command, capture_output=True, text=True)
    return 3 if "Traceback" in ended.stderr else ended.returncode, ended.stderr


def patched(shared: Path, name: str) -> str:
    """The pin with one of the drafts' patches."""
    command = ["patch", "--silent", "--output=-", shared / "spec/index.bs", shared / "drafts" / name]
    return subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout.decode()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds drafts/ and spec/")
    parser.add_argument("--only", help="only these operations of the whole specs")
    options = parser.parse_args()
    shared, only, faults = options.shared, ["--only", options.only] if options.only else [], 0
    with TemporaryDirectory() as scratch:
        for patch in (shared / "drafts").glob("*.patch"):
            Path(scratch, f"{patch.stem}.bs").write_text(patched(shared, patch.name), "utf-8")
        whole = sorted([*Path(scratch).iterdir(), *(shared / "spec/fixes").glob("*.bs")])
        for path in [*sorted((shared / "drafts").glob("*.bs")), *whole]:
            for command in ("check", "diff"):
                status, errors = answer(command, path, *(only if path in whole else ()))
                faults += status not in ENDINGS
                print(f"{command} {path.name}: {ENDINGS.get(status) or 'FAULT ' + errors[-300:]}", flush=True)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
