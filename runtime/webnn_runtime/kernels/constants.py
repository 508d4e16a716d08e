"""What a graph works out from its constants alone, and keeps from one dispatch to the next."""

from collections.abc import Iterable, Sequence
from contextvars import ContextVar

from .arguments import Array, Shape
from .precision import widen

MOST_KEPT_BYTES = 64 * 2**20


class Constants:
    """Arrays that never change. It adds to them until the additions fill `MOST_KEPT_BYTES`."""

    def __init__(self, arrays: Iterable[Array]) -> None:
        self._arrays = {id(array): array for array in arrays}
        self._wide: dict[tuple[int, Shape], Array] = {}
        self._room = MOST_KEPT_BYTES

    def keep(self, arrays: Sequence[Array]) -> bool:
        """Adds them all, if there is room. A view may hold on to more than it shows."""
        size = sum(max(array.nbytes, getattr(array.base, "nbytes", 0)) for array in arrays)
        if size > self._room:
            return False
        self._room -= size
        for array in arrays:
            array.flags.writeable = False
            self._arrays[id(array)] = array
        return True

    def wide(self, operand: Array, order: Shape) -> Array | None:
        key = id(operand), order
        if key[0] in self._arrays and key not in self._wide and 8 * operand.size <= self._room:
            self._wide[key] = widen(operand.transpose(order))
            self.keep([self._wide[key]])
        return self._wide.get(key)


current_constants: ContextVar[Constants | None] = ContextVar("current_constants", default=None)


def kept_wide(operand: Array, order: Shape | None = None) -> Array:
    """The operand with its axes in `order`: in float64 if the running graph keeps it so, or else a view."""
    constants = current_constants.get()
    if constants and (kept := constants.wide(operand, order or tuple(range(operand.ndim)))) is not None:
        return kept
    return operand.transpose(order) if order else operand
