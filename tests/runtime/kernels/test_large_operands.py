"""Large operands take other ways through the kernels, which must give what the plain ways do."""

import numpy as np
import pytest
from hypothesis import settings

from benchmarks.kernel_workloads import Sizes, Workloads, webnn_run
from tests.runtime.kernels.calls import ArbitraryCall, results_of
from tests.runtime.kernels.support import as_if_large, assert_same_bits, assert_same_numbers, normal
from webnn_runtime import kernels
from webnn_runtime.kernels.memory import contiguous
from webnn_runtime.kernels.precision import converted

HALVES = np.arange(2**16, dtype=np.uint16).view(np.float16)
FINITE_HALVES = HALVES[np.isfinite(HALVES)]


@pytest.mark.parametrize("name", kernels.__all__)
def test_arbitrary_calls_give_the_same_in_blocks(name):
    for seed in range(settings().max_examples):
        arguments = ArbitraryCall(name, seed, sizes=(1, 2, 3, 5)).arguments
        whole = results_of(name, arguments)
        if (
            whole and whole[0].dtype != np.float64 and whole[0].size < 1000
        ):  # float64 shows the order of a sum
            with as_if_large(4 + seed % 40):
                in_blocks = results_of(name, arguments)
            for actual, expected in zip(in_blocks, whole, strict=True):
                assert_same_numbers(actual, expected)


@pytest.mark.parametrize("data_type", ["float32", "float16", "int32"])
def test_the_benchmark_has_every_kernel_and_each_gives_the_same_in_blocks(data_type):
    workloads = list(Workloads(Sizes(6, 8, 4, 6, 8, 3, 4), data_type))
    assert data_type != "int32" or {workload.kernel for workload in workloads} == set(kernels.__all__)
    for run in filter(None, map(webnn_run, workloads)):
        whole = run()
        with as_if_large(31):
            assert_same_numbers(run(), whole)


@pytest.mark.parametrize("halves", [HALVES, FINITE_HALVES])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_float16_is_widened_exactly(dtype, halves):
    with np.errstate(invalid="ignore"):
        assert_same_numbers(converted(halves, dtype), halves.astype(dtype))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounding_to_float16_beside_every_tie(dtype):
    values = np.unique(FINITE_HALVES).astype(dtype)
    ties = (values[1:] + values[:-1]) / 2
    tiny = np.array([0, -0.0, 1e-45, -1e-45, 1e-20, 65519.99], dtype)
    floats = np.concatenate([tiny, values, ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)])
    assert_same_bits(converted(floats, np.float16), floats.astype(np.float16))
    for beyond in (65520, -np.inf, np.nan):
        floats[-1] = beyond
        with np.errstate(over="ignore"):
            assert_same_numbers(converted(floats, np.float16), floats.astype(np.float16))


@pytest.mark.parametrize("name", ["ceil", "gelu", "is_infinite", "is_nan", "neg", "relu", "sign", "sqrt"])
def test_a_table_of_every_float16_gives_what_the_formula_does(name):
    function = getattr(kernels, name)
    expected = np.concatenate([function(part) for part in HALVES.reshape(16, -1)])
    assert_same_numbers(function(np.tile(HALVES, (3, 1)).T), np.tile(expected, (3, 1)).T)


def test_every_float16_compares_as_its_value_does():
    a = HALVES[~np.isnan(HALVES)]
    for b in (a[::-1], np.roll(a, 1), -a):
        wide = a.astype(np.float32), b.astype(np.float32)
        for name in ("equal", "lesser", "logical_and"):
            assert_same_bits(getattr(kernels, name)(a, b), getattr(kernels, name)(*wide))
        assert_same_bits(kernels.max(a, b), kernels.max(*wide).astype(np.float16))


@pytest.mark.parametrize("shape", [(256, 512), (3, 30_000), (30_000, 3)])
def test_a_large_transposition_is_copied_whole(shape):
    view = normal(*shape).T
    assert contiguous(view).flags.c_contiguous
    assert_same_bits(contiguous(view), view)
