"""What becomes of an erratum when the step that it points at is edited."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from webnn_generator.errata.alignment import Alignment, with_names
from webnn_generator.errata.erratum import Change, Erratum
from webnn_generator.errata.targets import (
    Match,
    Mismatch,
    algorithm_named,
    candidates_for,
    digest_of,
    match_erratum,
    pointed_at,
    renamed_change,
)
from webnn_generator.syntax.actions import Step, Unparsed
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.printer.idl import print_member
from webnn_generator.syntax.printer.steps import print_steps
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import field_names, find, rewrite, walk


@dataclass(frozen=True)
class Displaced:
    """An erratum that an edit at this place keeps from matching.

    `merged` has both the edit and the correction, if they touch different words. It is wrong for an edit that
    fixes the defect in another way, which only running a witness can rule out.
    If the erratum is only for a step without a reading, and the edit gives it one, it `is_made_readable`.
    """

    erratum: Erratum
    span: Span
    algorithm: str | None
    step: str | None
    merged: Erratum | None
    is_made_readable: bool = False

    @property
    def message(self) -> str:
        place = f"step {self.step} of {self.algorithm}" if self.algorithm else f"line {self.span.line}"
        if self.merged:
            return f"the erratum {self.erratum.id} no longer matches {place}; it was merged with the edit"
        return f"the erratum {self.erratum.id} cannot follow the edit of {place}, so it was left out"


def displaced(erratum: Erratum, origin: Model, model: Model) -> Displaced | None:
    """For an erratum that does not match `model`. None if all that it is about in `origin` is gone."""
    try:
        matches = match_erratum(erratum, origin)
    except Mismatch:
        return None
    lost = [match for match in matches if not _matches(replace(erratum, changes=(match.change,)), model)]
    if (place := next(filter(None, (_place(m, origin, model) for m in lost or matches)), None)) is None:
        return None
    merged = None
    with suppress(Mismatch):
        merged = replace(erratum, changes=tuple(_merged_change(match, origin, model) for match in matches))
    is_made_readable = all(_is_made_readable(match, origin, model) for match in matches)
    return Displaced(
        erratum, *place, merged if merged and _matches(merged, model) else None, is_made_readable
    )


def _is_made_readable(match: Match, origin: Model, model: Model) -> bool:
    new = algorithm_named(model, match.algorithm)
    if not (new and isinstance(match.target, Step) and any(find(match.target.clause, Unparsed))):
        return False
    edited = Alignment(origin.by_name[match.algorithm], new).counterpart(match.target)
    return edited is not None and not any(find(edited.clause, Unparsed))


def moved(erratum: Erratum, origin: Model, model: Model) -> Erratum | None:
    """The erratum for a text that has inlined the very steps that it replaces, or put them in a helper."""

    def homes(change: Change, among: Model) -> set[str]:
        edited = (
            found
            for found in among.algorithms
            if origin.by_name.get(found.name) != model.by_name.get(found.name)
        )
        return {found.name for found in edited if change.digest in map(digest_of, found.all_steps())}

    def followed(change: Change) -> Change:
        now = homes(change, model) if change.algorithm and change.verb == "replace" else set()
        gained = now - homes(change, origin) if now and change.algorithm not in now else set()
        return replace(change, algorithm=gained.pop()) if len(gained) == 1 else change

    found = replace(erratum, changes=tuple(map(followed, erratum.changes)))
    return found if found != erratum and _matches(found, model) else None


def _matches(erratum: Erratum, model: Model) -> bool:
    with suppress(Mismatch):
        return bool(match_erratum(erratum, model))
    return False


def _place(match: Match, origin: Model, model: Model) -> tuple[Span, str | None, str | None] | None:
    if not isinstance(match.target, Step):
        return next(((found.span, None, None) for found in candidates_for(match.change, model)), None)
    new = algorithm_named(model, match.algorithm)
    step = new and Alignment(origin.by_name[match.algorithm], new).nearest(match.target)
    return (step.span, new.name, step.number) if new and step else None


def _merged_change(match: Match, origin: Model, model: Model) -> Change:
    change, target = match.change, match.target
    if not isinstance(target, Step):
        found = candidates_for(change, model)
        if change.table or change.verb != "replace" or len(found) != 1 or len(match.correction) != 1:
            return change
        member = _merged(target, match.correction[0], found[0])
        return replace(change, digest=digest_of(found[0]), text=print_member(member))
    if (new := algorithm_named(model, match.algorithm)) is None:
        return change
    alignment = Alignment(origin.by_name[match.algorithm], new)
    edited = alignment.counterpart(target)
    if edited is None:
        return renamed_change(match, alignment, new)
    if change.verb in ("precede", "follow") or alignment.is_only_renamed(target):
        return pointed_at(edited, new, renamed_change(match, alignment, new))
    if change.verb == "delete":
        raise Mismatch("to delete the step would hide the edit")
    first, *others = (with_names(step, alignment.renamed) for step in match.correction)
    clause = _merged(with_names(target, alignment.renamed).clause, first.clause, edited.clause)
    if any(find(clause, Unparsed)):
        raise Mismatch("the edited step has no reading")
    text = "".join(f"{line}\n" for line, _ in print_steps([replace(first, clause=clause), *others]))
    return pointed_at(edited, new, replace(change, text=text))


def _merged(base: Any, ours: Any, theirs: Any) -> Any:
    """A three-way merge of nodes. Raises `Mismatch` if both sides change the same phrase."""
    if theirs in (base, ours) or isinstance(base, Span):
        return ours
    if ours == base:
        return theirs
    if _have_one_form(base, ours, theirs):
        parts = list(map(_merged, _parts(base), _parts(ours), _parts(theirs)))
        return tuple(parts) if isinstance(base, tuple) else type(base)(*parts)
    if _parts(base) and [*walk(ours)].count(base) == 1:  # the correction has moved the phrase, but kept it
        return rewrite(Step((ours,)), lambda node: theirs if node == base else node).clause[0]
    if not _have_one_form(base, theirs):
        raise Mismatch("the edit changes the words at fault")
    for old, new in zip(_parts(base), _parts(theirs), strict=True):
        ours = _merged(old, ours, new)
    return ours


def _parts(node: Any) -> Sequence[Any]:
    kind: type = type(node)
    return node if kind is tuple else [getattr(node, name) for name in field_names(kind) or ()]


def _have_one_form(*nodes: Any) -> bool:
    return bool(_parts(nodes[0])) and len({(type(node), len(_parts(node))) for node in nodes}) == 1
