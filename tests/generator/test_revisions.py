"""Earlier revisions compile and run. `python -m benchmarks.revisions` does this for any number of them."""

from collections import Counter

import pytest

from benchmarks.revisions import sample, static_problems, stuck_calls
from webnn_generator.specs import open_spec

pytestmark = pytest.mark.slow

# The slips of these texts, as the algorithm or the words that hold each.
SLIPS = (
    "does not [=list/contain=] |index|, then [=list/append=]",  # names no list
    "MLGraphBuilder/calculate reduction output sizes: this step could not be parsed",
    "MLGraphBuilder.gruCell: the table",  # has no row for hiddenState
    "MLOperand/shape: the link to descriptor needs an object",  # gather and pad ask a list for its rank
    "calculate matmul output sizes: an item of |outputShape| needs a number",  # appends a list to it
)


@pytest.mark.parametrize("revision", ["2025-01-25-4acd8e4", "2026-01-09-91745cf"])
def test_a_revision_has_no_problem_but_its_own_slips(shared, revision):
    spec, outcomes = open_spec(shared / f"spec/revisions/{revision}.bs"), Counter()
    cases = sample([shared / "wpt/validation"], per_method=1)
    problems = {text for _, text in [*static_problems(spec), *stuck_calls(spec, cases, outcomes)]}
    assert [text for text in problems if not any(slip in text for slip in SLIPS)] == []
    assert outcomes["finished"] > 50
