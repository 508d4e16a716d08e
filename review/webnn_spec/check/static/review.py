"""What the static rules share: the statements of a spec, and a way to report on them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, partial
from typing import Any

from webnn_generator.cache import remembered
from webnn_generator.specs import Spec
from webnn_generator.syntax import actions as a
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.span import Span
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.rule import Rule
from webnn_spec.check.static.statements import Statement, statements_of


class Review:
    """With `operations`, only what they reach is under review, besides a proposal's own algorithms."""

    def __init__(self, spec: Spec, operations: Collection[str] | None = None) -> None:
        self.spec = spec
        self._operations = operations
        self.model = spec.resolved
        self.index = self.model.index
        self.functions = spec.core.functions
        self.statements = {
            name: remembered(("statements", function.identity), partial(statements_of, function))
            for name, function in self.functions.items()
        }

    def algorithms(self) -> Iterator[tuple[Algorithm, list[Statement]]]:
        return ((found, self.statements[found.name]) for found in self.model.algorithms if self.covers(found))

    def covers(self, algorithm: Algorithm) -> bool:
        if self._operations is None or algorithm.span.in_proposal:
            return True
        return any(name in self._operations for name in self._users[algorithm.name])

    def own_statements(self) -> Iterator[Statement]:
        return (statement for _, statements in self.algorithms() for statement in statements)

    def all_statements(self) -> Iterator[Statement]:
        return (statement for statements in self.statements.values() for statement in statements)

    def operations_using(self, algorithm: str) -> tuple[str, ...]:
        return tuple(self._users[algorithm])

    def step_of(self, statement: Statement) -> a.Step:
        return self._steps[statement.algorithm, statement.step]

    def location(self, algorithm: str, step: str) -> Location:
        return Location(self._steps[algorithm, step].span, algorithm, step)

    def at(
        self,
        place: Statement | Location,
        rule: Rule,
        message: str,
        *,
        operations: Iterable[str] = (),
        related: Iterable[Statement | Location] = (),
        **fields: Any,
    ) -> Finding:
        """Without `operations`, a finding affects the methods that can reach it, or those of its section."""
        location, *others = dict.fromkeys(
            self.location(one.algorithm, one.step) if isinstance(one, Statement) else one
            for one in (place, *related)
        )
        operations = tuple(operations) or self._affected(location)
        return rule.at(location, message, operations=operations, related=tuple(others), **fields)

    def _affected(self, location: Location) -> tuple[str, ...]:
        if location.algorithm:
            return self.operations_using(location.algorithm)
        section = self.model.section_at(location.span)
        near = (found for found in self.model.algorithms if found.section == section)
        return tuple(dict.fromkeys(name for found in near for name in self._users[found.name]))

    @cached_property
    def definitions(self) -> list[str]:
        """The algorithms that are one statement."""
        return [name for name, statements in self.statements.items() if len(statements) == 1]

    @cached_property
    def _steps(self) -> dict[tuple[str, str], a.Step]:
        return {(one.name, step.number): step for one in self.model.algorithms for step in one.all_steps()}

    @cached_property
    def _users(self) -> dict[str, dict[str, None]]:
        users: dict[str, dict[str, None]] = defaultdict(dict)
        for algorithm in self.model.algorithms:
            for name in self.spec.core.reachable(algorithm.name) if algorithm.kind == "method" else ():
                users[name][algorithm.title] = None
        return users


def heading_of(algorithm: Algorithm) -> Location:
    line = algorithm.span.line
    return Location(Span(line, line, 0, algorithm.span.in_proposal), algorithm.name)
