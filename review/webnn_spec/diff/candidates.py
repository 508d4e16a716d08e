"""The calls of a builder method that are worth trying on both sides."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import islice

from webnn_spec.diff.sides import Edit
from webnn_spec.engine.marks import Feature
from webnn_spec.engine.outcomes import Outcome
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call
from webnn_spec.search.explorer import Search

_MOST_MASKED = 12
_PATIENCE = 20
_FEW = 100

Searches = tuple[Search, Search]


def candidates(edit: Edit, searches: Searches, effort: int, *, is_thorough: bool) -> list[Call]:
    if edit.is_settled:
        # They give plainer witnesses, and would expose a proof that rests on a fault of ours.
        return [*edit.leads, *plain_calls(searches[0])]
    calls: dict[Call, None] = {}
    # The side with more edited steps goes first. Its calls often leave the other nothing to explore.
    for side in sorted((1, 0), key=lambda side: -len(edit.steps[side])):
        if not calls or is_thorough or _is_unexplored(edit, side, searches[side], calls):
            calls |= dict.fromkeys(trial.call for trial in searches[side].explore(effort).trials)
        calls |= dict.fromkeys(_retyped(searches[side]))
    unmasked = [call for side in (0, 1) for call in _unmasked(edit, side, searches, calls)]
    return list(calls | dict.fromkeys([*unmasked, *edit.leads]))


def plain_calls(search: Search) -> list[Call]:
    plain = search.plainest()
    return [plain.call, *islice(search.neighbours(plain.call), _FEW)] if plain else []


def simplicity(call: Call) -> tuple[int, ...]:
    return *call.size[:3], has_zero_option(call), *call.size[3:]


def has_zero_option(call: Call) -> bool:
    """A witness with a window or a stride of zero would make any change look like a corner case."""
    return any(value == 0 and len(path) == 3 and type(path[1]) is str for path, value in call.parts)


def _is_unexplored(edit: Edit, side: int, search: Search, calls: Iterable[Call]) -> bool:
    """Whether a side has IDL of its own, or an edited step that the calls do not take both ways."""
    steps: set[int] = set()
    features: set[Feature] = set()
    for trial in map(search.attempt, calls):
        steps |= trial.record.steps.keys()
        features |= trial.record.features
    taken = {(site, outcome) for _, site, outcome in features}
    return bool(edit.edited_idl(edit.sides[side])) or any(
        number not in steps if site.kind == "step" else not {(number, True), (number, False)} <= taken
        for number, site in edit.sites[side].items()
        if site.kind in ("step", "branch", "condition")
    )


def _retyped(search: Search) -> Iterator[Call]:
    """The search takes data types from the table, but an edit of the steps can allow others."""
    if (plainest := search.plainest()) is None:
        return
    operands = [(path, value.data_type) for path, value in plainest.call.parts if type(value) is Tensor]
    for shared in dict.fromkeys(data_type for _, data_type in operands):
        for data_type in search.caller.api.data_types:
            call = plainest.call
            for path in (path for path, own in operands if own == shared):
                call = call.with_value((*path, "data_type"), data_type)
            yield call


def _unmasked(edit: Edit, side: int, searches: Searches, calls: Iterable[Call]) -> Iterator[Call]:
    """An edited step may refuse only calls that the other side refuses too, for another reason.

    The other side then repairs such calls, and keeps in turn each value that may have met the edit.
    """
    own, other = searches[side], searches[1 - side]
    masked: dict[Hashable, Call] = {}
    for call in calls if edit.steps[side] else ():
        trial = own.attempt(call)
        if not (trial.is_rejected and other.attempt(call).is_rejected):
            continue
        way = frozenset(found for found in trial.record.features if abs(found[1]) in edit.sites[side])
        # An edited helper that only answers a question has returned by the time its caller throws.
        ends_sooner = way and len(trial.record.steps) < len(other.attempt(call).record.steps)
        if ends_sooner or edit.deciding_step([trial if n == side else Outcome() for n in (0, 1)]):
            masked[way] = min(call, masked.get(way, call), key=simplicity)
    for call in sorted(masked.values(), key=simplicity)[:_MOST_MASKED]:
        numbers = [(value, path) for path, value in call.parts if type(value) is int]
        largest = [path for _, path in sorted(numbers, key=lambda item: -item[0])[:2]]
        for keep in (None, *largest, *call.options()[:2]):
            if repaired := other.repair(call, keep, _PATIENCE):
                yield repaired.call
