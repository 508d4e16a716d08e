"""An edit of a step that an erratum covers: the erratum follows it, or the report says that it cannot."""

import json
import re

import pytest

from tests.generator.support import proposal
from tests.review.playground.test_session import new_session
from tests.support import run_command
from webnn_generator.errata.edits import displaced
from webnn_generator.errata.erratum import read_erratum
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec
from webnn_generator.syntax.printer.document import print_section
from webnn_spec import load
from webnn_spec.analysis.errata import settled
from webnn_spec.check.checker import check
from webnn_spec.diff.comparison import compare
from webnn_spec.diff.formats import as_json, not_compared
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.playground.document import Document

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


def test_an_erratum_follows_its_step_when_another_is_added_beside_it():
    spec = edited(
        "matmul",
        "1. [=list/Append=] « |rowsA|, |colsB| »",
        "1. Let |n| be 1.\n        1. [=list/Append=] « |rowsA|, |n| »",
    )
    (match,) = settled(spec).matches_of("matmul-output-shape")
    assert "|rowsA|, |n|" in match.change.text


def test_a_stored_erratum_keeps_the_witnesses_of_its_former_ids():
    change = '[[change]]\nalgorithm = "a"\ndelete = "0"\n'
    stored = (
        f'format = 1\nreason = ""\n{change}[formerly]\na = \'{{"calls": [1]}}\'\nb = \'{{"calls": [2]}}\''
    )
    assert read_erratum("c", stored).witnesses == ({"calls": [1]}, {"calls": [2]})


# Each is an operator, its edits, and the erratum that they bear on.
INVERTED = "clamp", [("is greater than", "is less than")], "clamp-default-bounds"
HALF_FIXED = "clamp", [("if given, or Infinity", "if given, or -Infinity")], "clamp-default-bounds"
FIXED_AND_BROKEN = (
    "concat",
    [("|inputs| [=list/size=]", "|inputs|'s [=list/size=]"), ("the sum of |desc|", "the product of |desc|")],
    "concat-count-typo",
)
SWAPPED = "matmul", [SWAP[1:]], "matmul-output-shape"
EXAMPLES = pytest.mark.parametrize(
    ("example", "fate", "kind"),
    [
        (INVERTED, "applied", "rejected"),
        (HALF_FIXED, "partly_fixed", None),
        (FIXED_AND_BROKEN, "fixed", "shape"),
        (SWAPPED, "applied", "shape"),
    ],
    ids=["inverted", "half fixed", "fixed and broken", "swapped"],
)


def with_edits(text, example):
    operator, edits, _ = example
    start = text.index(f"{{#api-mlgraphbuilder-{operator}}}")
    for old, new in edits:
        at = text.index(old, start)
        text = text[:at] + new + text[at + len(old) :]
    return text


@pytest.mark.slow
@EXAMPLES
def test_every_command_takes_an_edited_text_the_same_way(pin_source, tmp_path, capsys, example, fate, kind):
    operator, _, erratum = example
    path, cases = tmp_path / "index.bs", tmp_path / "cases.json"
    path.write_text(with_edits(pin_source, example), "utf-8")

    def answer(*arguments):
        return json.loads(run_command(capsys, *arguments, "--format", "json")[1])

    def run(case):
        cases.write_text(json.dumps({"name": "witness"} | case), "utf-8")
        return answer("run", cases, "--spec", path)["passed"]

    diff = answer("diff", path)
    assert erratum in diff["errata"][fate]
    assert (erratum in diff["errata"]["fixed"], diff["not_compared"]) == (fate == "fixed", [])
    assert kind in [change["kind"] for change in diff["changes"]] if kind else diff["changes"] == []
    assert all(run(change["witness"] | {"expect": change["new"]}) for change in diff["changes"])
    (listed,) = answer("errata", path, "--only", erratum)["errata"]
    assert (bool(listed["stale"]), bool(listed["changes"])) == (fate == "fixed", fate != "fixed")
    findings = [f for f in answer("check", path, "--only", operator)["findings"] if not f["erratum"]]
    assert bool(findings) == bool(kind)
    assert not any(run(finding["witness"]) for finding in findings if finding["witness"])
    if not kind:
        assert run(listed["witness"])


@pytest.mark.slow
@EXAMPLES
def test_the_playground_runs_what_it_reviews(pin_source, example, fate, kind):
    operator, _, erratum = example
    document, section = Document.of(Source("index.bs", pin_source)), f"api-mlgraphbuilder-{operator}"
    session = new_session(document)
    reading = session("edit", edits={section: with_edits(document.sections[section], example)}, off=[])
    assert [(e["id"], e["isFixed"]) for e in reading["lapsed"]] == [(erratum, True)] * (fate == "fixed")
    diff = session("diff")
    assert diff["gaps"] == []
    assert kind in [change["kind"] for change in diff["changes"]] if kind else diff["changes"] == []
    runner = Runner(session.session._draft.reference(operator).module)
    for change in compare(PIN, session.session._draft.spec).changes:
        assert runner.observe(change.witness) == change.new


def test_an_erratum_is_left_out_of_a_text_that_lacks_a_term_which_it_uses(pin_source):
    text = re.sub(r"creat(e|ing)(?= an \W*MLOperandDescriptor)", r"mak\1", pin_source)
    assert "does not define" in parse_spec(Source("old.bs", text)).corrected.stale["copy-operand-descriptor"]


def test_a_merge_that_would_break_the_step_is_not_made(shared):
    """There, slice copies its input, and copying takes no builder."""
    webnn = load(shared / "spec/revisions/2025-02-26-658d493.bs")
    builder = webnn.MLGraphBuilder(webnn.ml.create_context())
    assert builder.slice(builder.input("x", data_type="float32", shape=[5]), [0], [2]).shape == (5,)
