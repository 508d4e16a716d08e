"""A report's entries, as JSON has them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec
from webnn_spec.compare.answers import is_browser_crash
from webnn_spec.compare.causes import Finding
from webnn_spec.engine.case_files import parse_cases, read_cases
from webnn_spec.engine.cases import Case
from webnn_spec.rendering.javascript import as_javascript

FORMAT = 1
Entry = dict[str, Any]


def entry_of(spec: Spec, findings: Sequence[Finding]) -> Entry:
    """The first finding stands for the cause, and the others are its `variants`."""
    first, *others = findings
    return {
        "operations": list(dict.fromkeys(name for finding in findings for name in finding.shrunk.operations)),
        "kind": first.shrunk.answer.kind,
        "cases": sum(finding.cases for finding in findings),
        **_variant(spec, first),
        "javascript": as_javascript(_without_arrays(first.shrunk.case)),
        "variants": [_variant(spec, finding) for finding in others],
    }


def _variant(spec: Spec, finding: Finding) -> Entry:
    case, answer, decision = _without_arrays(finding.shrunk.case), finding.shrunk.answer, finding.decision
    algorithm = spec.resolved.by_name.get(decision.algorithm) if decision else None
    step = algorithm.step(decision.step) if algorithm and decision and decision.step else None
    return {
        "message": answer.message,
        "traits": sorted(finding.shrunk.traits),
        "open": finding.is_open,
        "step": decision and vars(decision) | {"line": step.span.line if step else None},
        "origin": finding.origin,
        "witness": {
            key: case[key] for key in ("name", "inputs", "calls", "outputCount", "expect") if key in case
        },
        "spec": {key: value for key, value in case["expect"].items() if key != "tolerance"},
        "actual": answer.actual,
    }


def _without_arrays(value: Any) -> Any:
    """Data that is too large to list is left out, and so is its tolerance."""
    if isinstance(value, dict):
        left_out = ("data", "tolerance") if isinstance(value.get("data"), np.ndarray) else ()
        return {key: _without_arrays(item) for key, item in value.items() if key not in left_out}
    return value


def without_crashes(report: dict[str, Any]) -> dict[str, Any]:
    """A crash of a browser may be a security bug, so a report for the public gives only their number."""
    lists = (key for key in ("disagreements", "gone", "operators") if key in report)
    kept = {key: [entry for entry in report[key] if not is_browser_crash(entry)] for key in lists}
    answers = {
        key: {name: answer for name, answer in report[key].items() if not is_browser_crash(answer)}
        for key in ("errata", "choices")
    }
    return report | kept | answers


def read_report(path: Path) -> dict[str, Any] | None:
    """None if the file holds something else."""
    try:
        report = json.loads(path.read_bytes())
    except ValueError as error:
        raise UnusableInput(f"{path}: this is not JSON: {error}") from None
    if not (isinstance(report, dict) and "disagreements" in report):
        return None
    try:
        for entry in report["disagreements"]:
            texts = [report["implementation"], entry["kind"], entry["message"], *entry["operations"]]
            for variant in variants_of(entry):
                (variant["witness"],) = parse_cases(json.dumps(variant["witness"]), str(path))
                texts.append(variant["witness"]["calls"][-1].get("method", ""))
            "".join(texts)
    except (LookupError, TypeError, AttributeError) as error:
        raise UnusableInput(f"{path}: this is not a report of compare: {error!r}") from None
    return report


def variants_of(entry: Entry) -> list[Entry]:
    return [entry, *entry.get("variants", [])]


def cases_in(paths: Sequence[Path], only: Sequence[str]) -> list[Case]:
    """Of case files and folders, and the witnesses of reports. Each calls one of `only`, if that has any."""
    cases: list[Case] = []
    for path in paths:
        if report := path.is_file() and read_report(path):
            cases += (
                variant["witness"] for entry in report["disagreements"] for variant in variants_of(entry)
            )
        else:
            cases += (case for _, case in read_cases(path) if "skip" not in case)
    cases = [case for case in cases if any(not only or call.get("method") in only for call in case["calls"])]
    if not cases:
        raise UnusableInput(f"--cases: no case calls {' or '.join(only) or 'the builder'}")
    return cases
