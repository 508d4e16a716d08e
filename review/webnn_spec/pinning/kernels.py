"""The kernels that a new pin lacks, or gives other arguments."""

from collections.abc import Iterator
from inspect import Parameter, signature

from webnn_runtime.api import Api
from webnn_runtime.wiring import kernel_signature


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
