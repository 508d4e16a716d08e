"""One generated package's methods by their IDL names, and the ways to call them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from webnn_runtime import kernels, profiles
from webnn_runtime.boundary import run_steps, run_tasks
from webnn_runtime.errors import Place, SpecError, Stuck, ValidationError
from webnn_runtime.limits import Table, declared_limits
from webnn_runtime.objects import Dictionary, Interface, Record, new, set_up
from webnn_runtime.promises import Promise, pending_tasks, rejected
from webnn_runtime.roles import Roles
from webnn_runtime.storage import Storage
from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload, choose_overload, with_idl_keys
from webnn_runtime.webidl.types import Member, Type


@dataclass(frozen=True)
class Getter:
    type: Type
    steps: Callable[[Any], Any]


@dataclass(frozen=True)
class OperatorEntry:
    """What execution and the limits need to know of an operator. `kernel` is its name in Python."""

    kernel: str
    signature: Overload
    table: Table


class Api:
    def __init__(self, roles: Roles, storage: Storage) -> None:
        self.roles, self.storage = roles, storage
        self.interfaces: dict[str, type[Interface]] = {}
        self.dictionaries: dict[str, type[Dictionary]] = {}
        self.methods: dict[tuple[str, str], list[Overload]] = {}
        self.getters: dict[tuple[str, str], Getter] = {}
        self.operators: dict[str, OperatorEntry] = {}
        self.data_types: tuple[str, ...] = ()
        self.kernels: dict[str, Callable[..., Any]] = {n: getattr(kernels, n) for n in kernels.__all__}

    def add_interface(self, interface: type[Interface]) -> None:
        interface.__api__, interface.__roles__ = self, self.roles
        self.interfaces[interface.__name__] = interface

    def add_dictionary(self, dictionary: type[Dictionary], *members: Member) -> None:
        """`members` are in Web IDL's order of conversion, inherited ones included."""
        dictionary.__members__, dictionary.__roles__ = members, self.roles
        dictionary.__storage__ = self.storage
        self.dictionaries[dictionary.__name__] = dictionary

    def add_method(self, interface: str, name: str, overload: Overload) -> None:
        self.methods.setdefault((interface, name), []).append(overload)

    def add_getter(self, interface: str, name: str, type_: Type, steps: Callable[[Any], Any]) -> None:
        self.getters[interface, name] = Getter(type_, steps)

    def add_operator(self, name: str, kernel: str, table: Table) -> None:
        self.operators[name] = OperatorEntry(kernel, self.methods[self.roles.builder, name][0], table)

    @cached_property
    def allowed_limits(self) -> Record:
        return declared_limits(self, required=False)

    @cached_property
    def required_limits(self) -> Record:
        return declared_limits(self, required=True)

    def invoke(self, target: Interface, name: str, arguments: Sequence[Any]) -> Any:
        """The generic call: Web IDL to the letter. A promise stays pending until `run_tasks()`."""
        interface = type(target).__name__
        overloads = self.methods.get((interface, name))
        if overloads is None:
            raise ValidationError(f"{interface} has no method {name}")
        try:
            overload = choose_overload(overloads, arguments)
            converted = overload.convert(arguments)
            if profiles.is_held_to_profile(target):
                return overload.returns.export(profiles.run_checked(target, name, overload, converted))
            return overload.returns.export(run_steps(overload.steps, target, *converted))
        except SpecError as error:
            error.stack = error.stack or (Place(f"{interface}.{name}", "", overloads[0].section),)
            error.label = _label_in(arguments)
            if isinstance(overloads[0].returns, types.Promise) and not isinstance(error, Stuck):
                return rejected(error)
            raise

    def construct(self, interface: str, arguments: Sequence[Any]) -> Any:
        instance = new(self.interfaces[interface])
        if (interface, "constructor") not in self.methods:
            raise ValidationError(f"{interface} has no constructor")
        self.invoke(instance, "constructor", arguments)
        return instance

    def get(self, target: Interface, name: str) -> Any:
        """An attribute by its IDL name; None, as undefined, if there is no such attribute."""
        getter = self.getters.get((type(target).__name__, name))
        return getter and getter.type.export(run_steps(getter.steps, target))

    def call(self, target: Interface, name: str, *arguments: Any) -> Any:
        """Like `invoke`, but runs all that the call queues, and gives a promise's value."""
        result = self.invoke(target, name, arguments)
        if pending_tasks():
            try:
                run_tasks()
            finally:
                pending_tasks().clear()
        return types.exported(result.result()) if isinstance(result, Promise) else result

    def initialise(self, instance: Interface, *arguments: Any) -> None:
        self.call(set_up(instance), "constructor", *arguments)

    def call_python(
        self, target: Interface, name: str, positional: Sequence[Any], keywords: Mapping[str, Any]
    ) -> Any:
        """For the methods that no one plain signature fits: overloaded, or with a mapping argument."""
        overloads = self.methods[type(target).__name__, name]
        for overload in overloads:
            if (bound := overload.bind(positional, keywords)) is not None:
                return self.call(target, name, *map(with_idl_keys, overload.arguments, bound))
        forms = " or ".join(f"({', '.join(a.attribute for a in o.arguments)})" for o in overloads)
        given = ", ".join([f"{len(positional)} positional", *keywords])
        raise TypeError(f"{name}() takes {forms}; it was given {given}")


def without_steps(member: str) -> Callable[..., Any]:
    def stuck(*_arguments: object) -> None:
        raise Stuck(f"the text has no steps for {member}")

    return stuck


def _label_in(arguments: Sequence[Any]) -> str:
    labels = (argument.get("label") for argument in arguments if isinstance(argument, Mapping))
    return next((label for label in labels if isinstance(label, str)), "")
