"""What an editor is told about a place in the text. Each text is a proposal that amends slice."""

import pytest

from tests.support import run_command
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec, pinned_model
from webnn_generator.syntax.printer.document import print_section
from webnn_generator.syntax.span import Span
from webnn_spec.analysis.regions import region_of
from webnn_spec.editing.fixes import fixes_at
from webnn_spec.editing.hovers import hover_at
from webnn_spec.editing.names import Place, completions, definition_at
from webnn_spec.editing.workspace import Workspace

SLICE = print_section(pinned_model(), "api-mlgraphbuilder-slice")
THROW = "then [=exception/throw=] a {{TypeError}}."
PIN = open_spec()


def with_step(step):
    """After the steps that check the arguments."""
    return SLICE.replace("    1. *Make graph", f"    1. {step}\n    1. *Make graph")


def read(text):
    return Workspace(PIN).read(parse_spec(Source("slice.bs", text)))


def place_of(text, words, offset=0):
    before = text[: text.index(words) + offset]
    spec = read(text).spec
    return Place(spec, before.count("\n") + 1, len(before.rpartition("\n")[2]), in_proposal=True)


def words_in(text, region):
    return text.split("\n")[region.line - 1][region.start : region.end]


def applied(text, fix):
    starts = [0, *(n + 1 for n, sign in enumerate(text) if sign == "\n")]
    start, end = (
        starts[fix.region.line - 1] + fix.region.start,
        starts[fix.region.end_line - 1] + fix.region.end,
    )
    return text[:start] + fix.text + text[end:]


@pytest.mark.parametrize(
    ("right", "wrong", "marked"),
    [
        ("If |inputShape|[0] is 7", "If |inputShap|[0] is 7", "|inputShap|"),
        ("If |input|'s [=MLOperand/rank=] is 7", "If |input|'s [=MLOperand/rnak=] is 7", "rnak"),
        ("If |input|'s [=MLOperand/rank=] is 7", "If |input| [=MLOperand/rank=] is 7", "is"),
        (
            "If |options|.{{MLSliceOptions/strides}} [=map/exists=]",
            "If |options|.{{MLSliceOptions/stride}} [=map/exists=]",
            "stride",
        ),
        ("If |inputShape|[0] is greater than 7", "If |inputShape|[0] is graeter than 7", "graeter"),
    ],
)
def test_a_typo_is_marked_and_its_first_fix_undoes_it(right, wrong, marked):
    text = with_step(f"{wrong}, {THROW}")
    report = read(text)
    (finding,) = report.findings
    assert words_in(text, region_of(report.spec, finding.span, finding.names)) == marked
    assert applied(text, fixes_at(report.spec, report.findings, finding.span)[0]) == with_step(
        f"{right}, {THROW}"
    )


def test_a_wording_is_offered_with_the_steps_own_variables():
    text = with_step("[=list/Append=] |inputRank| onto the back of |inputShape|.")
    report = read(text)
    (fix,) = fixes_at(report.spec, report.findings, report.findings[0].span)
    assert fix.text == "[=list/Append=] |inputRank| to |inputShape|."


def test_no_wording_is_offered_that_means_something_else():
    report = read(with_step("Wobble |inputShape| gently."))
    assert fixes_at(report.spec, report.findings, report.findings[0].span) == []


def test_an_erratums_correction_is_offered_at_its_step():
    spec = read(SLICE).spec
    (match,) = spec.matches_of("slice-builder-argument")
    (fix,) = fixes_at(spec, [], match.target.span)
    assert read(applied(SLICE, fix)).spec.fates["slice-builder-argument"].state == "unneeded"
    assert fixes_at(spec, [], Span(1, 1, 0, True)) == []


def test_a_step_is_told_with_its_pronouns_resolved_and_its_python():
    text = with_step(f"If |starts| is not empty and its [=list/size=] is 3, {THROW}")
    hover = hover_at(place_of(text, "and its"))
    assert "starts's size is equal to 3" in hover.paragraphs[0]
    assert "len(starts) == 3" in hover.python and "output" not in hover.python


def test_a_variable_is_told_with_its_type_and_its_step():
    text = with_step(f"If |inputShape|[0] is 7, {THROW}")
    place = place_of(text, "|inputShape|[0] is 7", 2)
    definition = definition_at(place)
    algorithm = place.spec.written.by_name["MLGraphBuilder.slice"]
    (step,) = (step for step in algorithm.all_steps() if step.span.line == definition.line)
    assert hover_at(place).paragraphs[0] == f"inputShape is a list of numbers: set in step {step.number}."
    assert "Let |inputShape| be" in text.split("\n")[definition.line - 1]
    assert words_in(text, definition) == "|inputShape|"


@pytest.mark.parametrize(
    ("typed", "offered", "not_offered"),
    [
        ("If |inp", "|inputShape|", "|operator|"),
        ("If |input|'s [=", "[=MLOperand/rank=]", "|input|"),
        ("If |options|.{{", "{{MLOperatorOptions/label}}", "{{MLEluOptions/alpha}}"),
        ("If |input|.{{ML", "{{MLOperand/[[builder]]}}", "{{MLSliceOptions/strides}}"),
    ],
)
def test_completion_offers_what_is_in_scope(typed, offered, not_offered):
    place = place_of(with_step(typed), f"1. {typed}\n", len(f"1. {typed}"))
    found = {one.markup: one for one in completions(place, place.text)}
    assert (offered in found, not_offered in found) == (True, False)
    assert offered.startswith(place.text[found[offered].start : found[offered].end])


def test_a_link_leads_to_its_idl():
    place = place_of(SLICE, "{{MLSliceOptions/strides}}", 3)
    assert "sequence<" in SLICE.split("\n")[definition_at(place).line - 1]


def test_the_text_report_has_a_findings_column_and_the_line_of_what_is_not_examined(tmp_path, capsys):
    path = tmp_path / "slice.bs"
    path.write_text(text := with_step("Let |n| be frobbed."), "utf-8")
    place = place_of(text, "frobbed")
    output = run_command(capsys, "check", path, "--static")[1]
    assert f"{path}:{place.line}:{place.column + 1}: unparsed: " in output
    assert f"not examined: {path}:{place.line}: step 11 of " in output
