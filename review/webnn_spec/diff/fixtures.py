"""The objects that programs work with, the values to try for each IDL type, and the ways to use a result."""

from collections.abc import Iterable, Iterator
from typing import Any

from webnn_generator.syntax.idl import Type
from webnn_generator.syntax.idl_index import BUILDER, OPERAND, IdlIndex
from webnn_spec.diff.programs import ROOT, Statement

BUFFER = "AllowSharedBufferSource"

_PAIR = {"dataType": "float32", "shape": [2]}
_OPEN = {**_PAIR, "readable": True, "writable": True}
_SHAPES = [[2], [], [0], [1], [2, 3], [1] * 9, [1] * 33, [2**31], [2**16, 2**16], [-1]]
_NUMBERS = [1, 0, 2, -1, 0.5, 2**31, 2**32 + 1, {"number": "NaN"}, {"bigint": "1"}]
_NAMES = ["x", "y", ""]
_DEEPEST_VALUE = 4


def _ref(name: str) -> dict[str, str]:
    return {"operand": name}


def _tensor(name: str, descriptor: dict[str, Any], context: str = "context") -> Statement:
    return Statement(name, context, "createTensor", [descriptor])


# The first of each type is the one that a plain call would use.
_BY_TYPE = {
    "MLContext": [Statement(name, ROOT, "createContext") for name in ("context", "otherContext")],
    BUILDER: [
        Statement(name, "", BUILDER, [_ref("context")], "new")
        for name in ("builder", "otherBuilder", "earlier")
    ],
    BUFFER: [
        Statement("floats", "", "Float32Array", [[1, 2]], "new"),
        Statement("fewer", "", "Float32Array", [[1]], "new"),
        Statement("more", "", "Float32Array", [[1, 2, 3]], "new"),
        Statement("integers", "", "Int32Array", [[1, 2]], "new"),
        Statement("halves", "", "Uint16Array", [[1, 2]], "new"),
        Statement("bytes", "", "Uint8Array", [[1] * 8], "new"),
        Statement("memory", "", "ArrayBuffer", [8], "new"),
        Statement("sharedMemory", "", "SharedArrayBuffer", [8], "new"),
    ],
    "MLTensor": [
        _tensor("tensor", _OPEN),
        _tensor("second", _OPEN),
        _tensor("readOnly", {**_PAIR, "readable": True}),
        _tensor("writeOnly", {**_PAIR, "writable": True}),
        _tensor("longer", {**_OPEN, "shape": [3]}),
        _tensor("integerTensor", {**_OPEN, "dataType": "int32"}),
        _tensor("foreignTensor", _OPEN, "otherContext"),
        Statement("constantTensor", "context", "createConstantTensor", [_PAIR, _ref("floats")]),
        Statement("foreignConstant", "otherContext", "createConstantTensor", [_PAIR, _ref("floats")]),
    ],
    OPERAND: [
        Statement("y", "builder", "neg", [_ref("x")]),
        Statement("x", "builder", "input", ["x", _PAIR]),
        Statement("weights", "builder", "constant", [_PAIR, _ref("floats")]),
        Statement("sum", "builder", "add", [_ref("y"), _ref("weights")]),
        Statement("stored", "builder", "constant", [_ref("constantTensor")]),
        Statement("product", "builder", "mul", [_ref("x"), _ref("stored")]),
        Statement("foreignInput", "otherBuilder", "input", ["x", _PAIR]),
        Statement("foreign", "otherBuilder", "neg", [_ref("foreignInput")]),
    ],
    "MLGraph": [Statement("graph", "earlier", "build", [{"y": _ref("earlierOutput")}])],
    "": [
        Statement("earlierInput", "earlier", "input", ["x", _PAIR]),
        Statement("earlierOutput", "earlier", "neg", [_ref("earlierInput")]),
    ],
}
FIXTURES = {statement.name: statement for statements in _BY_TYPE.values() for statement in statements}
TYPE_OF = {ROOT: "ML"} | {statement.name: kind for kind, found in _BY_TYPE.items() for statement in found}

RESULT = "result"
WRITE = Statement("", "context", "writeTensor", [_ref("tensor"), _ref("floats")])
BUILD = Statement("", "builder", "build", [{"y": _ref("y")}])
PENDING_READ = Statement("pending", "context", "readTensor", [_ref("tensor")], "start")


def _read(tensor: str) -> Statement:
    return Statement("", "context", "readTensor", [_ref(tensor)])


def _dispatch(graph: str, inputs: dict[str, Any]) -> list[Statement]:
    return [
        Statement("", "context", "dispatch", [_ref(graph), inputs, {"y": _ref("second")}]),
        _read("second"),
    ]


# What a program may go on to do, in order to show the effect of a call.
USES = [
    [_read("tensor")],
    [_read("second")],
    [WRITE],
    _dispatch("graph", {"x": _ref("tensor")}),
    [Statement("", "builder", "input", ["later", _PAIR])],
    [Statement("", "context", "lost", verb="get")],
]
USES_OF_RESULT = {
    "MLContext": [[_tensor("", _PAIR, RESULT)], [Statement("", RESULT, "lost", verb="get")]],
    BUILDER: [[Statement("", RESULT, "input", ["x", _PAIR])]],
    "MLTensor": [[_read(RESULT)], [Statement("", "context", "writeTensor", [_ref(RESULT), _ref("floats")])]],
    "MLGraph": [[WRITE, *_dispatch(RESULT, {"x": _ref("tensor")})]],
    OPERAND: [
        [
            Statement("negated", "builder", "neg", [_ref(RESULT)]),
            Statement("built", "builder", "build", [{"y": _ref("negated")}]),
            *_dispatch("built", {}),
        ]
    ],
}


def fixtures_for(statements: Iterable[Statement]) -> list[Statement]:
    """The fixtures that some statements need, each after those that it needs."""
    needed = (FIXTURES[name] for statement in statements for name in statement.needs if name in FIXTURES)
    ordered = (found for fixture in needed for found in [*fixtures_for([fixture]), fixture])
    return list({fixture.name: fixture for fixture in ordered}.values())


def values_of(type_: Type, index: IdlIndex, depth: int = 0) -> list[Any]:
    """Empty for a type that has no values here, such as a GPUDevice."""
    return list(_values(index.expand(type_), index, depth + 1)) if depth < _DEEPEST_VALUE else []


def _values(type_: Type, index: IdlIndex, depth: int) -> Iterator[Any]:
    inner = [values_of(parameter, index, depth) for parameter in type_.parameters]
    if type_.name in _BY_TYPE:
        yield from (_ref(statement.name) for statement in _BY_TYPE[type_.name])
    elif type_.name in index.dictionaries:
        members = index.fields(type_.name)
        pools = {member.name: values_of(member.type, index, depth) for member in members}
        least = {m.name: value for m in members if m.required for value in pools[m.name][:1]}
        yield least
        yield from (
            least | {name: value}
            for name, pool in pools.items()
            for value in pool
            if least.get(name) != value
        )
        yield from ({key: least[key] for key in least if key != name} for name in least)
    elif type_.name in index.enums:
        yield from (*index.enums[type_.name].values, "unknown")
    elif type_.name == "record":
        yield from ({name: value} for name in _NAMES[:2] for value in inner[1])
        yield from ({name: value} for name in _NAMES[2:] for value in inner[1][:1])
        yield from (
            {},
            dict(zip(_NAMES, inner[1][:2], strict=False)),
            dict.fromkeys(_NAMES[:2], *inner[1][:1]),
        )
    elif type_.name == "sequence":
        yield from _SHAPES if inner[0] == _NUMBERS else [*([value] for value in inner[0]), []]
    elif type_.name == "or":
        yield from (value for pool in inner for value in pool)
    elif type_.name == "boolean":
        yield from (True, False)
    elif type_.name.endswith("String"):
        yield from _NAMES
    elif type_.name.endswith(("long", "short", "float", "double", "bigint", "octet", "byte")):
        yield from _NUMBERS
