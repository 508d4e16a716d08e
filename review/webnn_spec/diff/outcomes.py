"""Names the way in which two outcomes differ."""

from webnn_runtime.errors import SpecError, Stuck
from webnn_spec.diff.sides import Side
from webnn_spec.engine.cases import Outcome


class NoKernel(SpecError):
    """A program needed a kernel, or storage for a data type, that the reference does not have."""


def kind_of_difference(old: Outcome, new: Outcome) -> str | None:
    """None if they agree. Two calls without an answer agree, whatever the reasons."""
    if "stuck" in old or "stuck" in new:
        return None if old.keys() == new.keys() else "stuck" if "stuck" in new else "answered"
    if old == new:
        return None
    if "error" in old or "error" in new:
        return "error" if old.keys() == new.keys() else "rejected" if "error" in new else "accepted"
    if "outputs" not in old:
        return "result"
    before, after = old["outputs"].values(), new["outputs"].values()
    if len(before) != len(after):
        return "outputs"
    for key, kind in (("dataType", "type"), ("shape", "shape")):
        if [output[key] for output in before] != [output[key] for output in after]:
            return kind
    return "value"


def obstacle_in(sides: tuple[Side, Side], old: SpecError | None, new: SpecError | None) -> str | None:
    """Why a call that ended in these errors cannot be compared, or None if it can."""
    for side, error in ((sides[1], new), (sides[0], old)):
        if isinstance(error, NoKernel):
            return error.reason
        if error and side.is_unread(error):
            return f"{side.place_of(error)}: {error.reason}"
    if isinstance(old, Stuck) and isinstance(new, Stuck):
        return f"{sides[1].place_of(new)}: neither side has an answer"
    return None
