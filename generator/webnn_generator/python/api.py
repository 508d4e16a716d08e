"""What the templates need to know of the IDL: classes, their members, and the steps behind each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile

from webnn_generator.core.docs import limits_of, summary_of
from webnn_generator.core.nodes import Effect, Function, Intrinsic
from webnn_generator.core.wiring import Binding
from webnn_generator.host import method_primitive
from webnn_generator.python.attributes import member_names
from webnn_generator.python.idl_types import annotation, converter, member
from webnn_generator.python.layout import Layout
from webnn_generator.python.names import Namer, class_name, keywords_for, snake_case, string
from webnn_generator.python.signatures import Signature, method_signature
from webnn_generator.syntax.idl import Attribute, Field, Operation
from webnn_generator.syntax.idl_index import BUILDER, IdlIndex


@dataclass(frozen=True)
class Overload:
    signature: Signature
    arguments: list[str]
    returns: str
    steps: str
    section: str


@dataclass(frozen=True)
class Method:
    name: str
    python: str
    overloads: list[Overload]
    docs: list[str]

    @property
    def merged(self) -> tuple[list[str], list[str]]:
        """The positional parameters of its longest form, and as keywords all that its forms have besides."""
        forms = [form.signature.names for form in self.overloads]
        positional = max((list(takewhile("*".__ne__, form)) for form in forms), key=len)
        others = (name for form in forms for name in form if name not in ("*", *positional))
        return positional, list(dict.fromkeys(others))


@dataclass(frozen=True)
class Getter:
    name: str
    python: str
    annotation: str
    converter: str
    steps: str


@dataclass(frozen=True)
class Interface:
    name: str
    python: str
    slots: dict[str, str]
    platform_slots: list[str]
    tracks_instances: bool
    getters: list[Getter]
    methods: list[Method]


@dataclass(frozen=True)
class Dictionary:
    python: str
    parent: str
    annotations: dict[str, str]
    members: list[str]


def interfaces(layout: Layout) -> list[Interface]:
    index = layout.core.index
    intrinsics = (one for function in layout.core.functions.values() for one in function.all(Intrinsic))
    tracked = {one.name for one in intrinsics if one.effect is Effect.INSTANCES}
    algorithms = {(one.scope, one.operation): one for one in layout.core.functions.values()}
    result = []
    for name, container in index.interfaces.items():
        names = Namer({"property", "overload", "enums", "additions", "compute"})
        slots = layout.core.declarations.slots[name]
        attributes = {found.name: found for found in container.members if isinstance(found, Attribute)}
        getters = [_getter(name, attribute, names, layout) for attribute in attributes.values()]
        methods = [
            Method(
                method,
                names.fresh(snake_case(method)),
                [
                    _overload(name, operation, algorithms.get((name, operation)), layout)
                    for operation in overloads
                ],
                [summary_of(name, method), *(limits_of(layout.core, method) if name == BUILDER else ())],
            )
            for method, overloads in index.operations(name).items()
        ]
        declared = {
            layout.attribute(slot, True): class_name(held.name)
            if held and held.name in index.interfaces
            else "Any"
            for slot, held in slots.items()
        }
        platform = [layout.attribute(slot, True) for slot, held in slots.items() if held is None]
        result.append(
            Interface(name, class_name(name), declared, platform, name in tracked, getters, methods)
        )
    return result


def dictionaries(index: IdlIndex) -> list[Dictionary]:
    """Parents come before their children."""
    result = []
    for name in dict.fromkeys(found.name for child in index.dictionaries for found in index.ancestry(child)):
        ancestry = index.ancestry(name)
        own = [field for field in ancestry[-1].members if isinstance(field, Field)]
        result.append(
            Dictionary(
                class_name(name),
                class_name(ancestry[-2].name) if len(ancestry) > 1 else "Dictionary",
                {member_names(index)[field.name]: annotation(field.type, index, "steps") for field in own},
                [
                    member(field, member_names(index)[field.name], index)
                    for field in index.fields_as_converted(name)
                ],
            )
        )
    return result


def bindings(by_labels: Mapping[tuple[str, ...], Binding]) -> Iterator[str]:
    for labels, (arguments, options) in by_labels.items():
        keywords = dict(zip(labels, keywords_for(labels), strict=True))
        *sources, last = (keywords[one] if isinstance(one, str) else one for one in (*arguments, options))
        yield f"Binding({list(keywords.values())}, {sources}, {last!r})"


def _overload(interface: str, operation: Operation, algorithm: Function | None, layout: Layout) -> Overload:
    index, name = layout.core.index, f"{interface}.{operation.name}"
    names = Namer()
    if algorithm:
        steps = layout.qualified(algorithm.name)
    elif primitive := method_primitive(name):
        steps = f"host.{snake_case(primitive.name)}"
    else:
        steps = f"without_steps({string(name)})"
    return Overload(
        method_signature(operation, index),
        [member(argument, names.fresh(snake_case(argument.name)), index) for argument in operation.arguments],
        converter(operation.returns, index),
        steps,
        algorithm.section if algorithm else "",
    )


def _getter(interface: str, attribute: Attribute, names: Namer, layout: Layout) -> Getter:
    index, name = layout.core.index, f"{interface}.{attribute.name}"
    is_promise = attribute.type.name == "Promise"
    return Getter(
        attribute.name,
        names.fresh(snake_case(attribute.name)),
        "Promise" if is_promise else annotation(attribute.type, index, "result"),
        converter(attribute.type, index),
        layout.qualified(name) if name in layout.module_of else f"without_steps({string(name)})",
    )
