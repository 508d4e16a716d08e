"""Times a builder call, and shows that building and computing a graph is linear in its size.

Run as `python -m benchmarks.graphs`.
"""

import time
from collections.abc import Callable

import numpy as np

import webnn_ref as webnn

Grow = Callable[[webnn.MLGraphBuilder, webnn.MLOperand], webnn.MLOperand]
SHAPE = [1, 4, 4, 4]
CALLS: dict[str, Grow] = {
    "relu": lambda builder, x: builder.relu(x),
    "add": lambda builder, x: builder.add(x, x),
    "reshape": lambda builder, x: builder.reshape(x, [8, 8]),
    "transpose": lambda builder, x: builder.transpose(x),
    "matmul": lambda builder, x: builder.matmul(x, x),
    "slice": lambda builder, x: builder.slice(x, [0] * 4, SHAPE),
    "conv2d": lambda builder, x: builder.conv2d(x, x),
}
GRAPHS: dict[str, tuple[Grow, list[int]]] = {
    "chain": (lambda builder, x: builder.neg(x), [5_000, 10_000, 20_000]),
    "diamonds": (lambda builder, x: builder.max(builder.neg(x), builder.abs(x)), [200, 400, 800]),
}


def seconds_per_call(call: Grow, count: int = 1000) -> float:
    builder = webnn.MLGraphBuilder(webnn.ml.create_context())
    x = builder.input("x", data_type="float32", shape=SHAPE)
    start = time.perf_counter()
    for _ in range(count):
        call(builder, x)
    return (time.perf_counter() - start) / count


def seconds_for_graph(grow: Grow, size: int) -> float:
    start = time.perf_counter()
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    x = builder.input("x", data_type="float32", shape=SHAPE)
    for _ in range(size):
        x = grow(builder, x)
    context.compute(builder.build({"y": x}), {"x": np.ones(SHAPE, np.float32)})
    return time.perf_counter() - start


def main() -> None:
    for name, call in CALLS.items():
        print(f"{name}: {min(seconds_per_call(call) for _ in range(7)) * 1e6:.0f} µs a call (best of 7)")
    for name, (grow, sizes) in GRAPHS.items():
        for size in sizes:
            seconds = min(seconds_for_graph(grow, size) for _ in range(3))
            print(f"{name} of {size:,}: {seconds:.2f} s, {seconds / size * 1e6:.0f} µs each (best of 3)")


if __name__ == "__main__":
    main()
