"""A finding that an edit brings in stands at that edit, once."""

import pytest

from tests.review.check.samples import SOUND, replaced, spec_of, with_helper, with_steps, without_line
from tests.support import PROPOSAL_KERNELS
from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec
from webnn_spec.check.checker import check

WITH_HELPER = with_helper(
    "To <dfn>measure a block</dfn> given |side|, perform the following steps.",
    "Let |length| be |side|.",
    "Let |area| be |length| * |side|.",
    "Return |area|.",
    text=replaced(
        "|channels| * |blockSize| * |blockSize|",
        "|channels| * (the result of [=measuring a block=] given |blockSize|)",
    ),
)


def findings(text, base):
    return check(spec_of(text), base=spec_of(base), kernels=PROPOSAL_KERNELS).findings


def line_of(finding, text):
    return text.split("\n")[finding.span.line - 1]


@pytest.mark.slow
def test_a_wrong_value_is_blamed_on_the_edit_and_not_on_the_step_that_uses_it():
    text = replaced("|length| be |side|", "|length| be |side| + 1", WITH_HELPER)
    (finding,) = findings(text, WITH_HELPER)
    assert (finding.rule, line_of(finding, text)) == ("wrong-shape", "    1. Let |length| be |side| + 1.")
    assert finding.related


def test_a_removed_check_is_reported_where_it_stood():
    text = without_line("If |blockSize| is 0")
    (finding,) = findings(text, SOUND)
    assert "If |blockSize| is 0" in line_of(finding, SOUND)


@pytest.mark.slow
def test_without_a_base_the_pin_shows_what_was_edited(pin_source):
    text = replaced("the maximum of |sizeA| and |sizeB|", "the minimum of |sizeA| and |sizeB|", pin_source)
    (finding,) = check(parse_spec(Source("index.bs", text)), only=["add", "matmul"]).findings
    assert "the minimum of" in line_of(finding, text)
    assert set(finding.operations) == {"add", "matmul"}


@pytest.mark.slow
def test_a_size_that_is_not_whole_is_found_behind_the_erratum_that_refuses_it(pin_source):
    text = replaced("floor(|inputSliceSize| / |stride|)", "(|inputSliceSize| / |stride|)", pin_source)
    base, spec = (parse_spec(Source("index.bs", one)) for one in (pin_source, text))
    (finding,) = check(spec, base=base, families=["dynamic"]).findings
    assert (finding.rule, finding.rating.severity) == ("invalid-output", "major")
    assert "(|inputSliceSize| / |stride|)" in line_of(finding, text)
    assert finding.witness["expect"]["outputs"]["y"]["shape"] == [1]


@pytest.mark.slow
def test_without_a_kernel_too_it_stands_at_the_step_that_works_it_out():
    text = with_steps(
        "Let |half| be |depth| / 2.",
        "Set |outputShape|[0] to |half|.",
        "[=list/Append=] 1 to |outputShape|.",
    )
    found = [f for f in check(spec_of(text), families=["dynamic"]).findings if f.rule == "invalid-output"]
    assert [line_of(finding, text) for finding in found] == ["    1. Let |half| be |depth| / 2."]


@pytest.mark.parametrize("name", ["MLSpaceToDepthOptions", "MLInputOperandLayout"])
def test_a_misspelt_type_is_named_and_stops_nothing(name):
    text = replaced(f"{name} {'options' if 'Options' in name else 'layout'} =", f"{name[:-1]} x =")
    findings = check(spec_of(text)).findings
    messages = [one.message for finding in findings for one in (finding, *finding.consequences)]
    assert f"the IDL defines no {name[:-1]}; did you mean {name}?" in messages


@pytest.mark.slow
def test_one_operation_gets_the_same_report_from_two_cores():
    spec = spec_of(with_steps("Let |spare| be |depth| / 0.", "If |depth| is frobbed, then return |input|."))
    alone, together = (check(spec, workers=workers) for workers in (1, 2))
    assert {finding.rule for finding in alone.findings} >= {"stuck", "unparsed"}
    assert (alone.findings, set(alone.not_examined)) == (together.findings, set(together.not_examined))


def test_a_default_that_its_enum_lacks_is_found_and_stops_nothing():
    findings = check(spec_of(replaced('layout = "nchw"', 'layout = "nchx"'))).findings
    assert 'the default "nchx" of layout is no value of MLInputOperandLayout' in [f.message for f in findings]
