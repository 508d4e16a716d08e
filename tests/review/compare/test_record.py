"""The recorded reports, and how their entries are grouped."""

import pytest

import webnn_ref
from benchmarks.compare import MOST_ENTRIES_FOR_A_CAUSE
from webnn_spec.analysis import evidence
from webnn_spec.compare.report import variants_of, without_crashes
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.site.open_values import open_values

ENTRIES = evidence.recorded_report()["disagreements"]


@pytest.mark.parametrize("name", evidence.RECORDED)
def test_each_entry_is_classed_and_each_class_is_used(name):
    causes = evidence.recorded_causes(name)
    assert [cause.title for cause in causes if cause.label == "unread" or not cause.entries] == []
    assert {cause.label for cause in causes} <= evidence.CLASSES.keys()
    assert len({cause.anchor for cause in causes}) == len(causes)


def test_chromium_has_few_entries_for_each_cause():
    assert len(ENTRIES) <= MOST_ENTRIES_FOR_A_CAUSE * len(evidence.recorded_causes())


@pytest.mark.parametrize("name", evidence.RECORDED)
def test_each_witness_still_holds_on_the_reference(name):
    runner, entries = Runner(webnn_ref), evidence.recorded_report(name)["disagreements"]
    problems = [judge(runner, variant["witness"]) for entry in entries for variant in variants_of(entry)]
    assert problems == [None] * len(problems)


@pytest.mark.parametrize("name", evidence.RECORDED)
def test_no_witness_of_a_crash_is_recorded(name):
    assert without_crashes(evidence.recorded_report(name)) == evidence.recorded_report(name)


def test_each_open_value_has_what_each_implementation_gives():
    results = {choice.id: results for choice, _, results in open_values()}
    browser = evidence.recorded_report()["implementation"]
    assert "Not recorded" not in {each[browser] for each in results.values()}
    assert results["window-of-padding"]["The reference"] == "float32 [1, 1, 1, 3] = -1, -2, 0"


def test_one_cause_is_one_entry_for_all_its_operators():
    (entry,) = (
        entry for entry in ENTRIES if "Strides should not be larger than the padded" in entry["message"]
    )
    assert sorted(entry["operations"]) == ["averagePool2d", "conv2d", "l2Pool2d", "maxPool2d"]
    assert entry["traits"] == ["strides"]


@pytest.mark.parametrize(
    ("erratum", "words"),
    [
        ("pool2d-padding", "does what the correction says"),
        ("cast-uint32-signedness", "does not support the witness"),
        ("no-such-erratum", "No witness of it has been run"),
    ],
)
def test_an_erratum_has_its_evidence(erratum, words):
    assert words in evidence.erratum_sentence(erratum)
