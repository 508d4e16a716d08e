"""What the spec leaves open is never asserted."""

import numpy as np
import pytest

from tests.review.suite.sample import reference, values
from webnn_spec.engine.values import Options, Tensor
from webnn_spec.search.calls import Call
from webnn_spec.search.explorer import Search
from webnn_spec.search.values import NAN
from webnn_spec.suite.pool import Pool
from webnn_spec.suite.results import Computer

f32, i8, i32 = np.float32, np.int8, np.int32
IMAGE = f32([[[[1, 2], [3, 4]]]])
ONES = np.ones((1, 3, 1), f32)


def settled(method, *arguments, **options):
    tensors = [
        Tensor(value.dtype.name, value.shape, name=f"x{n}") if isinstance(value, np.ndarray) else value
        for n, value in enumerate(arguments)
    ]
    data = {tensor: array for tensor, array in zip(tensors, arguments, strict=True) if type(tensor) is Tensor}
    call = Call(method, (*tensors, Options.of(options)))
    search = Search(reference(), method)
    computer = Computer(search, search.attempt(call))
    assert computer.compute(call, data)
    return computer.settled(search.attempt(call), data) is not None


@pytest.mark.parametrize(
    ("method", "shared_arguments", "fine", "open_"),
    [
        ("add", [i8([127])], [i8([0])], [i8([1])]),
        ("mul", [np.int64([2**63 - 1])], [np.int64([1])], [np.int64([2])]),
        ("div", [i32([-7])], [i32([2])], [i32([0])]),
        ("pow", [i32([2])], [i32([3])], [i32([-1])]),
        ("neg", [], [i8([-127])], [i8([-128])]),
        ("reciprocal", [], [f32([4])], [f32([3e38])]),
        ("argMax", [], [f32([1, 2]), 0], [f32([2, 2]), 0]),
        ("cast", [], [f32([3.5]), "uint8"], [f32([-1]), "uint8"]),
        ("cast", [], [i8([-1]), "uint8"], [f32([np.nan]), "int32"]),
        ("scatterElements", [f32([1, 2])], [i32([0, -1]), f32([3, 4])], [i32([1, -1]), f32([3, 4])]),
        ("scatterND", [f32([1, 2])], [i32([[0], [1]]), f32([3, 4])], [i32([[0], [0]]), f32([3, 4])]),
        ("quantizeLinear", [f32([100])], [f32([1]), i8([0])], [f32([0.5]), i8([0])]),
        ("quantizeLinear", [f32([900]), f32([1])], [np.uint8([0])], [i8([0])]),
    ],
)
def test_open_data(method, shared_arguments, fine, open_):
    assert settled(method, *shared_arguments, *fine)
    assert not settled(method, *shared_arguments, *open_)


@pytest.mark.parametrize(
    ("method", "arguments", "common", "fine", "open_"),
    [
        ("clamp", [f32([1])], {}, {"minValue": 2}, {"minValue": NAN}),
        (
            "averagePool2d",
            [IMAGE],
            {"windowDimensions": (1, 2)},
            {"padding": (0,) * 4},
            {"padding": (0, 0, 1, 0)},
        ),
        (
            "maxPool2d",
            [IMAGE],
            {"windowDimensions": (1, 2)},
            {"padding": (0, 0, 1, 0)},
            {"padding": (1, 0, 0, 0)},
        ),
        (
            "l2Pool2d",
            [IMAGE],
            {"windowDimensions": (1, 2)},
            {"padding": (0, 0, 1, 0)},
            {"padding": (1, 0, 0, 0)},
        ),
        ("convTranspose2d", [IMAGE, IMAGE], {"strides": (2, 2)}, {}, {"outputPadding": (1, 0)}),
        ("resample2d", [i8(IMAGE)], {"sizes": (2, 3)}, {}, {"mode": "linear"}),
        (
            "gru",
            [f32([[[1]], [[2]]]), ONES, ONES, 2, 1],
            {"returnSequence": True},
            {},
            {"direction": "backward"},
        ),
    ],
)
def test_open_options(method, arguments, common, fine, open_):
    assert settled(method, *arguments, **common, **fine)
    assert not settled(method, *arguments, **common, **open_)


def test_indices_are_in_range_and_some_count_from_the_end():
    for (data, indices), _ in values("gatherND"):
        sizes = np.array(data.shape[: indices.shape[-1]])
        assert ((-sizes <= indices.astype(int)) & (indices.astype(int) < sizes)).all()
    assert any((indices < 0).any() for (_, indices), _ in values("gatherND"))


def test_no_case_rests_on_a_limit_of_the_implementation():
    pool = Pool(reference(), "expand")

    def can_assert(*shape):
        return pool.can_assert(pool.search.attempt(Call("expand", (Tensor("float32", (1,)), shape))))

    assert can_assert(2, 3) and can_assert(2**16, 2**16)  # accepted; too many elements
    assert not can_assert(2**15, 2**15)  # too many bytes for the reference
    assert not can_assert(2**14, 2**14)  # accepted, but need not be
    assert not can_assert(*[1] * 33) and not can_assert(*[1] * 32)
