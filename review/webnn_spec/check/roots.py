"""Makes one finding of all that have one root: an edit, a name, or a step on which a witness depends."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from webnn_generator.ratings import Severity, Theme
from webnn_spec.analysis.change import Change
from webnn_spec.analysis.edits import operations_at
from webnn_spec.check.finding import Finding, Location

_WITHOUT_EFFECT = ("layout", "structure", "reworded")
_NEARLY = 0.75
_APART = sys.maxsize


@dataclass(frozen=True)
class _Edit:
    """`is_new` is for a part of a section or an algorithm that the base lacks altogether."""

    location: Location
    kind: str
    operations: frozenset[str]
    is_new: bool


def by_root(findings: Sequence[Finding], change: Change | None = None) -> list[Finding]:
    """With a `change`, the findings are new in its head, and so they come from its edits."""
    edits = _edits(change) if change and findings else []
    blamed = [(finding, _edit_behind(finding, edits)) for finding in findings]
    groups: list[list[Finding]] = []
    by_edit: dict[Location | None, list[Finding]] = {}
    for finding, edit in sorted(blamed, key=lambda pair: _precedence(*pair)):
        distances = [min(_distance(other, finding) for other in group) for group in groups]
        if (nearest := min(distances, default=_APART)) < _APART:
            group = groups[distances.index(nearest)]
        elif edit in by_edit:
            group = by_edit[edit]
        else:
            groups.append(group := [])
        group.append(finding)
        if edit:
            by_edit.setdefault(edit, group)
    return [_merged(group, next((e for e, own in by_edit.items() if own is group), None)) for group in groups]


def _edits(change: Change) -> list[_Edit]:
    """Each step is one. A removed step stands at the next. Other edits on adjoining lines are one."""
    base, head, edits = change.base.written, change.head.written, list[_Edit]()
    for edit in (edit for edit in change.edits if edit.kind not in _WITHOUT_EFFECT):
        name, operations = edit.part.name if edit.part else "", operations_at(edit, change.base, change.head)
        is_new = all(section.id != edit.section for section in base.sections) or (
            name in head.by_name and name not in base.by_name
        )
        steps = head.by_name[name].all_steps() if name in head.by_name and edit.kind != "heading" else ()
        places = [Location(s.span, name, s.number) for s in steps if s.span.end_line >= edit.span.line][:1]
        kind = edit.kind if edit.kind in ("script", "prose") else "step" if places else "declaration"
        for place in places or [Location(replace(edit.span, line=n, end_line=n)) for n in edit.lines]:
            own = _Edit(place, kind, frozenset(name.partition(".")[2] for name in operations), is_new)
            if edits and edits[-1].kind == own.kind and _overlap(edits[-1].location, place, not place.step):
                last = edits.pop()
                span = replace(last.location.span, end_line=place.span.end_line)
                own = replace(
                    last,
                    location=replace(last.location, span=span),
                    operations=last.operations | own.operations,
                )
            edits.append(own)
    return edits


def _edit_behind(finding: Finding, edits: Sequence[_Edit]) -> Location | None:
    """The edit at its place, or else the only one among its causes, or the only one that reaches it."""
    own = [edit for edit in edits if _overlap(edit.location, finding.location)]
    if own and finding.step and finding.causes and finding.location not in finding.causes:
        return None  # it shows only with a guessed fix of that edit, so it is a second defect
    reaching = [edit for edit in edits if not edit.operations.isdisjoint(finding.operations)]
    places = *finding.causes, *finding.related
    met = [edit for edit in reaching if any(_overlap(edit.location, place) for place in places)]
    is_of_script = finding.rating.theme in (Theme.EMULATIONS, Theme.EXAMPLES)
    scripts = [edit for edit in reaching if edit.kind == "script" and is_of_script]
    normative = [edit for edit in reaching if edit.kind not in ("script", "prose")]
    for candidates in (own[:1], met, scripts or normative or reaching):
        if len(candidates) == 1:
            return None if candidates[0].is_new else candidates[0].location
    return None


def _precedence(finding: Finding, edit: Location | None) -> tuple[object, ...]:
    """A finding in the text names the mistake, where a witness only shows what comes of it."""
    is_elsewhere = not (edit and _overlap(edit, finding.location))
    rating = finding.rating
    return not rating.severity.is_normative, bool(finding.witness), is_elsewhere, rating.rank


def _distance(cause: Finding, symptom: Finding) -> int:
    """0 if they concern one name or place. Else how far back in the symptom's slice the cause stands."""
    cutoff = 1.0 if symptom.witness else _NEARLY
    is_named = any(get_close_matches(name, cause.names, 1, cutoff) for name in symptom.names)
    if (is_named or not symptom.span.line) and not {*cause.operations}.isdisjoint(symptom.operations):
        return 0
    if cause.witness or not (symptom.witness and cause.rating.severity.is_normative):
        return _APART
    if symptom.step is None and symptom.location == cause.location:
        return 0
    # Any defect can leave the steps without an answer. A wrong answer needs a cause of its own kind.
    kind = symptom.rating
    if kind.severity is Severity.MAJOR and kind.theme in (Theme.UNDEFINED, cause.rating.theme):
        for distance, place in enumerate((symptom.location, *symptom.causes)):
            if place in (cause.location, *cause.related):
                return distance
    return _APART


def _merged(group: Sequence[Finding], edit: Location | None) -> Finding:
    """A finding of the search moves to the edited step. One without a witness takes that of a consequence."""
    first, *others = group
    place = edit if edit and edit.step and first.causes and first.step else first.location
    shown = next((finding for finding in group if finding.witness), first)
    told = first if first.expected or first.actual else shown
    places = [own for finding in group for own in (finding.location, *finding.related)]
    return replace(
        first,
        **vars(place),
        operations=tuple(dict.fromkeys(name for finding in group for name in finding.operations)),
        expected=told.expected,
        actual=told.actual,
        witness=shown.witness,
        related=tuple(
            own
            for own in dict.fromkeys(filter(None, (edit, *places)))
            if own.span.line and not _overlap(own, place)
        ),
        rating=min((finding.rating for finding in group), key=lambda rating: rating.rank[0]),
        consequences=tuple(others),
    )


def _overlap(first: Location, second: Location, gap: int = 0) -> bool:
    one, other = first.span, second.span
    return (
        one.in_proposal == other.in_proposal
        and one.line <= other.end_line + gap
        and other.line <= one.end_line + gap
    )
