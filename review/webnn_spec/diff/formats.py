"""A report as JSON, and for people."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from webnn_generator.errata.edits import Displaced
from webnn_generator.sources import Source
from webnn_spec.analysis.callers import Effect
from webnn_spec.analysis.declarations import Declaration
from webnn_spec.diff.report import Cause, Change, Report, member_of, short_name
from webnn_spec.rendering.document import Document, Entry, Lines, Listing, Notes, Part, not_examined, some
from webnn_spec.rendering.javascript import literal
from webnn_spec.rendering.outcomes import outcome_text
from webnn_spec.rendering.terminal import counted

_MOST_LISTED = 8
_LONGEST_LINE = 300
_LONGEST_PROGRAM = 4000
_SILENT = ("value", "shape", "type", "outputs", "result", "effect")
_ALLOWING = ("added", "accepted", "answered")

Group = list[Change]


def as_json(report: Report) -> dict[str, Any]:
    return {
        "verdict": report.verdict,
        "calls": report.calls,
        "for_callers": [{"summary": str(e), "operations": list(e.methods)} for e in report.effects],
        "changes": [_change_as_json(change) for change in report.changes],
        "proofs": [
            {
                "operation": member_of(found.operation),
                "interface": found.operation.partition(".")[0],
                "result": found.proof.result,
                "bounds": found.proof.bounds or None,
                "reason": found.proof.reason or None,
            }
            for found in report.comparisons
        ],
        "unchanged": [
            {"operation": member_of(found.operation), "calls": found.calls}
            for found in report.comparisons
            if found.calls and not found.changes
        ],
        "not_compared": [
            {"operation": member_of(operation) if operation else None, "reason": reason}
            for reason, operations in _obstacles(report).items()
            for operation in operations or [""]
        ],
        "algorithms": [
            {"name": name, "operations": list(map(member_of, operations))}
            for name, operations in report.reach.items()
        ],
        "declarations": [asdict(declaration) for declaration in report.declarations],
        "errata": vars(report.errata) | {"displaced": list(map(_displaced_json, report.errata.displaced))},
    }


def as_document(report: Report, new: Source | None = None) -> Document:
    felt, allowed = entries(report, new)
    parts: list[Part] = [not_examined(not_compared(report)), *felt, *allowed, *lists(report)]
    return Document("What behaves differently", verdict(report), parts, new)


def entries(report: Report, new: Source | None) -> tuple[list[Entry], list[Entry]]:
    """As `grouped_changes`, after what the IDL alone does to callers. Each marks its line of the new text."""
    effects = [
        Entry(
            effect_parts(effect)[1],
            "change",
            Lines(new.name, effect.span.line) if new and new.path else None,
            shows_place=False,
            code=effect.code,
            level="notice",
        )
        for effect in report.effects
    ]
    felt, allowed = grouped_changes(report)
    return [*effects, *map(_entry, felt)], list(map(_entry, allowed))


def _entry(group: Group) -> Entry:
    change = group[0]
    is_short = 0 < len(change.javascript) <= _LONGEST_PROGRAM
    return Entry(
        group_title(group),
        "change",
        next((Lines(cause.file, cause.line) for cause in change.causes if cause.side == "new"), None),
        shows_place=False,
        evidence=[_cut(line) for line in _evidence(change)],
        remarks=[_cut(_cause_text(cause)) for cause in change.causes],
        listings=[Listing("", "js", change.javascript)] * is_short,
        fold="As JavaScript",
        level="notice",
    )


def lists(report: Report) -> list[Notes]:
    return [Notes(title, items, folded=True) for title, items in titled_lists(report)]


def not_compared(report: Report) -> list[str]:
    return [
        f"{reason} (calls of {_names(operations)})" if operations else reason
        for reason, operations in _obstacles(report).items()
    ]


def grouped_changes(report: Report) -> tuple[list[Group], list[Group]]:
    """Those that existing callers can feel, the worst first, and those that only allow more.

    One witness stands for all the operations in which the same steps have the same effect.
    """
    groups: dict[object, Group] = defaultdict(list)
    for change in sorted(report.changes, key=lambda change: change.kind not in _SILENT):
        groups[change.kind, tuple(map(_place, change.causes)) or change.operation].append(change)
    allowed = [group for group in groups.values() if _only_allows(group[0])]
    return [group for group in groups.values() if not _only_allows(group[0])], allowed


def _place(cause: Cause) -> tuple[object, ...]:
    """Operators that share a table cell each call it their own."""
    return (cause,) if cause.algorithm else (cause.side, cause.file, cause.line)


def _only_allows(change: Change) -> bool:
    is_growth = change.kind == "members" and not (change.old or {}).get("members")
    return is_growth or change.kind in _ALLOWING


def effect_parts(effect: Effect) -> tuple[str, str]:
    """The code that a caller writes, and the words that follow it."""
    return effect.code, f"{effect.statement} ({some(effect.methods)})"


def _change_as_json(change: Change) -> dict[str, Any]:
    interface, _, operation = change.operation.partition(".")
    return {
        "operation": operation,
        "interface": interface,
        "kind": change.kind,
        "summary": change.summary,
        "witness": change.witness,
        "old": change.old,
        "new": change.new,
        "steps": [asdict(cause) for cause in change.causes],
        "call": change.call or None,
        "javascript": change.javascript or None,
        "assumptions": list(change.assumptions),
    }


def group_title(group: Group) -> str:
    first, *others = group
    return (
        f"{first.summary} (also {_names(other.operation for other in others)})" if others else first.summary
    )


def _evidence(change: Change) -> Iterator[str]:
    if change.kind == "members":
        for sign, outcome in (("-", change.old), ("+", change.new)):
            if outcome and outcome["members"]:
                yield f"{sign} {', '.join(outcome['members'])}"
    elif change.old and change.new:
        yield f"call  {change.call}"
        for name, tensor in (change.witness or {}).get("inputs", {}).items():
            if "data" in tensor:
                yield f"with  {name} = {literal(tensor['data'], {})}"
        yield f"old   {outcome_text(change.old)}"
        yield f"new   {outcome_text(change.new)}"
    yield from (f"if    {assumption}" for assumption in change.assumptions)


def _cause_text(cause: Cause) -> str:
    return f"{cause.side} {cause.place}: {cause.text}"


def titled_lists(report: Report) -> list[tuple[str, list[str]]]:
    unproved: dict[str, dict[str, int]] = defaultdict(dict)
    for found in report.comparisons:
        if found.proof.result == "unknown" and found.calls:
            unproved[found.proof.reason][found.operation] = found.calls
    shared = {name: operations for name, operations in report.reach.items() if len(operations) > 1}
    many = {bounds: names for bounds, names in _proved(report).items() if len(names) > _MOST_LISTED}
    lists = {
        **{f"Proved the same for {bounds}": [_names(names)] for bounds, names in many.items()},
        "Shared algorithms that changed": [
            f"{name}: reaches {_names(found)}" for name, found in shared.items()
        ],
        "IDL and limits": [_cut(_declaration_text(declaration)) for declaration in report.declarations],
        "No difference found, and no proof": [
            f"{_names(calls)} in {counted(sum(calls.values()), 'call')}: {reason}"
            for reason, calls in unproved.items()
        ],
        "Errata that this change fixes": list(report.errata.fixed),
        "Errata merged with an edit": [found.message for found in report.errata.displaced if found.merged],
        "Errata left out, since they match one side only": list(report.errata.left_out),
    }
    return [(title, items) for title, items in lists.items() if items]


def _displaced_json(found: Displaced) -> dict[str, object]:
    place = {"algorithm": found.algorithm, "step": found.step, "line": found.span.line}
    return {"erratum": found.erratum.id, **place, "merged": bool(found.merged), "message": found.message}


def _obstacles(report: Report) -> dict[str, list[str]]:
    obstacles = defaultdict(list)
    for comparison in report.comparisons:
        for reason in sorted(comparison.obstacles):
            obstacles[reason].append(comparison.operation)
    obstacles |= {found.message: [] for found in report.errata.displaced if not found.merged}
    unreached = (name for name, operations in report.reach.items() if not operations)
    return obstacles | {f"{name} changed, but no method calls it": [] for name in unreached}


def _declaration_text(declaration: Declaration) -> str:
    name = declaration.name + (f" in {', '.join(declaration.operators)}" if declaration.operators else "")
    if declaration.old is None or declaration.new is None:
        return f"+ {name}: {declaration.new}" if declaration.new else f"- {name}: {declaration.old}"
    return f"~ {name}: {declaration.old} → {declaration.new}"


def verdict(report: Report) -> str:
    if report.verdict == "identical":
        return "Identical after parsing. Prose and JavaScript are not compared."
    caveat = " Some calls were not compared." if _obstacles(report) else ""
    proved = "".join(
        f" Proved the same for {bounds}: {some(list(map(short_name, names)))}."
        for bounds, names in _proved(report).items()
    )
    if report.changes:
        operations = counted(len({change.operation for change in report.changes}), "operation")
        return f"Different: {counted(len(report.changes), 'change')} in {operations}.{proved}{caveat}"
    if not report.comparisons:
        return "No difference found: no call depends on what was edited."
    unproved = [found for found in report.comparisons if found.proof.result != "same"]
    if not unproved:
        return f"{proved.strip()}{caveat}"
    calls = counted(sum(found.calls for found in unproved), "call")
    others = f" of {some([short_name(found.operation) for found in unproved])}" if proved else ""
    return f"No difference found in {calls}{others}, which is no proof.{proved}{caveat}"


def _proved(report: Report) -> dict[str, list[str]]:
    """The operations that are proved the same, by the bounds of the proof."""
    found = defaultdict(list)
    for comparison in report.comparisons:
        if comparison.proof.result == "same":
            found[comparison.proof.bounds].append(comparison.operation)
    return found


def _names(operations: Iterable[str]) -> str:
    return ", ".join(map(short_name, operations))


def _cut(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…"
