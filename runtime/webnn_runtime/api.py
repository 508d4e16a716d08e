"""The ways to call one generated package's methods."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from webnn_runtime import profiles
from webnn_runtime.boundary import run_steps, run_tasks
from webnn_runtime.catalog import Catalog, declared_limits
from webnn_runtime.conveniences import likely_mistake
from webnn_runtime.deferred import Origin
from webnn_runtime.errors import Cause, Place, SpecError, Stuck, ValidationError
from webnn_runtime.objects import Interface, Record, new, set_up
from webnn_runtime.promises import Promise, pending_tasks, rejected
from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload, choose_overload, with_idl_keys

# Hears of a call before its steps run: the object, the method, its overload, and its arguments as given and
# as converted. What it returns is called with the steps' result, unless they throw.
Observer = Callable[[Interface, str, Overload, Sequence[Any], list[Any]], Callable[[Any], None] | None]


class Api(Catalog):
    observer: Observer | None = None
    # A new object with each call that may change a slot. The calls of compute() see to that themselves.
    epoch: object = None

    @cached_property
    def allowed_limits(self) -> Record:
        return declared_limits(self, required=False)

    @cached_property
    def required_limits(self) -> Record:
        return declared_limits(self, required=True)

    def invoke(self, target: Interface, name: str, arguments: Sequence[Any]) -> Any:
        """The generic call: Web IDL to the letter. A promise stays pending until `run_tasks()`."""
        self.epoch = object()
        return self._invoke(target, name, arguments)

    def _invoke(self, target: Interface, name: str, arguments: Sequence[Any]) -> Any:
        interface = type(target).__name__
        overloads = self.methods.get((interface, name))
        if overloads is None:
            raise ValidationError(f"{interface} has no method {name}")
        try:
            overload = choose_overload(overloads, arguments)
            converted = overload.convert(arguments)
            finish = self.observer and self.observer(target, name, overload, arguments, converted)
            is_deferred = self.has_dynamic_dimensions and name in self.operators
            origin = Origin(target, name, overload, converted) if is_deferred else None
            if profiles.is_held_to_profile(target):
                result = profiles.run_checked(target, name, overload, converted)
            else:
                result = run_steps(overload.steps, target, *converted)
            if origin:
                origin.attach(result)
            if finish:
                finish(result)
            return overload.returns.export(result)
        except SpecError as error:
            error.stack = error.stack or (Place(f"{interface}.{name}", "", overloads[0].section),)
            error.label = error.label or _label_in(arguments)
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
        try:
            return self.call_within_epoch(target, name, *arguments)
        finally:
            self.epoch = object()

    def call_within_epoch(self, target: Interface, name: str, *arguments: Any) -> Any:
        try:
            result = self._invoke(target, name, arguments)
            if pending_tasks():
                try:
                    run_tasks()
                finally:
                    pending_tasks().clear()
            return types.exported(result.result()) if isinstance(result, Promise) else result
        except ValidationError as error:
            if mistake := likely_mistake(self.methods.get((type(target).__name__, name), []), arguments):
                error.reason, error.stack = mistake, tuple(one._replace(step="") for one in error.stack[:1])
            raise

    def initialise(self, instance: Interface, *arguments: Any) -> None:
        self.call(set_up(instance), "constructor", *arguments)

    def call_python(
        self, target: Interface, name: str, positional: Sequence[Any], keywords: Mapping[str, Any]
    ) -> Any:
        """For the methods that are overloaded, or have a mapping argument. None is what was left out."""
        overloads = self.methods[type(target).__name__, name]
        while overloads[1:] and positional and positional[-1] is None:
            positional = positional[:-1]
        keywords = {keyword: value for keyword, value in keywords.items() if value is not None}
        for overload in overloads:
            if (bound := overload.bind(positional, keywords)) is not None:
                return self.call(target, name, *map(with_idl_keys, overload.arguments, bound))
        forms = " or ".join(f"({', '.join(a.attribute for a in o.arguments)})" for o in overloads)
        given = ", ".join([f"{len(positional)} positional", *keywords])
        raise TypeError(f"{name}() takes {forms}; it was given {given}")


def without_steps(member: str) -> Callable[..., Any]:
    def stuck(*_arguments: object) -> None:
        raise Stuck(f"the text has no steps for {member}", cause=Cause.NO_RESULT)

    return stuck


def _label_in(arguments: Sequence[Any]) -> str:
    labels = (argument.get("label") for argument in arguments if isinstance(argument, Mapping))
    return next((label for label in labels if isinstance(label, str)), "")
