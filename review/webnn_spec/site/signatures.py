"""Signatures as the pages show them, and the public Python API."""

import inspect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import webnn_ref
from webnn_generator.python import api
from webnn_generator.python.layout import Layout
from webnn_generator.syntax.idl import Container, Enum, Field, Operation, Type
from webnn_generator.syntax.idl_index import BUILDER, IdlIndex
from webnn_generator.syntax.printer.idl import print_definition, print_member
from webnn_generator.syntax.walk import find
from webnn_spec import load

_WIDTH = 56


@dataclass(frozen=True)
class Member:
    name: str
    signature: str
    text: str = ""


_FROM_ARRAY = Member(
    "constant(array)",
    "constant(self, array: Array, /) -> MLOperand",
    "A constant with the data type, shape and values of a NumPy array. The IDL has no such form.",
)


def idl_of(operation: Operation, index: IdlIndex) -> str:
    """An operator's method, with the dictionaries and enums of its arguments."""
    head, _, arguments = print_member(operation).removesuffix(");").partition("(")
    parts = [_called(head, arguments.split(", "), ";")]
    for name in _type_names(operation.arguments):
        fields: list[Field] = index.fields(name)
        if fields:
            parts.append(print_definition(Container("dictionary", name, tuple(fields))))
        enums: list[Enum] = [index.enums[n] for n in (name, *_type_names(fields)) if n in index.enums]
        parts += [_called(f"enum {e.name} ", [f'"{v}"' for v in e.values], ";", "{}") for e in enums]
    return "\n\n".join(dict.fromkeys(parts))


def python_of(method: api.Method) -> str:
    name = "__init__" if method.name == "constructor" else method.python
    forms = (overload.signature for overload in method.overloads)
    return "\n".join(_called(name, form.parameters, f" -> {form.result}") for form in forms)


def python_api(layout: Layout) -> dict[str, list[Member]]:
    """The members of each public class and module. Operators are left to their own pages."""
    interfaces = {interface.python: interface for interface in api.interfaces(layout)}
    plain = [n for n in webnn_ref.__all__ if n not in interfaces and not n.startswith(("ML", "ml"))]
    plain.remove("recipes")  # listed by itself
    listed = {"webnn_ref": [Member("ml", "ml: ML", "What `navigator.ml` is in a browser.")]}
    listed["webnn_ref"] += [_described(getattr(webnn_ref, name)) for name in plain]
    listed["webnn_ref"] += [
        Member(name, _called(f"{name} = Literal", list(map(repr, enum.values)), "", "[]"))
        for name, enum in layout.core.index.enums.items()
    ]
    for name, interface in interfaces.items():
        operators = layout.core.index.operators if name == BUILDER else {}
        listed[name] = [Member(g.python, f"{g.python}: {g.annotation}") for g in interface.getters]
        listed[name] += [
            Member(m.python, python_of(m), m.docs[0]) for m in interface.methods if m.name not in operators
        ]
    listed.get(BUILDER, []).append(_FROM_ARRAY)
    listed.get("MLContext", []).append(_described(webnn_ref.MLContext.compute))
    listed["MLGraph"] += [
        Member(name, f"{name}: dict[str, Record]", inspect.getdoc(getattr(webnn_ref.MLGraph, name)) or "")
        for name in ("inputs", "outputs")
    ]
    listed["webnn_ref.recipes"] = [
        _described(getattr(webnn_ref.recipes, n)) for n in webnn_ref.recipes.__all__
    ]
    return listed | {"webnn_spec": [_described(load)]}


def _described(value: Any) -> Member:
    name, text = value.__name__, inspect.getdoc(value) or ""
    if isinstance(value, type):
        bases = (base for base in value.__mro__[1:] if base.__module__ == "builtins")
        return Member(name, f"class {name}({next(bases).__name__})", text)
    parameters = inspect.signature(value).parameters.values()
    bare = [str(p.replace(annotation=p.empty)) for p in parameters if p.name != "self"]
    return Member(name, _called(name, bare, ""), text)


def _type_names(fields: Iterable[Field]) -> list[str]:
    return list(dict.fromkeys(type_.name for type_ in find(tuple(fields), Type)))


def _called(head: str, items: Sequence[str], tail: str, brackets: str = "()") -> str:
    opening, closing = brackets[0], brackets[1]
    line = f"{head}{opening}{', '.join(items)}{closing}{tail}"
    if len(line) <= _WIDTH or not items:
        return line
    return f"{head}{opening}\n  " + ",\n  ".join(items) + f"\n{closing}{tail}"
