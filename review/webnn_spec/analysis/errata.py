"""Settles what becomes of each erratum in one text. Every command reads a text through `settled`."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from itertools import zip_longest
from os import PathLike
from typing import Any, Literal

from webnn_generator.core.resolve.model import reachable
from webnn_generator.errata.corrections import Corrected
from webnn_generator.errata.edits import Displaced, displaced, moved
from webnn_generator.errata.erratum import Erratum, listed_errata
from webnn_generator.errata.targets import ALREADY_CORRECTED
from webnn_generator.specs import Spec, open_spec, pinned_model
from webnn_generator.syntax.document import Model
from webnn_runtime.budget import iteration_limit
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import methods_in
from webnn_spec.engine.reference import Kernels, Reference, compile_spec
from webnn_spec.engine.runner import Runner, output_names
from webnn_spec.engine.verdicts import judge

_WITNESS_ITERATIONS = 100_000

_pin = cache(open_spec)


@dataclass(frozen=True)
class Fate:
    """An erratum is `unneeded` if the text is rid of its defect, and `absent` if the text lacks its method.

    It is `lost` if the defect may be there and the correction does not fit. `edit` keeps it from matching as
    it is listed. `passed` are its witnesses that hold without it.
    """

    erratum: Erratum
    state: Literal["applied", "unneeded", "absent", "lost"]
    edit: Displaced | None = None
    passed: tuple[Case, ...] = ()


@dataclass(frozen=True, eq=False)
class Settled(Spec):
    """A spec whose `errata` are fitted to its text. `listed` has them as they were. `fates` are by id."""

    fates: dict[str, Fate] = field(kw_only=True)
    listed: Spec = field(kw_only=True)

    @cached_property
    def corrected(self) -> Corrected:
        corrected = self.listed.corrected if self.errata == self.listed.errata else super().corrected
        unneeded = (name for name, fate in self.fates.items() if fate.state == "unneeded")
        reasons = {
            n: "its witness passes without it"
            for n in unneeded
            if corrected.stale.get(n) != ALREADY_CORRECTED
        }
        return replace(corrected, stale=corrected.stale | reasons)

    def only(self, names: Collection[str]) -> "Settled":
        errata = tuple(erratum for erratum in self.errata if erratum.id in names)
        return replace(self, errata=errata, fates={n: fate for n, fate in self.fates.items() if n in names})


def load(spec: str | PathLike[str] | None = None, errata: bool = True, kernels: Kernels = None) -> Any:
    """A fresh module with the interface of `webnn_ref`, compiled from `spec` (None is the pin).

    `kernels` adds or replaces kernels: a mapping from operator names to functions, a module, or
    the path of a Python file. Input that is no spec raises a ValueError that names the cause.
    """
    return compile_spec(settled(open_spec(spec, errata=errata)), kernels=kernels).module


def settled(spec: Spec, *, is_quick: bool = False) -> Settled:
    """It depends on the text alone, so that one text means one thing whatever it is compared with.

    For a first answer that `is_quick`, errata that all still match are taken to be still needed.
    """
    if isinstance(spec, Settled):
        return spec
    return _by_text(spec) if is_quick and not spec.corrected.stale else _by_witnesses(spec)


@lru_cache(maxsize=4)
def _by_text(spec: Spec) -> Settled:
    return _with_fates(spec, [])


@lru_cache(maxsize=4)
def _by_witnesses(spec: Spec) -> Settled:
    """Mostly no witness passes, and all that has been worked out for the first answer is used again."""
    passing = list(_passing_witnesses(spec if spec.corrected.stale else _by_text(spec)))
    return _with_fates(spec, passing) if passing else _by_text(spec)


def _with_fates(spec: Spec, passing: list[tuple[Erratum, Case]]) -> Settled:
    fates, errata = {}, []
    for erratum in spec.errata:
        fates[erratum.id], fitted = _fate(
            erratum, spec, tuple(case for own, case in passing if own is erratum)
        )
        errata += [fitted or erratum] if fitted or erratum.id in spec.corrected.stale else []
    return Settled(
        spec.written,
        tuple(errata),
        spec.source,
        spec.is_proposal,
        spec.typed_proposal,
        fates=fates,
        listed=spec,
    )


def _fate(erratum: Erratum, spec: Spec, passed: tuple[Case, ...]) -> tuple[Fate, Erratum | None]:
    """Also the erratum as it applies to this text, if it does."""
    reason = spec.corrected.stale.get(erratum.id)
    if reason and _is_absent(erratum, spec.written):
        return Fate(erratum, "absent"), None
    edit = displaced(erratum, pinned_model(), spec.written) if reason else None
    is_corrected = reason == ALREADY_CORRECTED or (edit and edit.is_made_readable)
    if is_corrected or 0 < len(passed) == len(erratum.witnesses):
        return Fate(erratum, "unneeded", edit, passed), None
    if elsewhere := moved(erratum, pinned_model(), spec.written) if reason else erratum:
        return Fate(erratum, "applied", passed=passed), elsewhere
    if edit and edit.merged and _does_harm(edit.merged, erratum, spec):
        edit = replace(edit, merged=None)
    merged = edit.merged if edit else None
    return Fate(erratum, "applied" if merged else "lost", edit, passed), merged


def _does_harm(merged: Erratum, erratum: Erratum, spec: Spec) -> bool:
    """Whether the merge leaves a witness with no answer, where the text alone gives one."""
    others = [other for other in spec.errata if other is not erratum]

    def is_stuck(errata: list[Erratum], witness: Case) -> bool:
        with iteration_limit(_WITNESS_ITERATIONS):
            return runner_for(spec.with_errata(errata), [witness]).run(witness).is_stuck

    return any(
        is_stuck([*others, merged], case) and not is_stuck(others, case) for case in erratum.witnesses[:1]
    )


def _is_absent(erratum: Erratum, model: Model) -> bool:
    def lacks(place: str) -> bool:
        interface, _, member = place.partition("(")[0].partition(".")
        is_pinned = member in pinned_model().index.operations(interface)
        return is_pinned and member not in model.index.operations(interface)

    return all(lacks(c.algorithm or c.idl or f"{model.roles.builder}.{c.table}") for c in erratum.changes)


def _passing_witnesses(spec: Spec) -> Iterator[tuple[Erratum, Case]]:
    """Those that hold without their erratum. Only one that reaches an edit can, and only those are run."""
    pin, stale = pinned_model(), spec.corrected.stale
    edited = {found.name for found in spec.written.algorithms if found != pin.by_name.get(found.name)}
    if not (spec.errata and (edited or stale)):
        return
    methods = (found for found in spec.resolved.algorithms if found.kind == "method")
    reaching = {
        found.title for found in methods if not edited.isdisjoint(reachable(spec.resolved, found.name))
    }
    by_place: dict[str, list[Erratum]] = defaultdict(list)
    suspects: dict[str, list[Case]] = {}
    for erratum in spec.errata:
        suspects[erratum.id] = [
            case
            for case in erratum.witnesses
            if erratum.id in stale or reaching & (methods_in([case]) or set())
        ]
        if suspects[erratum.id] and erratum.id not in stale:
            by_place[erratum.changes[0].place].append(erratum)
    # Errata for different places are left out together, which saves compiling the text for each.
    rounds = ([*filter(None, batch)] for batch in zip_longest(*by_place.values()))
    for batch in ([erratum for erratum in spec.errata if erratum.id in stale], *rounds):
        if cases := [(erratum, case) for erratum in batch for case in suspects[erratum.id]]:
            without = spec.with_errata(erratum for erratum in spec.errata if erratum not in batch)
            trial = _Trial(without, [case for _, case in cases])
            yield from ((erratum, case) for erratum, case in cases if trial.holds(case))


def runner_for(spec: Spec, cases: Sequence[Case], kernels: Kernels = None) -> Runner:
    return Runner(_compiled_for(spec, cases, kernels).module)


def _compiled_for(spec: Spec, cases: Sequence[Case], kernels: Kernels = None) -> Reference:
    """Only the operators that the cases call."""
    return compile_spec(spec, instrumented=True, kernels=kernels, operators=methods_in(cases))


class _Trial:
    """A second mistake can meet a witness's expectation too, so a text must also agree with the pin."""

    def __init__(self, spec: Spec, witnesses: list[Case]) -> None:
        values = (case for e in listed_errata() for case in e.witnesses if "outputs" in case["expect"])
        self._control = next(values)
        is_needed = any(_last_method(case) not in pinned_model().index.operators for case in witnesses)
        self._cases = witnesses + [self._control] * is_needed
        self._own = _compiled_for(spec, self._cases)

    @cached_property
    def _pinned(self) -> Reference:
        return _compiled_for(_pin(), self._cases)

    def holds(self, witness: Case) -> bool:
        method = _last_method(witness)
        is_operator = method in pinned_model().index.operators
        with iteration_limit(_WITNESS_ITERATIONS):
            # A text that lacks the operator throws too.
            if judge(Runner(self._own.module), witness) or is_operator != (method in self._own.api.operators):
                return False
            if "error" not in witness.get("expect", {}):
                return not is_operator or self._computes_as_the_pin(witness)
            # The other methods make and run graphs, which the control does too.
            return (
                self._accepts_plainest_call(method)
                if is_operator
                else self._computes_as_the_pin(self._control)
            )

    def _computes_as_the_pin(self, witness: Case) -> bool:
        from webnn_spec.search.data import with_data

        case = with_data(witness)
        own, meant = (Runner(side.module).run(case, output_names(case)) for side in (self._own, self._pinned))
        return not meant.is_accepted or own.as_json() == meant.as_json()

    def _accepts_plainest_call(self, method: str) -> bool:
        from webnn_spec.search.explorer import Search

        plainest = Search(self._pinned, method).plainest()
        return not (plainest and Search(self._own, method).attempt(plainest.call).is_rejected)


def _last_method(case: Case) -> str:
    return str(case["calls"][-1].get("method", ""))
