"""All the paths through the steps at once. Where they join, their variables and objects are merged."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import product
from typing import Literal, NoReturn

from webnn_generator.core.types import Kind
from webnn_runtime.errors import Place
from webnn_spec.prover import terms as t
from webnn_spec.prover.terms import Bool
from webnn_spec.prover.values import UNSET, Reference, Value, cases, first_of, merged

EndingKind = Literal["throw", "stuck", "gap"]


@dataclass(frozen=True)
class Ending:
    """A call that meets `when`, and that of no earlier ending, ends here.

    `detail` is the name of the error. For a gap it is what the prover does not model.
    """

    kind: EndingKind
    when: Bool
    place: Place
    detail: str = ""


class _PathEnds(Exception):
    pass


@dataclass(frozen=True)
class _Arrival:
    when: Bool
    variables: dict[str, Value]
    heap: dict[Reference, Value]
    value: Value


@dataclass
class Landing:
    """Where paths that jump come together again. `level` is its place among the conditions."""

    level: int
    arrivals: list[_Arrival] = field(default_factory=list)


class Paths:
    """`variables` and `heap` are replaced and never changed, so that a branch need not copy them.

    A call that gets stuck or meets a gap is noted and then no longer matters, so it stays on the path. That
    keeps conditions short. A value never depends on the conditions outside the steps that computed it.
    """

    def __init__(self, has_obligations: Bool) -> None:
        self._has_obligations = has_obligations
        self.variables: dict[str, Value] = {}
        self.heap: dict[Reference, Value] = {}
        self.endings: list[Ending] = []
        self.passed: list[tuple[Bool, Place]] = []  # for each throw, the condition for a call to get past it
        self.place = Place("", "")
        self._conditions: list[Bool] = []
        self._here: Bool | None = None

    @property
    def here(self) -> Bool:
        """The condition for a call to come this way."""
        if self._here is None:
            self._here = t.both(*self._conditions)
        return self._here

    def may_hold(self, condition: Bool) -> bool:
        return condition is True or (condition is not False and t.both(self.here, condition) is not False)

    def new(self, kind: Kind, contents: Value, name: str = "") -> Reference:
        reference = Reference(kind, name)
        self.heap = {**self.heap, reference: contents}
        return reference

    def note(self, kind: EndingKind, condition: Bool, detail: str = "") -> None:
        if condition is not False and (when := t.both(self.here, condition)) is not False:
            self.endings.append(Ending(kind, when, self.place, detail))

    def require(self, obligation: Bool) -> None:
        if obligation is False:
            self.stuck()
        self.note("stuck", t.both(self._has_obligations, t.negation(obligation)))

    def stuck(self) -> NoReturn:
        self.note("stuck", True)
        raise _PathEnds

    def gap(self, what: str) -> NoReturn:
        self.note("gap", True, what)
        raise _PathEnds

    def branch(self, arms: Sequence[tuple[Bool, Callable[[], Value]]]) -> Value:
        """Exactly one of the conditions holds."""
        possible = [(condition, run) for condition, run in arms if self.may_hold(condition)]
        if len(possible) == 1:
            return possible[0][1]()
        variables, heap, arrivals = self.variables, self.heap, []
        for condition, run in possible:
            self.variables, self.heap = variables, heap
            with self._under(condition):
                value = run()
                arrivals.append(_Arrival(condition, self.variables, self.heap, value))
        return self._joined(arrivals)

    def when(
        self, condition: Bool, then: Callable[[], Value], otherwise: Callable[[], Value] = lambda: None
    ) -> Value:
        return self.branch([(condition, then), (t.negation(condition), otherwise)])

    def each(self, operation: Callable[..., Value], *values: Value) -> Value:
        """The operation on each combination of the values' cases."""
        return self.branch(
            [
                (
                    t.both(*(when for when, _ in chosen)),
                    lambda chosen=chosen: operation(*(v for _, v in chosen)),
                )
                for chosen in product(*map(cases, values))
            ]
        )

    def landing(self, run: Callable[[Landing], Value]) -> Value:
        """What `run` gives, or what is carried by a jump to its landing."""
        landing = Landing(len(self._conditions))
        with self._under(True):
            value = run(landing)
            landing.arrivals.append(_Arrival(True, self.variables, self.heap, value))
        return self._joined(landing.arrivals)

    def jump(self, landing: Landing, value: Value = None) -> NoReturn:
        landing.arrivals.append(_Arrival(self._leaving(landing), self.variables, self.heap, value))
        raise _PathEnds

    def throw(self, landing: Landing, error: str) -> NoReturn:
        self.note("throw", True, error)
        self.passed.append((t.negation(self._leaving(landing)), self.place))
        raise _PathEnds

    def to_the_end(self, run: Callable[[Landing], Value]) -> tuple[Bool, Value]:
        """The condition for nothing to be thrown, and the result. That is None if no path gives one."""
        landing, value = Landing(len(self._conditions)), None
        with self._under(True):
            with suppress(_PathEnds):
                value = run(landing)
            return self._conditions[landing.level], value
        raise AssertionError

    def _leaving(self, landing: Landing) -> Bool:
        conditions, self._here = self._conditions, None
        when = t.both(*conditions[landing.level + 1 :])
        conditions[landing.level] = t.both(conditions[landing.level], t.negation(when))
        return when

    @contextmanager
    def _under(self, condition: Bool) -> Iterator[None]:
        self._conditions.append(condition)
        self._here = None
        try:
            yield
        except _PathEnds:
            pass
        finally:
            self._conditions.pop()
            self._here = None

    def _joined(self, arrivals: list[_Arrival]) -> Value:
        if not arrivals:
            raise _PathEnds
        *earlier, last = arrivals
        variables, heap = last.variables, last.heap
        for other in reversed(earlier):
            variables = merged(other.when, other.variables, variables)
            if other.heap is not heap:
                changed = (item for item in other.heap.items() if heap.get(item[0], UNSET) is not item[1])
                heap = heap | {key: merged(other.when, contents, heap.get(key)) for key, contents in changed}
        self.variables, self.heap = variables, heap
        return first_of([(arrival.when, arrival.value) for arrival in arrivals])
