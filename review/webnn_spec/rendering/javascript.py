"""A case as JavaScript to paste into a browser's console."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from webnn_generator.specs import pinned_model
from webnn_spec.engine.case_values import SPECIAL_NUMBERS, tag_of
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import BUILDER, CONTEXT, ROOT, Program, Statement, names_in

_REPEATED = re.compile(r"\b(\w+\[[\d, ]*\])(?:, \1){8,}")
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_UNAVAILABLE = re.compile(
    r"arguments|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|eval|export"
    r"|extends|false|finally|for|function|if|implements|import|in|instanceof|interface|let|new|null|package"
    r"|private|protected|public|return|static|super|switch|this|throw|true|try|typeof|undefined|var|void"
    r"|while|with|yield|builder|console|context|graph|navigator|[A-Z].*"
)
_ARRAYS = {
    "float32": "Float32Array", "float16": "Float16Array", "int32": "Int32Array", "uint32": "Uint32Array",
    "int64": "BigInt64Array", "uint64": "BigUint64Array", "int8": "Int8Array", "uint8": "Uint8Array",
}  # fmt: skip


def as_javascript(case: Case) -> str:
    """Statements that make the calls and log the results. They compute values if the case expects some."""
    program, names = Program.of(case), _variables(case)
    needs = {name for statement in program.statements for name in statement.needs}
    has_builder = bool(program.inputs) or BUILDER in needs
    lines = ["const context = await navigator.ml.createContext();"] * (has_builder or CONTEXT in needs)
    lines += ["const builder = new MLGraphBuilder(context);"] * has_builder
    # A case may give one name to two operands.
    keyword = "const" if len(set(given := _given_names(case))) == len(given) else "var"
    lines += [f"{keyword} {names[name]} = {_operand(name, t)};" for name, t in program.inputs.items()]
    lines += [_statement(statement, names, keyword) for statement in program.statements]
    return "\n".join([*lines, *_results(case, names)])


def literal(value: Any, names: Mapping[str, str]) -> str:
    """One argument. `names` says what to write for each operand."""
    if isinstance(value, list):
        return f"[{', '.join(literal(item, names) for item in value)}]"
    if not isinstance(value, dict):
        # ASCII only, and with no "<", so that it is also safe inside a <script>.
        return json.dumps(value).replace("<", "\\u003c")
    match tag_of(value):
        case "operand" | "object" as tag:
            return names[value[tag]]
        case "bigint":
            return f"{int(value['bigint'])}n"
        case "number" if value["number"] in SPECIAL_NUMBERS:
            return str(value["number"])
    return "{" + ", ".join(f"{_key(key)}: {literal(item, names)}" for key, item in value.items()) + "}"


def call_text(case: Case) -> str:
    """The calls on one line, with each input as its type and shape: `relu(float32[2, 3])`."""
    names = _variables(case)
    for name, tensor in case.get("inputs", {}).items():
        names[name] = (
            "".join(f"{flag} " for flag in ("foreign", "constant") if tensor.get(flag))
            + f"{tensor['dataType']}{literal(tensor['shape'], {})}"
            + (f" at {literal(tensor['sizes'], {})}" if "sizes" in tensor else "")
        )
    statements = Program.of(case).statements
    needs = {name for statement in statements for name in statement.needs}
    text = "; ".join(
        "".join(f"{names[name]} = " for name in s.outputs[:1] if name in needs)
        + _expression(s, names).removeprefix("builder.")
        for s in statements
    )
    return _REPEATED.sub(lambda run: f"{run[0].count(run[1]):,} \N{MULTIPLICATION SIGN} {run[1]}", text)


def _given_names(case: Case) -> list[str]:
    return [*case.get("inputs", {}), *(name for call in case["calls"] for name in call.get("outputs", []))]


def _variables(case: Case) -> dict[str, str]:
    needs = [name for statement in Program.of(case).statements for name in statement.needs]
    used = {name: name if _IDENTIFIER.fullmatch(name) else "undefined" for name in needs}
    return (
        used
        | {ROOT: "navigator.ml"}
        | {
            name: name if _IDENTIFIER.fullmatch(name) and not _UNAVAILABLE.fullmatch(name) else f"_{position}"
            for position, name in enumerate(_given_names(case))
        }
    )


def _key(key: str) -> str:
    if key == "__proto__":  # as a plain key it would set the prototype
        return '["__proto__"]'
    return key if _IDENTIFIER.fullmatch(key) else literal(key, {})


def _descriptor(tensor: dict[str, Any], **more: bool) -> str:
    return literal({"dataType": tensor["dataType"], "shape": tensor["shape"], **more}, {})


def _operand(name: str, tensor: dict[str, Any]) -> str:
    owner = "new MLGraphBuilder(context)" if tensor.get("foreign") else "builder"
    if tensor.get("constant"):
        return f"{owner}.constant({_descriptor(tensor)}, {_typed_array(tensor)})"
    return f"{owner}.input({literal(name, {})}, {_descriptor(tensor)})"


def _array_type(tensor: dict[str, Any]) -> str:
    return _ARRAYS.get(tensor["dataType"], "Uint8Array")


def _typed_array(tensor: dict[str, Any]) -> str:
    kind, data = _array_type(tensor), tensor.get("data", 0)
    if isinstance(data, list):
        return f"new {kind}([{', '.join(_element(item, kind) for item in data)}])"
    size = " * ".join(literal(size, {}) for size in tensor.get("sizes", tensor["shape"])) or "1"
    return f"new {kind}({size}).fill({_element(data, kind)})"


def _element(item: Any, kind: str) -> str:
    """A 64-bit array takes only bigints, and the others only numbers."""
    text = literal(item, {}).removesuffix("n")
    if not kind.startswith("Big"):
        return text
    return f"{text}n" if re.fullmatch(r"-?\d+", text) else f"BigInt(Math.trunc({text}))"


def _expression(statement: Statement, names: Mapping[str, str]) -> str:
    subject, arguments = str(statement.subject), literal(list(statement.arguments), names)[1:-1]
    owner = names[statement.on] if statement.on else "builder"
    member = f".{subject}" if _IDENTIFIER.fullmatch(subject) else f"[{literal(subject, {})}]"
    match statement.verb:
        case "new":
            return f"new {member[1:] if member[0] == '.' else 'globalThis' + member}({arguments})"
        case "await":
            return f"await {names[subject]}"
        case "script" if function := statement.subject.get("function"):
            callee = (
                function if _IDENTIFIER.fullmatch(str(function)) else f"globalThis[{literal(function, {})}]"
            )
            return f"{callee}({', '.join(filter(None, [BUILDER, arguments]))})"
        case "script":
            line = statement.subject.get("line")
            return f"line {literal(line, {})} of the example" if line else "the example"
        case "get":
            return owner + member
    return f"{owner}{member}({arguments})"


def _statement(statement: Statement, names: Mapping[str, str], keyword: str) -> str:
    outputs, text = statement.outputs, _expression(statement, names)
    if statement.verb == "script":
        code = str(statement.subject.get("code", ""))
        if not statement.subject.get("function"):
            return f"{{\n{code}\n}}"
        return f"{code}\n{keyword} [{', '.join(names[name] for name in outputs)}] = [{text}].flat();"
    may_be_promise = not outputs or statement.on or statement.subject == pinned_model().roles.build
    text = "await " * bool(may_be_promise and statement.waits and statement.verb == "method") + text
    if not outputs:
        return f"{text};"
    if statement.by_name:
        return f"{keyword} {{{', '.join(f'{_key(name)}: {names[name]}' for name in outputs)}}} = {text};"
    is_sequence = len(outputs) > 1 or statement.subject in _sequence_methods()
    target = f"[{', '.join(names[name] for name in outputs)}]" if is_sequence else names[outputs[0]]
    return f"{keyword} {target} = {text};"


@cache
def _sequence_methods() -> set[str]:
    """These return even a single result in a sequence."""
    operators = pinned_model().index.operators
    return {name for name, operation in operators.items() if operation.returns.name == "sequence"}


def _results(case: Case, names: Mapping[str, str]) -> Iterator[str]:
    expected = case.get("expect", {})
    sizes = {name: tensor["sizes"] for name, tensor in case.get("inputs", {}).items() if "sizes" in tensor}
    if sizes and not any("data" in tensor for tensor in expected.get("outputs", {}).values()):
        ending = f", which throws {literal(expected['error'], {})}" if "error" in expected else ""
        yield f"// then dispatch the graph with inputs of the shapes {literal(sizes, {})}{ending}"
        return
    if "error" in expected:
        yield f"// expected: the last call throws {literal(expected['error'], {})}"
        return
    program = Program.of(case)
    if (
        program.statements
        and program.statements[-1].verb != "script"
        and not program.statements[-1].is_builder_call
    ):
        yield from (f"console.log({names[name]});" for name in program.results)
        return
    outputs = expected.get("outputs") or dict.fromkeys(program.results)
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
            descriptor = _descriptor(
                tensor | {"shape": tensor.get("sizes", tensor["shape"])}, **{usage: True}
            )
            yield f"const ${names[name]} = await context.createTensor({descriptor});"

    def record(keys: Mapping[str, Any], prefix: str) -> str:
        return "{" + ", ".join(f"{_key(name)}: {prefix}{names[name]}" for name in keys) + "}"

    used = set(names_in([call.get("arguments", []) for call in case["calls"]]))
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
