"""What tests of the public API share."""

import numpy as np

import webnn_ref


def evaluate(build, *arrays, webnn=webnn_ref):
    """The value of `build(builder, *operands)`, with an input for each array."""
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    named = {f"x{position}": np.asarray(array) for position, array in enumerate(arrays)}
    operands = [builder.input(name, data_type=x.dtype.name, shape=x.shape) for name, x in named.items()]
    return context.compute(builder.build({"y": build(builder, *operands)}), named)["y"]


def new_builder(webnn=webnn_ref):
    return webnn.MLGraphBuilder(webnn.ml.create_context())


def operand(builder, shape, data_type="float32", name="x"):
    return builder.input(name, data_type=data_type, shape=shape)
