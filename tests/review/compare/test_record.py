"""The recorded report of Chromium, and how its entries are grouped."""

import pytest

import webnn_ref
from webnn_spec.analysis import evidence
from webnn_spec.compare.report import variants_of
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

ENTRIES = evidence.recorded_report()["disagreements"]


def test_each_entry_is_classed_and_each_class_is_used():
    causes = evidence.recorded_causes()
    assert [cause.title for cause in causes if cause.label == "unread" or not cause.entries] == []
    assert {cause.label for cause in causes} <= evidence.CLASSES.keys()
    assert len({cause.anchor for cause in causes}) == len(causes)
    assert len(ENTRIES) <= 60


def test_each_witness_still_holds_on_the_reference():
    runner = Runner(webnn_ref)
    problems = [judge(runner, variant["witness"]) for entry in ENTRIES for variant in variants_of(entry)]
    assert problems == [None] * len(problems)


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
