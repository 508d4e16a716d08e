"""Times seven workloads through the public API, beside ONNX Runtime and their floors, on one thread.

Run as `python -m benchmarks.operators`.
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
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx.reference import ReferenceEvaluator
from threadpoolctl import threadpool_info

import webnn_ref as webnn

Tensor = NDArray[np.float32]
Tensors = dict[str, Tensor]
Run = Callable[[], Tensor]
TURNS = 10
MOST_RATIO = 5
CACHED = 24_576  # float64 elements that stay in the processor's cache


@dataclass(frozen=True)
class Workload:
    """One operator in both dialects. The first shape is the input's; the others are its weights'.

    `floor` is given the operands. It does only work that a kernel as exact as ours cannot avoid in NumPy,
    and its result means nothing.
    """

    name: str
    shapes: Sequence[Sequence[int]]
    build: Callable[..., Any]
    floor: Callable[..., Run]
    onnx_operator: str
    onnx_attributes: dict[str, Any] = field(default_factory=dict)


def product(*shapes: Sequence[int]) -> Callable[..., Run]:
    """One matrix product with as many multiplications as the operator, on operands that are ready."""
    a, b = (np.ones(shape) for shape in shapes)
    return lambda *_: lambda: a @ b


def passes(*operations: Callable[[Any], object]) -> Callable[..., Run]:
    """Widens the input a block at a time, makes these passes over each block, and rounds it."""

    def prepare(x: Tensor, *_weights: Tensor) -> Run:
        rows = x.reshape(-1, x.shape[-1])
        step = CACHED // rows.shape[1]

        def run() -> Tensor:
            output = np.empty_like(rows)
            for start in range(0, len(rows), step):
                wide = rows[start : start + step].astype(np.float64)
                for operation in operations:
                    operation(wide)
                output[start : start + step] = wide
            return output

        return run

    return prepare


def exp(wide: Any) -> object:
    return np.exp(wide, out=wide)


def scale(wide: Any) -> object:
    return np.multiply(wide, 0.5, out=wide)


def total(wide: Any) -> object:
    return np.vecdot(wide, wide)


def four_maxima(x: Tensor) -> Run:
    """Two over half of the input and two over a quarter, with no stride."""
    flat, half, quarter = x.ravel(), x.size // 2, x.size // 4

    def run() -> Tensor:
        rows = np.maximum(flat[:half], flat[half:])
        np.maximum(rows, flat[1 : half + 1], out=rows)
        output = np.maximum(rows[:quarter], rows[quarter:])
        return np.maximum(output, rows[1 : quarter + 1], out=output)

    return run


WORKLOADS = [
    Workload(
        "conv2d 1×64×56×56, 64×64×3×3, padding 1",
        [(1, 64, 56, 56), (64, 64, 3, 3)],
        lambda builder, x, weights: builder.conv2d(x, weights, padding=[1] * 4),
        product((64, 576), (576, 56 * 56)),
        "Conv",
        {"pads": [1] * 4},
    ),
    Workload(
        "depthwise conv2d 1×144×56×56, 3×3, padding 1",
        [(1, 144, 56, 56), (144, 1, 3, 3)],
        lambda builder, x, weights: builder.conv2d(x, weights, padding=[1] * 4, groups=144),
        passes(*[scale] * 9),
        "Conv",
        {"pads": [1] * 4, "group": 144},
    ),
    Workload(
        "matmul 384×768×768",
        [(384, 768), (768, 768)],
        lambda builder, a, b: builder.matmul(a, b),
        product((384, 768), (768, 768)),
        "MatMul",
    ),
    Workload(
        "maxPool2d 1×64×112×112, 3×3, stride 2",
        [(1, 64, 112, 112)],
        lambda builder, x: builder.max_pool2d(x, window_dimensions=[3, 3], strides=[2, 2]),
        four_maxima,
        "MaxPool",
        {"kernel_shape": [3, 3], "strides": [2, 2]},
    ),
    Workload(
        "softmax 12×384×384",
        [(12, 384, 384)],
        lambda builder, x: builder.softmax(x, 2),
        passes(exp, total, scale),
        "Softmax",
    ),
    Workload(
        "gelu 384×3072", [(384, 3072)], lambda builder, x: builder.gelu(x), passes(scale, exp, scale), "Gelu"
    ),
    Workload(
        "layerNormalization 384×768",
        [(384, 768), (768,), (768,)],
        lambda builder, x, scale, bias: builder.layer_normalization(x, scale=scale, bias=bias),
        passes(total, scale, total, scale, scale, scale),
        "LayerNormalization",
    ),
]


def webnn_run(workload: Workload, inputs: Tensors, constants: Tensors) -> Run:
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    operands = [builder.input(name, data_type="float32", shape=list(x.shape)) for name, x in inputs.items()]
    operands += map(builder.constant, constants.values())
    graph = builder.build({"y": workload.build(builder, *operands)})
    return lambda: context.compute(graph, inputs)["y"]


def onnx_runs(workload: Workload, inputs: Tensors, constants: Tensors) -> tuple[Run, Run]:
    """The same model in ONNX Runtime and in onnx.reference."""
    graph = onnx.helper.make_graph(
        [
            onnx.helper.make_node(
                workload.onnx_operator, [*inputs, *constants], ["y"], **workload.onnx_attributes
            )
        ],
        workload.onnx_operator,
        [
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, x.shape)
            for name, x in inputs.items()
        ],
        [onnx.helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [onnx.numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 21)], ir_version=10)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    evaluator = ReferenceEvaluator(model)
    return lambda: session.run(None, inputs)[0], lambda: evaluator.run(None, inputs)[0]


def seconds_per_call(runs: Sequence[Run], budget: float) -> list[float]:
    """The median CPU time of each. They take turns, so that a busy moment slows them all alike."""
    times: list[list[float]] = [[] for _ in runs]
    for turn in range(1, TURNS + 1):
        for run, taken in zip(runs, times, strict=True):
            while not taken or sum(taken) < budget * turn / TURNS:
                start = time.process_time()
                run()
                taken.append(time.process_time() - start)
    return [statistics.median(taken) for taken in times]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1.0, help="time spent on each figure")
    parser.add_argument(
        "--weights-as-inputs",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="feed weights on each call (the default); ONNX Runtime repacks constant ones in advance",
    )
    arguments = parser.parse_args()
    random = np.random.default_rng(0)
    print(
        "| work | ONNX Runtime, ms | webnn_ref, ms | webnn_ref ÷ ORT | floor ÷ ORT | onnx.reference ÷ ORT |"
    )
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    ratios = []
    for workload in WORKLOADS:
        tensors = [
            (f"x{index}", random.standard_normal(shape, np.float32))
            for index, shape in enumerate(workload.shapes)
        ]
        fed = len(tensors) if arguments.weights_as_inputs else 1
        inputs, constants = dict(tensors[:fed]), dict(tensors[fed:])
        runs = (webnn_run(workload, inputs, constants), *onnx_runs(workload, inputs, constants))
        # Warms both up, and shows that they do the same work.
        np.testing.assert_allclose(runs[0](), runs[1](), rtol=1e-4, atol=1e-3)
        floor = workload.floor(*dict(tensors).values())
        ours, runtime, reference, least = seconds_per_call([*runs, floor], arguments.seconds)
        ratios.append((ours / runtime, least / runtime, reference / runtime))
        print(
            f"| {workload.name} | {runtime * 1e3:.2f} | {ours * 1e3:.2f} "
            f"| {ours / runtime:.1f} | {least / runtime:.1f} | {reference / runtime:.1f} |"
        )
    ours, least, reference = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"| geometric mean | | | {ours:.2f} | {least:.2f} | {reference:.1f} |")
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    print(f"\nThe goal is {MOST_RATIO}. BLAS runs its kernels for: {', '.join(sorted(kernels))}")
    return int(ours > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
