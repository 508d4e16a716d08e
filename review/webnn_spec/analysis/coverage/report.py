"""Coverage as text and as JSON, algorithm by algorithm."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from webnn_spec.analysis.coverage.measures import Coverage
from webnn_spec.analysis.coverage.points import Kind, Point
from webnn_spec.rendering.terminal import counted

_PLURALS: dict[Kind, str] = {"step": "steps", "branch": "branches", "condition": "conditions"}


def as_json(coverage: Coverage) -> dict[str, Any]:
    def tallies(algorithms: set[str] | None) -> dict[str, Any]:
        return {plural: asdict(coverage.tally(kind, algorithms)) for kind, plural in _PLURALS.items()}

    algorithms = [
        {"algorithm": name, **tallies({name}), "missed": [point_as_json(coverage, p) for p in missed]}
        for name, missed in _missed_by_algorithm(coverage).items()
    ]
    return {
        **tallies(None),
        "algorithms": algorithms,
        "open": [point_as_json(coverage, point) for point in coverage.open],
    }


def point_as_json(coverage: Coverage, point: Point) -> dict[str, Any]:
    reason = coverage.reason(point)
    return {
        "kind": point.kind,
        "algorithm": point.algorithm,
        "step": point.step,
        "line": point.span.line,
        "condition": point.text or None,
        "outcome": None if point.kind == "step" else point.outcome,
        "check": point.is_check,
        "reason": reason.text if reason else None,
    }


def as_lines(coverage: Coverage) -> Iterator[str]:
    for name, missed in _missed_by_algorithm(coverage).items():
        yield f"{name}: {_tallies(coverage, {name})}"
        unreached = {point.step for point in missed if point.kind == "step"}
        for point in missed:
            # What lies in a step that is never reached goes without saying.
            if point.kind == "step" or point.step not in unreached:
                yield f"  {point_as_line(coverage, point)}"
    yield f"In all: {_tallies(coverage, None)}"
    if coverage.open:
        branches = counted(len(coverage.open), "branch", "branches")
        yield f"Not counted: {branches} that only an implementation's own limit can take"


def point_as_line(coverage: Coverage, point: Point) -> str:
    place = f"{coverage.spec.file_of(point.span)}:{point.span.line}: step {point.step}"
    if point.kind == "step":
        return f"{place} is never reached"
    reason = coverage.reason(point)
    what = "check" if point.is_check else point.kind
    verdict = "never trips" if point.is_check else f"is never {str(point.outcome).lower()}"
    return f"{place}: the {what} `{point.text}` {verdict}" + (f". {reason.text}" if reason else "")


def _tallies(coverage: Coverage, algorithms: set[str] | None) -> str:
    tallies = {plural: coverage.tally(kind, algorithms) for kind, plural in _PLURALS.items()}
    return ", ".join(f"{plural} {tally}" for plural, tally in tallies.items() if tally.total)


def _missed_by_algorithm(coverage: Coverage) -> dict[str, list[Point]]:
    missed: dict[str, list[Point]] = {point.algorithm: [] for point in coverage.points}
    for point in coverage.missed():
        missed[point.algorithm].append(point)
    return missed
