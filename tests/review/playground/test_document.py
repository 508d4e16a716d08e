"""The text that the editor holds is the spec, whether it is the real source or printed from the model."""

import pytest

from tests.support import PROPOSAL as PROPOSAL_FILE
from webnn_generator.problems import UnusableInput
from webnn_generator.sources import Source
from webnn_generator.specs import pinned_model
from webnn_spec.playground.document import PROPOSAL, Document
from webnn_spec.playground.views import entries


@pytest.fixture(scope="module")
def printed():
    return Document.of(None)


@pytest.mark.parametrize("part", ["algorithms", "tables", "pair_tables", "idl", "slots"])
def test_printing_and_parsing_again_gives_the_same_model(printed, part):
    assert getattr(pinned_model(), part)
    assert list(getattr(printed.written, part)) == list(getattr(pinned_model(), part))


def test_the_sections_of_real_source_add_up_to_it(pin_source):
    document = Document.of(Source("/home/someone/index.bs", pin_source.replace("\n", "\r\n")))
    assert document.text == pin_source + "\n"
    assert document.name == "index.bs"


def test_each_algorithm_is_placed_on_its_own_line(printed):
    for algorithm, entry in zip(printed.written.algorithms, entries(printed, printed.written), strict=True):
        assert entry["section"] == algorithm.section
        assert f">{algorithm.title}" in printed.sections[entry["section"]].split("\n")[entry["line"] - 1]


def test_a_proposal_stands_beside_the_printed_pin(printed):
    document = Document.of(Source("proposal.bs", PROPOSAL_FILE.read_text("utf-8")))
    assert document.text == printed.text
    assert document.place(document.written.by_name["MLGraphBuilder.spaceToDepth"].span)["section"] == PROPOSAL


def test_an_edit_of_a_section_that_is_not_there_is_refused(printed):
    with pytest.raises(UnusableInput, match="no section #gone"):
        printed.edited({"gone": ""})
