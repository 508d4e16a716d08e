"""Runs ONNX's node tests through onnxruntime-web on the binding, and holds the failures to `onnx_nodes.toml`.

Run as `python -m benchmarks.onnx_nodes [--every N]`, after `npm ci` in `examples/`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import tomllib
import warnings
from base64 import b64decode, b64encode
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases

from webnn_runtime.buffers import VIEW_TYPES

EXAMPLES = Path(__file__).parent.parent / "examples"
CLASSED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["failure"]
PASSED, ELSEWHERE, UNRUNNABLE = "passed", "ran without WebNN", "does not run on wasm either"
_ARRAYS = {dtype.name: name for name, dtype in VIEW_TYPES.items()} | {
    "float16": "Uint16Array",
    "bool": "Uint8Array",
}


def node_tests() -> list[Any]:
    """Those with plain tensors only. One that is another's function, expanded, is left out."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        tests = [test for test in collect_testcases() if "_expanded" not in test.name]
    for test in tests:
        test.data_sets = [list(map(_as_array, values)) for values in test.data_sets[0]]
    return [test for test in tests if all(value is not None for values in test.data_sets for value in values)]


def _as_array(value: Any) -> Any:
    array = onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value
    return (
        np.asarray(array)
        if isinstance(array, np.ndarray | np.generic) and array.dtype.name in _ARRAYS
        else None
    )


def verdicts(tests: list[Any]) -> dict[str, str]:
    """For each, PASSED, ELSEWHERE, UNRUNNABLE, or else how it fails."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tests.json").write_text(json.dumps(list(map(_packed, tests))))
        command = ["node", "node-tests.js", Path(folder, "tests.json")]
        environment = os.environ | {"WEBNN_SPEC_PYTHON": sys.executable}
        ended = subprocess.run(command, cwd=EXAMPLES, env=environment, capture_output=True, text=True)
    if ended.returncode:
        raise RuntimeError(ended.stderr[-2000:])
    results = map(json.loads, ended.stdout.splitlines())
    return {test.name: _verdict(test, result) for test, result in zip(tests, results, strict=True)}


def _packed(test: Any) -> dict[str, Any]:
    """As in a model, all operands but the first are weights: a shape or an axis must be, for WebNN."""
    model = onnx.ModelProto()
    model.CopyFrom(test.model)
    given = list(zip(test.model.graph.input, test.data_sets[0], strict=True))
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(array, each.name) for each, array in given[1:]
    )
    del model.graph.input[1:]
    inputs = {
        declared.name: {
            "type": array.dtype.name,
            "shape": array.shape,
            "array": _ARRAYS[array.dtype.name],
            "bytes": b64encode(array.tobytes()).decode(),
        }
        for declared, array in given[:1]
    }
    return {"name": test.name, "model": b64encode(model.SerializeToString()).decode(), "inputs": inputs}


def _verdict(test: Any, result: dict[str, Any]) -> str:
    if "error" in result["webnn"]:
        return UNRUNNABLE if "error" in result["wasm"] else str(result["webnn"]["error"])
    if not result["operators"]:
        return ELSEWHERE
    for output, expected in zip(result["webnn"]["outputs"], test.data_sets[1], strict=True):
        if tuple(output["shape"]) != expected.shape:
            return f"the shape is {output['shape']}, not {list(expected.shape)}"
        actual = np.frombuffer(b64decode(output["bytes"]), expected.dtype).reshape(expected.shape)
        if not (close := np.isclose(actual, expected, test.rtol, test.atol, equal_nan=True)).all():
            return f"{actual[~close][0]}, not {expected[~close][0]} ({(~close).sum()} of {close.size} differ)"
    return PASSED


def owner_of(name: str) -> str | None:
    listed = (entry for entry in CLASSED if any(fnmatchcase(name, f"test_{each}") for each in entry["tests"]))
    return next((str(entry["whose"]) for entry in listed), None)


def surprises(found: dict[str, str]) -> list[str]:
    """The failures that are not classed, and the classed tests that pass."""
    return [
        f"{name}: {verdict}"
        for name, verdict in found.items()
        if verdict not in (ELSEWHERE, UNRUNNABLE) and (verdict == PASSED) != (owner_of(name) is None)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", metavar="N", type=int, default=1, help="run only every Nth test")
    found = verdicts(node_tests()[:: parser.parse_args().every])
    counts = Counter(
        verdict
        if verdict in (PASSED, ELSEWHERE, UNRUNNABLE)
        else f"failed, {owner_of(name) or 'not classed'}"
        for name, verdict in found.items()
    )
    print("\n".join([*surprises(found), *(f"{count:5} {word}" for word, count in sorted(counts.items()))]))
    return 1 if surprises(found) else 0


if __name__ == "__main__":
    sys.exit(main())
