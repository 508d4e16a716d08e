"""`webnn-spec wpt`"""

import argparse
import json
import os
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webnn_generator.problems import UnusableInput
from webnn_spec.commands.options import add_format, add_kernels, add_spec, kernels_from, spec_from
from webnn_spec.rendering.terminal import note, printable

if TYPE_CHECKING:
    from webnn_spec.wpt.expectations import Verdict

_KINDS = ("passed", "failed", "skipped")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tests", metavar="DIR", type=Path, help="a folder of tests, such as webnn/, or one file"
    )
    parser.add_argument(
        "--root", type=Path, help="the checkout with resources/testharness.js, if DIR is not in it"
    )
    parser.add_argument("--report", metavar="FILE", type=Path, help="also write the results as a wptreport")
    parser.add_argument(
        "--revision", metavar="COMMIT", help="the tests' commit in the report (default: git's)"
    )
    expected = parser.add_mutually_exclusive_group()
    expected.add_argument("--expectations", metavar="FILE", type=Path, help="use this list of known failures")
    expected.add_argument("--no-expectations", action="store_true", help="count known failures as failures")
    parser.add_argument("--all-devices", action="store_true", help="also run the ?gpu and ?npu variants")
    parser.add_argument(
        "--timeout", metavar="SECONDS", type=float, default=120, help="CPU time for one file (default: 120)"
    )
    add_spec(parser, "--spec")
    add_kernels(parser)
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    from tqdm import tqdm

    from webnn_spec.js.realm import NEEDS_EXTRA, has_engine
    from webnn_spec.wpt.checkout import select_tests
    from webnn_spec.wpt.expectations import LISTED, read_expectations, verdicts
    from webnn_spec.wpt.harness import run_tests
    from webnn_spec.wpt.report import wptreport
    from webnn_spec.writing import require_writable, write_file

    if not has_engine():
        raise UnusableInput(NEEDS_EXTRA)
    if not options.timeout > 0:
        raise UnusableInput("--timeout must be more than 0")
    selection = select_tests(options.tests, options.root, all_devices=options.all_devices)
    expectations = [] if options.no_expectations else read_expectations(options.expectations or LISTED)
    spec = spec_from(options)
    if options.report:
        require_writable(options.report)
    if selection.other_devices:
        note(f"{selection.other_devices} variants differ only in the device; --all-devices runs them too")
    for file in selection.for_browsers:
        note(f"{file} needs a browser, and did not run")
    revision = _revision(options.revision, selection.tests[0].root) if options.report else ""

    started, workers = time.time(), os.cpu_count() or 1
    running = run_tests(
        selection.tests, spec, kernels_from(options, spec), cpu_seconds=options.timeout, workers=workers
    )
    results = list(tqdm(running, total=len(selection.tests), unit="file", leave=False, disable=None))
    if options.report:
        write_file(options.report, json.dumps(wptreport(results, revision, started, time.time())) + "\n")
    judged = [verdict for result in results for verdict in verdicts(result, expectations)]
    for verdict in judged:
        if verdict.kind == "passed" and verdict.reason:
            note(f"{verdict.url}: {verdict.subtest.name}: passes, but is listed as a known failure")
    print(json.dumps(_as_json(judged), indent=2) if options.format == "json" else _as_text(judged))
    return 1 if any(verdict.kind == "failed" for verdict in judged) else 0


def _revision(given: str | None, root: Path) -> str:
    from webnn_spec.wpt.checkout import checked_out_commit

    found = given or checked_out_commit(root)
    if not found:
        note(f"{root} is not a git checkout, so the report's revision is unknown; give it with --revision")
    return found or "unknown"


def _as_json(judged: list["Verdict"]) -> dict[str, Any]:
    counts = Counter[str](verdict.kind for verdict in judged)
    return {
        **{kind: counts[kind] for kind in _KINDS},
        "failures": [{"test": v.url, **vars(v.subtest)} for v in judged if v.kind == "failed"],
        "skips": [
            {"test": v.url, **vars(v.subtest), "reason": v.reason} for v in judged if v.kind == "skipped"
        ],
    }


def _as_text(judged: list["Verdict"]) -> str:
    counts = Counter[str](verdict.kind for verdict in judged)
    reasons = Counter(verdict.reason for verdict in judged if verdict.kind == "skipped")
    lines = [
        *(f"skipped {count}: {reason}" for reason, count in reasons.most_common()),
        *(
            f"{v.subtest.status} {v.url}: {v.subtest.name}: {v.subtest.message}"
            for v in judged
            if v.kind == "failed"
        ),
        ", ".join(f"{counts[kind]} {kind}" for kind in _KINDS),
    ]
    return "\n".join(map(printable, lines))
