"""Each edit is a proposal that replaces one algorithm, table or piece of IDL of the pin."""

import json
import math

import pytest

from benchmarks.history import named, replays
from tests.support import PROPOSAL, run_command
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec, pinned_model
from webnn_generator.syntax.printer.idl import print_definition
from webnn_generator.syntax.printer.steps import print_algorithm
from webnn_spec.analysis.footprints import edited_operations
from webnn_spec.diff.comparison import compare
from webnn_spec.diff.formats import as_document, as_json
from webnn_spec.rendering.formats import render

THROW = "[=exception/throw=] a {{TypeError}}."
PIN = open_spec()


def steps_of(name):
    return print_algorithm(pinned_model().by_name[name])


def proposal(text, find="", replacement=""):
    assert find in text
    return parse_spec(Source("edit.bs", text.replace(find, replacement, 1)))


def with_step(name, before, step):
    """The pin, with a step before the one that starts with these words."""
    return proposal(steps_of(name), f"    1. {before}", f"    1. {step}\n    1. {before}")


def softmax_with(step):
    return with_step("MLGraphBuilder.softmax", "*Make", step)


def test_rewording_is_identical():
    report = compare(PIN, proposal(steps_of("MLGraphBuilder.softmax"), "*Make graph", "*Make the graph's"))
    assert (report.verdict, report.calls) == ("identical", 0)


@pytest.mark.slow
def test_a_check_that_never_fails_changes_nothing_and_is_pointed_out():
    report = compare(PIN, softmax_with(f"If |input|'s [=MLOperand/rank=] is 0, then {THROW}"))
    assert (report.verdict, [found.operation for found in report.comparisons]) == (
        "no-difference-found",
        ["MLGraphBuilder.softmax"],
    )
    assert report.comparisons[0].proof.result == "same"
    text = render(as_document(report), "text")
    assert "not examined  line 9: this new step can never take effect: step 4 has already" in text


def test_a_change_has_its_smallest_witness_and_its_step():
    new = softmax_with(f"If |input|'s [=MLOperand/shape=][|axis|] is greater than 1000, then {THROW}")
    (change,) = compare(PIN, new).changes
    assert (change.kind, change.new) == ("rejected", {"error": "TypeError"})
    assert math.prod(change.witness["inputs"]["input"]["shape"]) == 1001
    ((side, file, text),) = [(cause.side, cause.file, cause.text) for cause in change.causes]
    assert (side, file, "greater than 1000" in text) == ("new", "edit.bs", True)
    assert replays(change, PIN, new)
    assert [change.kind for change in compare(new, PIN).changes] == ["accepted"]


def test_an_unparsed_step_is_never_a_change():
    report = as_json(compare(PIN, softmax_with("Wobble |input|.")))
    assert report["changes"] == []
    ((operation, reason),) = [entry.values() for entry in report["not_compared"]]
    assert (operation, reason.startswith("edit.bs:")) == ("softmax", True)


def test_a_new_slip_is_a_change():
    new = softmax_with(f"If |size| is 0, then {THROW}")
    assert [change.kind for change in compare(PIN, new).changes] == ["stuck"]


def test_a_change_is_found_behind_a_slip_of_both_sides():
    slip = f'If |label| is "never", then {THROW}'
    old, new = softmax_with(slip), softmax_with(f"{slip}\n    1. If |axis| is 1, then {THROW}")
    (change,) = compare(old, new).changes
    assert (change.kind, change.assumptions) == ("rejected", ("label means options.label",))
    assert "answered" not in [c.kind for c in compare(old.with_errata([]), new.with_errata([])).changes]


def test_a_default_changes_values():
    options = print_definition(pinned_model().index.dictionaries["MLEluOptions"])
    new = proposal(f"<script type=idl>\n{options}\n</script>", "alpha = 1", "alpha = 2")
    report = compare(PIN, new)
    (change,) = report.changes
    assert (change.kind, [found.name for found in report.declarations]) == ("value", ["MLEluOptions.alpha"])
    assert replays(change, PIN, new)


def test_a_changed_argument_is_an_effect():
    new = with_step("MLGraphBuilder.softmax", "Return", "[=list/Append=] 1 to |input|'s [=MLOperand/shape=].")
    (change,) = compare(PIN, new).changes
    assert (change.kind, replays(change, PIN, new)) == ("effect", True)


def test_a_shared_algorithm_names_all_that_it_reaches():
    name = "MLGraphBuilder/create an argMin/argMax operation"
    report = compare(PIN, with_step(name, "*Make", f"If |axis| is 1, then {THROW}"))
    assert as_json(report)["algorithms"] == [{"name": name, "operations": ["argMin", "argMax"]}]
    assert named(report) == {"argMin", "argMax"}
    assert "argMin now refuses a call that it accepted (also argMax)" in render(as_document(report), "text")


def test_a_wrong_argument_changes_its_caller_and_not_the_helper():
    new = proposal(steps_of("MLGraphBuilder.slice"), "given |outputDesc|.", "given |input|.")
    report = compare(PIN, new)
    assert [found.operation for found in report.comparisons] == ["MLGraphBuilder.slice"]
    (change,) = report.changes
    assert change.kind == "stuck"
    assert {cause.algorithm for cause in change.causes if cause.side == "old"} == {"MLGraphBuilder.slice"}


def test_a_fix_shows_even_though_its_erratum_still_matches():
    check = (
        f"If [=MLOperandDescriptor/checking dimensions=] given |outputDescriptor| returns false, then {THROW}"
    )
    step = check.replace("returns false", "is false")
    report = compare(PIN, with_step("MLGraphBuilder.expand", "*Make", step))
    assert (report.errata.partly_fixed, named(report)) == (("output-size",), {"expand"})


@pytest.mark.slow
def test_an_insertion_stays_beside_a_step_that_was_edited():
    (match,) = [match for match in PIN.corrected.matches if match.erratum.id == "gemm-foreign-c"]
    lines = steps_of("MLGraphBuilder.gemm").split("\n")
    anchor = next(line for line in lines if "validating operand" in line)
    new = proposal(
        "\n".join(lines), anchor, anchor.replace("{{TypeError}}", '"{{DataError}}" {{DOMException}}')
    )
    report = compare(PIN, new)
    assert match.erratum.id in new.corrected.stale
    assert match.erratum.id in report.errata.applied
    assert [(change.kind, change.old) for change in report.changes] == [("error", {"error": "TypeError"})]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "find", "replacement", "kind", "call"),
    [
        ("MLContext.writeTensor", "/writable}} is", "/readable}} is", "accepted", "writeTensor(readableOnly"),
        (
            "MLTensor.destroy",
            "[[isDestroyed]]}} to true",
            "[[isDestroyed]]}} to false",
            "effect",
            "destroy()",
        ),
        ("MLGraphBuilder.build", "[[hasBuilt]]}} to true", "[[hasBuilt]]}} to false", "accepted", "build("),
    ],
)
def test_other_methods_are_compared_by_programs(algorithm, find, replacement, kind, call):
    text = steps_of(algorithm)
    report = compare(proposal(text), proposal(text, find, replacement), only=[algorithm.partition(".")[2]])
    (change, *_) = [found for found in report.changes if (found.operation, found.kind) == (algorithm, kind)]
    assert call in change.call
    assert replays(change, proposal(text), proposal(text, find, replacement))
    assert change.javascript.startswith("const context = await navigator.ml.createContext();")


def test_text_from_the_spec_stays_text():
    hostile = '"``` &lt;img src=x&gt; @someone %0A::error::\x1b[2J"'
    report = compare(
        PIN, softmax_with(f"If |options|.{{{{MLOperatorOptions/label}}}} is not {hostile}, then {THROW}")
    )
    assert "img src" in render(as_document(report), "text")
    text, markdown, github = (render(as_document(report), form) for form in ("text", "markdown", "github"))
    assert "\x1b" not in text + markdown + github
    assert not any(live in markdown for live in (" <img", "@someone"))
    assert [line[:8] for line in github.split("\n")] == ["::notice", "::notice", "Differen"]


def test_the_command_reports_a_new_operator(capsys, tmp_path):
    arguments = ["diff", PROPOSAL, "--format", "json", "--summary", tmp_path / "summary.md"]
    status, output, _ = run_command(capsys, *arguments)
    changes = {change["operation"]: change for change in json.loads(output)["changes"]}
    assert (status, changes.keys()) == (1, {"spaceToDepth", "opSupportLimits"})
    assert (changes["spaceToDepth"]["old"], "outputs" in changes["spaceToDepth"]["new"]) == (
        {"error": "TypeError"},
        True,
    )
    assert changes["opSupportLimits"]["new"] == {"members": ["spaceToDepth"]}
    assert "**spaceToDepth is new**" in (tmp_path / "summary.md").read_text("utf-8")


@pytest.mark.parametrize(
    "arguments", [["absent.bs"], [PROPOSAL, "--only", "nothing"], [PROPOSAL, "--effort", "0"]]
)
def test_a_wrong_call_gets_one_line(capsys, arguments):
    status, output, errors = run_command(capsys, "diff", *arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)


def test_an_erratum_is_not_fixed_by_refusing_valid_calls_along_with_its_witness():
    refusing = with_step(
        "MLGraphBuilder.tile", "*Make", f"If |input|'s [=MLOperand/rank=] is not 0, then {THROW}"
    )
    assert compare(PIN, refusing).errata.fixed == ()


def test_a_value_of_no_known_type_changes_its_caller_and_not_the_helpers_other_callers():
    steps = steps_of("MLGraphBuilder.tile")
    (line,) = (line for line in steps.split("\n") if "Let |outputDescriptor| be" in line)
    edit = proposal(steps, line, "    1. Let |outputDescriptor| be frobbed.")
    assert edited_operations(PIN, edit) == ["MLGraphBuilder.tile"]
