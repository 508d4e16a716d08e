"""A report as JSON, as text and as Markdown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from webnn_spec.analysis.declarations import Declaration
from webnn_spec.diff.report import SUMMARIES, Cause, Change, Report, member_of, short_name
from webnn_spec.engine.cases import Outcome
from webnn_spec.rendering import markdown
from webnn_spec.rendering.github import annotation
from webnn_spec.rendering.javascript import literal
from webnn_spec.rendering.terminal import counted, printable

_MOST_OUTPUTS = 8
_LONGEST_LINE = 300
_LONGEST_PROGRAM = 4000
_MOST_MARKDOWN = 60_000  # GitHub refuses a pull request's text above 65,536 characters


def as_json(report: Report) -> dict[str, Any]:
    return {
        "verdict": report.verdict,
        "calls": report.calls,
        "changes": [_change_as_json(change) for change in report.changes],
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
        "errata": asdict(report.errata),
    }


def as_text(report: Report) -> str:
    lines = []
    for change, others in _grouped(report):
        lines.append(_title(change, others))
        lines += [f"  {_cut(line)}" for line in _evidence(change)]
        lines += [f"  {_cut(_cause_text(cause))}" for cause in change.causes]
        lines.append("")
    for title, items in _lists(report):
        lines += [f"{title}:", *(f"  {item}" for item in items), ""]
    return "\n".join(map(printable, [*lines, _verdict(report)]))


def as_markdown(report: Report, already_used: int = 0) -> str:
    """`already_used` is the length of what stands before it in the same comment."""
    parts = ["## What behaves differently", markdown.escape(_verdict(report))]
    blocks = [_change_as_markdown(change, others) for change, others in _grouped(report)]
    blocks += [
        markdown.details(f"{title} ({len(items)})", markdown.fenced("\n".join(items)))
        for title, items in _lists(report)
    ]
    for block in blocks:
        if already_used + sum(map(len, parts)) + len(block) > _MOST_MARKDOWN:
            parts.append("The rest is left out here. `--format text` prints all of it.")
            break
        parts.append(block)
    return "\n\n".join(parts)


def as_annotations(report: Report) -> str:
    """Workflow commands that mark the new text's line for each change."""
    commands = []
    for change, others in _grouped(report):
        cause = next((cause for cause in change.causes if cause.side == "new"), None)
        file, line = (cause.file, cause.line) if cause else ("", 0)
        message = "\n".join(map(_cut, _evidence(change))) or change.summary
        commands.append(annotation("notice", message, file=file, line=line, title=_title(change, others)))
    return "\n".join([*commands, _verdict(report)])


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


def _change_as_markdown(change: Change, others: list[str]) -> str:
    parts = [f"### {markdown.escape(_title(change, others))}"]
    if evidence := [_cut(line) for line in _evidence(change)]:
        parts.append(markdown.fenced("\n".join(evidence)))
    parts.append("\n".join(f"- {markdown.escape(_cut(_cause_text(cause)))}" for cause in change.causes))
    if 0 < len(change.javascript) <= _LONGEST_PROGRAM:
        parts.append(markdown.details("As JavaScript", markdown.fenced(change.javascript, "js")))
    return "\n\n".join(filter(None, parts))


def _grouped(report: Report) -> list[tuple[Change, list[str]]]:
    """One witness stands for all the operations in which the same steps have the same effect."""
    groups: dict[object, list[Change]] = defaultdict(list)
    for change in report.changes:
        groups[change.kind, change.causes or change.operation].append(change)
    return [(first, [other.operation for other in others]) for first, *others in groups.values()]


def _title(change: Change, others: list[str]) -> str:
    title = f"{short_name(change.operation)} {SUMMARIES[change.kind]}"
    return f"{title} (also {_names(others)})" if others else title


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
        yield f"old   {_outcome_text(change.old)}"
        yield f"new   {_outcome_text(change.new)}"
    yield from (f"if    {assumption}" for assumption in change.assumptions)


def _outcome_text(outcome: Outcome) -> str:
    match outcome:
        case {"error": name}:
            return f"throws {name}"
        case {"stuck": reason}:
            return f"no answer: {reason}"
        case {"outputs": outputs}:
            shown = ", ".join(
                f"{tensor['dataType']}{tensor['shape']}"
                + (f" = {literal(tensor['data'], {})}" if "data" in tensor else "")
                for tensor in list(outputs.values())[:_MOST_OUTPUTS]
            )
            return shown + f" and {len(outputs) - _MOST_OUTPUTS} more" * (len(outputs) > _MOST_OUTPUTS)
    return f"returns {'undefined' if outcome['returns'] is None else literal(outcome['returns'], {})}"


def _cause_text(cause: Cause) -> str:
    return f"{cause.side} {cause.place}: {cause.text}"


def _lists(report: Report) -> list[tuple[str, list[str]]]:
    unchanged = [found for found in report.comparisons if found.calls and not found.changes]
    shared = {name: operations for name, operations in report.reach.items() if len(operations) > 1}
    lists = {
        "Shared algorithms that changed": [
            f"{name}: reaches {_names(found)}" for name, found in shared.items()
        ],
        "IDL and limits": [_cut(_declaration_text(declaration)) for declaration in report.declarations],
        "No difference found": [
            f"{short_name(c.operation)} in {counted(c.calls, 'call')}" for c in unchanged
        ],
        "Not compared": [
            f"{reason} (calls of {_names(operations)})" if operations else reason
            for reason, operations in _obstacles(report).items()
        ],
        "Errata that this change fixes": list(report.errata.fixed),
        "Errata left out, since they match one side only": list(report.errata.left_out),
    }
    return [(title, items) for title, items in lists.items() if items]


def _obstacles(report: Report) -> dict[str, list[str]]:
    obstacles = defaultdict(list)
    for comparison in report.comparisons:
        for reason in sorted(comparison.obstacles):
            obstacles[reason].append(comparison.operation)
    unreached = (name for name, operations in report.reach.items() if not operations)
    return obstacles | {f"{name} changed, but no method calls it": [] for name in unreached}


def _declaration_text(declaration: Declaration) -> str:
    name = declaration.name + (f" in {', '.join(declaration.operators)}" if declaration.operators else "")
    if declaration.old is None or declaration.new is None:
        return f"+ {name}: {declaration.new}" if declaration.new else f"- {name}: {declaration.old}"
    return f"~ {name}: {declaration.old} → {declaration.new}"


def _verdict(report: Report) -> str:
    if report.verdict == "identical":
        return "Identical after parsing. Prose and JavaScript are not compared."
    caveat = " Some calls were not compared." if _obstacles(report) else ""
    if report.changes:
        operations = counted(len({change.operation for change in report.changes}), "operation")
        return f"Different: {counted(len(report.changes), 'change')} in {operations}.{caveat}"
    if not report.comparisons:
        return "No difference found: no call depends on what was edited."
    return f"No difference found in {counted(report.calls, 'call')}.{caveat}"


def _names(operations: Iterable[str]) -> str:
    return ", ".join(map(short_name, operations))


def _cut(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…"
