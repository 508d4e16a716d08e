"""The calls from which an operator's cases are chosen: the search's, and those that a suite needs besides."""

from collections.abc import Iterator
from itertools import product
from random import Random

from webnn_runtime.webidl import types
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.domain import with_rank
from webnn_spec.search.explorer import Search
from webnn_spec.search.trials import Trial
from webnn_spec.settings import settings_of
from webnn_spec.suite.bounds import MOST_RANK, Bounds
from webnn_spec.suite.signature import Signature, choices, item_type, names_data_type

_SIZES = range(2, 8)
_PATIENCE = 16
_MOST_GUESSES = 4
_SHAKES_PER_NUMBER = 3


class Pool:
    """`trials` holds only calls whose outcome may be asserted. `first_found` are the search's own."""

    def __init__(self, reference: Reference, signature: Signature) -> None:
        self.search = Search(reference, signature.operator)
        self.signature = signature
        self.tolerance = settings_of(reference.spec.source).tolerances.get(signature.operator, {})
        self._data_types = reference.api.data_types
        self._bounds = Bounds(reference)
        self.trials: dict[Call, Trial] = {}
        for trial in self.search.explore().trials:
            self.add(trial)
        self.first_found = self.ordinary()

    def add(self, trial: Trial | None) -> Trial | None:
        if trial is None or not self._bounds.can_assert(trial):
            return None
        if any(trial.call.at((n, "label")) is not None for n in range(len(trial.call.arguments))):
            return None
        return self.trials.setdefault(trial.call, trial)

    def attempt(self, call: Call) -> Trial | None:
        return self.add(self.search.attempt(call))

    def accepted(self, call: Call, keep: Path | None = None) -> Trial | None:
        """The call, repaired around `keep` if need be, provided that it stays small."""
        trial = self.add(self.search.repair(call, keep, _PATIENCE))
        return trial if trial and trial.is_small else None

    def ordinary(self) -> list[Trial]:
        """The small accepted calls with every argument and no odd number, from the simplest."""
        found = (
            trial
            for trial in self.trials.values()
            if trial.is_accepted and trial.is_small and self._is_ordinary(trial.call)
        )
        return sorted(found, key=lambda trial: trial.call.size)

    def _is_ordinary(self, call: Call) -> bool:
        for path, member in self.signature.members.items():
            value = call.at(path)
            items = value if type(value) is tuple else [value] * (value is not None)
            if isinstance(item_type(member.type, value), types.Integer) and any(
                type(n) is not int for n in items
            ):
                return False
        return len(call.arguments) == len(self.signature.arguments)

    def with_distinct_sizes(self, trial: Trial) -> Trial:
        """A call like this one whose numbers differ wherever they can, so that no two can be confused."""
        for path in integer_paths(trial.call):
            numbers = [value for _, value in trial.call.parts if type(value) is int]
            number = trial.call.at(path)
            if type(number) is not int or (number > 1 and numbers.count(number) == 1):
                continue
            for size in sorted(_SIZES, key=numbers.count)[:3]:
                other = self.accepted(trial.call.with_value(path, size), path)
                if other and _keeps_form(trial, other) and variety(other) > variety(trial):
                    trial = other
                    break
        return trial

    def with_option(self, trial: Trial, path: Path) -> Trial | None:
        """The call with one more option, at a value that it has in some other call."""
        values = dict.fromkeys(other.call.at(path) for other in self.first_found)
        values.pop(None, None)
        longest = sorted(
            values, key=lambda value: len(set(value)) if type(value) is tuple else 0, reverse=True
        )
        for value, keep in product(longest[:_MOST_GUESSES], (path, None)):
            added = self.accepted(trial.call.with_value(path, value), keep)
            if added and {*trial.call.options(), path} <= set(added.call.options()):
                return added
        return None

    def vary_choices(self, trial: Trial) -> Iterator[Trial]:
        """The call with each other value of an enum or a boolean, and without each option."""
        for path, member in self.signature.members.items():
            for value in (*choices(member.type), *[None] * (len(path) > 1)):
                if other := self.accepted(trial.call.with_value(path, value), path):
                    yield other

    def vary_numbers(self, trial: Trial) -> None:
        """Wanders away from a call, so that its numbers come to stand in every order."""
        random, current = Random(0), trial
        for turn in range(_SHAKES_PER_NUMBER * len(integer_paths(trial.call))):
            path = random.choice(integer_paths(current.call) or integer_paths(trial.call))
            current = self.accepted(current.call.with_value(path, random.randrange(1, 8)), path) or current
            if turn % 8 == 7:
                current = random.choice([trial, *self.vary_choices(current)])

    def vary_ranks(self, trial: Trial) -> None:
        """Every rank of each operand, alone and with all that share its shape."""
        paths = [path for path, value in trial.call.parts if type(value) is Tensor]
        for path in paths:
            for rank in range(MOST_RANK + 1):
                old = trial.call.at(path).shape
                together = trial.call
                for other in (other for other in paths if len(trial.call.at(other).shape) == len(old)):
                    together = together.with_value(
                        (*other, "shape"), with_rank(trial.call.at(other).shape, rank)
                    )
                for call in (trial.call.with_value((*path, "shape"), with_rank(old, rank)), together):
                    self.attempt(call)
                    if rank in self.search.domain.limits(trial.call.at(path).name).allowed_ranks:
                        self.accepted(call, (*path, "shape"))

    def vary_types(self, trial: Trial) -> list[Trial]:
        """The call with each combination of data types that is accepted."""
        found = {trial.call: trial}
        pending = [trial.call]
        while pending:
            for call in self._retyped(pending.pop(0)):
                if call not in found and (other := self.attempt(call)) and other.is_accepted:
                    found[call] = other
                    pending.append(call)
        return list(found.values())

    def _retyped(self, call: Call) -> Iterator[Call]:
        paths = [(*path, "data_type") for path, value in call.parts if type(value) is Tensor]
        for data_type in self._data_types:
            for path in paths:
                yield call.with_value(path, data_type)
            for alike in dict.fromkeys(tuple(p for p in paths if call.at(p) == call.at(q)) for q in paths):
                # An operand that only happens to share the type, such as indices, may have to stay as it is.
                for staying in (None, *alike) if len(alike) == 3 else (None,):
                    changed = call
                    for path in (path for path in alike if path != staying):
                        changed = changed.with_value(path, data_type)
                    yield changed
            for path, member in self.signature.members.items():
                if names_data_type(member):
                    yield call.with_value(path, data_type)


def integer_paths(call: Call) -> list[Path]:
    return [path for path, value in call.parts if type(value) is int]


def variety(trial: Trial) -> tuple[int, int]:
    """How few of a call's numbers are 0, 1 or repeated in their list, and how many different ones it has."""
    lists = [value for _, value in trial.call.parts if type(value) is tuple]
    lists += [output.shape for output in trial.outputs[:1]]
    repeats = sum(len(items) - len(set(items)) for items in lists)
    numbers = [value for _, value in trial.call.parts if type(value) is int]
    numbers += [size for output in trial.outputs[:1] for size in output.shape]
    return -repeats - sum(number <= 1 for number in numbers), len(set(numbers))


def _keeps_form(old: Trial, new: Trial) -> bool:
    return [path for path, _ in old.call.parts] == [path for path, _ in new.call.parts]
