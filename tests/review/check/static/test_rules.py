"""Each static rule finds its defect, at its line and once, and lets the sound forms near it pass."""

import re

import pytest

from tests.review.check.samples import (
    THROW,
    only_finding,
    replaced,
    spec_of,
    static_findings,
    with_steps,
)
from tests.review.check.static.defects import DEFECTS, FLOAT32, SOUND_FORMS, USE, WITH_BIAS
from webnn_generator.specs import pinned_model
from webnn_generator.syntax.printer.document import print_section
from webnn_spec.check.checker import check
from webnn_spec.check.static import RULES


@pytest.mark.parametrize(("text", "rule", "at", "says"), DEFECTS, ids=[defect[1] for defect in DEFECTS])
def test_a_defect_is_found_once_at_its_line(text, rule, at, says):
    assert says in only_finding(text, rule, at).message


@pytest.mark.parametrize("text", SOUND_FORMS.values(), ids=SOUND_FORMS)
def test_sound_text_has_no_finding(text):
    assert static_findings(text) == ()


def test_every_rule_has_a_defect_here():
    assert {defect[1] for defect in DEFECTS} == set(RULES)


def test_an_operand_among_the_options_is_missed_everywhere():
    messages = {finding.rule: finding.message for finding in static_findings(WITH_BIAS)}
    assert messages.keys() == {"missing-check", "not-wired", "table-mismatch", "idl-mismatch"}
    assert all("bias" in message for message in messages.values())


def test_a_step_with_no_reading_hides_no_other_defect_and_invents_none():
    text = replaced("with [=this=] and |input| returns", "with [=this=] |input| returns")
    text = replaced("given |blockSize| and |options|", "given |options|", text)
    assert [finding.rule for finding in static_findings(text)] == ["unparsed", "not-wired"]


def test_a_name_that_is_read_twice_is_one_finding_with_both_places():
    text = with_steps(USE, f"If |n| is 8, {THROW}")
    finding = only_finding(text, "undefined-name", "|n| is 7")
    assert [place.span.line for place in finding.related] == [finding.span.line + 1]


def test_values_that_double_at_each_step_do_not_blow_up():
    steps = [f"Let |n{count + 1}| be |n{count}| + |n{count}|." for count in range(40)]
    assert static_findings(with_steps("Let |n0| be |depth|.", *steps, f"If |n40| is 7, {THROW}")) == ()


def test_a_gap_hides_a_missing_check_only_if_it_could_be_that_check():
    making = replaced('[=operator=] for the "spaceToDepth" operation', "[=operator=] of a kind", WITH_BIAS)
    assert "missing-check" in [finding.rule for finding in static_findings(making)]
    checking = with_steps(f"If bias is somehow amiss, {THROW}", text=WITH_BIAS)
    assert "missing-check" not in [finding.rule for finding in static_findings(checking)]


@pytest.mark.slow
def test_a_limit_that_no_step_enforces_is_found_by_the_search():
    section = print_section(pinned_model(), pinned_model().by_name["MLGraphBuilder.prelu"].section)
    listed = 'If |slope|\'s [=MLOperand/dataType=] is {{MLOperandDataType/"uint8"}}, ' + THROW
    for text in (
        re.sub(r"If .*\|slope\|.*dataType.*", listed, section),
        replaced("[=/any data type|any=]", FLOAT32),
    ):
        findings = check(spec_of(text), workers=1).findings
        assert {"beyond-table", "not-computable"} & {finding.rule for finding in findings if finding.witness}
