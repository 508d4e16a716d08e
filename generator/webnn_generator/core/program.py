"""A whole spec in the core. A back end reads this and nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.declarations import Declarations
from webnn_generator.core.guards import Guards
from webnn_generator.core.tables import Table
from webnn_generator.core.wiring import Binding, binding_of
from webnn_generator.syntax.idl_index import IdlIndex
from webnn_generator.syntax.roles import Roles
from webnn_generator.syntax.walk import closure


@dataclass(frozen=True, eq=False)
class Core:
    """While an algorithm lowers as before, its function is the same object.

    `tables` has each operator's limits, and `pair_tables` each table of pairs by the id of its section.
    """

    functions: dict[str, n.Function]
    declarations: Declarations
    roles: Roles
    tables: Mapping[str, Table] = field(default_factory=dict)
    pair_tables: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @property
    def index(self) -> IdlIndex:
        return self.declarations.index

    def methods(self, interface: str, name: str) -> list[n.Function]:
        """The steps of each overload."""
        wanted = "method", interface, name
        return [one for one in self.functions.values() if (one.kind, one.scope, one.title) == wanted]

    def reachable(self, name: str) -> list[str]:
        """A function's own name, and then those of all that it can call."""
        return closure([name], lambda caller: self.functions[caller].callees)

    @cached_property
    def guards(self) -> Guards:
        return Guards(self.functions)

    @cached_property
    def definitions(self) -> dict[str, n.Expr]:
        """The tests that are defined in one sentence, which a message spells out."""
        return {
            name: last.value
            for name, function in self.functions.items()
            if function.result == t.BOOLEAN and len(function.body) == 2 and not function.all(n.Quantifier)
            if isinstance(last := function.body[1], n.Return) and last.value
        }

    @cached_property
    def bindings(self) -> dict[str, dict[tuple[str, ...], Binding]]:
        """By an operation's name and the labels of the `NEW_OPERATOR` that makes it.

        A method may make its own operation, or any that its steps name.
        """
        operators = self.index.operators
        found: dict[str, dict[tuple[str, ...], Binding]] = {name: {} for name in operators}
        for method in (one for one in self.functions.values() if one.kind == "method"):
            reached = [self.functions[name] for name in self.reachable(method.name)]
            named = {method.title, *(one.value for function in reached for one in function.all(n.Constant))}
            for making in (one for function in reached for one in function.all(n.Intrinsic)):
                for name in operators.keys() & named if making.effect is n.Effect.NEW_OPERATOR else ():
                    found[name].setdefault(making.labels, binding_of(making, operators[name], self.index))
        return found
