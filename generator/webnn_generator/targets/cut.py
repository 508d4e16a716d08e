"""The operators of a spec as pure functions from descriptors and options to descriptors or an error."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.program import Core
from webnn_generator.syntax.idl import Operation
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import closure, find, rewrite
from webnn_generator.targets.aliasing import is_sharing_seen
from webnn_generator.targets.cutter import Cutter
from webnn_generator.targets.interface import IdlType, Interface, Member
from webnn_generator.targets.nodes import Builtin, Failing, changed_by, failing
from webnn_generator.targets.objects import Objects


class Operator(NamedTuple):
    name: str
    arguments: list[Member]
    returns: IdlType
    steps: n.Function


class Gap(NamedTuple):
    """What the targets cannot express: a step of an algorithm, or else the IDL at `span`."""

    algorithm: str
    step: str
    span: Span | None
    problem: str


class Cut:
    """`functions` come before their callers, apart from those that are `recursive`.

    `input` makes an operand from a descriptor. `constructor` is only there if the steps keep something in
    the builder, which then lasts for one call.
    """

    def __init__(
        self, core: Core, operators: Collection[str] | None = None, helpers: Collection[str] = ()
    ) -> None:
        """It has all operators unless some are named.

        `helpers` can be called from outside too, where their integers have at most 32 bits.
        """
        self.core, roles = core, core.roles
        self.functions: dict[str, n.Function] = {}
        self.recursive: set[str] = set()
        self._started: set[str] = set()
        self._gaps: list[Gap] = []
        self.interface = Interface(core)
        wanted = {
            name: one for name, one in core.index.operators.items() if operators is None or name in operators
        }
        byte_length = f"{roles.descriptor}/byte length"
        roots = [one.name for name in (roles.input, *wanted) for one in core.methods(roles.builder, name)]
        roots += [*helpers, *[byte_length] * (byte_length in core.functions)]
        self.objects = Objects(core, dict.fromkeys(name for root in roots for name in core.reachable(root)))
        making = self._method(roles.input, skipped=1)
        self.input = replace(making, body=tuple(self._checking_once(making.body)))
        del self.functions[making.name]  # so that it comes after what it now calls
        self.functions[making.name] = self.input
        self.operators = [self._operator(name, operation) for name, operation in wanted.items()]
        self.byte_length = self._cut(byte_length) if byte_length in core.functions else None
        self.constructor = self._constructor()
        kept = [self.input, self.byte_length, self.constructor, *(one.steps for one in self.operators)]
        self.helpers = list(filter(None, map(self._cut, helpers)))
        kept += self.helpers
        called = self.reachable(*(one.name for one in kept if one))
        self.functions = {name: one for name, one in self.functions.items() if name in called}

    def reachable(self, *names: str) -> list[str]:
        return closure(names, lambda name: self.functions[name].callees)

    def has_gaps(self, operator: Operator) -> bool:
        """Whether a call of it may reach something that the targets cannot express."""
        functions = (self.functions[name] for name in self.reachable(operator.steps.name, self.input.name))
        errors = {one.error for function in functions for one in function.all(Failing)}
        types = self.interface.parts_of(operator.returns, *(one.type for one in operator.arguments))
        return "unsupported" in errors | {one.category for one in types}

    @cached_property
    def given(self) -> list[IdlType]:
        """The types that arguments are made of."""
        arguments = (one.type for operator in self.operators for one in operator.arguments)
        return self.interface.parts_of(self.interface.operand, self.interface.descriptor, *arguments)

    @cached_property
    def returned(self) -> list[IdlType]:
        interface, results = self.interface, (one.returns for one in self.operators)
        return interface.parts_of(interface.operand, interface.data_type, interface.dimension, *results)

    @cached_property
    def shares(self) -> bool:
        """Whether a step can tell that two names stand for one list or dictionary."""
        return bool(self.recursive or self.constructor) or is_sharing_seen(self.core, self.functions)

    @property
    def gaps(self) -> list[Gap]:
        steps = (
            Gap(name, one.step, None, one.message)
            for name, function in self.functions.items()
            for one in function.all(Failing)
            if one.error == "unsupported" and function.name not in {gap.algorithm for gap in self._gaps}
        )
        types = (
            Gap(field.name, "", field.span, "its IDL type has no counterpart")
            for field in self.interface.unsupported
        )
        return list(dict.fromkeys([*self._gaps, *types, *steps]))

    def _cut(self, wanted: str | n.Function) -> n.Function | None:
        if isinstance(wanted, n.Function):
            return self.functions.setdefault(wanted.name, wanted)
        if wanted not in self._started:
            self._started.add(wanted)
            function = self.core.functions[wanted]
            is_input = (function.kind, function.title) == ("method", self.core.roles.input)
            unnamed = function.parameters[1].name if is_input else ""
            cutter = Cutter(self.core, self.objects, function, self._cut, unnamed)
            self.functions[wanted] = cutter.function(self.objects.bodies[wanted])
        elif wanted not in self.functions:
            self.recursive.add(wanted)
        return self.functions.get(wanted)

    def _checking_once(self, block: n.Block) -> Iterator[n.Statement]:
        """Where a helper begins with the check that its caller has just made, it calls one without it."""
        for before, statement in zip((None, *block), block, strict=False):
            match before, statement:
                case n.If(test, (Failing(),), ()), n.Assign(_, n.Call(name, given) as call) if (
                    type(call) is n.Call and not self.recursive and self._is_repeated(test, name, given)
                ):
                    helper = self.functions[name]
                    rest = replace(helper, name=f"{name} once checked", body=helper.body[1:])
                    self._cut(replace(rest, title=f"{helper.title} once checked"))
                    statement = replace(statement, value=replace(call, function=rest.name))
            yield statement

    def _is_repeated(self, test: n.Expr, name: str, given: tuple[n.Expr, ...]) -> bool:
        helper = self.functions[name]
        first, arguments = next(iter(helper.body), None), dict(zip(helper.parameters, given, strict=True))
        if not (isinstance(first, n.If) and not first.otherwise) or any(find(helper.body[1:], Failing)):
            return False
        own = rewrite(first.test, lambda one: arguments.get(one, one) if isinstance(one, n.Variable) else one)
        called = self.reachable(*(one.function for one in find(test, n.Call) if type(one) is n.Call))
        changes = (changed_by(node) for one in called for node in self.functions[one].nodes)
        return own == test and not any(changes)

    def _operator(self, name: str, operation: Operation) -> Operator:
        arguments = list(map(self.interface.member, operation.arguments))
        return Operator(name, arguments, self.interface.type_of(operation.returns), self._method(name))

    def _method(self, name: str, skipped: int = 0) -> n.Function:
        """Its parameters are the IDL's arguments, after the first few."""
        builder, index = self.core.roles.builder, self.core.index
        operation, *overloads = index.overloads(builder, name)
        written = next((one for one in self.core.methods(builder, name) if one.operation == operation), None)
        function = self._cut(written.name) if written else None
        if function and not overloads and len(function.parameters) == len(operation.arguments) - skipped:
            return function
        title = f"{builder}.{name}"
        end = failing("stuck", f"the text has no steps for {title}", "")
        if function or overloads:
            end = failing(
                "unsupported", "it has overloads" if overloads else "it takes an object of the platform", ""
            )
            self._gaps.append(Gap(title, "", (overloads or [operation])[0].span, end.message))
        parameters = tuple(n.Variable(one.name, type=t.UNKNOWN) for one in operation.arguments[skipped:])
        section = written.section if written else ""
        self.functions[title] = n.Function(
            title, parameters, (end,), t.NEVER, kind="method", title=name, section=section
        )
        return self.functions[title]

    def _constructor(self) -> n.Function | None:
        used = {
            field.name
            for function in self.functions.values()
            for field in function.all(n.Field)
            if Builtin("builder", ()) in find(field.base, Builtin)
        }
        written = self.core.functions.get(f"{self.core.roles.builder}.constructor")
        if not (used and written):
            return None
        body = tuple(one for slot, one in self.objects.initial.items() if slot in used)
        cutter = Cutter(self.core, self.objects, replace(written, result=t.UNDEFINED), self._cut)
        self.functions[written.name] = cutter.function(body)
        return self.functions[written.name]
