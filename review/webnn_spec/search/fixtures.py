"""The objects that programs work with: contexts, builders, buffers, tensors, operands and graphs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from webnn_runtime.buffers import VIEW_TYPES
from webnn_runtime.data_types import why_not_computable
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Type
from webnn_spec.engine.programs import BUILDER, CONTEXT, GIVEN, ROOT, Statement
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tagged, encoded
from webnn_spec.search.values import KEYS, PLAIN_SHAPE

TENSOR, SECOND, BUFFER, INPUT, OUTPUT, GRAPH = "tensor", "second", "items", "x", "y", "builtGraph"
_OTHER_BUFFERS = {
    "integers": ("Int32Array", [1, 2]),
    "halves": ("Uint16Array", [1, 2]),
    "bytes": ("Uint8Array", [1] * 8),
    "noBytes": ("Uint8Array", []),
    "memory": ("ArrayBuffer", 8),
    "sharedMemory": ("SharedArrayBuffer", 8),
}


@dataclass(frozen=True)
class Fixture:
    """`kind` is its interface or its class. A plain one can be part of a call that works."""

    statement: Statement
    kind: str
    is_plain: bool


class Fixtures:
    """Those that a spec has the methods for. Each is made from earlier ones, which it names."""

    def __init__(self, reference: Reference) -> None:
        model = reference.spec.written
        self.api, self.roles = reference.api, model.roles
        self.made = {ROOT: Fixture(Statement(ROOT, verb="new"), self.roles.root, is_plain=True)}
        roles, views = (
            self.roles,
            {k: v for table in model.pair_tables for k, v in table.pairs if v in VIEW_TYPES},
        )
        data_type, *others = sorted(
            roles.data_types, key=lambda n: (n not in views, bool(why_not_computable(n)))
        )
        self.descriptor = pair = roles.describing(data_type, PLAIN_SHAPE)

        self._call(CONTEXT, roles.context, ROOT, roles.create_context, is_plain=True)
        for name in (BUILDER, "sibling", "earlier"):
            self._new(name, roles.builder, self.name(CONTEXT), is_plain=name == BUILDER)
        for name, items in ((BUFFER, [1, 2]), ("fewer", [1]), ("more", [1, 2, 3])):
            self._new(name, views.get(data_type, "Float32Array"), items, is_plain=name == BUFFER)
        for name, (kind, contents) in _OTHER_BUFFERS.items():
            self._new(name, kind, contents)

        creating = model.index.overloads(roles.context, roles.create_tensor)[:1]
        members = (
            member for found in creating for member in model.index.fields(found.arguments[0].type.name)
        )
        usages = {member.name: True for member in members if member.type.name == "boolean"}
        descriptors = dict.fromkeys((TENSOR, SECOND), pair | usages)
        descriptors |= {f"{usage}Only": pair | {usage: True} for usage in usages}
        descriptors["longer"] = pair | usages | {roles.shape: [3]}
        descriptors |= {f"{other}Tensor": pair | usages | {roles.data_type: other} for other in others[1:2]}
        for name, descriptor in descriptors.items():
            is_plain = name in (TENSOR, SECOND)
            self._call(name, roles.tensor, CONTEXT, roles.create_tensor, descriptor, is_plain=is_plain)
        filled = pair, self.name(BUFFER)
        self._call("constantTensor", roles.tensor, CONTEXT, roles.create_constant, *filled, is_plain=True)

        for owner, source, result in ((BUILDER, INPUT, OUTPUT), ("sibling", "a", "b"), ("earlier", "p", "q")):
            self._call(source, roles.operand, owner, roles.input, INPUT, pair)
            self._combine(result, owner, source, source, is_plain=owner == BUILDER)
        self._call("weights", roles.operand, BUILDER, roles.constant, *filled)
        self._combine("weighted", BUILDER, OUTPUT, "weights")
        self._call("stored", roles.operand, BUILDER, roles.constant, self.name("constantTensor"))
        self._combine("fromTensor", BUILDER, INPUT, "stored", is_plain=True)
        self._call(GRAPH, roles.graph, "earlier", roles.build, {KEYS[1]: self.name("q")}, is_plain=True)
        for name in (CONTEXT, TENSOR, "constantTensor", OUTPUT, GRAPH):
            self.foreign(name)

    def name(self, fixture: str) -> Any:
        """How a case refers to it."""
        return encoded(self._tagged(fixture), {})

    def plain(self, type_: Type) -> list[Tagged]:
        return [found for found in self.of_type(type_) if self.made[found.text].is_plain]

    def of_type(self, type_: Type) -> list[Tagged]:
        """The plain ones first."""
        if isinstance(type_, types.External):
            is_buffer = "Buffer" in type_.name or type_.name in VIEW_TYPES
            names = [
                n for n, found in self.made.items() if is_buffer and found.kind not in self.api.interfaces
            ]
        else:
            names = self.of_interface(type_.kind.__name__) if isinstance(type_, types.Interface) else []
        return list(map(self._tagged, names))

    def of_interface(self, interface: str) -> list[str]:
        names = (name for name, found in self.made.items() if found.kind == interface)
        return sorted(names, key=lambda name: not self.made[name].is_plain)

    def foreign(self, name: str) -> str:
        """Its twin in another context."""
        if name not in self.made or not (needs := self.made[name].statement.needs):
            return name
        twin, own = f"other{name[0].upper()}{name[1:]}", self.made[name]
        if twin not in self.made:
            names = {need: self.foreign(need) for need in needs} | {name: twin}
            self.made[twin] = Fixture(own.statement.renamed(names), own.kind, is_plain=False)
        return twin

    def behind(self, names: Iterable[str]) -> list[str]:
        """These fixtures, each after those that it is made from."""
        own = (name for name in names if name in self.made)
        return list(
            dict.fromkeys(n for name in own for n in [*self.behind(self.made[name].statement.needs), name])
        )

    def making(self, statements: Iterable[Statement]) -> list[Statement]:
        """What has to come before these statements."""
        needed = self.behind(name for statement in statements for name in statement.needs)
        return [self.made[name].statement for name in needed if name not in GIVEN]

    def _tagged(self, name: str) -> Tagged:
        return Tagged(
            "operand" if name in self.made and self.made[name].kind == self.roles.operand else "object", name
        )

    def _new(self, name: str, kind: str, argument: Any, *, is_plain: bool = False) -> None:
        self._add(Statement(kind, [argument], [name], verb="new"), kind, is_plain)

    def _call(
        self, name: str, kind: str, on: str, method: str, *arguments: Any, is_plain: bool = False
    ) -> None:
        self._add(Statement(method, arguments, [name], "" if on == BUILDER else on), kind, is_plain)

    def _combine(self, name: str, owner: str, *operands: str, is_plain: bool = False) -> None:
        arguments = map(self.name, operands)
        self._call(name, self.roles.operand, owner, self.roles.combining, *arguments, is_plain=is_plain)

    def _add(self, statement: Statement, kind: str, is_plain: bool) -> None:
        if statement.subject and all(name in self.made for name in statement.needs):
            self.made[statement.outputs[0]] = Fixture(statement, kind, is_plain)
