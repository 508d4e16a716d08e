"""Arbitrary arguments for any kernel, from its annotations."""

import inspect
import random
import typing
import warnings
from collections.abc import Sequence
from types import NoneType, UnionType

from tests.runtime.kernels.support import ALL_TYPES, HUGE, random_bits
from webnn_runtime import kernels
from webnn_runtime.kernels.arguments import Array, Meaningless, element_limit


def enum_values(kernel, parameter):
    if parameter.endswith("data_type"):
        return ALL_TYPES
    if parameter == "layout" and kernel.startswith(("gru", "lstm")):
        return ["zrn", "rzn"] if kernel.startswith("gru") else ["iofg", "ifgo"]
    return {
        "activations": ["relu", "sigmoid", "tanh"],
        "direction": ["forward", "backward", "both"],
        "filter_layout": ["oihw", "hwio", "ohwi", "ihwo"] if kernel == "conv2d" else ["iohw", "hwoi", "ohwi"],
        "mode": ["constant", "edge", "reflection"] if kernel == "pad" else ["nearest-neighbor", "linear"],
        "output_shape_rounding": ["floor", "ceil"],
    }.get(parameter, ["nchw", "nhwc"])


class ArbitraryCall:
    """Arguments of the annotated types. Most share one shape and type, so that some calls get far."""

    def __init__(self, name, seed, sizes=(1, 1, 2, 3)):
        self.name, self.random, self.sizes = name, random.Random(seed), sizes
        self.shape = self.any_shape(4 if "2d" in name else self.random.randint(0, 4))
        self.data_type = self.random.choice([*ALL_TYPES, *["float32", "float16"] * 3])
        parameters = inspect.signature(getattr(kernels, name)).parameters
        self.arguments = {key: self.value(key, parameter.annotation) for key, parameter in parameters.items()}

    def any_shape(self, rank):
        return [self.random.choice(self.sizes) for _ in range(rank)]

    def operand(self, parameter):
        usual_type = "int32" if parameter in ("indices", "zero_point") else self.data_type
        data_type = usual_type if self.random.random() < 0.9 else self.random.choice(ALL_TYPES)
        shape = self.shape if self.random.random() < 0.7 else self.any_shape(self.random.randint(0, 4))
        return random_bits(shape, data_type, self.random.randrange(1000))  # read-only

    def value(self, parameter, annotation):
        pick, origin = self.random.choice, typing.get_origin(annotation)
        if annotation == Array:
            return self.operand(parameter)
        if origin in (UnionType, typing.Union):
            return self.value(parameter, pick(typing.get_args(annotation)))
        if origin is Sequence:
            usual = 2 if "2d" in self.name and parameter != "padding" else len(self.shape)
            length = usual if self.random.random() < 0.9 else self.random.randint(0, 4)
            return [self.value(parameter, *typing.get_args(annotation)) for _ in range(length)]
        return pick(
            {
                NoneType: [None],
                bool: [False, True],
                int: [0, 1, 1, 1, 1, 2, 2, 3, 2**31 - 1, HUGE],
                float: [0.0, -1.5, 0.5, 2.0, 1e-300, 1e300],
                str: enum_values(self.name, parameter),
            }[annotation]
        )


def results_of(name, arguments):
    """The list of results, which is empty for a refusal."""
    try:
        with warnings.catch_warnings(action="error"), element_limit(100_000):
            result = getattr(kernels, name)(**arguments)
    except Meaningless:
        return []
    return result if isinstance(result, list) else [result]
