"""Measures each kernel's peak memory over lopsided shapes, beside the size of its inputs and outputs.

Run as `python -m benchmarks.memory [--types float32,float16]`.
"""

import argparse
import inspect
import sys
import tracemalloc
from collections.abc import Iterator
from typing import Any

import numpy as np

from webnn_runtime import kernels
from webnn_runtime.data_types import DATA_TYPES, Array
from webnn_runtime.kernels.arguments import Meaningless

MOST_MULTIPLE, FIXED_BYTES = 8, 16 * 2**20
LONG = 2**22
# A kernel, its arguments and its options. A tuple is the shape of an operand of the type under test.
Call = tuple[str, list[Any], dict[str, Any]]

CONV = {"groups": 1, "input_layout": "nchw", "filter_layout": "oihw"}
TRANSPOSED = CONV | {"filter_layout": "iohw"}
POOL = {"layout": "nchw", "output_shape_rounding": "floor"}
USUAL = {
    "alpha": 0.5, "beta": 0.5, "epsilon": 1e-5, "axis": 0, "keep_dimensions": False, "exclusive": True,
    "reversed": True, "output_data_type": "int64", "upper": True, "diagonal": 0, "data_type": "int8",
    "splits": 1, "layout": "nchw", "min_value": 0.0, "max_value": 1.0,
}  # fmt: skip


def of_one_shape() -> Iterator[Call]:
    """Each kernel whose operands can all have one shape, on a long row and on a long column."""
    for name in kernels.__all__:
        parameters = inspect.signature(getattr(kernels, name)).parameters.values()
        needed = [p for p in parameters if p.default is p.empty or p.name in USUAL]
        if name != "matmul" and all(p.annotation == Array or p.name in USUAL for p in needed):
            for shape in (1, 1, 1, LONG), (LONG, 1, 1, 1):
                yield name, [], {p.name: USUAL.get(p.name, shape) for p in needed}


def with_windows() -> Iterator[Call]:
    for turned in (False, True):

        def pair(first: int, second: int, turned: bool = turned) -> list[int]:
            return [second, first] if turned else [first, second]

        def sides(first: int, second: int, turned: bool = turned) -> list[int]:
            return [size for size in pair(first, second) for _ in range(2)]

        yield "conv2d", [(1, 1, *pair(1, 441_000)), (1, 1, *pair(1, 512))], CONV
        yield "conv2d", [(1, 256, 1, 1), (1, 256, 1, 1)], CONV | {"padding": sides(500, 200)}
        yield "conv2d", [(1, 1, *pair(1, 2000)), (2000, 1, 1, 1)], CONV
        far = {"padding": sides(30_000, 10**6), "strides": pair(1, 10**6)}
        yield "conv2d", [(1, 1, *pair(1, 30_000)), (1, 1, 1, 1)], CONV | far
        yield "conv_transpose2d", [(1, 1, 1001, 1001), (1, 1000, 1, 1)], TRANSPOSED | {"padding": [500] * 4}
        yield "conv_transpose2d", [(1, 1, *pair(1, LONG)), (1, 1, *pair(1, 3))], TRANSPOSED
        for name in ("average_pool2d", "l2_pool2d", "max_pool2d"):
            tall = {"padding": sides(15_000, 0), "window_dimensions": pair(1, 30_000)}
            yield name, [(1, 1, *pair(1, 30_000))], POOL | tall
            yield name, [(1, 1, *pair(1, LONG))], POOL | {"window_dimensions": pair(1, 3)}
            yield name, [(1, 1, 1, 1)], POOL | {"padding": sides(0, LONG // 2)}
        for mode in ("linear", "nearest-neighbor"):
            yield "resample2d", [(1, 1, 2, 2)], {"mode": mode, "sizes": pair(1, LONG)}
            yield "resample2d", [(1, 1, *pair(30_000, 1))], {"mode": mode, "sizes": pair(1, 30_000)}


def others() -> Iterator[Call]:
    indices, levels = np.zeros(LONG, np.int32), np.zeros(LONG, np.int8)
    yield "add", [(2048, 1), (1, 2048)], {}
    yield "pow", [(2048, 1), (1, 2048)], {}
    yield "batch_normalization", [(LONG,)] * 3, {"axis": 0, "epsilon": 1.0}
    yield "concat", [[(LONG,), (1,)], 0], {}
    yield "dequantize_linear", [levels, (LONG // 2,), levels[::2]], {}
    yield "quantize_linear", [(LONG,), (2,), levels[:2]], {}
    yield "expand", [(1,), [LONG]], {}
    yield "reshape", [(2, LONG), [LONG, 2]], {}
    yield "slice", [(LONG,), [0], [LONG]], {"strides": [2]}
    yield "tile", [(1, 1), [2, LONG]], {}
    yield "gather", [(1,), indices], {"axis": 0}
    yield "gather_elements", [(1,), indices], {"axis": 0}
    yield "gather_nd", [(1,), indices[:, None]], {}
    yield "scatter_elements", [(1,), indices, (LONG,)], {"axis": 0}
    yield "scatter_nd", [(1,), indices[:, None], (LONG,)], {}
    yield "softmax", [(LONG,), 0], {}
    for mode in ("constant", "edge", "reflection"):
        yield "pad", [(LONG,), [LONG - 1], [0]], {"mode": mode, "value": 0}
    gemm = {"alpha": 2.0, "beta": 2.0, "a_transpose": False, "b_transpose": False}
    for shapes in [(1, LONG), (LONG, 1)], [(2048, 1), (1, 2048)]:
        yield "matmul", shapes, {}
        yield "gemm", shapes, gemm | {"c": (1,)}
    yield "matmul", [(200, 1, 1, 2000), (200, 2000, 1)], {}
    sequence = {"return_sequence": False, "direction": "forward"}
    gru, lstm = {"reset_after": True, "layout": "zrn"}, {"layout": "iofg"}
    for steps, batch in (1, LONG // 4), (64, LONG // 64):
        yield "gru", [(steps, batch, 1), (1, 3, 1), (1, 3, 1), steps, 1], gru | sequence
        yield "lstm", [(steps, batch, 1), (1, 4, 1), (1, 4, 1), steps, 1], lstm | sequence
    yield "gru_cell", [(LONG, 1), (3, 1), (3, 1), (LONG, 1), 1], gru
    yield "lstm_cell", [(1, LONG // 4), (4, LONG // 4), (4, 1), (1, 1), (1, 1), 1], lstm


def measure(call: Call, data_type: str) -> tuple[int, int] | None:
    """The peak, and the bytes of the inputs and outputs. None if the kernel does not take this type."""
    name, arguments, options = call
    held = []

    def given(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(given, value))
        if isinstance(value, tuple):
            value = np.ones(value, DATA_TYPES[data_type].dtype)
        held.append(getattr(value, "nbytes", 0))
        return value

    arguments, options = given(arguments), {key: given(value) for key, value in options.items()}
    tracemalloc.start()
    try:
        results = getattr(kernels, name)(*arguments, **options)
        peak = tracemalloc.get_traced_memory()[1]
    except Meaningless:
        return None
    finally:
        tracemalloc.stop()
    return peak, sum(held) + sum(r.nbytes for r in (results if isinstance(results, list) else [results]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--types", default="float32,float16,int8", help="data types, with commas")
    rows = []
    for data_type in parser.parse_args().types.split(","):
        for call in (*of_one_shape(), *with_windows(), *others()):
            if measured := measure(call, data_type):
                peak, size = measured
                rows.append(((peak - FIXED_BYTES) / size, peak, size, data_type, call))
    rows.sort(key=lambda row: -row[0])
    print(
        "| kernel | type | inputs and outputs, MB | peak, MB | multiple |\n| --- | --- | ---: | ---: | ---: |"
    )
    for multiple, peak, size, data_type, (name, *_) in rows[:12]:
        print(f"| {name} | {data_type} | {size / 1e6:.1f} | {peak / 1e6:.1f} | {multiple:.1f} |")
    missed = set(kernels.__all__) - {row[4][0] for row in rows}
    print(f"\nThe worst of {len(rows)} calls. Kernels not measured: {', '.join(sorted(missed)) or 'none'}.")
    print(f"The goal is a multiple of {MOST_MULTIPLE}, beyond a fixed {FIXED_BYTES / 2**20:.0f} MiB.")
    return int(bool(missed) or rows[0][0] > MOST_MULTIPLE)


if __name__ == "__main__":
    sys.exit(main())
