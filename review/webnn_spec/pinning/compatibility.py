"""What a new pin asks of the hand-written half: kernels to write, and public names to keep."""

from collections.abc import Iterator
from inspect import Parameter, signature

from webnn_generator.syntax.idl import Field, Operation, Type
from webnn_generator.syntax.idl_index import IdlIndex
from webnn_generator.syntax.walk import find
from webnn_runtime.api import Api
from webnn_runtime.wiring import kernel_signature
from webnn_spec.analysis.declarations import member_paths, outermost

_DEEPEST_DICTIONARY = 4


def kernel_problems(api: Api) -> Iterator[str]:
    for name, entry in api.operators.items():
        wanted = kernel_signature(entry)
        if entry.kernel not in api.kernels:
            yield f"{name} has no kernel; write {wanted}"
        elif _form(wanted) != _form_of_kernel(api, entry.kernel):
            yield f"the kernel of {name} has another signature; write {wanted}"


def _form(definition: str) -> tuple[int, set[str]]:
    """The number of positional parameters, and the keywords with a mark on those that may be absent."""
    positional, _, keywords = definition.partition("(")[2].removesuffix(")").partition("*")
    return len(positional.replace(",", " ").split()), set(keywords.replace(",", " ").split())


def _form_of_kernel(api: Api, kernel: str) -> tuple[int, set[str]]:
    parameters = signature(api.kernels[kernel]).parameters.values()
    keywords = [parameter for parameter in parameters if parameter.kind is Parameter.KEYWORD_ONLY]
    marked = {keyword.name + "=None" * (keyword.default is not Parameter.empty) for keyword in keywords}
    return len(parameters) - len(keywords), marked


def lost_names(old: IdlIndex, new: IdlIndex) -> Iterator[str]:
    """Each part of the API that callers can no longer name, with what may have taken its place."""
    before, after = (dict.fromkeys(_public_names(index)) for index in (old, new))
    added = outermost(name for name in after if name not in before)
    for name in outermost(name for name in before if name not in after):
        parent = name.rpartition(".")[0]
        heirs = [other.rpartition(".")[2] for other in added if other.rpartition(".")[0] == parent]
        yield f"{name} is gone, or renamed to {' or '.join(heirs)}" if heirs else f"{name} is gone"


def _public_names(index: IdlIndex) -> Iterator[str]:
    """Arguments count, because Python callers can give them by keyword."""
    for interface, container in index.interfaces.items():
        yield interface
        for member in container.members:
            owner = f"{interface}.{member.name}"
            yield owner
            if isinstance(member, Operation):
                yield from (f"{owner}.{path}" for path in member_paths(member.returns, index))
                yield from (f"{owner}.{path}" for found in member.arguments for path in _paths(found, index))


def _paths(field: Field, index: IdlIndex, depth: int = 0) -> Iterator[str]:
    yield field.name
    for type_ in find(index.expand(field.type), Type) if depth < _DEEPEST_DICTIONARY else ():
        if type_.name in index.enums:
            yield from (f'{field.name}."{value}"' for value in index.enums[type_.name].values)
        for member in index.fields(type_.name):
            yield from (f"{field.name}.{path}" for path in _paths(member, index, depth + 1))
