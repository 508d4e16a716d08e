"""An IDL type as the runtime's converter, and as an annotation for each kind of reader."""

from functools import lru_cache
from typing import Literal

from webnn_generator.python.names import class_name, number, string
from webnn_generator.syntax.idl import BUFFERS, FLOATS, INTEGER_RANGES, STRINGS, Field, Type, number_of
from webnn_generator.syntax.idl_index import DATA_TYPE, IdlIndex

Reader = Literal["caller", "result", "steps", "kernel"]

_WORDS = {"true": "True", "false": "False", "null": "NULL", "[]": "()", "{}": "{}", "undefined": "None"}


@lru_cache(maxsize=1024)
def converter(written: Type, index: IdlIndex) -> str:
    type_ = index.expand(written)
    name, inner = type_.name, [converter(parameter, index) for parameter in type_.parameters]
    if name in INTEGER_RANGES:
        modes = [string(mode) for mode in ("EnforceRange", "Clamp") if mode in type_.attributes]
        code = f"idl.Integer({', '.join([string(name), *modes[:1]])})"
    elif name in FLOATS or name in STRINGS:
        code = f"idl.{'Floating' if name in FLOATS else 'String'}({string(name)})"
    elif name in ("boolean", "bigint", "undefined", "any", "object"):
        code = {"boolean": "idl.Boolean()", "bigint": "idl.BigInteger()"}.get(name, "idl.Type()")
    elif name in ("sequence", "FrozenArray") and len(inner) == 1:
        code = f"idl.Sequence({inner[0]}{', is_frozen=True' * (name == 'FrozenArray')})"
    elif (name, len(inner)) in (("record", 2), ("Promise", 1)):
        code = f"idl.{name.title()}({', '.join(inner)})"
    elif name == "or":
        code = f"idl.Union(({', '.join(inner)}))"
    elif name in index.enums:
        code = f"idl.Enum({string(name)}, get_args(enums.{class_name(name)}))"
    elif name in index.interfaces:
        code = f"idl.Interface(interfaces.{class_name(name)})"
    elif name in index.dictionaries:
        code = f"idl.Dictionary(dictionaries.{class_name(name)})"
    else:
        code = f"idl.External({string(name)})"
    return f"idl.Nullable({code})" if type_.nullable else code


def member(field: Field, attribute: str, index: IdlIndex) -> str:
    arguments = [string(field.name), string(attribute), converter(field.type, index)]
    if field.required:
        arguments.append("required=True")
    elif field.default is not None:
        arguments.append(f"default={default_value(field.default)}")
    return f"idl.Member({', '.join(arguments)})"


def default_value(literal: str) -> str:
    if literal.startswith('"'):
        return string(literal[1:-1])
    if (word := "".join(literal.split())) in _WORDS:
        return _WORDS[word]
    return number(number_of(literal))


@lru_cache(maxsize=1024)
def annotation(written: Type, index: IdlIndex, reader: Reader) -> str:
    type_ = index.expand(written)
    name, inner = type_.name, [annotation(parameter, index, reader) for parameter in type_.parameters]
    if name in INTEGER_RANGES or name == "bigint":
        code = "int"
    elif name in FLOATS:
        code = "Any" if reader == "steps" else "float"
    elif name in STRINGS or name == "boolean":
        code = "bool" if name == "boolean" else "str"
    elif name in index.enums:
        code = f"enums.{class_name(name)}" if reader in ("caller", "result") else "str"
        code += " | NumPyType" * (reader == "caller" and name == DATA_TYPE)
    elif name in index.interfaces:
        code = "Array" if reader == "kernel" else class_name(name)
    elif reader == "steps":
        code = "List" if name in ("sequence", "FrozenArray") else "Any"
    elif name in ("sequence", "FrozenArray") and inner:
        as_result = f"list[{inner[0]}]" if name == "sequence" else f"tuple[{inner[0]}, ...]"
        code = as_result if reader == "result" else f"Sequence[{inner[0]}]"
    elif name == "record" and len(inner) == 2:
        code = f"Mapping[str, {inner[1]}]"
    elif name == "Promise" and inner:
        code = inner[0]
    elif name == "or":
        code = " | ".join(dict.fromkeys(inner))
    elif name in index.dictionaries:
        code = "Record" if reader == "result" else "Mapping[str, Any]"
    elif name in BUFFERS:
        code = "bytearray" if reader == "result" else "Array | bytes | bytearray | memoryview"
    else:
        code = "None" if name == "undefined" else "Any"
    return f"{code} | None" if type_.nullable else code
