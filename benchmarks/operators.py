"""Times every kernel through the public API, beside ONNX Runtime and its floor in NumPy, on one thread.

Run as `python -m benchmarks.operators [PATTERN...]`.
"""

import os

# NumPy's BLAS reads these when it is loaded.
os.environ.update(
    OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1"
)
os.environ.update(ORT_DISABLE_TELEMETRY="1")

import argparse
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import product
from random import Random

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as onnx_errors
from threadpoolctl import threadpool_info

from benchmarks.kernel_floors import Run
from benchmarks.kernel_workloads import SIZES, Node, Workload, Workloads, webnn_run
from webnn_runtime import kernels
from webnn_runtime.data_types import Array

TURNS = 3
MOST_MEAN, MOST_RATIO, MOST_FLOORS = 3.5, 16, 1.5


@dataclass(frozen=True)
class Timing:
    """Seconds for one call. `runtime` is None where ONNX Runtime lacks the operator or the type."""

    size: str
    data_type: str
    kernel: str
    variant: str
    ours: float
    floor: float
    runtime: float | None = None

    @property
    def ratio(self) -> float:
        return self.ours / self.runtime if self.runtime else 0

    @property
    def is_too_slow(self) -> bool:
        return self.ratio > MOST_RATIO and self.ours > MOST_FLOORS * self.floor

    def __str__(self) -> str:
        work = " ".join(filter(None, [self.kernel, self.variant]))
        beside = f"{self.runtime * 1e3:.3f} | {self.ratio:.1f}" if self.runtime else " | "
        ours, floors = f"{self.ours * 1e3:.3f}", f"{self.ours / self.floor:.1f}"
        return _table_row(work, self.data_type, self.size, ours, beside, floors)


def _table_row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def onnx_run(node: Node) -> Run | None:
    """None if ONNX Runtime does not have the operator in that type."""
    names = ["" if value is None else f"x{index}" for index, value in enumerate(node.inputs)]
    operands = {name: value for name, value in zip(names, node.inputs, strict=True) if value is not None}
    feeds = {name: value for name, value in operands.items() if value.flags.writeable}
    outputs = [f"y{index}" for index in range(node.outputs)]
    if node.operator in ("GRU", "LSTM"):  # their first output is the whole sequence
        outputs[0] = ""
    graph = helper.make_graph(
        [helper.make_node(node.operator, names, outputs, **node.attributes)],
        node.operator,
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
            for name, value in feeds.items()
        ],
        [helper.make_empty_tensor_value_info(name) for name in outputs if name],
        [numpy_helper.from_array(value, name) for name, value in operands.items() if name not in feeds],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    except (onnx_errors.NotImplemented, onnx_errors.InvalidGraph):
        return None
    return lambda: session.run(None, feeds)[0]


def floor_run(workload: Workload) -> Run:
    values = (
        item for value in workload.arguments for item in (value if isinstance(value, list) else [value])
    )
    return workload.floor(*(value for value in values if isinstance(value, np.ndarray)))


def require_same_work(workload: Workload, ours: Array, theirs: Array) -> None:
    """Most elements agree roughly. ONNX Runtime rounds at each step, and saturates where integers wrap."""
    assert workload.node
    theirs = theirs.transpose(workload.node.order) if workload.node.order else theirs
    agree = np.isclose(ours, theirs.reshape(ours.shape), rtol=0.02, atol=0.02, equal_nan=True)
    may_wrap = ours.dtype.kind != "f" and workload.kernel.startswith("reduce_")
    if agree.mean() < 0.95 and not may_wrap:
        raise AssertionError(
            f"{workload.kernel} {workload.variant} differs from ONNX Runtime in {ours.dtype}"
        )


def seconds_per_call(runs: Sequence[Run], budget: float) -> list[float]:
    """The median CPU time of each. They take turns, so that a busy moment slows them all alike."""
    times: list[list[float]] = [[] for _ in runs]
    for _ in range(TURNS):
        for run, taken in zip(runs, times, strict=True):
            start = now = time.process_time()
            while now - start < budget / TURNS:
                run()
                before, now = now, time.process_time()
                taken.append(now - before)
    return [statistics.median(taken) for taken in times]


def timings(arguments: argparse.Namespace) -> Iterator[Timing]:
    for size, data_type in product(arguments.sizes.split(","), arguments.types.split(",")):
        sizes = SIZES[size] if arguments.seed is None else SIZES[size].varied(Random(arguments.seed))
        for workload in Workloads(sizes, data_type):
            names = workload.kernel, f"{workload.kernel} {workload.variant}"
            is_chosen = any(fnmatchcase(name, pattern) for name in names for pattern in arguments.patterns)
            if is_chosen and (ours := webnn_run(workload)):
                runs, result = [ours, floor_run(workload)], ours()
                if theirs := workload.node and onnx_run(workload.node):
                    require_same_work(workload, result, theirs())
                    runs.append(theirs)
                ours()  # a graph's second run prepares its weights
                yield Timing(
                    size,
                    data_type,
                    workload.kernel,
                    workload.variant,
                    *seconds_per_call(runs, arguments.seconds),
                )


def mean_by_kernel(rows: Sequence[Timing], ratio: Callable[[Timing], float]) -> float:
    """A geometric mean in which each kernel counts once, however many workloads it has."""
    groups = [[ratio(row) for row in rows if row.kernel == name] for name in {row.kernel for row in rows}]
    return statistics.geometric_mean(map(statistics.geometric_mean, groups))


def summary(label: str, rows: Sequence[Timing]) -> str:
    ratios = (lambda row: row.ratio), (lambda row: row.ours / row.floor)
    means = " | ".join(f"{mean_by_kernel(rows, ratio):.2f}" for ratio in ratios)
    by_workload, worst = statistics.geometric_mean(row.ratio for row in rows), max(row.ratio for row in rows)
    too_slow = sum(row.is_too_slow for row in rows)
    return _table_row(label, len(rows), f"{by_workload:.2f}", means, f"{worst:.1f}", too_slow)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as cast, 'reduce_*' or '* axis 0'")
    parser.add_argument("--sizes", default=",".join(SIZES), help="with commas")
    parser.add_argument("--types", default="float32,float16,int32", help="data types, with commas")
    parser.add_argument("--seed", type=int, help="draw other shapes")
    parser.add_argument("--seconds", type=float, default=0.015, help="time spent on each figure")
    arguments = parser.parse_args()
    print("| work | type | size | ours, ms | ORT, ms | ours ÷ ORT | ours ÷ floor |")
    print("| --- | --- | --- | ---: | ---: | ---: | ---: |")
    rows = []
    with np.errstate(all="ignore"):
        for row in timings(arguments):
            print(row, flush=True)
            rows.append(row)
    compared = [row for row in rows if row.runtime]
    print("\n| inputs | workloads | mean ÷ ORT | by kernel | by kernel ÷ floor | worst ÷ ORT | too slow |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for size, data_type in dict.fromkeys((row.size, row.data_type) for row in compared):
        print(
            summary(
                f"{size} {data_type}", [r for r in compared if (r.size, r.data_type) == (size, data_type)]
            )
        )
    for size in dict.fromkeys(row.size for row in compared):
        print(summary(f"all {size}", [row for row in compared if row.size == size]))
    if not compared:
        return 0
    print(summary("all", compared))
    missed = set(kernels.__all__) - {row.kernel for row in rows} if arguments.patterns == ["*"] else set()
    blas = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    print(f"\nThe goal is a mean of {MOST_MEAN}. Too slow is over {MOST_RATIO} and {MOST_FLOORS} floors.")
    print(
        f"Kernels not measured: {', '.join(sorted(missed)) or 'none'}. " * (arguments.patterns == ["*"]),
        end="",
    )
    print(f"BLAS runs its kernels for: {', '.join(sorted(blas))}")
    is_slow = statistics.geometric_mean(row.ratio for row in compared) > MOST_MEAN
    return int(bool(missed) or is_slow or any(row.is_too_slow for row in compared))


if __name__ == "__main__":
    sys.exit(main())
