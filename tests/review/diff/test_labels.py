"""A fixed sample of the labelled commits and edits. `benchmarks.history` scores all of them."""

import pytest

from benchmarks.history import is_commit_right, is_edit_right, labelled

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("number", [806, 814, 842, 843, 859, 913, 922])
def test_a_commit(shared, number):
    (entry,) = [entry for entry in labelled(shared, "history") if entry["pr"] == number]
    assert is_commit_right(shared, entry)


@pytest.mark.parametrize(
    "name",
    [
        "slice-stride-rounds-down",
        "split-sizes-may-exceed-axis",
        "prelu-drops-int8",
        "softmax-axis-wraps",
        "arg-max-axis-test-as-range",
    ],
)
def test_an_edit(shared, pin_source, name):
    (edit,) = [edit for edit in labelled(shared, "edits") if edit["id"] == name]
    assert is_edit_right(pin_source, edit)
