"""Times every command and interface, beside the Bikeshed that an editor waits for anyway.

Run as `python -m benchmarks.turnaround SHARED`, with `bikeshed` on the PATH. It fails if a goal is missed.
The cache is empty unless a line says "warm". `--only` picks parts.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.answers import patched
from benchmarks.labels import edited_text, labels
from webnn_generator.specs import open_spec

COMMAND = [sys.executable, "-m", "webnn_spec"]
GENERATE_SHARE, REVIEW_SHARE, WATCH_SECONDS = 0.15, 0.2, 2
# These have benchmarks of their own, which this one runs. SPEC stands for the pin's source.
OTHERS = {
    "site": "site reuse SPEC",
    "lsp": "language_server SPEC",
    "node": "minilm",
    "playground": "playground",
}
PARTS = ("generate", "diff", "check", "watch", "history", "commands", *OTHERS)


def with_empty_cache(folder: Path) -> dict[str, str]:
    return os.environ | {"XDG_CACHE_HOME": mkdtemp(dir=folder)}


def seconds(*command: object, folder: Path, cache: dict[str, str] | None = None) -> float:
    env, started = cache or with_empty_cache(folder), time.monotonic()
    ended = subprocess.run(list(map(str, command)), cwd=folder, env=env, capture_output=True, text=True)
    if ended.returncode not in (0, 1):
        sys.exit(f"{command} gave no answer: {ended.stderr}")
    return time.monotonic() - started


def bikeshed_seconds(pin: Path, folder: Path) -> float:
    command = ["bikeshed", "--no-update", "--die-on=nothing", "spec", pin, folder / "index.html"]
    taken = median(seconds(*command, folder=folder) for _ in range(3))
    assert (folder / "index.html").exists()
    return taken


def one_step_changes(shared: Path, command: str, folder: Path) -> Iterator[tuple[str, float]]:
    pin, edited = shared / "spec/index.bs", folder / "edited.bs"
    arguments = [pin, edited] if command == "diff" else [edited, "--base", pin]
    for edit in labels(shared, "edits.json"):
        if "\n" not in edit["replace"].strip():
            edited.write_text(edited_text(pin.read_text("utf-8"), edit), "utf-8")
            yield edit["id"], seconds(*COMMAND, command, *arguments, folder=folder)


def watched_saves(pin: Path, folder: Path) -> Iterator[tuple[str, float]]:
    """Each save adds a step to one more operator, so it differs from the last in that operator alone."""
    model, path = open_spec(pin, errata=False).written, folder / "watched.bs"
    lines = pin.read_text("utf-8").split("\n")
    path.write_text("\n".join(lines), "utf-8")
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "env": with_empty_cache(folder)}
    with subprocess.Popen([*COMMAND, "check", path, "--watch"], **streams) as process:
        answers = (line for line in process.stderr if line.startswith(b"watching"))
        try:
            next(answers)
            for operator in model.index.operators:
                first = model.by_name[f"{model.roles.builder}.{operator}"].steps[0].span
                lines[first.line - 1] = f"{' ' * first.column}1. Let |spare| be 1.\n{lines[first.line - 1]}"
                started = time.monotonic()
                path.write_text("\n".join(lines), "utf-8")
                next(answers)
                yield operator, time.monotonic() - started
        finally:
            process.terminate()


def pull_requests(shared: Path, folder: Path) -> Iterator[tuple[str, float]]:
    for entry in labels(shared, "history.json"):
        files = [shared / "spec/revisions" / entry[side] for side in ("before", "after")]
        yield str(entry["pr"]), seconds(*COMMAND, "diff", *files, folder=folder)


def whole_commands(shared: Path, folder: Path, unit: float) -> Iterator[bool]:
    """Each runs twice with one cache. Some have a goal for the first run, as a multiple of Bikeshed."""
    pin, int4, case = shared / "spec/index.bs", folder / "int4.bs", shared / "faults/triangular.json"
    int4.write_text(patched(shared, "int4.patch"), "utf-8")
    commands = [
        (["new", "scaleBy", "--out", "OUT"], None),
        (["check", pin], 1),
        (["check", pin, "--static"], None),
        (["review", int4, "--base", pin], 2),
        (["prove"], None),
        (["tests", "--out", "OUT"], 3),
        (["run", shared / "wpt/conformance"], None),
        (["trace", case], None),
        (["inspect", case], None),
        (["errata", pin, "--patch"], None),
        (["generate", "--target", "javascript", "--out", "OUT"], None),
        (["generate", "--target", "rust", "--out", "OUT"], None),
    ]
    for arguments, goal in commands:
        cache, times = with_empty_cache(folder), []
        for _ in range(2):
            given = [Path(mkdtemp(dir=folder), "out") if one == "OUT" else one for one in arguments]
            times.append(seconds(*COMMAND, *given, folder=folder, cache=cache))
        title = " ".join(getattr(one, "name", one) for one in arguments)
        cold, warm = (f"{taken:.1f} s ({taken / unit:.2f} of Bikeshed)" for taken in times)
        print(f"{title}: {cold}, warm {warm}" + f"; the goal is {goal}" * bool(goal), flush=True)
        yield goal is None or times[0] <= goal * unit


def meets(title: str, times: dict[str, float], unit: float, goal: float) -> bool:
    slow = {name: f"{taken:.1f}" for name, taken in times.items() if taken > goal}
    middle, most = median(times.values()), max(times.values())
    print(
        f"{title}: median {middle:.2f} s ({middle / unit:.2f} of Bikeshed), at most {most:.2f} s "
        f"({most / unit:.2f}); {len(slow)} of {len(times)} over {goal:.2f} s {slow or ''}",
        flush=True,
    )
    return not slow


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds defects/ and spec/")
    parser.add_argument("--only", choices=PARTS, action="append")
    options = parser.parse_args()
    shared, parts, met = options.shared.resolve(), options.only or PARTS, []
    with TemporaryDirectory() as scratch:
        pin, folder = shared / "spec/index.bs", Path(scratch)
        unit = bikeshed_seconds(pin, folder)
        print(f"Bikeshed: {unit:.2f} s", flush=True)
        if "generate" in parts:
            runs = [seconds(*COMMAND, "generate", pin, "--out", run, folder=folder) for run in range(5)]
            met.append(meets("generate", {"the pin": median(runs)}, unit, GENERATE_SHARE * unit))
        for command in (part for part in parts if part in ("diff", "check")):
            times = dict(one_step_changes(shared, command, folder))
            met.append(meets(f"{command}, one step", times, unit, REVIEW_SHARE * unit))
        if "watch" in parts:
            met.append(meets("check --watch", dict(watched_saves(pin, folder)), unit, WATCH_SECONDS))
        if "history" in parts:
            meets("diff, real pull requests", dict(pull_requests(shared, folder)), unit, unit)
        if "commands" in parts:
            met += whole_commands(shared, folder, unit)
    for part in (part for part in parts if part in OTHERS):
        name, *arguments = (str(pin) if word == "SPEC" else word for word in OTHERS[part].split())
        met.append(not subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments]).returncode)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
