"""A report as JSON, as text and as Markdown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from webnn_generator.errata.edits import Displaced
from webnn_generator.sources import Source
from webnn_spec.analysis.callers import Effect
from webnn_spec.analysis.declarations import Declaration
from webnn_spec.diff.report import Cause, Change, Report, member_of, short_name
from webnn_spec.rendering import markdown
from webnn_spec.rendering.github import Annotation, commands, gap_annotations
from webnn_spec.rendering.javascript import literal
from webnn_spec.rendering.markdown import Block
from webnn_spec.rendering.outcomes import outcome_text
from webnn_spec.rendering.terminal import counted, printable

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


def as_text(report: Report) -> str:
    felt, allowed = grouped_changes(report)
    parts = [
        [f"not examined: {reason}" for reason in not_compared(report)],
        effect_lines(report),
        *map(change_lines, felt + allowed),
        *list_lines(report),
        [verdict(report)],
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)


def as_markdown(report: Report, head: str = "") -> str:
    """`head` is Markdown that stands before it in the same comment."""
    felt, allowed = grouped_changes(report)
    blocks = [
        Block(
            "\n\n".join(filter(None, [head, "## What behaves differently", markdown.escape(verdict(report))]))
        ),
        *markdown.gap_blocks(not_compared(report)),
        *effect_blocks(report),
        *change_blocks(felt + allowed, "###"),
        *list_blocks(report),
    ]
    return markdown.fitted(blocks, "`--format text` prints all of it.")


def as_annotations(report: Report, new: Source | None = None) -> str:
    listed = [*gap_annotations(not_compared(report)), *annotations(report, new)]
    return "\n".join([*commands(listed), verdict(report)])


def annotations(report: Report, new: Source | None) -> Iterator[Annotation]:
    """They mark the new text's line for each change."""
    for effect, text in zip(report.effects, effect_lines(report), strict=True):
        line = effect.span.line if new and new.path else 0
        yield Annotation("notice", text, new.path if new else "", line, title=str(effect))
    for bounds, names in _proved(report).items():
        yield Annotation("notice", f"For {bounds}: {_names(names)}", "", 0, title="Proved the same")
    felt, allowed = grouped_changes(report)
    for group in felt + allowed:
        cause = next((cause for cause in group[0].causes if cause.side == "new"), None)
        file, line = (cause.file, cause.line) if cause else ("", 0)
        file = new.path if new and new.path and new.name == file else file
        message = "\n".join(map(_cut, _evidence(group[0]))) or group[0].summary
        yield Annotation("notice", message, file, line, title=group_title(group))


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
    return effect.code, f"{effect.statement} ({_some(effect.methods)})"


def effect_lines(report: Report) -> list[str]:
    return [f"`{code}` {words}" for code, words in map(effect_parts, report.effects)]


def effect_blocks(report: Report) -> Iterator[Block]:
    for code, words in map(effect_parts, report.effects):
        yield Block(f"- {markdown.code(code)} {markdown.escape(words)}", noun="change")


def change_lines(group: Group) -> list[str]:
    details = [*_evidence(group[0]), *map(_cause_text, group[0].causes)]
    return [group_title(group), *(f"  {_cut(line)}" for line in details)]


def change_blocks(groups: Iterable[Group], level: str) -> Iterator[Block]:
    for group in groups:
        change, title = group[0], markdown.escape(group_title(group))
        parts = [f"{level} {title}"]
        if evidence := [_cut(line) for line in _evidence(change)]:
            parts.append(markdown.fenced("\n".join(evidence)))
        parts.append(markdown.bullets(markdown.escape(_cut(_cause_text(cause))) for cause in change.causes))
        if 0 < len(change.javascript) <= _LONGEST_PROGRAM:
            parts.append(markdown.details("As JavaScript", markdown.fenced(change.javascript, "js")))
        yield Block(f"- {title}", "\n\n".join(filter(None, parts)), "change")


def list_lines(report: Report) -> list[list[str]]:
    return [[f"{title}:", *(f"  {item}" for item in items)] for title, items in titled_lists(report)]


def list_blocks(report: Report) -> Iterator[Block]:
    for title, items in titled_lists(report):
        summary = f"{title} ({len(items)})"
        yield Block(markdown.escape(summary), markdown.details(summary, markdown.fenced("\n".join(items))))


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
        f" Proved the same for {bounds}: {_some(list(map(short_name, names)))}."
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
    others = f" of {_some([short_name(found.operation) for found in unproved])}" if proved else ""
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


def _some(methods: Sequence[str]) -> str:
    return ", ".join(methods[:_MOST_LISTED]) + f" and {len(methods) - _MOST_LISTED} more" * (
        len(methods) > _MOST_LISTED
    )


def _cut(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…"
