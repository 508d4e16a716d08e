"""Calls of every kernel, each with the same work in ONNX and with its floor."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import numpy as np

import webnn_ref as webnn
from benchmarks.kernel_floors import Floor, Run, apply, copy_of, direct, moving, passes, products, step, total
from webnn_runtime import kernels
from webnn_runtime.data_types import Array

_ONNX_NAMES = {
    "average_pool2d": "AveragePool", "is_infinite": "IsInf", "is_nan": "IsNaN", "l2_pool2d": "LpPool",
    "lesser": "Less", "lesser_or_equal": "LessOrEqual", "max_pool2d": "MaxPool", "prelu": "PRelu",
    "reduce_product": "ReduceProd", "round_even": "Round",
}  # fmt: skip
_EXP = apply(np.exp)


@dataclass(frozen=True)
class Sizes:
    """A matrix, an image and a recurrent network, from which every workload takes its shapes."""

    rows: int
    columns: int
    channels: int
    height: int
    width: int
    steps: int
    hidden: int

    def varied(self, random: Random) -> "Sizes":
        """Each size times 0.6 to 1.6, and even."""
        return Sizes(*(2 * round(size * random.uniform(0.3, 0.8)) for size in vars(self).values()))


SIZES = {"large": Sizes(512, 2048, 64, 96, 96, 32, 256), "small": Sizes(32, 128, 8, 16, 16, 4, 16)}


@dataclass(frozen=True)
class Node:
    """An ONNX node. Where the layouts differ, `order` puts the axes of its first output in our order."""

    operator: str
    inputs: Sequence[Array | None]
    attributes: dict[str, Any] = field(default_factory=dict)
    outputs: int = 1
    order: Sequence[int] | None = None


@dataclass(frozen=True)
class Workload:
    """An operand that is read-only is a constant; any other is fed at each call."""

    kernel: str
    variant: str
    arguments: Sequence[Any]
    options: dict[str, Any]
    node: Node | None
    floor: Floor


def constant(values: Any, dtype: Any = None) -> Array:
    array: Array = np.array(values, dtype, order="C")
    array.flags.writeable = False
    return array


def webnn_run(workload: Workload) -> Run | None:
    """None if the spec does not allow the data type."""
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    feeds: dict[str, Array] = {}

    def given(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return list(map(given, value)) if isinstance(value, list) else value
        if not value.flags.writeable:
            return builder.constant(value)
        feeds[name := f"x{len(feeds)}"] = value
        return builder.input(name, data_type=value.dtype.name, shape=list(value.shape))

    options = {name: given(value) for name, value in workload.options.items()}
    try:
        results = getattr(builder, workload.kernel)(*map(given, workload.arguments), **options)
    except webnn.ValidationError:
        return None
    outputs = results if isinstance(results, list) else [results]
    graph = builder.build({f"y{index}": output for index, output in enumerate(outputs)})
    return lambda: context.compute(graph, feeds)["y0"]


def _int64(*values: int) -> Array:
    return constant(values, np.int64)


def _onnx_name(kernel: str) -> str:
    return _ONNX_NAMES.get(kernel) or kernel.removeprefix("logical_").title().replace("_", "")


def _alike(kernel: str, variant: str, operands: Sequence[Array], floor: Floor, **options: Any) -> Workload:
    """A call that ONNX spells the same way."""
    return Workload(kernel, variant, operands, options, Node(_onnx_name(kernel), operands, options), floor)


class Workloads:
    """All workloads of one size and data type, whether or not the spec allows that type."""

    def __init__(self, sizes: Sizes, data_type: str) -> None:
        self.sizes, self.dtype, self.random = sizes, np.dtype(data_type), np.random.default_rng(0)
        self.matrix, self.other = (self.normal(sizes.rows, sizes.columns) for _ in range(2))
        self.image = self.normal(1, sizes.channels, sizes.height, sizes.width)
        self.positive = np.abs(self.matrix) + 1

    def __iter__(self) -> Iterator[Workload]:
        for family in (
            self.unary, self.binary, self.logical, self.conversions, self.reductions, self.normalizations,
            self.matrices, self.convolutions, self.pools, self.movement, self.indexing, self.recurrent,
        ):  # fmt: skip
            yield from family()

    def normal(self, *shape: int) -> Array:
        values = self.random.standard_normal(shape, np.float32)
        return np.asarray(values if self.dtype.kind == "f" else values * 30, self.dtype)

    def weights(self, *shape: int, fan_in: int = 1) -> Array:
        return constant(self.normal(*shape) / math.sqrt(fan_in), self.dtype)

    def images(self) -> Iterator[tuple[str, Array, Sequence[int] | None]]:
        yield "nchw", self.image, None
        yield "nhwc", self.image.transpose(0, 2, 3, 1).copy(), (0, 2, 3, 1)

    def unary(self) -> Iterator[Workload]:
        x = self.matrix
        exact: dict[str, Any] = {
            "abs": np.abs, "ceil": np.ceil, "floor": np.floor, "identity": np.copy, "neg": np.negative,
            "round_even": np.rint, "sign": np.sign, "reciprocal": np.reciprocal, "sqrt": np.sqrt,
            "relu": lambda x: x.clip(0, 10**6),
        }  # fmt: skip
        for name, function in exact.items():
            yield _alike(name, "", [self.positive if name == "sqrt" else x], direct(function))
        rounded = {
            "cos": [apply(np.tan)], "sin": [apply(np.tan)], "tan": [apply(np.tan)], "exp": [_EXP],
            "log": [apply(np.log)], "tanh": [apply(np.tanh)], "sigmoid": [_EXP, step, step],
            "erf": [step, _EXP, step], "gelu": [step, _EXP, step], "softplus": [_EXP, apply(np.log1p)],
            "softsign": [step] * 3, "hard_swish": [step] * 3, "elu": [apply(np.expm1), step, step],
            "leaky_relu": [step] * 2, "hard_sigmoid": [step] * 3,
        }  # fmt: skip
        for name, operations in rounded.items():
            yield _alike(name, "", [self.positive if name == "log" else x], passes(*operations))
        yield Workload("linear", "", [x], {"alpha": 0.3, "beta": 2}, None, passes(step, step))
        node = Node("Clip", [x, constant(0, self.dtype), constant(6, self.dtype)])
        yield Workload(
            "clamp", "", [x], {"min_value": 0, "max_value": 6}, node, direct(lambda x: x.clip(0, 6))
        )

    def binary(self) -> Iterator[Workload]:
        x, y = self.matrix, np.where(self.other == 0, 1, self.other)
        partners = {
            "": y,
            "by row": constant(y[0]),
            "by column": constant(y[:, :1]),
            "by scalar": constant(3, y.dtype),
        }
        functions = {
            "add": np.add, "sub": np.subtract, "mul": np.multiply, "max": np.maximum, "min": np.minimum,
            "div": np.divide,
        }  # fmt: skip
        for name, function in functions.items():
            for variant in partners if name in ("add", "div", "max") else [""]:
                yield _alike(name, variant, [x, partners[variant]], direct(function))
        yield _alike("prelu", "by row", [x, partners["by row"]], direct(np.multiply))
        power = passes(
            lambda wide: np.power(wide, wide.dtype.type(1.5 if x.dtype.kind == "f" else 3), out=wide)
        )
        yield _alike("pow", "", [self.positive, np.abs(y) % 3], power)
        for exponent in (2, 3):
            yield _alike("pow", f"to {exponent}", [x, constant(exponent, x.dtype)], passes(step))

    def logical(self) -> Iterator[Workload]:
        x, y = self.matrix, self.other
        for name in ("equal", "greater", "greater_or_equal", "lesser", "lesser_or_equal"):
            yield _alike(name, "", [x, y], direct(np.less))
        yield Workload("not_equal", "", [x, y], {}, None, direct(np.less))
        yield _alike("is_nan", "", [x], direct(np.isnan))
        yield _alike("is_infinite", "", [x], direct(np.isinf))
        for variant, mask in ("", x > 0), ("by row", x[0] > 0):
            node = Node("Where", [mask, x, y])
            yield Workload(
                "where", variant, [mask.view(np.uint8), x, y], {}, node, direct(lambda _, a, b: a + b)
            )
        for name in (
            ("logical_and", "logical_or", "logical_xor", "logical_not") if self.dtype.kind != "f" else ()
        ):
            masks = [x > 0, y > 0][: 1 if name == "logical_not" else 2]
            operands = [mask.view(np.uint8) for mask in masks]
            yield Workload(
                name, "uint8", operands, {}, Node(_onnx_name(name), masks), direct(getattr(np, name))
            )

    def conversions(self) -> Iterator[Workload]:
        x = self.matrix
        for target, code in {"float32": 1, "float16": 10, "int32": 6, "int64": 7, "uint8": 2}.items():
            if target != x.dtype:
                source = self.positive if target == "uint8" else x
                floor = direct(lambda x, to=target: x.astype("float32" if to == "float16" else to))
                yield Workload(
                    "cast", f"to {target}", [source, target], {}, Node("Cast", [source], {"to": code}), floor
                )
        rows, columns = x.shape
        block = math.gcd(columns, 32)
        forms: dict[str, tuple[tuple[int, int], tuple[int, ...], dict[str, int]]] = {
            "": ((1, 1), (), {}),
            "by row": ((rows, 1), (rows,), {"axis": 0}),
            "by column": ((1, columns), (columns,), {"axis": 1}),
            "by block": ((rows, columns // block), (rows, columns // block), {"block_size": block}),
        }
        levels = self.random.integers(0, 256, x.shape, np.uint8)
        for variant, (shape, their_shape, attributes) in forms.items():
            factors = (
                constant(self.random.uniform(0.02, 0.04, shape), x.dtype),
                constant(np.full(shape, 128), "u1"),
            )
            for name, source, floor in (
                ("quantize_linear", x, direct(lambda x, *_: np.rint(x / 3).astype(np.uint8))),
                ("dequantize_linear", levels, direct(lambda x, *_: x * np.float32(3))),
            ):
                node = Node(
                    _onnx_name(name), [source, *(f.reshape(their_shape) for f in factors)], attributes
                )
                yield Workload(name, variant, [source, *factors], {}, node, floor)

    def reductions(self) -> Iterator[Workload]:
        cube = self.image[0]
        lines = {"axis 0": (self.matrix, 0), "axis 1": (self.matrix, 1), "middle axis": (cube, 1)}
        lines["short rows"] = self.matrix.reshape(-1, 4), 1
        groups = {variant: (x, [axis]) for variant, (x, axis) in lines.items()}
        groups |= {"all axes": (self.matrix, [0, 1]), "outer axes": (cube, [0, 2])}
        for name in (name for name in kernels.__all__ if name.startswith("reduce_")):
            floor = passes(*[_EXP] * (name == "reduce_log_sum_exp"), total, stores=False)
            for variant, (x, axes) in groups.items():
                if name in ("reduce_log_sum", "reduce_product"):  # positive sums, and products in range
                    x = np.asarray(1 + x / 1000, x.dtype)
                node = Node(_onnx_name(name), [x, _int64(*axes)], {"keepdims": 0})
                is_choice = name in ("reduce_max", "reduce_min")
                yield Workload(
                    name, variant, [x], {"axes": axes}, node, direct(np.max) if is_choice else floor
                )
        for variant, (x, axis) in lines.items():
            for name in ("arg_max", "arg_min"):
                node = Node(_onnx_name(name), [x], {"axis": axis, "keepdims": 0})
                yield Workload(name, variant, [x, axis], {}, node, direct(np.argmax))
            node = Node("CumSum", [x, constant(axis, np.int64)])
            yield Workload("cumulative_sum", variant, [x, axis], {}, node, passes(step))
            node = Node("Softmax", [x], {"axis": axis})
            yield Workload("softmax", variant, [x, axis], {}, node, passes(_EXP, total, step))

    def normalizations(self) -> Iterator[Workload]:
        standardize = passes(total, step, total, step, step)
        scale, bias, mean = (self.weights(self.sizes.channels) for _ in range(3))
        variance, factors = constant(np.abs(mean) + 1), {"scale": scale, "bias": bias}
        for layout, x, order in self.images():
            node = Node("BatchNormalization", [self.image, scale, bias, mean, variance], order=order)
            options = factors | {"axis": layout.index("c")}
            yield Workload(
                "batch_normalization", layout, [x, mean, variance], options, node, passes(*[step] * 3)
            )
            node = Node("InstanceNormalization", [self.image, scale, bias], order=order)
            yield Workload(
                "instance_normalization", layout, [x], factors | {"layout": layout}, node, standardize
            )
        for axis in (0, 1):
            scale, bias = (self.weights(self.matrix.shape[axis]) for _ in range(2))
            rows = self.matrix if axis else self.matrix.T.copy()
            node = Node("LayerNormalization", [rows, scale, bias], order=None if axis else (1, 0))
            options = {"scale": scale, "bias": bias, "axes": [axis]}
            yield Workload("layer_normalization", f"axis {axis}", [self.matrix], options, node, standardize)

    def matrices(self) -> Iterator[Workload]:
        rows, depth = self.sizes.rows // 2, self.sizes.columns // 2
        weights, bias = self.weights(depth, depth, fan_in=depth), self.weights(depth)
        heads = self.normal(12, rows, self.sizes.channels)
        for variant, a, b in (
            ("", self.normal(rows, depth), weights.copy()),
            ("constant weights", self.normal(rows, depth), weights),
            ("one row", self.normal(1, depth), weights),
            ("batched", heads, heads.swapaxes(1, 2).copy()),
        ):
            floor = products(a.shape, b.shape)
            yield Workload("matmul", variant, [a, b], {}, Node("MatMul", [a, b]), floor)
            if a.ndim == 2:
                node = Node("Gemm", [a, b, bias], {"transB": 1})
                yield Workload("gemm", variant, [a, b], {"c": bias, "b_transpose": True}, node, floor)

    def convolutions(self) -> Iterator[Workload]:
        channels, area = self.sizes.channels, self.sizes.height * self.sizes.width
        bias = self.weights(channels)
        for layout, x, order in self.images():
            for variant, taps, stride, groups in (
                ("3×3", 3, 1, 1), ("1×1", 1, 1, 1), ("5×5, stride 2", 5, 2, 1),
                ("depthwise", 3, 1, channels), ("depthwise, stride 2", 3, 2, channels),
            ):  # fmt: skip
                depth = channels // groups * taps * taps
                weights = self.weights(channels, channels // groups, taps, taps, fan_in=depth)
                pads, strides = [taps // 2] * 4, [stride] * 2
                node = Node(
                    "Conv",
                    [self.image, weights, bias],
                    {"pads": pads, "strides": strides, "group": groups},
                    order=order,
                )
                options = {
                    "padding": pads,
                    "strides": strides,
                    "groups": groups,
                    "bias": bias,
                    "input_layout": layout,
                }
                if order:
                    weights, options["filter_layout"] = constant(weights.transpose(order)), "ohwi"
                floor = products((channels, depth), (depth, area // stride**2))
                if groups > 1:
                    floor = passes(*[step] * (taps * taps // stride**2))
                yield Workload("conv2d", f"{variant}, {layout}", [x, weights], options, node, floor)
            for taps in (2, 3):
                weights = self.weights(channels, channels // 2, taps, taps, fan_in=channels)
                node = Node("ConvTranspose", [self.image, weights], {"strides": [2, 2]}, order=order)
                floor = products((weights[0].size, channels), (channels, area))
                options = {"strides": [2, 2], "input_layout": layout}
                yield Workload(
                    "conv_transpose2d", f"{taps}×{taps}, {layout}", [x, weights], options, node, floor
                )

    def pools(self) -> Iterator[Workload]:
        for layout, x, order in self.images():
            for name in ("average_pool2d", "l2_pool2d", "max_pool2d"):
                floor = direct(np.max) if name == "max_pool2d" else passes(step, stores=False)
                for taps, stride, padding in (2, 2, 0), (3, 2, 1), (3, 1, 1):
                    window, strides, pads = [taps] * 2, [stride] * 2, [padding] * 4
                    attributes = {"kernel_shape": window, "strides": strides, "pads": pads}
                    options = {
                        "window_dimensions": window,
                        "strides": strides,
                        "padding": pads,
                        "layout": layout,
                    }
                    node = Node(_onnx_name(name), [self.image], attributes, order=order)
                    yield Workload(
                        name, f"{taps}×{taps}, stride {stride}, {layout}", [x], options, node, floor
                    )
                node = Node("Global" + _onnx_name(name), [self.image], order=order)
                yield Workload(name, f"global, {layout}", [x], {"layout": layout}, node, floor)
            axes = [layout.index("h"), layout.index("w")]
            for mode in ("nearest-neighbor", "linear"):
                for scale in (2, 0.5):
                    scales = constant([1, 1, scale, scale], np.float32)
                    node = Node(
                        "Resize", [self.image, None, scales], {"mode": mode.split("-")[0]}, order=order
                    )
                    options = {"mode": mode, "scales": [scale] * 2, "axes": axes}
                    floor = copy_of([int(x.size * scale * scale)])
                    yield Workload("resample2d", f"{mode} × {scale}, {layout}", [x], options, node, floor)

    def movement(self) -> Iterator[Workload]:
        x, y, (rows, columns) = self.matrix, self.other, self.matrix.shape
        copy, double = copy_of(x.shape), copy_of([2 * x.size])
        yield Workload(
            "reshape", "", [x, [columns, rows]], {}, Node("Reshape", [x, _int64(columns, rows)]), copy
        )
        yield Workload("triangular", "", [x], {}, Node("Trilu", [x]), copy)
        for source, order in (x, [1, 0]), (self.image, [0, 2, 3, 1]), (self.image, [0, 2, 1, 3]):
            node = Node("Transpose", [source], {"perm": order})
            yield Workload(
                "transpose", str(order), [source], {"permutation": order}, node, copy_of(source.shape)
            )
        for mode in ("constant", "edge", "reflection"):
            node = Node("Pad", [self.image, _int64(*[0, 0, 2, 2] * 2)], {"mode": mode.removesuffix("ion")})
            yield Workload(
                "pad",
                mode,
                [self.image, *[[0, 0, 2, 2]] * 2],
                {"mode": mode},
                node,
                copy_of(self.image.shape),
            )
        for axis in (0, 1):
            variant, twice = f"axis {axis}", [2 - axis, 1 + axis]
            yield Workload(
                "concat", variant, [[x, y], axis], {}, Node("Concat", [x, y], {"axis": axis}), double
            )
            yield Workload("tile", variant, [x, twice], {}, Node("Tile", [x, _int64(*twice)]), double)
            node = Node("Split", [x], {"axis": axis, "num_outputs": 2}, outputs=2)
            yield Workload("split", variant, [x, 2], {"axis": axis}, node, copy)
            line = x.take([0], axis)
            yield Workload(
                "expand", variant, [line, [rows, columns]], {}, Node("Expand", [line, _int64(*x.shape)]), copy
            )
            node = Node("Slice", [x, _int64(-1), _int64(-(2**31)), _int64(axis), _int64(-1)])
            yield Workload("reverse", variant, [x], {"axes": [axis]}, node, copy)
            node = Node("Slice", [x, _int64(0, 0), _int64(*x.shape), None, _int64(*twice)])
            yield Workload(
                "slice",
                variant,
                [x, [0, 0], [rows, columns]],
                {"strides": twice},
                node,
                copy_of([x.size // 2]),
            )

    def indexing(self) -> Iterator[Workload]:
        x, y, (rows, columns) = self.matrix, self.other, self.matrix.shape
        table, tokens = (
            self.weights(20 * rows, columns // 4),
            self.random.integers(0, 20 * rows, rows, np.int32),
        )
        yield _alike("gather", "embedding", [table, tokens], moving(lambda x, i: x.take(i, 0)))
        for axis, size in enumerate(x.shape):
            variant, order = f"axis {axis}", self.random.permutation(size).astype(np.int32)
            yield _alike(
                "gather", variant, [x, order], moving(lambda x, i, axis=axis: x.take(i, axis)), axis=axis
            )
            indices = self.random.random(x.shape).argsort(axis).astype(np.int32)
            yield _alike("gather_elements", variant, [x, indices], moving(np.take), axis=axis)
            yield _alike(
                "scatter_elements",
                variant,
                [x, indices, y],
                moving(lambda x, i, y: x.copy().put(i, y)),
                axis=axis,
            )
        points = np.stack(np.divmod(self.random.permutation(x.size)[: x.size // 8], columns), 1)
        for variant, indices in (
            ("rows", self.random.permutation(rows)[: rows // 2, None]),
            ("elements", points),
        ):
            updates = y[*indices.T]
            floor = moving(lambda x, i: x[*i.T])
            yield Workload("gather_nd", variant, [x, indices], {}, Node("GatherND", [x, indices]), floor)
            operands, floor = (
                [x, indices, updates],
                moving(lambda x, i, y: x.copy().__setitem__(tuple(i.T), y)),
            )
            yield Workload("scatter_nd", variant, operands, {}, Node("ScatterND", operands), floor)

    def recurrent(self) -> Iterator[Workload]:
        steps, hidden = self.sizes.steps, self.sizes.hidden
        for name, gates in ("gru", 3), ("lstm", 4):
            weights = [self.weights(1, gates * hidden, hidden, fan_in=hidden) for _ in range(2)]
            attributes = {"hidden_size": hidden} | ({"linear_before_reset": 1} if name == "gru" else {})
            for batch in (1, 16):
                x, states = self.normal(steps, batch, hidden), [self.normal(1, batch, hidden)] * (gates - 2)
                shapes = (batch, hidden), (hidden, gates * hidden)
                node = Node(name.upper(), [x, *weights], attributes, outputs=2)
                floor = products(*shapes, times=2 * steps)
                yield Workload(name, f"batch of {batch}", [x, *weights, steps, hidden], {}, node, floor)
                node = Node(name.upper(), [x[:1], *weights, None, None, *states], attributes, outputs=2)
                arguments = [operand[0] for operand in (x, *weights, *states)] + [hidden]
                yield Workload(
                    f"{name}_cell", f"batch of {batch}", arguments, {}, node, products(*shapes, times=2)
                )
