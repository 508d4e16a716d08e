"""Lets a built-in kernel, which is written for the pin's options, judge a text that has other ones."""

from collections.abc import Callable, Iterable, Mapping
from inspect import signature
from typing import Any

from webnn_generator.specs import Spec, pinned_model
from webnn_generator.syntax.document import Model
from webnn_runtime.api import Api
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Member

Kernel = Callable[..., Any]


def with_other_options(spec: Spec, api: Api) -> list[str]:
    pin = pinned_model()
    shared = (name for name in api.operators if name in pin.index.operators)
    return [name for name in shared if _names(spec.written, name) != _names(pin, name)]


def fit_kernels(api: Api, pinned: Api, operators: Iterable[str]) -> None:
    for name in operators:
        kernel = api.operators[name].kernel
        api.kernels[kernel] = _fitted(api.kernels[kernel], name, _options(api, name), _options(pinned, name))


def _fitted(kernel: Kernel, operator: str, own: Mapping[str, Member], pinned: Mapping[str, Member]) -> Kernel:
    """An option is taken for renamed if it alone has the type of one that is gone.

    One that the text lacks has the pin's default. One that the pin lacks may only have its own default.
    """
    added, gone = (
        [first[key] for key in first if key not in second] for first, second in ((own, pinned), (pinned, own))
    )
    alike = [(new, old) for new in added for old in gone if _form(new.type) == _form(old.type)]
    renamed = {
        new.attribute: old.attribute for new, old in alike if sum(new in p or old in p for p in alike) == 1
    }
    taken = signature(kernel)
    defaults = {
        old.attribute: old.default
        for old in gone
        if old.default is not None and old.attribute in taken.parameters
    }
    unknown = {new.attribute: new for new in added if new.attribute not in renamed}

    def fitted(*arguments: Any, **options: Any) -> Any:
        for name in unknown.keys() & options.keys():
            if options.pop(name) != unknown[name].default:
                raise NotImplementedError(
                    f"the kernel of {operator} knows no {unknown[name].name} but the default"
                )
        options = defaults | {renamed.get(name, name): value for name, value in options.items()}
        try:
            taken.bind(*arguments, **options)
        except TypeError as mismatch:
            raise NotImplementedError(f"the kernel of {operator} does not fit: {mismatch}") from None
        return kernel(*arguments, **options)

    return fitted


def _names(model: Model, operator: str) -> set[str]:
    return {
        field.name
        for last in model.index.operators[operator].arguments[-1:]
        for field in model.index.fields(last.type.name)
    }


def _options(api: Api, operator: str) -> dict[str, Member]:
    kinds = (last.type for last in api.operators[operator].signature.arguments[-1:])
    return {
        m.attribute: m for kind in kinds if isinstance(kind, types.Dictionary) for m in kind.kind.__members__
    }


def _form(type_: types.Type) -> object:
    return frozenset(type_.values) if isinstance(type_, types.Enum) else type_
