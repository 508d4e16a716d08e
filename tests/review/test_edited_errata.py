"""An edit of a step that an erratum covers: the erratum follows it, or the report says that it cannot."""

import pytest

from tests.generator.support import proposal
from webnn_generator.errata.edits import displaced
from webnn_generator.specs import open_spec
from webnn_generator.syntax.printer.document import print_section
from webnn_spec.check.checker import check
from webnn_spec.diff.comparison import compare
from webnn_spec.diff.formats import as_json, not_compared
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

PIN = open_spec()
SWAP = ("matmul", "« |rowsA|, |colsB| »", "« |colsB|, |rowsA| »")


def edited(operator, old, new):
    text = print_section(PIN.written, PIN.written.by_name[f"MLGraphBuilder.{operator}"].section)
    assert old in text
    return proposal(text.replace(old, new))


@pytest.mark.parametrize(
    ("operator", "old", "new"),
    [
        ("transpose", "|output|", "|result|"),
        ("transpose", "|output|", "|desc|"),
        ("transpose", "|input|", "|x|"),
        ("matmul", "|rowsA|", "|m|"),
        ("gather", "|dimCount|", "|count|"),
    ],
)
def test_an_erratum_follows_a_renamed_variable(operator, old, new):
    spec = edited(operator, old, new)
    assert spec.corrected.stale == {}
    runner = Runner(compile_spec(spec).module)
    own = [erratum for erratum in spec.errata if erratum.id.startswith(operator) and erratum.witness]
    assert own and not any(judge(runner, erratum.witness) for erratum in own)


def test_it_follows_in_a_step_that_has_no_reading(pin_source):
    assert proposal(pin_source.replace("|splits|", "|parts|")).corrected.stale == {}
    text = pin_source.replace("If |splits| [=list/size=]", "If |input| [=list/size=]")
    assert list(proposal(text).corrected.stale) == ["split-count-typo"]


@pytest.mark.slow
def test_a_swap_is_no_renaming_and_diff_shows_what_it_does():
    spec = edited(*SWAP)
    assert list(spec.corrected.stale) == ["matmul-output-shape"]
    report = compare(PIN, spec)
    assert {change.kind for change in report.changes} >= {"shape"}
    (said,) = as_json(report)["errata"]["displaced"]
    assert (said["erratum"], said["merged"]) == ("matmul-output-shape", True)
    assert "« |colsB|, |rowsA| »" in spec.source.text.split("\n")[said["line"] - 1]


@pytest.mark.slow
def test_check_finds_the_swap_and_says_that_it_merged():
    report = check(edited(*SWAP), families=["static", "dynamic"])
    assert "wrong-shape" in {finding.rule for finding in report.findings}
    (gap,) = [gap for gap in report.not_examined if gap.reason == "erratum"]
    assert (gap.algorithm, "merged" in gap.message) == ("MLGraphBuilder.matmul", True)


@pytest.mark.slow
def test_an_edit_of_the_words_at_fault_is_said_at_its_step():
    spec = edited("matmul", "[=list/Append=] « |rowsA|", "[=list/Prepend=] « |rowsA|")
    (erratum,) = [erratum for erratum in spec.errata if erratum.id in spec.corrected.stale]
    found = displaced(erratum, PIN.written, spec.written)
    assert (found.merged, "Prepend" in spec.text_of(found.span)) == (None, True)
    assert found.message in not_compared(compare(PIN, spec))


@pytest.mark.slow
def test_a_fix_in_other_words_is_not_merged():
    fix = "[=list/Append=] |rowsA| to |outputShape|. [=list/Append=] |colsB|"
    report = check(edited("matmul", "[=list/Append=] « |rowsA|, |colsB| »", fix), families=["static"])
    assert (report.findings, [gap for gap in report.not_examined if gap.reason == "erratum"]) == ((), [])


def test_an_idl_member_is_merged_with_a_renamed_argument():
    spec = edited("tile", "> repetitions", "> counts")
    (erratum,) = [erratum for erratum in spec.errata if erratum.id in spec.corrected.stale]
    (change,) = displaced(erratum, PIN.written, spec.written).merged.changes
    assert "sequence<[EnforceRange] unsigned long> counts" in change.text
