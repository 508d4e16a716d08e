"""Chooses errata that correct both sides alike, so that no erratum shows up as a change."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from webnn_generator.core.resolve.model import reachable
from webnn_generator.errata.edits import displaced
from webnn_generator.errata.erratum import Change, Erratum
from webnn_generator.errata.targets import (
    Match,
    Mismatch,
    algorithm_named,
    candidates_for,
    digest_of,
    match_erratum,
)
from webnn_generator.specs import Spec, pinned_model
from webnn_generator.syntax.document import Model
from webnn_runtime.budget import iteration_limit
from webnn_spec.diff.report import ErrataUse, member_of
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import methods_in
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.search.explorer import Search
from webnn_spec.search.trials import Caller

_WITNESS_ITERATIONS = 100_000


def with_common_errata(old: Spec, new: Spec) -> tuple[Spec, Spec, ErrataUse]:
    """An erratum that the change fixes is left out, even if it still matches: it would hide the fix."""
    fixed = _fixed(old, new)
    fixed_ids = sorted(erratum.id for erratum in fixed)
    unfixed = [erratum for erratum in old.errata if not erratum.is_among(fixed_ids)]
    fitted = ((_fitted(e, new, old), _fitted(e, old, new, is_forward=True)) for e in unfixed)
    pairs = [
        pair
        for pair in fitted
        if all(pair) or _is_about_absent(pair[0], new) or _is_about_absent(pair[1], old)
    ]
    applied = [erratum.id for before, after in pairs if (erratum := before or after)]
    matching = {e.id for e in (*old.corrected.applied, *new.corrected.applied) if not e.is_among(fixed_ids)}
    stale = (e for e in unfixed if e.id in new.corrected.stale and e.id not in old.corrected.stale)
    at_edits = (found for erratum in stale if (found := displaced(erratum, old.written, new.written)))
    use = ErrataUse(
        tuple(applied),
        tuple(fixed_ids),
        tuple(sorted(matching - {*applied})),
        tuple(found for found in at_edits if found.merged or found.erratum.id not in applied),
    )
    for_old, for_new = ([erratum for pair in pairs if (erratum := pair[side])] for side in (0, 1))
    return _with_only(for_old, old), _with_only(for_new, new), use


def _fixed(old: Spec, new: Spec) -> list[Erratum]:
    """Where an erratum serves many operators, the part for one of them can be fixed."""
    edited = [erratum for erratum in old.corrected.applied if _is_place_edited(erratum, old, new)]
    fixed = [erratum for erratum in edited if _is_written_in(erratum, old, new)]
    suspects = [
        part
        for erratum in old.corrected.applied
        for part in erratum.parts
        if part.witness
        and erratum not in fixed
        and (erratum in edited or (erratum.formerly and _is_edited(_method_of(part.witness), old, new)))
    ]
    passing = _passing_without(suspects, new)
    passed_before = _passing_without(passing, old)
    return fixed + [
        e for e in passing if e not in passed_before and not _is_refused_with_the_rest(e, old, new)
    ]


def _method_of(witness: Case) -> str:
    return f"{pinned_model().roles.builder}.{witness['calls'][-1]['method']}"


def _with_only(errata: list[Erratum], spec: Spec) -> Spec:
    """Mostly the spec itself, which is corrected and resolved already."""
    return spec if tuple(errata) == spec.corrected.applied else spec.with_errata(errata)


def _is_about_absent(erratum: Erratum | None, spec: Spec) -> bool:
    """An erratum for an operator that came or went has nothing to be unfair to."""
    if erratum is None:
        return False
    places = (
        change.algorithm or change.idl or f"{pinned_model().roles.builder}.{change.table}"
        for change in erratum.changes
    )
    methods = spec.written.index.operations(spec.written.roles.builder)
    return all(
        re.fullmatch(rf"{spec.written.roles.builder}\.\w+", place) and member_of(place) not in methods
        for place in places
    )


def _matches(erratum: Erratum, spec: Spec) -> Iterator[Match]:
    return (match for match in spec.corrected.matches if match.erratum is erratum)


def _names_at(change: Change, model: Model) -> list[str]:
    """The digests of everything in the algorithm, row or IDL definition that a change points into."""
    if change.algorithm:
        algorithm = algorithm_named(model, change.algorithm)
        return [digest_of(step) for step in algorithm.all_steps()] if algorithm else []
    if change.table or change.verb == "replace":
        return list(map(digest_of, candidates_for(change, model)))
    owner = change.idl.partition(".")[0]
    container = model.index.interfaces.get(owner) or model.index.dictionaries.get(owner)
    return list(map(digest_of, container.members if container else ()))


def _is_place_edited(erratum: Erratum, old: Spec, new: Spec) -> bool:
    return any(_is_edited(match.algorithm, old, new) for match in _matches(erratum, old)) or any(
        _names_at(change, old.written) != _names_at(change, new.written) for change in erratum.changes
    )


def _is_edited(algorithm: str, old: Spec, new: Spec) -> bool:
    """An algorithm that it calls counts too, since a fix may be put there."""
    called = reachable(old.resolved, algorithm)
    return any(old.written.by_name[name] != algorithm_named(new.written, name) for name in called)


def _is_written_in(erratum: Erratum, old: Spec, new: Spec) -> bool:
    """Whether the new text has taken over each of the erratum's corrections."""
    for match in _matches(erratum, old):
        before, after = (Counter(_names_at(match.change, spec.written)) for spec in (old, new))
        is_inserted = all(digest_of(node) in after - before for node in match.correction)
        if match.change.verb in ("precede", "follow"):
            is_inserted &= after.total() > before.total()  # else another step was reworded to look alike
        is_deleted = bool(after) and match.change.digest in before - after
        if not (is_inserted if match.correction else is_deleted):
            return False
    return True


def _passing_without(errata: Iterable[Erratum], spec: Spec) -> list[Erratum]:
    """Those whose witness holds without them. Errata for different places are left out together."""
    waiting, passing = list(errata), []
    while waiting:
        stale = [erratum for erratum in waiting if erratum.id in spec.corrected.stale]
        chosen = {erratum.changes[0].place: erratum.changes for erratum in waiting}.values()
        batch = stale or [erratum for erratum in waiting if erratum.changes in chosen]
        waiting = [erratum for erratum in waiting if erratum not in batch]
        others = (e for e in spec.errata if not e.is_among([erratum.id for erratum in batch]))
        called = methods_in(erratum.witness for erratum in batch if erratum.witness)
        runner = Runner(compile_spec(spec.with_errata(others), instrumented=True, operators=called).module)
        with iteration_limit(_WITNESS_ITERATIONS):
            passing += [
                erratum for erratum in batch if erratum.witness and not judge(runner, erratum.witness)
            ]
    return passing


def _is_refused_with_the_rest(erratum: Erratum, old: Spec, new: Spec) -> bool:
    """A witness that must throw also does so in a text that now refuses the operator's plainest call."""
    assert erratum.witness
    method = erratum.witness["calls"][-1].get("method")
    if "error" not in erratum.witness.get("expect", {}) or method not in old.resolved.index.operators:
        return False
    plainest = Search(compile_spec(old, instrumented=True, operators=[method]), method).plainest()
    return (
        plainest is not None
        and Caller(compile_spec(new, operators=[method])).attempt(plainest.call).is_rejected
    )


def _fitted(erratum: Erratum, origin: Spec, spec: Spec, *, is_forward: bool = False) -> Erratum | None:
    """The erratum for `spec`. If it matches only `origin`, it may follow a step that has moved."""
    if erratum in spec.corrected.applied:
        return erratum
    if erratum not in origin.corrected.applied or erratum not in spec.errata:
        return None
    # A new text may need a correction that the old one did not, and that is a change to report.
    edited = displaced(erratum, origin.written, spec.written) if is_forward else None
    if edited and edited.merged:
        return edited.merged
    changes = (
        _in_other_algorithm(match, origin, spec) if match.change.verb == "replace" else match.change
        for match in _matches(erratum, origin)
    )
    moved = replace(erratum, changes=tuple(changes))
    try:
        match_erratum(moved, spec.written)
    except Mismatch:
        return None
    return moved


def _in_other_algorithm(match: Match, origin: Spec, spec: Spec) -> Change:
    """The very step that is corrected may have been inlined, or taken out into a helper."""
    change = match.change
    if not change.algorithm or change.digest in _names_at(change, spec.written):
        return change
    places = [
        replace(change, algorithm=found.name)
        for found in spec.written.algorithms
        if found != origin.written.by_name.get(found.name)
    ]
    gaining = [
        place
        for place in places
        if change.digest in _names_at(place, spec.written)
        and change.digest not in _names_at(place, origin.written)
    ]
    return gaining[0] if len(gaining) == 1 else change
