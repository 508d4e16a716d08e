"""Times a ResNet-50 forward pass at 224×224 through the public API, with random weights, on one thread.

Run as `python -m benchmarks.resnet`.
"""

import os

# NumPy's BLAS reads these when it is loaded.
os.environ.update(
    OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1"
)

import argparse
import math
import statistics
import time

import numpy as np

import webnn_ref as webnn

IMAGE_SHAPE = [1, 3, 224, 224]
# Bottleneck width, number of blocks, and the stride of the first block.
STAGES = [(64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2)]
CLASSES = 1000


class ResNet50:
    """Adds the network's layers to a builder."""

    def __init__(self, builder: webnn.MLGraphBuilder, random: np.random.Generator) -> None:
        self.builder = builder
        self.random = random

    def weights(self, *shape: int) -> webnn.MLOperand:
        """Scaled by the fan-in, so that activations neither vanish nor overflow."""
        values = self.random.standard_normal(shape, np.float32)
        return self.builder.constant(values / math.sqrt(math.prod(shape[1:])))

    def convolve(self, x: webnn.MLOperand, channels: int, size: int, stride: int = 1) -> webnn.MLOperand:
        """A convolution and its batch normalization."""
        filter = self.weights(channels, x.shape[1], size, size)
        y = self.builder.conv2d(x, filter, padding=[size // 2] * 4, strides=[stride] * 2)
        mean, variance, scale, bias = (
            self.builder.constant(self.random.normal(centre, 0.1, channels).astype(np.float32))
            for centre in (0, 1, 1, 0)
        )
        return self.builder.batch_normalization(y, mean, variance, scale=scale, bias=bias)

    def bottleneck(self, x: webnn.MLOperand, width: int, stride: int) -> webnn.MLOperand:
        y = self.builder.relu(self.convolve(x, width, 1))
        y = self.builder.relu(self.convolve(y, width, 3, stride))
        y = self.convolve(y, 4 * width, 1)
        shortcut = x if x.shape == y.shape else self.convolve(x, 4 * width, 1, stride)
        return self.builder.relu(self.builder.add(y, shortcut))

    def logits(self, image: webnn.MLOperand) -> webnn.MLOperand:
        x = self.builder.relu(self.convolve(image, 64, 7, 2))
        x = self.builder.max_pool2d(x, window_dimensions=[3, 3], padding=[1] * 4, strides=[2, 2])
        for width, blocks, stride in STAGES:
            for block in range(blocks):
                x = self.bottleneck(x, width, stride if block == 0 else 1)
        features = self.builder.reshape(self.builder.average_pool2d(x), [1, x.shape[1]])
        weights = self.weights(CLASSES, x.shape[1])
        return self.builder.gemm(features, weights, c=self.weights(CLASSES), b_transpose=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=5, help="forward passes to time")
    passes = max(1, parser.parse_args().passes)
    random = np.random.default_rng(0)
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    image = builder.input("image", data_type="float32", shape=IMAGE_SHAPE)
    graph = builder.build({"logits": ResNet50(builder, random).logits(image)})

    inputs = {"image": random.standard_normal(IMAGE_SHAPE, np.float32)}
    times = []
    for _ in range(passes):
        start = time.process_time()
        logits = context.compute(graph, inputs)["logits"]
        times.append(time.process_time() - start)
        if logits.shape != (1, CLASSES) or not np.isfinite(logits).all():
            raise SystemExit(f"the network did not give {CLASSES} finite logits")
    print(f"ResNet-50 at 224×224: {statistics.median(times) * 1e3:.0f} ms a pass (median of {passes})")


if __name__ == "__main__":
    main()
