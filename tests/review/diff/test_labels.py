"""A fixed sample of the labelled commits and edits. `benchmarks.history` scores all of them."""

import pytest

from benchmarks.history import is_commit_right, is_edit_right, replays
from benchmarks.labels import labels
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec
from webnn_spec.diff.comparison import compare

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("number", [842, 843, 859, 913])
def test_a_commit(shared, number):
    (entry,) = [entry for entry in labels(shared, "history.json") if entry["pr"] == number]
    assert is_commit_right(shared, entry)


@pytest.mark.parametrize(
    "name",
    [
        "slice-stride-rounds-down",
        "prelu-drops-int8",
        "softmax-axis-wraps",
        "arg-max-axis-test-as-range",
    ],
)
def test_an_edit(shared, pin_source, name):
    (edit,) = [edit for edit in labels(shared, "edits.json") if edit["id"] == name]
    assert is_edit_right(pin_source, edit)


def test_a_limit_is_found_that_only_a_huge_call_meets(pin_source):
    old = parse_spec(Source("old.bs", pin_source.replace("or equal to 8192", "or equal to 1000000")))
    (change, *_) = compare(old, open_spec(), only=["split"]).changes
    assert (change.kind, replays(change, old, open_spec())) == ("rejected", True)
