"""Changes a rejected call, check by check, until the steps accept it."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from webnn_runtime.limits import MAX_RANK
from webnn_spec.engine.marks import NUMBERS
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.domain import resized, with_rank
from webnn_spec.search.trials import Trial

_MOST_CHECKS = 16
_RECENT = 3
_LARGEST = 2**32


def repair(
    attempt: Callable[[Call], Trial], call: Call, keep: Path | None, patience: int, fixed: Sequence[Path] = ()
) -> Trial:
    """The trial that got furthest. It gives up after `patience` guesses that pass no further check.

    What is at `keep` has just been changed. It stays as it is, and so does what is `fixed`.
    """
    best = attempt(call)
    seen = {call}
    for _ in range(_MOST_CHECKS):
        if not (patience and best.is_rejected and best.record.steps):
            break
        start = best
        for guess in islice(_unseen(_guesses(start, Hints(start.call, keep, fixed)), seen), patience):
            trial = attempt(guess)
            if trial.is_made and not trial.is_rejected:
                return trial
            if _progress(trial) > _progress(best):
                best = trial
                if len(best.record.steps) > len(start.record.steps):
                    break
        if best is start:
            break
    return best


def _progress(trial: Trial) -> tuple[int, int]:
    return len(trial.record.steps), len(trial.record.features)


def _unseen(calls: Iterator[Call], seen: set[Call]) -> Iterator[Call]:
    for call in calls:
        if call not in seen:
            seen.add(call)
            yield call


def _guesses(trial: Trial, hints: "Hints") -> Iterator[Call]:
    compared = list(zip(trial.compared[-2::-2], trial.compared[::-2], strict=True))
    recent = list(dict.fromkeys(pair for pair in compared[:_RECENT] if type(pair[0]) is not tuple))
    lists = [pair for pair in compared if type(pair[0]) is tuple and pair[0] != pair[1]][:1]
    for left, right in lists + recent:
        yield from hints.direct(left, right)
    for left, right in recent[:1]:
        yield from hints.indirect(left, right)
    yield from hints.blind()


class Hints:
    """Guesses which change of a call makes two compared values meet, apart from `keep` and `fixed`."""

    def __init__(self, call: Call, keep: Path | None = None, fixed: Sequence[Path] = ()) -> None:
        self._call, self._keep = call, keep
        self._parts: Sequence[tuple[Path, Any]] = call.parts
        for path in (keep, *fixed) if keep else fixed:
            self._parts = [
                part for part in self._parts if part[0][0] != path[0] or not _overlaps(part[0], path)
            ]

    def direct(self, left: Any, right: Any) -> Iterator[Call]:
        """For a value that stands in the call as it is compared."""
        for offset in (0, 1, -1) if is_whole(left) and is_whole(right) else (0,):
            for old, new in ((left, right), (right, left)):
                yield from self.substituted(old, new + offset if offset else new)

    def substituted(self, old: Any, new: Any, longest: int = MAX_RANK + 1) -> Iterator[Call]:
        """With `new` for a value that is `old`, or for such a length of a list, up to `longest`."""
        if is_whole(new):
            new = int(new)
        elif type(new) is tuple and all(map(is_whole, new)):
            new = tuple(map(int, new))
        elif type(new) not in (str, float) or (type(new) is float and not math.isfinite(new)):
            return
        paths = [path for path, value in self._parts if value == old and _may_hold(path, value, new)]
        yield from (self._call.with_value(path, new) for path in reversed(paths))
        yield self._call.with_values(dict.fromkeys(reversed(paths), new))
        if type(new) is int and 0 <= new <= longest:
            for path, value in reversed(self._parts):
                if type(value) is tuple and len(value) == old:
                    resize = with_rank if path[-1] == "shape" else resized
                    yield self._call.with_value(path, resize(value, new))

    def indirect(self, left: Any, right: Any) -> Iterator[Call]:
        """For a value that is a sum, a product or a remainder of numbers in the call."""
        if not all(type(side) not in (str, tuple) and abs(side) < _LARGEST**2 for side in (left, right)):
            return
        gap = math.ceil(abs(right - left))
        numbers = {path: value for path, value in self._parts if type(value) is int}
        others, kept = list(numbers.values()), self._call.at(self._keep) if self._keep else None
        divisor = kept if type(kept) is int else max(others, default=1)

        def guesses(value: int) -> list[Any]:
            shifted = [value + gap, value - gap, value + gap + 1, value - gap - 1]
            if left and right:
                return [value * right / left, value * left / right, *shifted]
            return [value * divisor, *shifted, divisor, value * 2, 1]

        for guessed in zip(*map(guesses, others), strict=True):
            for path, old, new in zip(numbers, others, guessed, strict=True):
                if is_whole(new) and _may_hold(path, old, int(new)):
                    yield self._call.with_value(path, int(new))

    def blind(self) -> Iterator[Call]:
        """A test for membership reports no values. Those are mostly of an axis, a rank or a data type."""
        call, tensors = self._call, self._call.tensors()
        for path, value in self._parts:
            if type(value) is Tensor:
                yield from (call.with_value((*path, "data_type"), other.data_type) for other in tensors)
                ranks = [len(other.shape) for other in tensors] + [len(value.shape) + n for n in (1, -1)]
                yield from (
                    call.with_value((*path, "shape"), with_rank(value.shape, r)) for r in ranks if r >= 0
                )
            elif type(value) is int and "shape" not in path:
                yield from (call.with_value(path, number) for number in (0, 1))
            elif type(value) is tuple and "shape" not in path:
                yield call.with_value(path, tuple(range(len(value))))
                yield call.with_value(path, value[:-1])


def is_whole(value: Any) -> bool:
    return type(value) in NUMBERS and abs(value) < _LARGEST and value % 1 == 0


def _may_hold(path: Path, old: Any, new: Any) -> bool:
    if type(old) is bool:
        return False
    if "shape" not in path[1:]:
        return type(new) is not int or new >= 0 or type(old) is float
    return all(type(size) is int and size > 0 for size in (new if type(new) is tuple else [new]))


def _overlaps(path: Path, other: Path) -> bool:
    return path[: len(other)] == other[: len(path)]
