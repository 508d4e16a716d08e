"""Writes small ONNX models for onnx-model.js: `python small_models.py FOLDER`."""

import argparse
from pathlib import Path

import onnx
import onnx.parser

HEADER = '<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1]>'
MODELS = {
    # The contraction in Segment Anything's attention.
    "einsum": """
        einsum (float[2, 3, 4, 5] x, float[3, 6, 5] table) => (float[2, 3, 4, 6] y) {
            scores = Einsum <equation = "bhwc,hkc->bhwk"> (x, table)
            y = Neg (scores)
        }""",
    "pad-float16": """
        pad (float16[2, 3] x) => (float16[5, 6] y) <int64[4] pads = {1, 2, 2, 1}, float half = {-0.5}> {
            fill = Cast <to = 10> (half)
            y = Pad (x, pads, fill)
        }""",
    "dequantize-blocks": """
        dequantize (int8[2, 8] x) => (float[2, 8] y)
        <float[2, 2] scale = {0.5, 2, -0.25, 3}, int8[2, 2] zero = {1, -2, 3, 0}> {
            y = DequantizeLinear <axis = 1, block_size = 4> (x, scale, zero)
        }""",
    # These two need the 4-bit proposal. Their weights are added below.
    "dequantize-int4": """
        dequantize (float[2, 16] x) => (float[2, 16] y) <float[2, 2] scale = {0.5, 2, -0.25, 3}> {
            weights = DequantizeLinear <axis = 1, block_size = 8> (packed, scale)
            y = Mul (x, weights)
        }""",
    "matmul-4-bits": """
        product (float[3, 16] x) => (float[3, 2] y) <float[2] scale = {0.5, -2}> {
            y = com.microsoft.MatMulNBits <K = 16, N = 2, bits = 4, block_size = 16> (x, packed, scale)
        }""",
}
PACKED = {
    "dequantize-int4": (onnx.TensorProto.INT4, [2, 16]),
    "matmul-4-bits": (onnx.TensorProto.UINT8, [2, 1, 8]),
}


def write_models(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in MODELS.items():
        model = onnx.parser.parse_model(HEADER + text)
        if name in PACKED:
            weights = bytes(range(3, 256, 16))
            model.graph.initializer.append(
                onnx.helper.make_tensor("packed", *PACKED[name], weights, raw=True)
            )
        onnx.save(model, folder / f"{name}.onnx")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    write_models(parser.parse_args().folder)
