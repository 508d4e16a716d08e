"""Wide copies of a graph's weights, which are kept from one dispatch to the next."""

from collections.abc import Iterable
from contextvars import ContextVar

from .arguments import Array
from .precision import widen

MOST_KEPT_BYTES = 64 * 2**20


class WideConstants:
    """Copies each of these arrays when it is first wanted, until the copies fill `MOST_KEPT_BYTES`."""

    def __init__(self, constants: Iterable[Array]) -> None:
        self._constants = {id(array): array for array in constants}
        self._copies: dict[int, Array] = {}
        self._room = MOST_KEPT_BYTES

    def get(self, operand: Array) -> Array:
        key = id(operand)
        if key in self._constants and key not in self._copies and 8 * operand.size <= self._room:
            self._room -= 8 * operand.size
            self._copies[key] = widen(operand)
            self._copies[key].flags.writeable = False
        return self._copies.get(key, operand)


current_constants: ContextVar[WideConstants | None] = ContextVar("current_constants", default=None)


def kept_wide(operand: Array) -> Array:
    """The operand, or its values in float64 if the running graph keeps them. Neither may be overwritten."""
    constants = current_constants.get()
    return constants.get(operand) if constants else operand
