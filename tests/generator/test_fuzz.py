"""A fixed sample of what `python -m benchmarks.fuzz` runs."""

from collections import Counter

import pytest

from benchmarks import misfits
from benchmarks.fuzz import exercise, mutant, sections_of
from webnn_generator.specs import open_spec

pytestmark = pytest.mark.slow


def test_each_mutant_gives_a_model_or_a_located_message():
    sections = sections_of(open_spec())
    outcomes = Counter(exercise(mutant(seed, sections)) for seed in range(36, 52))
    assert outcomes["compiled"] and outcomes["compiled with unparsed parts"]


def test_a_phrase_in_the_wrong_place_never_ends_in_one_of_pythons_exceptions():
    assert len({misfits.exercise(seed) for seed in range(60)}) > 50
