"""Reads and writes case files. An error names the file, the case and the field."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from webnn_generator.inputs import note_input
from webnn_generator.problems import UnusableInput
from webnn_runtime.data_types import Array, plain
from webnn_spec.engine.case_values import REFERENCES, SPECIAL_NUMBERS, encode_data, tag_of
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import GIVEN, VERBS
from webnn_spec.engine.tensor_files import TensorFiles, as_file, key_of, require_replaceable
from webnn_spec.folders import MANIFEST
from webnn_spec.writing import require_writable, write_all

MAX_CASE_FILE_BYTES = 256 * 2**20
MAX_VALUE_DEPTH = 32
MAX_DIMENSIONS = 256
MOST_LISTED_ELEMENTS = 4096
_KINDS = {dict: "an object", list: "a list", str: "a string", bool: "true or false"}


class _BadField(Exception):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field} {problem}")


def read_cases(path: Path) -> Iterator[tuple[Path, Case]]:
    """The cases of a file, or of every .json file under a folder, each with its file."""
    paths = sorted(p for p in path.rglob("*.json") if p.name != MANIFEST) if path.is_dir() else [path]
    if not paths:
        raise UnusableInput(f"{path}: the folder has no .json files")
    for file in paths:
        note_input(file)
        try:
            if file.stat().st_size > MAX_CASE_FILE_BYTES:
                raise UnusableInput(f"{file}: larger than the limit of {MAX_CASE_FILE_BYTES // 2**20} MiB")
            yield from ((file, case) for case in parse_cases(file.read_bytes(), str(file), file.parent))
        except OSError as error:
            raise UnusableInput(f"{file}: {error.strerror}") from None


def parse_cases(text: str | bytes, origin: str, folder: Path | None = None) -> list[Case]:
    """A case file, or one case by itself, as a witness is printed. `folder` may hold files of tensors."""
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnusableInput(f"{origin}: this is not JSON: {error}") from None
    cases = stored.get("cases", [stored] if "calls" in stored else None) if isinstance(stored, dict) else None
    if not isinstance(cases, list):
        raise UnusableInput(f'{origin}: a case file is {{"cases": [...]}}')
    tensors = TensorFiles(folder) if folder else None
    for position, case in enumerate(cases, 1):
        try:
            _typed(case, dict, "it").setdefault("name", f"case {position}")
            _check_case(case, tensors)
        except _BadField as error:
            name = f" ({json.dumps(case['name'], ensure_ascii=False)})" if isinstance(case, dict) else ""
            raise UnusableInput(f"{origin}: case {position}{name}: {error}") from None
    return cases


def write_cases(path: Path, cases: Iterable[Case]) -> None:
    """`data` may be an array. The large ones go in a safetensors file of the same name."""
    require_writable(path)
    beside = path.with_name(f"{path.name.removesuffix('.json')}.safetensors")
    large: dict[str, Array] = {}

    def written(array: Array) -> Any:
        if array.size <= MOST_LISTED_ELEMENTS:
            return encode_data(array)
        stored = np.ascontiguousarray(plain(array))
        large[key := key_of(stored)] = stored
        return {"file": beside.name, "tensor": key}

    def lines(value: Any, depth: int) -> str:
        """One line for each input and each call."""
        if not (depth and value and isinstance(value, dict | list)):
            return json.dumps(value, default=written)
        if isinstance(value, list):
            return "[\n" + ",\n".join(lines(item, depth - 1) for item in value) + "\n]"
        return "{\n" + ",\n".join(f"{json.dumps(k)}: {lines(v, depth - 1)}" for k, v in value.items()) + "\n}"

    text = lines({"cases": list(cases)}, 4) + "\n"
    if large:
        require_replaceable(beside, path)
    write_all([(beside, as_file(large)), (path, text)] if large else [(path, text)])


def as_data(array: Array) -> Any:
    """As a case in memory holds it: a list, unless it is too long for one."""
    return encode_data(array) if array.size <= MOST_LISTED_ELEMENTS else array


def problem_in_tensor(tensor: Any, field: str) -> str:
    """What is wrong with a tensor that stands outside a case file, if anything."""
    try:
        _check_tensor(tensor, field, None)
    except _BadField as error:
        return str(error)
    return ""


def _typed(value: Any, kind: type, field: str) -> Any:
    if not isinstance(value, kind):
        raise _BadField(field, "is missing" if value is None else f"must be {_KINDS[kind]}")
    return value


def _check_case(case: Case, tensors: TensorFiles | None) -> None:
    if case.get("skip") in (False, None):
        case.pop("skip", None)
    else:
        return
    names = set(_typed(case.get("inputs", {}), dict, "inputs"))
    for name in names:
        _check_tensor(case["inputs"][name], f"inputs.{name}", tensors)
    for position, call in enumerate(_typed(case.get("calls"), list, "calls")):
        field = f"calls[{position}]"
        _check_statement(_typed(call, dict, field), field, names)
        outputs = _typed(call.get("outputs", []), list, f"{field}.outputs")
        names.update(_typed(name, str, f"each of {field}.outputs") for name in outputs)
    if type(case.get("outputCount", 0)) is not int:
        raise _BadField("outputCount", "must be an integer")
    if "expect" in case:
        _check_expectation(_typed(case["expect"], dict, "expect"), names, tensors)


def _check_statement(call: dict[str, Any], field: str, names: set[str]) -> None:
    verb = next((verb for verb in VERBS if verb in call), "method")
    _typed(call.get(verb), dict if verb == "script" else str, f"{field}.{verb}")
    for key in ("on", "await"):
        if key in call:
            _check_value({"object": _typed(call[key], str, f"{field}.{key}")}, f"{field}.{key}", names)
    _typed(call.get("wait", True), bool, f"{field}.wait")
    _check_value(_typed(call.get("arguments", []), list, f"{field}.arguments"), f"{field}.arguments", names)


def _check_expectation(expected: dict[str, Any], names: set[str], tensors: TensorFiles | None) -> None:
    if len(expected.keys() & {"error", "outputs", "returns"}) != 1:
        raise _BadField(
            "expect", 'needs either "error" or "outputs", or "returns" for a call of another object'
        )
    _typed(expected.get("error", ""), str, "expect.error")
    for name, tensor in _typed(expected.get("outputs", {}), dict, "expect.outputs").items():
        if name not in names:
            raise _BadField(f"expect.outputs.{name}", "is the output of no call")
        _check_tensor(tensor, f"expect.outputs.{name}", tensors)
        _check_tolerance(tensor, f"expect.outputs.{name}.tolerance", tensor["shape"], tensors)
    _check_tolerance(expected, "expect.tolerance", None, tensors)


def _check_tolerance(owner: dict[str, Any], field: str, shape: Any, tensors: TensorFiles | None) -> None:
    """That of an output, which has a `shape`, may have a value for each element."""
    if (tolerance := owner.get("tolerance")) is None:
        return
    if _typed(tolerance, dict, field).get("metric") not in ("ULP", "ATOL"):
        raise _BadField(f"{field}.metric", 'must be "ULP" or "ATOL"')
    value, field = tolerance.get("value"), f"{field}.value"
    has_elements = shape is not None and "data" in owner
    if has_elements and isinstance(value, dict) and "file" in value:
        tolerance["value"] = _stored_array(value, shape, field, tensors)
        is_valid = bool((tolerance["value"] >= 0).all())
    elif has_elements and isinstance(value, list):
        if len(value) != math.prod(shape):
            raise _BadField(field, f"has {len(value)} values, and needs one for each element")
        is_valid = all(item == {"number": "Infinity"} or _is_distance(item) for item in value)
    else:
        is_valid = _is_distance(value)
    if not is_valid:
        raise _BadField(field, "must be a number, and not negative")


def _is_distance(value: Any) -> bool:
    return isinstance(value, int | float) and value >= 0


def _check_tensor(tensor: Any, field: str, tensors: TensorFiles | None) -> None:
    _typed(_typed(tensor, dict, field).get("dataType"), str, f"{field}.dataType")
    shape = _typed(tensor.get("shape"), list, f"{field}.shape")
    if len(shape) > MAX_DIMENSIONS:
        raise _BadField(f"{field}.shape", f"has more dimensions than the limit of {MAX_DIMENSIONS}")
    shape[:] = (
        int(size) if type(size) is float and size.is_integer() else size for size in shape
    )  # 4.0 is 4
    if not all(type(size) in (int, str, dict) for size in shape):
        raise _BadField(f"{field}.shape", "must be a list of integers, or of dimensions that the IDL allows")
    _check_value(shape, f"{field}.shape", set())
    if "sizes" in tensor:
        rank, shape = len(shape), _typed(tensor["sizes"], list, f"{field}.sizes")
        if len(shape) != rank or not all(type(size) is int and 0 <= size < 2**32 for size in shape):
            raise _BadField(f"{field}.sizes", "must have a size for each dimension of the shape")
    if "data" in tensor and not all(type(size) is int for size in shape):
        raise _BadField(f"{field}.data", 'needs a shape that is a list of integers, or "sizes"')
    for flag in ("constant", "foreign"):
        _typed(tensor.get(flag, False), bool, f"{field}.{flag}")
    data = tensor.get("data", 0)
    if isinstance(data, dict) and "file" in data:
        tensor["data"] = _stored_array(data, shape, f"{field}.data", tensors)
        return
    if isinstance(data, list) and len(data) != (count := math.prod(shape)):
        needed = count if abs(count) < 2**64 else "far more"
        raise _BadField(f"{field}.data", f"has {len(data)} values, and the shape needs {needed}")
    for item in data if isinstance(data, list) else [data]:
        if isinstance(item, dict) and tag_of(item) in ("bigint", "number"):
            _check_value(item, f"{field}.data", set())
        elif not isinstance(item, int | float):
            raise _BadField(f"{field}.data", "must be a number or a flat list of numbers")


def _stored_array(data: dict[str, Any], shape: list[int], field: str, tensors: TensorFiles | None) -> Array:
    name, key = (_typed(data.get(part), str, f"{field}.{part}") for part in ("file", "tensor"))
    if tensors is None or Path(name).name != name:
        raise _BadField(f"{field}.file", "must name a file beside the case file")
    try:
        array = tensors.read(name, key)
    except ValueError as error:
        raise _BadField(field, f"cannot be read from {name}: {error}") from None
    if list(array.shape) != shape:
        raise _BadField(field, f"has the shape {list(array.shape)} in {name}, and not {shape}")
    return array


def _check_value(value: Any, field: str, operands: set[str], depth: int = 0) -> None:
    if depth > MAX_VALUE_DEPTH:
        raise _BadField(field, f"is nested deeper than the limit of {MAX_VALUE_DEPTH}")
    tag = tag_of(value) if isinstance(value, dict) else None
    if tag in REFERENCES and value[tag] not in operands and (tag == "operand" or value[tag] not in GIVEN):
        raise _BadField(field, f"names the {tag} {value[tag]!r}, which is no input or earlier output")
    if tag == "bigint" and not re.fullmatch(r"-?[0-9]{1,4000}", value[tag]):
        raise _BadField(field, "has a bigint that is not an integer")
    if tag == "number" and value[tag] not in SPECIAL_NUMBERS:
        raise _BadField(field, f"has a number that is none of {', '.join(SPECIAL_NUMBERS)}")
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _check_value(item, field, operands, depth + 1)
