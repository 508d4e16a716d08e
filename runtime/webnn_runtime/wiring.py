"""Turns what the steps recorded on an operator into the arguments of its kernel."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter, signature
from typing import Any, NoReturn

import numpy as np

from webnn_runtime.catalog import Catalog, Input, OperatorEntry
from webnn_runtime.data_types import plain
from webnn_runtime.describing import describe
from webnn_runtime.errors import Cause, KernelError, SpecError, Stuck
from webnn_runtime.graph import Operator
from webnn_runtime.kernels.arguments import Array, Meaningless, impossible_shape
from webnn_runtime.objects import Dictionary, Interface
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Member


@dataclass(frozen=True)
class KernelCall:
    """The arguments of one operator. Operands stand in them until `run` is given their values."""

    name: str
    positional: tuple[Any, ...]
    keywords: dict[str, Any]

    @property
    def operands(self) -> list[Interface]:
        """In the order in which `run` asks for their values."""
        values = (*self.positional, *self.keywords.values())
        items = (item for value in values for item in (value if isinstance(value, list) else [value]))
        return [item for item in items if isinstance(item, Interface)]

    @cached_property
    def _places(self) -> list[tuple[int | str, Interface | None]]:
        """Those of its operands and its lists."""
        given: list[tuple[int | str, Any]] = [*enumerate(self.positional), *self.keywords.items()]
        return [
            (place, None if isinstance(v, list) else v)
            for place, v in given
            if isinstance(v, Interface | list)
        ]

    def run(self, api: Catalog, value_of: Callable[[Any], Array]) -> list[Array]:
        """Raises `Meaningless` where the kernel refuses, and NotImplementedError where there is none."""
        entry = api.operators[self.name]
        kernel = api.kernels.get(entry.kernel)
        if kernel is None:
            raise NotImplementedError(f"{self.name} has no kernel; write {kernel_signature(entry)}")
        positional, keywords = [*self.positional], self.keywords.copy()
        for place, operand in self._places:
            given: Any = positional if type(place) is int else keywords
            given[place] = _with_arrays(given[place], value_of) if operand is None else value_of(operand)
        try:
            result = kernel(*positional, **keywords)
        except (Meaningless, MemoryError, NotImplementedError, SpecError):
            raise
        except Exception as error:
            self._after_crash(entry, kernel, positional, keywords, error)
        if type(result) is np.ndarray and result.size and result.dtype.kind in "biuf":
            return [result]
        if isinstance(result, Mapping) and result.keys() == set(entry.result_names):
            result = [result[name] for name in entry.result_names]
        arrays = [np.asarray(item) for item in (result if isinstance(result, list | tuple) else [result])]
        if any(plain(array).dtype.kind not in "biuf" for array in arrays):
            raise KernelError(f"the kernel of {self.name} returns {describe(result)}, which holds no numbers")
        for array in arrays:
            if not array.size and not api.storage.allows_empty(api.data_types[0]):
                raise impossible_shape(array.shape)
        return arrays

    def _after_crash(
        self,
        entry: OperatorEntry,
        kernel: Callable[..., Any],
        positional: list[Any],
        keywords: dict[str, Any],
        error: Exception,
    ) -> NoReturn:
        """Tells a kernel that does not know an argument from one that is broken."""
        parameters = signature(kernel).parameters
        takes_any = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters.values())
        unknown = [] if takes_any else [name for name in keywords if name not in parameters]
        wanted = f"write {kernel_signature(entry)}"
        if unknown:
            raise NotImplementedError(f"the kernel of {self.name} has no {', '.join(unknown)}; {wanted}")
        try:
            signature(kernel).bind(*positional, **keywords)
        except TypeError as mismatch:
            raise NotImplementedError(
                f"the kernel of {self.name} does not fit: {mismatch}; {wanted}"
            ) from None
        raise KernelError(f"the kernel of {self.name} failed: {error!r}") from error


def direct_call(api: Catalog, name: str, converted: list[Any]) -> KernelCall:
    """The kernel call for a method's own arguments, whatever its steps record."""
    arguments, options = _split(api.operators[name])
    return KernelCall(name, tuple(converted[: len(arguments)]), _keywords(converted[-1]) if options else {})


def recorded_call(api: Catalog, operator: Operator) -> KernelCall:
    entry, keywords_given = api.operators.get(operator.name), list(operator.given)
    binding = entry and next((one for one in entry.bindings if one.keywords == keywords_given), None)
    if not (entry and binding):
        raise Stuck(
            f'the steps made an operator for "{operator.name}", which is no operation of the builder',
            cause=Cause.NOT_RECORDED,
        )
    arguments, options = _split(entry)
    sources = zip(arguments, binding.arguments, strict=True)
    positional = [_recorded(operator, argument.name, source) for argument, source in sources]
    given_options = operator.given.get(binding.options or "")
    keywords = _keywords(given_options) if isinstance(given_options, Dictionary) else {}
    if not isinstance(given_options, Dictionary) and options and _kernel_options(options):
        raise Stuck(
            f"the steps did not give the options to the {operator.name} operator",
            cause=Cause.NOT_RECORDED,
            subject=("options",),
        )
    if hasattr(operator, "activations"):
        keywords["activations"] = operator.activations
    connected = set(operator.inputs)
    named = [*zip((argument.name for argument in arguments), positional, strict=True), *keywords.items()]
    for name, value in named:
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, Interface) and item not in connected:
                raise Stuck(
                    f"the steps did not make {name} an input of the {operator.name} operator",
                    cause=Cause.NOT_CONNECTED,
                    subject=(name,),
                )
    return KernelCall(operator.name, tuple(positional), keywords)


def kernel_signature(entry: OperatorEntry) -> str:
    arguments, options = _split(entry)
    members = _kernel_options(options) if options else []
    keywords = [m.attribute + ("=None" if m.default is None and not m.required else "") for m in members]
    names = [argument.attribute for argument in arguments] + ["*"] * bool(keywords) + keywords
    return f"def {entry.kernel}({', '.join(names)})"


def _recorded(operator: Operator, argument: str, source: str | Input | None) -> Any:
    if isinstance(source, str):
        return operator.given[source]
    if source and source.with_rest:
        return operator.inputs[source.position :]
    if source and source.position < len(operator.inputs):
        return operator.inputs[source.position]
    problem = f"the steps did not give {argument} to the {operator.name} operator"
    raise Stuck(problem, cause=Cause.NOT_RECORDED, subject=(argument,))


def _split(entry: OperatorEntry) -> tuple[tuple[Member, ...], type[Dictionary] | None]:
    arguments = entry.signature.arguments
    if arguments and isinstance(arguments[-1].type, types.Dictionary):
        return arguments[:-1], arguments[-1].type.kind
    return arguments, None


def _kernel_options(options: type[Dictionary]) -> list[Member]:
    return [member for member in options.__members__ if member.name != "label"]


def _keywords(options: Dictionary) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name != "label"}


def _with_arrays(value: Any, value_of: Callable[[Any], Array]) -> Any:
    if isinstance(value, Interface):
        return value_of(value)
    if isinstance(value, list):
        return [item if type(item) is int else _with_arrays(item, value_of) for item in value]
    return value
