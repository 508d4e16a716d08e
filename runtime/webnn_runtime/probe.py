"""What instrumented code reports to. A site is an index into the emitter's list of sites."""

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Listener:
    """Override what you need. The steps go on with what a method returns."""

    def enter(self, site: int, arguments: tuple[Any, ...]) -> None:
        """An algorithm starts."""

    def leave(self, result: Any, error: BaseException | None) -> None:
        """An algorithm returns `result`, or raises `error`."""

    def step(self, site: int, /) -> None:
        """A step starts."""

    def branch(self, site: int, value: Any) -> bool:
        """Decides a whole condition."""
        return bool(value)

    def condition(self, site: int, value: Any) -> bool:
        """Decides one condition of an "and", an "or", an "any" or an "each"."""
        return bool(value)

    def compare(self, site: int, left: Any, relation: str, right: Any) -> bool:
        return bool(COMPARISONS[relation](left, right))

    def assign(self, site: int, value: Any, /) -> Any:
        """A variable, member or item is set, or a collection has been changed."""
        return value


# These do what a `Listener` does, several times as fast as a function in Python can.
PASS_ON: Any = dict[int, Any]().get
NOBODY = Listener()
vars(NOBODY).update(step=id, branch=PASS_ON, condition=PASS_ON, assign=PASS_ON)


class Probe:
    """`first_sites` gives the index of the first site of each module of steps."""

    def __init__(self, first_sites: dict[str, int]) -> None:
        self.first_sites = first_sites
        self.listener = NOBODY

    def listening(self, listener: Listener) -> "_Listening":
        return _Listening(self, listener)

    def algorithm(self, site: int) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
        def decorate(steps: Callable[..., Any]) -> Callable[..., Any]:
            @wraps(steps)
            def reported(*arguments: Any) -> Any:
                if (listener := self.listener) is NOBODY:
                    return steps(*arguments)
                listener.enter(site, arguments)
                try:
                    result = steps(*arguments)
                except BaseException as error:
                    listener.leave(None, error)
                    raise
                listener.leave(result, None)
                return result

            return reported

        return decorate


class _Listening:
    """A class, because a search enters it for each call and `contextmanager` takes four times as long."""

    def __init__(self, probe: Probe, listener: Listener) -> None:
        self._probe, self._listener = probe, listener

    def __enter__(self) -> None:
        self._previous, self._probe.listener = self._probe.listener, self._listener

    def __exit__(self, *_error: object) -> None:
        self._probe.listener = self._previous
