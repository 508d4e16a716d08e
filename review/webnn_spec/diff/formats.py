"""A report as JSON, and for people."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from webnn_generator.errata.edits import Displaced
from webnn_generator.sources import Source
from webnn_spec.analysis.callers import Effect
from webnn_spec.analysis.declarations import Declaration
from webnn_spec.diff.report import (
    STATUSES,
    Cause,
    Difference,
    LineStatus,
    Report,
    common_topics,
    member_of,
    short_name,
)
from webnn_spec.rendering.document import Document, Entry, Lines, Listing, Notes, Part, not_examined, some
from webnn_spec.rendering.javascript import literal
from webnn_spec.rendering.outcomes import outcome_text
from webnn_spec.rendering.terminal import counted

_MOST_LISTED = 8
_MOST_ROWS = 40
_WORDS = {status: status.replace("-", " ") for status in STATUSES}
_LONGEST_LINE = 300
_LONGEST_PROGRAM = 4000
_SILENT = ("value", "shape", "type", "outputs", "result", "effect")
_ALLOWING = ("added", "accepted", "answered")

Group = list[Difference]


def as_json(report: Report) -> dict[str, Any]:
    return {
        "verdict": report.verdict,
        "edits": list(map(_edit_as_json, report.edits)),
        "prose": [
            {"section": edit.section, "line": edit.span.line, "old": old, "new": new}
            for edit in report.prose
            for old, new in edit.words
        ],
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
            for reason, operations in report.obstacles.items()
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
    parts: list[Part] = [
        *overview(report),
        not_examined(not_compared(report)),
        *felt,
        *allowed,
        *lists(report),
    ]
    return Document("What behaves differently", verdict(report), parts, new)


def _edit_as_json(edit: LineStatus) -> dict[str, Any]:
    return {
        "file": edit.file,
        "line": edit.span.line,
        "endLine": edit.span.end_line,
        "status": edit.status,
        "operations": list(dict.fromkeys(map(member_of, edit.operations))),
        "reason": edit.reason,
    }


def overview(report: Report) -> Iterator[Part]:
    """The status of each changed line. Layout and rewording by themselves need only the summary."""
    if not report.comparisons and all(edit.status == "same" for edit in report.edits):
        return
    groups = [(own, own[0].reason) for own in grouped_edits(report)]
    if len(prose := [n for n, (own, _) in enumerate(groups) if own[0].status == "prose"]) > _MOST_LISTED:
        edits = [edit for n in prose for edit in groups[n][0]]
        groups[prose[0] : prose[-1] + 1] = [
            (edits, "prose or scripts changed in many sections, as listed below")
        ]
    rows = [_cut(f"{_WORDS[own[0].status]:<14}{_lines(own)}: {reason}") for own, reason in groups]
    more = [f"and {len(rows) - _MOST_ROWS} more, which `--format json` lists"] * (len(rows) > _MOST_ROWS)
    is_open = any(edit.status == "not-examined" for edit in report.edits)
    yield Entry(
        line_counts(report), evidence=rows[:_MOST_ROWS] + more, level="warning" if is_open else "notice"
    )


def grouped_edits(report: Report) -> list[list[LineStatus]]:
    """By status and reason, the worst first."""
    groups = defaultdict(list)
    for edit in sorted(report.edits, key=lambda edit: STATUSES.index(edit.status)):
        groups[edit.status, edit.reason, edit.file].append(edit)
    return list(groups.values())


def line_counts(report: Report) -> str:
    counts = report.line_counts
    each = ", ".join(f"{counts[status]:,} {_WORDS[status]}" for status in STATUSES if counts[status])
    return f"{counted(counts.total(), 'changed line')}: {each}"


def _lines(edits: list[LineStatus]) -> str:
    runs = [f"{e.span.line}" + f"-{e.span.end_line}" * (e.span.end_line > e.span.line) for e in edits]
    return f"line{'s' * (len(runs) > 1 or '-' in runs[0])} {some(runs)}"


def prose_lines(report: Report) -> list[str]:
    """The same change in several places is listed once."""
    places = defaultdict(list)
    for edit in report.prose:
        place = f"#{edit.section}, " * bool(edit.section) + f"line {edit.span.line}"
        for old, new in dict.fromkeys(edit.words):
            before, after = (f'"{_cut(words)}"' if words else "" for words in (old, new))
            if old is None:
                said = f"now {after}" if new else "words were removed"
            else:
                said = (
                    f"{before} → {after}" if old and new else f"removed {before}" if old else f"added {after}"
                )
            places[f"{', in markup' * edit.is_markup}: {said}"].append((place, str(edit.span.line)))
    return [
        first + said + f" (also at {some([line for _, line in others])})" * bool(others)
        for said, ((first, _), *others) in places.items()
    ]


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
        for reason, operations in report.obstacles.items()
    ]


def grouped_changes(report: Report) -> tuple[list[Group], list[Group]]:
    """Those that existing callers can feel, the worst first, and those that only allow more.

    One witness stands for all the operations in which the same steps have the same effect.
    """
    groups: dict[object, Group] = defaultdict(list)
    common = common_topics(report.changes)
    for change in sorted(report.changes, key=lambda change: change.kind not in _SILENT):
        places = tuple(map(_place, change.causes)) or change.operation
        groups[change.kind, change.topic if change.topic in common else places].append(change)
    allowed = [group for group in groups.values() if _only_allows(group[0])]
    return [group for group in groups.values() if not _only_allows(group[0])], allowed


def _place(cause: Cause) -> tuple[object, ...]:
    """Operators that share a table cell each call it their own."""
    return (cause,) if cause.algorithm else (cause.side, cause.file, cause.line)


def _only_allows(change: Difference) -> bool:
    is_growth = change.kind == "members" and not (change.old or {}).get("members")
    return is_growth or (change.kind in _ALLOWING and "error" not in (change.new or {}))


def effect_parts(effect: Effect) -> tuple[str, str]:
    """The code that a caller writes, and the words that follow it."""
    return effect.code, f"{effect.statement} ({some(effect.methods)})"


def _change_as_json(change: Difference) -> dict[str, Any]:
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
        f"{first.summary} (also {_names(other.about or other.operation for other in others)})"
        if others
        else first.summary
    )


def _evidence(change: Difference) -> Iterator[str]:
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
        "Changed prose and scripts, for a person to judge": prose_lines(report),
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
        "Errata that it fixes in part": list(report.errata.partly_fixed),
        "Errata merged with an edit": [found.message for found in report.errata.displaced if found.merged],
        "Errata left out, since they match one side only": list(report.errata.left_out),
    }
    return [(title, items) for title, items in lists.items() if items]


def _displaced_json(found: Displaced) -> dict[str, object]:
    place = {"algorithm": found.algorithm, "step": found.step, "line": found.span.line}
    return {"erratum": found.erratum.id, **place, "merged": bool(found.merged), "message": found.message}


def _declaration_text(declaration: Declaration) -> str:
    name = declaration.name + (f" in {', '.join(declaration.operators)}" if declaration.operators else "")
    if declaration.old is None or declaration.new is None:
        return f"+ {name}: {declaration.new}" if declaration.new else f"- {name}: {declaration.old}"
    # Of a method's overloads, only those that changed.
    old, new = (re.split("(?<=;) ", text) for text in (declaration.old, declaration.new))
    gone, added = (
        " ".join(one for one in own if one not in other) for own, other in ((old, new), (new, old))
    )
    return (
        f"~ {name}: {gone} → {added}"
        if gone and added
        else f"+ {name}: {added}"
        if added
        else f"- {name}: {gone}"
    )


def verdict(report: Report) -> str:
    """It assures only of what has earned it, and counts the lines that have not."""
    open_lines = report.line_counts
    proved = [
        f"Proved the same for {b}: {some(list(map(short_name, own)))}." for b, own in _proved(report).items()
    ]
    unproved = [found for found in report.comparisons if found.proof.result != "same" and found.calls]
    if report.changes:
        operations = counted(len({change.operation for change in report.changes}), "operation")
        answer = f"Different: {counted(len(report.changes), 'change')} in {operations}."
    elif unproved:
        calls = counted(sum(found.calls for found in unproved), "call")
        names = some([short_name(found.operation) for found in unproved])
        answer = f"No difference found in {calls} of {names}, which is no proof."
    elif report.verdict == "identical":
        answer = (
            "The steps, IDL and tables read as before." if open_lines["prose"] else "Identical after parsing."
        )
    else:
        is_settled = open_lines.keys() <= {"same"} and not report.obstacles
        answer = "No call can differ." * (is_settled and not proved)
    caveats = [
        f"Not examined: {counted(open_lines['not-examined'], 'line')}." * bool(open_lines["not-examined"]),
        f"For a person to judge: {counted(open_lines['prose'], 'line')}." * bool(open_lines["prose"]),
        "Some calls were not compared." * bool(report.obstacles),
    ]
    return " ".join(filter(None, [answer, *proved, *caveats])) or "No difference found, which is no proof."


def _proved(report: Report) -> dict[str, list[str]]:
    """By the bounds of the proof. An operation with an edit that the proof does not cover is left out."""
    unsettled = {name for edit in report.edits if edit.status != "same" for name in edit.operations}
    found = defaultdict(list)
    for comparison in report.comparisons:
        if comparison.proof.result == "same" and comparison.operation not in unsettled:
            found[comparison.proof.bounds].append(comparison.operation)
    return found


def _names(operations: Iterable[str]) -> str:
    return ", ".join(map(short_name, operations))


def _cut(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…"
