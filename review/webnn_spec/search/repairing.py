"""Changes a rejected call, check by check, until the steps accept it."""

from collections.abc import Callable, Iterator
from itertools import islice

from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.domain import with_rank
from webnn_spec.search.hints import Hints
from webnn_spec.search.trials import Trial

_MOST_CHECKS = 16
_RECENT = 3


def repair(attempt: Callable[[Call], Trial], call: Call, keep: Path | None, patience: int) -> Trial:
    """The trial that got furthest. It gives up after `patience` guesses that pass no further check."""
    best = attempt(call)
    seen = {call}
    for _ in range(_MOST_CHECKS):
        if not (best.is_rejected and best.record.steps):
            break
        start = best
        for guess in islice(_unseen(_guesses(start, keep), seen), patience):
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


def _guesses(trial: Trial, keep: Path | None) -> Iterator[Call]:
    hints = Hints(trial.call, keep)
    compared = [(left, right) for _, _, left, right in reversed(trial.record.comparisons)]
    recent = list(dict.fromkeys(pair for pair in compared[:_RECENT] if type(pair[0]) is not tuple))
    lists = [pair for pair in compared if type(pair[0]) is tuple and pair[0] != pair[1]][:1]
    for left, right in lists + recent:
        yield from hints.direct(left, right)
    for left, right in recent[:1]:
        yield from hints.indirect(left, right)
    yield from _blind_guesses(trial.call, keep)


def _blind_guesses(call: Call, keep: Path | None) -> Iterator[Call]:
    """A test for membership reports no values. Those are mostly of an axis, a rank or a data type."""
    free = [(path, value) for path, value in call.parts if not keep or path[: len(keep)] != keep]
    tensors = call.tensors()
    for path, value in free:
        if type(value) is Tensor and not (keep and keep[: len(path)] == path):
            yield from (call.with_value((*path, "data_type"), other.data_type) for other in tensors)
            ranks = [len(other.shape) for other in tensors] + [len(value.shape) + step for step in (1, -1)]
            yield from (call.with_value((*path, "shape"), with_rank(value.shape, r)) for r in ranks if r >= 0)
        elif type(value) is int and "shape" not in path:
            yield from (call.with_value(path, number) for number in (0, 1))
        elif type(value) is tuple and "shape" not in path and not (keep and keep[: len(path)] == path):
            yield call.with_value(path, tuple(range(len(value))))
            yield call.with_value(path, value[:-1])
