"""Names the way in which two outcomes differ."""

import numpy as np

from webnn_runtime.data_types import Array, plain
from webnn_spec.diff.sides import Side, is_unread
from webnn_spec.engine.outcomes import Outcome


def kind_of_difference(old: Outcome, new: Outcome) -> str | None:
    """None if they agree. So do any two calls without an answer, and any two NaNs; but not the two zeros."""
    if old.is_stuck or new.is_stuck:
        return None if old.is_stuck == new.is_stuck else "stuck" if new.is_stuck else "answered"
    if old.is_rejected != new.is_rejected:
        return "rejected" if new.is_rejected else "accepted"
    if old.is_rejected:
        return "error" if old.as_json() != new.as_json() else None
    if old.returned or new.returned:
        return "result" if old.returned != new.returned else None
    if len(old.outputs) != len(new.outputs):
        return "outputs"
    pairs = list(zip(old.outputs, new.outputs, strict=True))
    if any(before.data_type != after.data_type for before, after in pairs):
        return "type"
    if any(before.shape != after.shape for before, after in pairs):
        return "shape"
    values = zip(old.values.values(), new.values.values(), strict=False)
    return None if all(_is_same(plain(a), plain(b)) for a, b in values) else "value"


def _is_same(first: Array, second: Array) -> bool:
    has_same_signs = (np.signbit(first) == np.signbit(second)) | np.isnan(first)
    return np.array_equal(first, second, equal_nan=True) and bool(has_same_signs.all())


def obstacle_in(sides: tuple[Side, Side], old: Outcome, new: Outcome) -> str | None:
    """Why two outcomes cannot be compared, or None if they can."""
    for side, outcome in ((sides[1], new), (sides[0], old)):
        if outcome.is_unsupported:
            return outcome.reason
        if is_unread(outcome):
            return f"{side.place_of(outcome)}: {outcome.reason}"
    if old.is_stuck and new.is_stuck:
        return f"{sides[1].place_of(new)}: neither side has an answer"
    return None
