"""The Python signatures of the IDL's methods, and of the kernels behind them."""

from dataclasses import dataclass
from functools import lru_cache

from webnn_generator.python.attributes import member_names
from webnn_generator.python.idl_types import Reader, annotation, default_value
from webnn_generator.python.names import Namer, snake_case, string
from webnn_generator.syntax.idl import Field, Operation
from webnn_generator.syntax.idl_index import IdlIndex


@dataclass(frozen=True)
class Signature:
    """`values` are the expressions that pass the parameters on, in the IDL's order."""

    parameters: list[str]
    values: list[str]
    result: str
    takes_mapping: bool

    @property
    def names(self) -> list[str]:
        """The parameters without their types and defaults."""
        return [parameter.partition(":")[0] for parameter in self.parameters]


@lru_cache(maxsize=512)
def method_signature(operation: Operation, index: IdlIndex) -> Signature:
    """A trailing dictionary becomes keyword arguments."""
    arguments, options = _split(operation, index)
    names = Namer({"self", "returned"})
    values = [names.fresh(snake_case(argument.name)) for argument in arguments]
    parameters, has_default = [], False
    for name, argument in zip(values, arguments, strict=True):
        parameters.append(_parameter(name, argument, index, "caller", must_default=has_default))
        has_default |= not argument.required
    if options is not None:
        keywords = [names.fresh(member_names(index)[field.name]) for field in options]
        pairs = list(zip(keywords, options, strict=True))
        parameters += ["*"] * bool(pairs) + [
            _parameter(name, field, index, "caller") for name, field in pairs
        ]
        values.append("{" + ", ".join(f"{string(field.name)}: {name}" for name, field in pairs) + "}")
    takes_mapping = any(index.expand(argument.type).name in index.dictionaries for argument in arguments)
    return Signature(parameters, values, annotation(operation.returns, index, "result"), takes_mapping)


@lru_cache(maxsize=512)
def kernel_signature(operation: Operation, index: IdlIndex) -> Signature:
    """A kernel repeats none of the IDL's defaults, so a member that has one is a required keyword."""
    arguments, options = _split(operation, index)
    names = Namer({"self"})
    parameters = [
        f"{names.fresh(snake_case(a.name))}: {annotation(a.type, index, 'kernel')}" for a in arguments
    ]
    keywords = []
    for field in (field for field in options or () if field.name != "label"):
        absent = " | None = None" if field.default is None and not field.required else ""
        name = names.fresh(member_names(index)[field.name])
        keywords.append(f"{name}: {annotation(field.type, index, 'kernel')}{absent}")
    parameters += ["/"] * bool(parameters) + ["*"] * bool(keywords) + keywords
    return Signature(parameters, [], annotation(operation.returns, index, "kernel"), False)


def _split(operation: Operation, index: IdlIndex) -> tuple[tuple[Field, ...], list[Field] | None]:
    last = index.expand(operation.arguments[-1].type).name if operation.arguments else ""
    if last not in index.dictionaries:
        return operation.arguments, None
    own_first = [field for container in reversed(index.ancestry(last)) for field in container.members]
    return operation.arguments[:-1], sorted(index.fields(last), key=own_first.index)


def _parameter(
    name: str, field: Field, index: IdlIndex, reader: Reader, *, must_default: bool = False
) -> str:
    annotated = f"{name}: {annotation(field.type, index, reader)}"
    if field.required and not must_default:
        return annotated
    default = "None" if field.default is None else default_value(field.default)
    return f"{annotated} | None = None" if default in ("None", "NULL", "{}") else f"{annotated} = {default}"
