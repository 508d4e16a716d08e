"""What instrumented code reports to. A site is an index into the emitter's list of sites."""

import operator
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import wraps
from typing import Any, TypeVar

_T = TypeVar("_T")
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Listener:
    """Override what you need."""

    def enter(self, site: int, arguments: tuple[Any, ...]) -> None:
        """An algorithm starts."""

    def leave(self, site: int, result: Any, error: BaseException | None) -> None:
        """An algorithm returns `result`, or raises `error`."""

    def step(self, site: int) -> None:
        """A step starts."""

    def branch(self, site: int, taken: bool) -> None:
        """A whole condition has been decided."""

    def condition(self, site: int, holds: bool) -> None:
        """One condition of an "and", an "or", an "any" or an "each" has been decided."""

    def compare(self, site: int, left: Any, right: Any, holds: bool) -> None:
        """Two values have been compared."""

    def assign(self, site: int, value: Any) -> None:
        """A variable, member or item has been set, or a collection has been changed."""


class Probe:
    """`first_sites` gives the index of the first site of each module of steps."""

    def __init__(self, first_sites: dict[str, int]) -> None:
        self._first_sites = first_sites
        self.listener = Listener()

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        previous, self.listener = self.listener, listener
        try:
            yield
        finally:
            self.listener = previous

    def reporter(self, module: str) -> "Reporter":
        return Reporter(self, self._first_sites[module])


class Reporter:
    """What one module's code calls, with sites that count from its own first."""

    def __init__(self, probe: Probe, first: int) -> None:
        self._probe = probe
        self._first = first

    def muted(self) -> AbstractContextManager[None]:
        return self._probe.listening(Listener())

    def algorithm(self, site: int) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
        def decorate(steps: Callable[..., Any]) -> Callable[..., Any]:
            @wraps(steps)
            def reported(*arguments: Any) -> Any:
                self._probe.listener.enter(self._first + site, arguments)
                try:
                    result = steps(*arguments)
                except BaseException as error:
                    self._probe.listener.leave(self._first + site, None, error)
                    raise
                self._probe.listener.leave(self._first + site, result, None)
                return result

            return reported

        return decorate

    def step(self, site: int) -> None:
        self._probe.listener.step(self._first + site)

    def branch(self, site: int, value: Any) -> bool:
        self._probe.listener.branch(self._first + site, taken := bool(value))
        return taken

    def condition(self, site: int, value: Any) -> bool:
        self._probe.listener.condition(self._first + site, holds := bool(value))
        return holds

    def compare(self, site: int, left: Any, relation: str, right: Any) -> bool:
        self._probe.listener.compare(
            self._first + site, left, right, holds := bool(_COMPARISONS[relation](left, right))
        )
        return holds

    def assign(self, site: int, value: _T) -> _T:
        self._probe.listener.assign(self._first + site, value)
        return value
