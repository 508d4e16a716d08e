"""The host primitives: what the spec leaves to the platform. `spec/host.toml` ties each to its steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

from webnn_runtime import numbers, profiles
from webnn_runtime.buffers import VIEW_TYPES, Buffer, Bytes, zero_bytes
from webnn_runtime.data_types import DATA_TYPES, data_type_named
from webnn_runtime.describing import describe
from webnn_runtime.errors import Stuck
from webnn_runtime.execution import Program
from webnn_runtime.graph import Graph
from webnn_runtime.infra import MapValues, unpacked
from webnn_runtime.kinds import Kinds, expect
from webnn_runtime.limits import MAX_BYTE_LENGTH, MAX_RANK
from webnn_runtime.objects import Interface, Record
from webnn_runtime.promises import enqueue
from webnn_runtime.roles import require_static, type_and_shape
from webnn_runtime.throwing import Words

_ANY: Kinds = {"platform": None}
_OBJECTS: Kinds = {"list": {"reference": None}}
_OBJECTS_BY_NAME: Kinds = {"map": {"reference": None}}


def is_blocked_by_policy(_document: object, _feature: str) -> bool:
    return False


def is_unsupported_context(properties: Sequence[object] = ()) -> bool:
    return "webgpu" in properties


def is_rank_unsupported(rank: int) -> bool:
    return bool(_number(rank) > MAX_RANK)


def is_byte_length_unsupported(byte_length: int) -> bool:
    return bool(_number(byte_length) > MAX_BYTE_LENGTH)


def view_matches(view: Buffer, data_type: str, view_types: dict[str, str]) -> bool:
    return _given(view, {"buffer": None}, "a buffer").kind in _views_of(data_type, view_types)


def _views_of(data_type: str, view_types: dict[str, str]) -> list[str]:
    """The table's note lets a Uint16Array carry the bits of float16."""
    views = [view_types[data_type]] if data_type in view_types else []
    return views + ["Uint16Array"] * ("Float16Array" in views)


def reason(test: str, holds: bool, *given: Any) -> Words:
    """Why one of the tests above has come out as it has."""
    match test, holds, given:
        case "is_rank_unsupported", True, (rank,):
            return Words(f"rank {rank} is above the limit of {MAX_RANK}")
        case "is_byte_length_unsupported", True, (byte_length,):
            return Words(f"a size of {describe(byte_length)} is above the limit of {MAX_BYTE_LENGTH:,} bytes")
        case "view_matches", False, (_, data_type, view_types):
            views = " or ".join(_views_of(data_type, view_types)) or "no other view"
            return Words(f"{data_type} otherwise takes {views}")
    return Words(f"the platform's test {test} is {describe(holds)}")


def _given(value: Any, kinds: Kinds, needed: str) -> Any:
    return expect(value, kinds, f"the platform needs {needed}")


def _number(value: Any) -> Any:
    return value if type(value) is int else _given(value, {"rational": None}, "a number")


def _parts(series: Sequence[Any], *kinds: Kinds) -> Sequence[Any]:
    return [
        _given(part, kind, "other values")
        for part, kind in zip(unpacked(series, len(kinds)), kinds, strict=True)
    ]


def element_size(_kind: str, data_type: str, view_types: dict[str, str]) -> int:
    if view_types.get(data_type) not in VIEW_TYPES:
        raise Stuck(f"no typed array matches the data type {data_type!r}")
    return VIEW_TYPES[view_types[data_type]].itemsize


def loss_message() -> str:
    return "The context was destroyed."


def queue_task(_source: str, global_and_steps: Sequence[Any]) -> None:
    *_, steps = global_and_steps
    enqueue(_given(steps, {"task": None}, "steps"))


def allocate(descriptor: Any) -> Bytes:
    data_type, shape = type_and_shape(_given(descriptor, {"record": None}, "a descriptor"))
    byte_length = descriptor.__storage__.byte_length(data_type, _given(shape, {"list": None}, "a shape"))
    if is_byte_length_unsupported(byte_length):
        raise MemoryError(f"a tensor may have at most {MAX_BYTE_LENGTH:,} bytes")
    return zero_bytes(byte_length)


def release() -> Any:
    return None


def free_graph(timeline: object, graph: Any) -> None:
    _given(graph, {"reference": None}, "a graph")

    def free() -> None:
        if program := vars(graph).get("_implementation"):
            program.release()
        graph._implementation = None

    enqueue(free, timeline)


def compile_graph(graph: Graph, parts: Sequence[Any], _preferences: object = None) -> Program:
    _operands, operators, _inputs, outputs = _parts(
        parts, _ANY, {"set": {"operator": None}, "list": {"operator": None}}, _ANY, _OBJECTS
    )
    if not isinstance(outputs, MapValues):
        raise Stuck("the outputs of the graph have no names")
    return Program(
        _given(graph, {"graph": None}, "a graph"), operators, dict(zip(outputs.keys, outputs, strict=True))
    )


def run_graph(program: Program, tensors: Sequence[Any], _preferences: object = None) -> None:
    inputs, outputs = _parts(tensors, _OBJECTS_BY_NAME, _OBJECTS_BY_NAME)
    _given(program, {"Program": None}, "a compiled graph")
    require_static((*inputs.values(), *outputs.values()))
    shapes = program.shapes_for(inputs, outputs) if program.is_dynamic else {}
    for name, data in program.run({name: tensor._data for name, tensor in inputs.items()}, shapes).items():
        outputs[name]._data = data


@dataclass(frozen=True)
class FloatValues:
    """The finite values of a format, and the two beyond them that stand for overflow."""

    precision: int
    least_exponent: int
    bounds: tuple[Any, ...]


def float_values(_standard: str, format_name: str, _excluded: float, bounds: Sequence[Any]) -> FloatValues:
    known = DATA_TYPES.get(format_name.replace("binary", "float"))
    if not (known and known.is_float):
        raise Stuck(f"{format_name} is no floating-point format")
    return FloatValues(known.fraction_bits, known.least_exponent, tuple(map(_number, bounds)))


def closest_float(values: FloatValues | str, number: Any) -> float:
    if isinstance(values, str):
        return float(data_type_named(values).nearest(_number(number)))
    return _closest(_given(values, {"FloatValues": None}, "a set of floats"), _number(number))


@lru_cache(maxsize=256)
def _closest(values: FloatValues, number: Any) -> float:
    exact = Fraction(numbers.exact(min(max(number, min(values.bounds)), max(values.bounds))))
    # A double's or an integer's denominator is a power of two, so this is the exponent.
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    spacing = Fraction(2) ** (max(exponent, values.least_exponent) - values.precision)
    return float(round(exact / spacing) * spacing)


def treat_as_even(_bounds: Sequence[Any]) -> None:
    """`closest_float` already does: each bound is a power of two."""


def support_limits(context: Interface) -> Record:
    return profiles.limits_of(context)
