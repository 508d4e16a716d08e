"""Gives each changed line a status. A line is not examined until evidence about that line says otherwise."""

from collections.abc import Sequence
from dataclasses import replace

from webnn_generator.errata.targets import digest_of
from webnn_generator.specs import Spec
from webnn_generator.syntax.actions import If, Step, Unparsed
from webnn_generator.syntax.expressions import Member
from webnn_generator.syntax.idl import Operation
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.tables import UnparsedCell
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Place
from webnn_spec.analysis.change import Change
from webnn_spec.analysis.edits import Edit, operations_at
from webnn_spec.analysis.parts import Part, lines_of
from webnn_spec.analysis.proofs import dead_branches
from webnn_spec.diff.report import (
    STATUSES,
    Comparison,
    Difference,
    LineStatus,
    common_topics,
    member_of,
    short_name,
)
from webnn_spec.rendering.document import some
from webnn_spec.rendering.terminal import counted

_WORDS = ("prose", "script", "structure", "layout", "reworded")


def statuses(
    change: Change, comparisons: Sequence[Comparison], edited: Sequence[str]
) -> tuple[LineStatus, ...]:
    """`edited` are all operations in which a call can differ, whether or not they were compared."""
    judge = _Judge(change, comparisons, edited)
    by_line: dict[tuple[bool, int], LineStatus] = {}
    for edit in sorted(change.edits, key=lambda edit: edit.kind != "unread"):  # its reason says most
        status = judge.status_of(edit)
        for place in ((edit.in_proposal, line) for line in edit.lines):
            by_line[place] = min(by_line.get(place, status), status, key=_rank)
    _share_with_neighbours(by_line, change.edits)
    runs: list[LineStatus] = []
    for (in_proposal, line), status in sorted(by_line.items()):
        span = Span(line, line, 0, in_proposal)
        status = replace(status, file=change.head.file_of(span))
        if runs and runs[-1] == replace(status, span=Span(runs[-1].span.line, line - 1, 0, in_proposal)):
            span = replace(runs.pop().span, end_line=line)
        runs.append(replace(status, span=span))
    return tuple(runs)


def _rank(found: LineStatus) -> tuple[int, bool]:
    return STATUSES.index(found.status), found.is_asked


def _share_with_neighbours(by_line: dict[tuple[bool, int], LineStatus], edits: Sequence[Edit]) -> None:
    """The tags and braces of a new row or algorithm have the status of what they enclose."""
    solid = {(e.in_proposal, n) for e in edits if e.kind not in ("structure", "layout") for n in e.lines}
    loose = {(e.in_proposal, n) for e in edits if e.kind == "structure" for n in e.lines} - solid
    for step in (1, -1):
        for in_proposal, line in sorted(loose - solid, reverse=step > 0):
            if (neighbour := (in_proposal, line + step)) in solid:
                by_line[in_proposal, line] = by_line[neighbour]
                solid.add((in_proposal, line))


class _Judge:
    def __init__(self, change: Change, comparisons: Sequence[Comparison], edited: Sequence[str]) -> None:
        self._change, self._edited = change, edited
        self._compared = {comparison.operation: comparison for comparison in comparisons}
        self._operations = {
            id(edit): operations_at(edit, change.base, change.head)
            for edit in change.edits
            if edit.kind not in ("layout", "structure")
        }
        self._common = common_topics(found for comparison in comparisons for found in comparison.changes)
        self._shown: dict[int, list[Difference]] = {}
        for difference in (found for comparison in comparisons for found in comparison.changes):
            for edit in self._causes_of(difference):
                self._shown.setdefault(id(edit), []).append(difference)

    def _causes_of(self, difference: Difference) -> list[Edit]:
        """The edits that its witness names or, failing that, all that can have a part in it."""
        parts = [edit for edit in self._change.edits if edit.kind not in _WORDS]
        own = [edit for edit in parts if difference.operation in self._operations[id(edit)]]
        if difference.kind in ("added", "removed"):
            whole = {
                name
                for name, found in self._compared.items()
                if any(c.kind == difference.kind for c in found.changes)
            }
            return [
                edit for edit in own if edit.kind != "unread" and whole.issuperset(self._operations[id(edit)])
            ] or own
        if difference.erratum:
            return [edit for edit in parts if self._erratum_at(edit) == difference.erratum] or own
        named = [edit for edit in parts if edit.kind != "unread" and _is_named(edit, difference)]
        return named or own or parts or [edit for edit in self._change.edits if edit.kind == "reworded"]

    def status_of(self, edit: Edit) -> LineStatus:
        if shown := self._shown.get(id(edit)):
            names = tuple(dict.fromkeys(found.operation for found in shown))
            topic = shown[0].topic
            reason = topic.format("several operators") if topic in self._common else shown[0].summary
            others = len({found.topic or found.kind for found in shown}) - 1
            return LineStatus(
                "different", reason + f", and {counted(others, 'other change')}" * bool(others), names
            )
        operations = tuple(self._operations.get(id(edit), ()))
        status = self._without_calls(edit) or self._by_calls(edit, operations)
        return replace(status, operations=status.operations or operations)

    def _without_calls(self, edit: Edit) -> LineStatus | None:
        """For an edit on which calls and proofs have no bearing."""
        part = edit.part
        if edit.kind in ("layout", "reworded"):
            return LineStatus(
                "same", "only layout or comments changed" if edit.kind == "layout" else "it reads as before"
            )
        if part is None:
            what = {"script": "a script", "structure": "markup"}.get(edit.kind, "prose")
            return LineStatus("prose", f"{what} changed" + f" in #{edit.section}" * bool(edit.section))
        if edit.kind == "unread":
            return LineStatus("not-examined", getattr(part.node, "reason", None) or part.node.message)
        if name := self._erratum_at(edit):
            if name in self._change.errata.returned:
                return LineStatus(
                    "not-examined", f"the erratum {name} corrects it, so its own words did not run"
                )
            return LineStatus("prose", f"it takes over a correction that the erratum {name} already makes")
        reasons = (
            _why_not_run(edit.new, self._change.head, "it"),
            _why_not_run(edit.old, self._change.base, "the old text"),
        )
        return next((LineStatus("not-examined", reason) for reason in reasons if reason), None)

    def _erratum_at(self, edit: Edit) -> str | None:
        """The erratum whose correction this edit writes into the text, or takes out of it."""
        change, use = self._change, self._change.errata
        for name in (*use.fixed, *use.partly_fixed, *use.returned):
            is_returned = name in use.returned
            spec, faulty, sound = (
                (change.head, edit.new, edit.old) if is_returned else (change.base, edit.old, edit.new)
            )
            for match in spec.matches_of(name):
                is_replaced = match.change.verb in ("replace", "delete")
                corrections = [(match.algorithm, digest_of(step)) for step in find(match.correction, Step)]
                if (faulty and faulty.node is match.target and is_replaced) or (
                    sound and sound.kind == "step" and (sound.name, digest_of(sound.node)) in corrections
                ):
                    return name
        return None

    def _by_calls(self, edit: Edit, operations: tuple[str, ...]) -> LineStatus:
        if edit.kind == "table":
            operations = tuple(self._edited)
        affected = tuple(name for name in operations if name in self._edited)
        is_provable = edit.kind in ("step", "heading") or _only_renames_arguments(edit, self._change.head)
        if not operations:
            return LineStatus("not-examined", "no method that can be called uses it")
        if left_out := [short_name(name) for name in affected if name not in self._compared]:
            return LineStatus("not-examined", f"--only leaves out {some(left_out)}", affected, is_asked=True)
        found = [self._compared[name] for name in affected]
        unproved = [comparison for comparison in found if comparison.proof.result != "same"]
        if is_provable and not unproved and _keeps_declared_types(edit):
            if why := self._why_idle(edit, affected):
                return LineStatus("not-examined", f"this new step can never take effect: {why}", affected)
            bounds = "; ".join(dict.fromkeys(comparison.proof.bounds for comparison in found))
            return LineStatus(
                "same", f"proved for {bounds}" if found else "it compiles to the same code", affected
            )
        kinds = {difference.kind for comparison in unproved for difference in comparison.changes}
        if is_provable and kinds == {"added"} and all(comparison.changes for comparison in unproved):
            names = some([short_name(comparison.operation) for comparison in unproved])
            return LineStatus("different", f"only what is new differs: {names}", affected)
        if not found:
            return LineStatus("not-examined", "it has no part in the calls that are compared")
        if not any(_reaches(comparison, edit) for comparison in found):
            obstacles = sorted(reason for comparison in found for reason in comparison.obstacles)
            return LineStatus(
                "not-examined",
                "no call that was compared reached it" + "".join(f": {o}" for o in obstacles[:1]),
                affected,
            )
        if differing := [short_name(comparison.operation) for comparison in found if comparison.changes]:
            return LineStatus(
                "searched", f"the differences in {some(differing)} come from other lines", affected
            )
        why = unproved[0].proof.reason if unproved else "IDL, tables and declared types cannot be proved"
        calls = counted(sum(comparison.calls for comparison in unproved or found), "call")
        return LineStatus("searched", f"no difference in {calls}, and no proof: {why}", affected)

    def _why_idle(self, edit: Edit, operations: tuple[str, ...]) -> str:
        """That nothing differs is no reason to pass a new check: it is there to make a difference."""
        step = edit.new if edit.kind == "step" and not edit.old else None
        if not (step and any(find(step.node.clause, If))):
            return ""
        place = Place(step.name, step.node.number)
        dead = dead_branches(self._change.head, list(map(member_of, operations)))
        return next((one.reason for one in dead if one.branch.place == place and one.branch.outcome), "")


def _why_not_run(part: Part | None, spec: Spec, side: str) -> str:
    node = part.node if part and part.kind == "cell" else ()
    if part and part.kind == "step":
        running = spec.corrected.model.by_name[part.name].step(part.node.number)
        if running is None or running.span != part.span:
            return f"an erratum takes the place of this step, so {side} did not run"
        node = running.clause
    return f"{side} has no reading in the grammar" * any((*find(node, Unparsed), *find(node, UnparsedCell)))


def _is_named(edit: Edit, difference: Difference) -> bool:
    def is_cause(part: Part | None, side: str) -> bool:
        causes = (cause for cause in difference.causes if cause.side == side)
        if part is None or part.kind == "heading":
            return False
        if part.kind == "step":
            steps = (f"{cause.step}." for cause in causes if cause.algorithm == part.name)
            return any(step.startswith(f"{part.node.number}.") for step in steps)  # or one under it
        return any(not cause.algorithm and cause.line in lines_of(part.span) for cause in causes)

    return is_cause(edit.old, "old") or is_cause(edit.new, "new")


def _reaches(comparison: Comparison, edit: Edit) -> bool:
    """The step that is there now, or else the one that was."""
    part = edit.part
    if part is None or part.kind not in ("step", "heading"):
        return comparison.calls > 0
    reached = comparison.reached[part is edit.new]
    return (
        (part.name, part.node.number) in reached
        if part.kind == "step"
        else any(part.name == name for name, _ in reached)
    )


def _only_renames_arguments(edit: Edit, head: Spec) -> bool:
    """A name that the heading of the method's steps does not have too may be a typo."""
    nodes = [part.node for part in (edit.old, edit.new) if part and isinstance(part.node, Operation)]
    bare = {replace(node, arguments=tuple(replace(a, name="") for a in node.arguments)) for node in nodes}
    if not (len(nodes) == 2 and len(bare) == 1):
        return False
    headings = (
        {p.name for p in found.parameters}
        for found in head.written.algorithms
        if found.title == nodes[1].name
    )
    return any(names >= {argument.name for argument in nodes[1].arguments} for names in headings)


def _keeps_declared_types(edit: Edit) -> bool:
    """No call tests the type that a heading gives a parameter, or the owner that a link gives a member."""

    def declared(part: Part | None) -> dict[str, str]:
        if part and part.kind == "step":
            return {member.name: member.owner for member in find(part.node.clause, Member) if member.owner}
        return {p.name: p.type for p in part.node.parameters} if part and part.kind == "heading" else {}

    old, new = declared(edit.old), declared(edit.new)
    return all(old[name] == new[name] for name in old.keys() & new.keys())
