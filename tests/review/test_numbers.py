"""A value is never shown with digits that it lacks."""

from decimal import Decimal

import numpy as np
import pytest

from webnn_runtime.data_types import DATA_TYPES
from webnn_spec.rendering.numbers import shown_numbers


@pytest.mark.parametrize(
    ("data_type", "values", "shown"),
    [
        ("float16", [16384, 4112, 65504, 128.125, 0.1, 2**-24], "16384 4112 65504 128.125 0.1 6e-8"),
        ("float32", [123456792, 1.0000001, 3.4028235e38], "123456792 1.0000001 3.4028235e+38"),
        ("float32", [-0.0, np.nan, -np.inf], "-0 NaN -Infinity"),
        ("bfloat16", [256, 1032, 0.3], "256 1032 0.3"),
        ("uint64", [2**64 - 1], "18446744073709551615"),
    ],
)
def test_values(data_type, values, shown):
    assert shown_numbers(np.array(values, DATA_TYPES[data_type].dtype)) == shown.split()


def test_each_float16_is_rounded_at_its_last_digit_and_reads_back():
    values = np.arange(1, 0x7C00, 13, dtype=np.uint16).view(np.float16)
    for value, text in zip(values, shown_numbers(values), strict=True):
        assert Decimal(float(value)).quantize(Decimal(text)) == Decimal(text)
        assert np.float16(float(text)) == value
