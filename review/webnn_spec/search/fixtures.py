"""The objects that programs work with: contexts, builders, buffers, tensors, operands and graphs."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from webnn_runtime.buffers import VIEW_TYPES
from webnn_runtime.data_types import why_not_computable
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Type
from webnn_spec.engine.programs import BUILDER, CONTEXT, ROOT
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Options
from webnn_spec.search.calls import NOTHING, OPERAND, Call

KEYS = ("x", "y")
_SHAPE = (2,)
_OTHER_SHAPES = {"longer": (3,), "shorter": (1,), "column": (2, 1), "row": (1, 2), "scalar": ()}
_OTHER_SHAPES |= {f"rank{rank}": (1,) * (rank - 1) + _SHAPE for rank in range(3, 7)}
_OTHER_BUFFERS = {
    "halves": ("Uint16Array", (1, 2)),
    "bytes": ("Uint8Array", (1,) * 8),
    "noBytes": ("Uint8Array", ()),
    "memory": ("ArrayBuffer", 8),
    "sharedMemory": ("SharedArrayBuffer", 8),
}


class Fixtures:
    """Each is the call that makes it. Those in `plain` can be part of a call that works.

    Most hold `data_type`. `dispatches` run a graph with several inputs and outputs, and one with no input.
    """

    def __init__(self, reference: Reference, data_type: str = "") -> None:
        model = reference.spec.written
        self.reference, self.api = reference, reference.api
        self.roles = roles = model.roles
        views = {k: v for table in model.pair_tables for k, v in table.pairs if v in VIEW_TYPES}
        self.data_types = sorted(
            roles.data_types, key=lambda n: (n not in views, bool(why_not_computable(n)))
        )
        data_type = data_type or next(iter(self.data_types), "")  # an edit may have broken the enum
        other_types = [name for name in self.data_types if name != data_type]
        self.descriptor = descriptor = Options.of({roles.data_type: data_type, roles.shape: _SHAPE})

        root = Call(ROOT, verb="new", name=ROOT, kind=roles.root)
        self.context = context = Call(roles.create_context, on=root, name=CONTEXT, kind=roles.context)
        self.builder, sibling, earlier = (
            _new(name, roles.builder, context) for name in (BUILDER, "sibling", "earlier")
        )
        self.buffer, *buffers = (
            _new(name, views.get(data_type, "Float32Array"), items)
            for name, items in (("items", (1, 2)), ("fewer", (1,)), ("more", (1, 2, 3)))
        )
        buffers += (_new(name, *made) for name, made in _OTHER_BUFFERS.items())
        buffers += (_new(f"{other}Items", views[other], (1, 2)) for other in other_types if other in views)

        creating = model.index.overloads(roles.context, roles.create_tensor)[:1]
        members = (m for found in creating for m in model.index.fields(found.arguments[0].type.name))
        self._usages = {member.name: True for member in members if member.type.name == "boolean"}
        self.tensor, self.second = self._tensor("tensor"), self._tensor("second")
        tensors = [
            *(
                self._tensor(f"{usage}Only", **{u: u == usage or None for u in self._usages})
                for usage in self._usages
            ),
            *(self._tensor(name, **{roles.shape: shape}) for name, shape in _OTHER_SHAPES.items()),
            *(self._tensor(f"{other}Tensor", **{roles.data_type: other}) for other in other_types),
        ]
        filled = descriptor, self.buffer
        constant = Call(roles.create_constant, filled, on=context, name="constantTensor", kind=roles.tensor)

        x, a, p = (
            Call(roles.input, (KEYS[0], descriptor), on=owner, name=name)
            for name, owner in (("x", self.builder), ("a", sibling), ("p", earlier))
        )
        weights = Call(roles.constant, filled, on=self.builder, name="weights")
        stored = Call(roles.constant, (constant,), on=self.builder, name="stored")
        self.output, from_tensor = self._combined("sum", x, x), self._combined("fromTensor", x, stored)
        operands = [
            x,
            a,
            self._combined("b", a, a),
            weights,
            self._combined("weighted", self.output, weights),
            stored,
        ]
        outputs = Options.of({KEYS[1]: self._combined("q", p, p)})
        self.graph = Call(roles.build, (outputs,), on=earlier, name="builtGraph", kind=roles.graph)
        other = Call(roles.input, (KEYS[1], descriptor), on=earlier, name="r")
        results = self._combined("first", p, other), self._combined("twice", other, other)
        wide = replace(self.graph, arguments=(_record(results),), name="wideGraph")
        ends = _record([self.tensor, self._tensor("third")]), _record([self.second, self._tensor("fourth")])
        fixed = replace(weights, on=earlier)
        closed = replace(
            self.graph, arguments=(_record([self._combined("doubled", fixed, fixed)]),), name="fixedGraph"
        )
        self.dispatches = [
            Call(roles.dispatch, arguments, on=context, kind=NOTHING)
            for arguments in ((wide, *ends), (closed, Options(), _record([self.second])))
        ]

        self.plain = [root, context, self.builder, self.buffer, self.tensor, self.second, constant]
        self.plain += [self.output, from_tensor, self.graph]
        twins = map(self.foreign, (context, self.builder, self.tensor, constant, self.output, self.graph))
        self._all = list(filter(is_possible, [*self.plain, sibling, *buffers, *tensors, *operands, *twins]))

    def of_type(self, type_: Type) -> list[Call]:
        """The plain ones first."""
        if isinstance(type_, types.External) and ("Buffer" in type_.name or type_.name in VIEW_TYPES):
            return [one for one in self._all if one.kind not in (*self.api.interfaces, OPERAND)]
        return self.of_interface(type_.kind.__name__) if isinstance(type_, types.Interface) else []

    def of_interface(self, interface: str) -> list[Call]:
        return [one for one in self._all if one.kind == self.kind_of(interface)]

    def kind_of(self, interface: str) -> str:
        return OPERAND if interface == self.roles.operand else interface

    def foreign(self, fixture: Call) -> Call:
        """Its twin in another context."""
        if self.context not in fixture.calls():
            return fixture
        name = f"other{fixture.name[0].upper()}{fixture.name[1:]}"
        return replace(fixture.with_objects(self.foreign), name=name)

    def _tensor(self, name: str, **members: Any) -> Call:
        descriptor = Options.of(dict(self.descriptor.entries) | self._usages | members)
        return Call(
            self.roles.create_tensor, (descriptor,), on=self.context, name=name, kind=self.roles.tensor
        )

    def _combined(self, name: str, first: Call, second: Call) -> Call:
        return Call(self.roles.combining, (first, second), on=first.on, name=name)


def is_possible(call: Call) -> bool:
    """Whether the spec has each method that it needs."""
    return all(one.method for one in call.calls())


def _record(items: Iterable[Call]) -> Options:
    return Options.of(dict(zip(KEYS, items, strict=False)))


def _new(name: str, kind: str, argument: Any) -> Call:
    return Call(kind, (argument,), verb="new", name=name, kind=kind)
