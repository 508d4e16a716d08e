"""A case as JavaScript to paste into a browser's console."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from webnn_generator.specs import pinned_model
from webnn_spec.engine.case_values import SPECIAL_NUMBERS, tag_of
from webnn_spec.engine.cases import Case

_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_UNAVAILABLE = re.compile(
    r"arguments|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|eval|export"
    r"|extends|false|finally|for|function|if|implements|import|in|instanceof|interface|let|new|null|package"
    r"|private|protected|public|return|static|super|switch|this|throw|true|try|typeof|undefined|var|void"
    r"|while|with|yield|builder|console|context|graph|navigator|other|[A-Z].*"
)
_ARRAYS = {
    "float32": "Float32Array", "float16": "Float16Array", "int32": "Int32Array", "uint32": "Uint32Array",
    "int64": "BigInt64Array", "uint64": "BigUint64Array", "int8": "Int8Array", "uint8": "Uint8Array",
}  # fmt: skip


def as_javascript(case: Case) -> str:
    """Statements that make the calls and log the results. They compute values if the case expects some."""
    names = _variables(case)
    inputs = case.get("inputs", {})
    lines = [
        "const context = await navigator.ml.createContext();",
        "const builder = new MLGraphBuilder(context);",
    ]
    if any(tensor.get("foreign") for tensor in inputs.values()):
        lines.append("const other = new MLGraphBuilder(context);")
    # A case may give one name to two operands.
    keyword = "const" if len(names) == len(_given_names(case)) else "var"
    lines += [f"{keyword} {names[name]} = {_operand(name, tensor)};" for name, tensor in inputs.items()]
    lines += [_statement(call, names, keyword) for call in case["calls"]]
    return "\n".join([*lines, *_results(case, names)])


def literal(value: Any, names: Mapping[str, str]) -> str:
    """One argument. `names` says what to write for each operand."""
    if isinstance(value, list):
        return f"[{', '.join(literal(item, names) for item in value)}]"
    if not isinstance(value, dict):
        # ASCII only, and with no "<", so that it is also safe inside a <script>.
        return json.dumps(value).replace("<", "\\u003c")
    match tag_of(value):
        case "operand":
            return names[value["operand"]]
        case "bigint":
            return f"{int(value['bigint'])}n"
        case "number" if value["number"] in SPECIAL_NUMBERS:
            return str(value["number"])
    return "{" + ", ".join(f"{_key(key)}: {literal(item, names)}" for key, item in value.items()) + "}"


def call_text(case: Case) -> str:
    """The calls on one line, with each input as its type and shape: `relu(float32[2, 3])`."""
    names = _variables(case)
    for name, tensor in case.get("inputs", {}).items():
        names[name] = f"{'foreign ' * bool(tensor.get('foreign'))}{tensor['dataType']}{tensor['shape']}"
    return "; ".join(f"{call['method']}({_arguments(call, names)})" for call in case["calls"])


def _given_names(case: Case) -> list[str]:
    return [*case.get("inputs", {}), *(name for call in case["calls"] for name in call.get("outputs", []))]


def _variables(case: Case) -> dict[str, str]:
    return {
        name: name if _IDENTIFIER.fullmatch(name) and not _UNAVAILABLE.fullmatch(name) else f"_{position}"
        for position, name in enumerate(_given_names(case))
    }


def _key(key: str) -> str:
    if key == "__proto__":  # as a plain key it would set the prototype
        return '["__proto__"]'
    return key if _IDENTIFIER.fullmatch(key) else literal(key, {})


def _arguments(call: dict[str, Any], names: Mapping[str, str]) -> str:
    return literal(call.get("arguments", []), names)[1:-1]


def _descriptor(tensor: dict[str, Any], **more: bool) -> str:
    return literal({"dataType": tensor["dataType"], "shape": tensor["shape"], **more}, {})


def _operand(name: str, tensor: dict[str, Any]) -> str:
    owner = "other" if tensor.get("foreign") else "builder"
    if tensor.get("constant"):
        return f"{owner}.constant({_descriptor(tensor)}, {_typed_array(tensor)})"
    return f"{owner}.input({literal(name, {})}, {_descriptor(tensor)})"


def _array_type(tensor: dict[str, Any]) -> str:
    return _ARRAYS.get(tensor["dataType"], "Uint8Array")


def _typed_array(tensor: dict[str, Any]) -> str:
    kind, data = _array_type(tensor), tensor.get("data", 0)
    if isinstance(data, list):
        return f"new {kind}([{', '.join(_element(item, kind) for item in data)}])"
    size = " * ".join(literal(size, {}) for size in tensor["shape"]) or "1"
    return f"new {kind}({size}).fill({_element(data, kind)})"


def _element(item: Any, kind: str) -> str:
    """A 64-bit array takes only bigints, and the others only numbers."""
    text = literal(item, {}).removesuffix("n")
    if not kind.startswith("Big"):
        return text
    return f"{text}n" if re.fullmatch(r"-?\d+", text) else f"BigInt(Math.trunc({text}))"


def _statement(call: dict[str, Any], names: Mapping[str, str], keyword: str) -> str:
    method, outputs = call["method"], call.get("outputs", [])
    member = f".{method}" if _IDENTIFIER.fullmatch(method) else f"[{literal(method, {})}]"
    text = f"builder{member}({_arguments(call, names)})"
    if not outputs:
        return f"await {text};"
    is_sequence = len(outputs) > 1 or method in _sequence_methods()
    target = f"[{', '.join(names[name] for name in outputs)}]" if is_sequence else names[outputs[0]]
    return f"{keyword} {target} = {text};"


@cache
def _sequence_methods() -> set[str]:
    """These return even a single result in a sequence."""
    operators = pinned_model().index.operators
    return {name for name, operation in operators.items() if operation.returns.name == "sequence"}


def _results(case: Case, names: Mapping[str, str]) -> Iterator[str]:
    expected = case.get("expect", {})
    if "error" in expected:
        yield f"// expected: the last call throws {literal(expected['error'], {})}"
        return
    last_outputs = case["calls"][-1].get("outputs", []) if case["calls"] else []
    outputs = expected.get("outputs") or dict.fromkeys(last_outputs)
    for name, tensor in outputs.items():
        remark = (
            f"  // expected: {literal([tensor['dataType'], tensor['shape']], {})[1:-1]}" if tensor else ""
        )
        yield f"console.log({names[name]}.dataType, {names[name]}.shape);{remark}"
    if computed := {name: tensor for name, tensor in outputs.items() if tensor and "data" in tensor}:
        yield from _computation(case, computed, names)


def _computation(case: Case, outputs: dict[str, Any], names: Mapping[str, str]) -> Iterator[str]:
    def tensors(usage: str, described: dict[str, Any]) -> Iterator[str]:
        for name, tensor in described.items():
            descriptor = _descriptor(tensor, **{usage: True})
            yield f"const ${names[name]} = await context.createTensor({descriptor});"

    def record(keys: Mapping[str, Any], prefix: str) -> str:
        return "{" + ", ".join(f"{_key(name)}: {prefix}{names[name]}" for name in keys) + "}"

    used = set(operands_in([call.get("arguments", []) for call in case["calls"]]))
    fed = {n: t for n, t in case.get("inputs", {}).items() if n in used and not t.get("constant")}
    yield f"const graph = await builder.build({record(outputs, '')});"
    yield from tensors("writable", fed)
    yield from tensors("readable", outputs)
    for name, tensor in fed.items():
        yield f"context.writeTensor(${names[name]}, {_typed_array(tensor)});"
    yield f"context.dispatch(graph, {record(fed, '$')}, {record(outputs, '$')});"
    for name, tensor in outputs.items():
        read = f"new {_array_type(tensor)}(await context.readTensor(${names[name]}))"
        yield f"console.log({read});  // expected: {literal(tensor['data'], {})}"


def operands_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and tag_of(value) == "operand":
        yield value["operand"]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from operands_in(item)
