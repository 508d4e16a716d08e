"""Scores `diff` and `check --base` on labelled edits of the pin.

Run as `python -m benchmarks.labelled_edits SPEC EDITS.json [--ids ID...]`, where SPEC is the pin's source.
"""

import argparse
import json
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from webnn_generator.sources import Source
from webnn_generator.specs import Spec, parse_spec
from webnn_spec.check.checker import check
from webnn_spec.diff.comparison import compare

Edit = dict[str, Any]
_MISTAKES = ("hidden", "cascades")
_HARMLESS = ("rewording", "layout")


def edited(source: str, edit: Edit | None) -> Spec:
    lines = source.split("\n")
    for part in (edit, *edit.get("also", ())) if edit else ():
        assert part["find"] in lines[part["line"] - 1], part
        lines[part["line"] - 1] = lines[part["line"] - 1].replace(part["find"], part["replace"], 1)
    return parse_spec(Source("index.bs", "\n".join(lines)))


def score(source: str, pin: Spec, group: str, edit: Edit) -> tuple[str, str]:
    """The verdict, and what it rests on."""
    base = edited(source, edit["base_edit"]) if "base_edit" in edit else pin
    head, only = edited(source, edit), edit["only"].split(",") if edit.get("only") else []
    if group in _MISTAKES:
        rules = [finding.rule for finding in check(head, base=base, only=only).findings]
        return "one or two findings" if len(rules) in (1, 2) else "MISSED", ", ".join(rules)
    report = compare(base, head, only=only)
    statuses = {line.status for line in report.edits}
    reasons = "; ".join(dict.fromkeys(f"{line.status}: {line.reason}" for line in report.edits))
    if group in _HARMLESS:
        return "FALSE ALARM" if report.changes else "same" if statuses <= {"same"} else "unproved", reasons
    if statuses <= {"same"}:
        return "FALSE ASSURANCE", reasons
    return "witness" if report.changes else "left to a person", reasons


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path)
    parser.add_argument("edits", type=Path, help="lists of edits, by their group")
    parser.add_argument("--ids", nargs="+", help="only these edits, or groups")
    options = parser.parse_args()
    source, totals = options.spec.read_text("utf-8"), Counter[tuple[str, str]]()
    pin = edited(source, None)
    for group, edits in json.loads(options.edits.read_bytes()).items():
        for edit in (edit for edit in edits if not options.ids or {group, edit["id"]} & {*options.ids}):
            started = time.process_time()
            verdict, detail = score(source, pin, group, edit)
            totals[group, verdict] += 1
            print(
                f"{group} {edit['id']}: {verdict} ({time.process_time() - started:.0f} s) {detail}",
                flush=True,
            )
    for (group, verdict), count in totals.items():
        print(f"{count:4} {group}: {verdict}")
    sys.exit(any(verdict.isupper() for _, verdict in totals))


if __name__ == "__main__":
    main()
