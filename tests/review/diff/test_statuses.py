"""Every changed line has a status, and none is `same` without evidence."""

import json

import pytest

from benchmarks.edits import Trials
from tests.support import run_command
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec
from webnn_generator.syntax.printer.document import print_document
from webnn_spec.diff.comparison import compare
from webnn_spec.diff.formats import as_document, as_json, prose_lines, verdict
from webnn_spec.rendering.formats import render
from webnn_spec.search.haste import searching_with

ELU = "{#api-mlgraphbuilder-elu}"
THROW = "then [=exception/throw=] a {{TypeError}}."
FORMULA = """Its formula is `x + alpha`,
for each element.
<pre highlight=js>
function f(a, b) {
  return g(a, 'x y', b);
}
</pre>"""


@pytest.fixture(scope="module")
def text():
    """The printed pin, with a paragraph of prose."""
    printed = print_document(open_spec().written)
    at = printed.index("\n", printed.index(ELU))
    return f"{printed[:at]}\n\n{FORMULA}\n{printed[at:]}"


def spec_of(text):
    return parse_spec(Source("index.bs", text))


def with_edits(text, *edits, after=ELU):
    """The text, and the line of each edit in it. Later edits must stand further down."""
    lines = []
    for old, new in edits:
        at = text.index(old, text.index(after))
        text = text[:at] + new + text[at + len(old) :]
        lines.append(text.count("\n", 0, at) + 1)
    return text, lines


def reviewed(text, *edits, after=ELU, **options):
    """The report, and the status of each edit's first line."""
    new, lines = with_edits(text, *edits, after=after)
    with searching_with(0.05):
        report = compare(spec_of(text), spec_of(new), **options)
    status = {n: e.status for e in report.edits for n in range(e.span.line, e.span.end_line + 1)}
    return report, [status.get(line) for line in lines]


def test_layout_alone_is_quiet(text):
    report, statuses = reviewed(
        text, (",\nfor each", ", for\neach"), ("Return |output|.", "Return  |output|.  ")
    )
    assert statuses == ["same", "same"]
    assert render(as_document(report), "text") == "Identical after parsing."


def test_a_changed_formula_is_listed_and_withholds_the_assurance(text):
    report, statuses = reviewed(
        text, ("x + alpha", "x - alpha"), ("1. Return", "1. Let |unused| be 1.\n    1. Return")
    )
    assert statuses == ["prose", "same"]
    ((section, _, old, new),) = [entry.values() for entry in as_json(report)["prose"]]
    assert (section, "x + alpha" in old, "x - alpha" in new) == ("api-mlgraphbuilder-elu", True, True)
    assert verdict(report) == "For a person to judge: 1 line."


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("1. Return", f"1. If |input|'s [=MLOperand/rank=] is 2, {THROW}\n    1. Return", "different"),
        ("1. Return", "1. Wobble |input|.\n    1. Return", "not-examined"),
        ("alpha = 1", "alpha = 2", "different"),
        ("{{MLOperand/[[operator]]}}", "{{MLTensor/[[operator]]}}", "not-examined"),
        ("MLOperand elu(", "[SecureContext] MLOperand elu(", "not-examined"),
        ("1. Return |output|.", "1. Return |output|.\n\n    Note: It is new.", None),
    ],
)
def test_each_kind_of_edit(text, old, new, status):
    report, statuses = reviewed(text, (old, new), only=["elu"])
    assert statuses == [status]
    assert "same" not in {
        edit.status for edit in report.edits if edit.reason != "only layout or comments changed"
    }
    assert report.is_complete == (status != "not-examined")


def test_a_deletion_has_the_line_that_follows_it(text):
    step = next(line for line in text[text.index(ELU) :].split("\n") if "validating operand" in line)
    report, statuses = reviewed(text, (f"{step}\n", ""))
    assert (statuses, len(report.edits)) == (["different"], 1)


def test_a_line_that_hides_a_step_has_the_status_of_that_step(text):
    step = next(line for line in text[text.index(ELU) :].split("\n") if "validating operand" in line)
    assert reviewed(text, (step, f"<!--\n{step}\n-->"))[1] == ["different"]


def test_a_step_under_one_that_an_erratum_replaces_is_not_examined(text):
    spec = spec_of(text)
    (match,) = spec.matches_of("resample2d-ignored-scales")
    step = spec.text_of(match.target.span)
    report, _ = reviewed(
        text, (step, f"{step}\n        1. If 1 is 1, {THROW}"), after="{#api-mlgraphbuilder-resample2d"
    )
    assert [(edit.status, "erratum" in edit.reason) for edit in report.edits] == [("not-examined", True)]


@pytest.mark.parametrize(("flags", "exit_status"), [(["--only", "elu"], 0), ([], 1)])
def test_strict_fails_on_what_is_not_examined_unless_a_flag_asked(text, tmp_path, capsys, flags, exit_status):
    edit = "    1. ", f"    1. If |outputs| {'is not empty' if flags else 'wobbles'}, {THROW}\n    1. "
    new, lines = with_edits(text, edit, after="{#api-mlgraphbuilder-build}")
    (tmp_path / "old.bs").write_text(text, "utf-8")
    (tmp_path / "new.bs").write_text(new, "utf-8")
    arguments = ["diff", tmp_path / "old.bs", tmp_path / "new.bs", "--strict", "--format", "json", *flags]
    status, output, _ = run_command(capsys, *arguments)
    (entry,), errata = json.loads(output)["edits"], json.loads(output)["errata"]
    assert (status, entry["line"], entry["status"], errata["fixed"]) == (
        exit_status,
        lines[0],
        "not-examined",
        [],
    )


def test_the_stored_pin_knows_which_lines_changed(pin_source):
    new, lines = with_edits(pin_source, ("+ alpha *", "- alpha *"), ("Return |output|.", "Return  |output|."))
    report = compare(open_spec(), spec_of(new.replace("\n", "\r\n")))
    assert [(edit.span.line, edit.status) for edit in report.edits] == list(
        zip(lines, ["prose", "same"], strict=True)
    )


@pytest.mark.slow
def test_no_known_fault_is_called_the_same(shared, pin_source):
    faults, trials = json.loads((shared / "faults/edits.json").read_bytes()), Trials(pin_source)
    assured = []
    for fault in (fault for group in faults.values() for fault in group):
        lines = pin_source.split("\n")
        for edit in (fault, *fault.get("also", ())):
            lines[edit["line"] - 1] = lines[edit["line"] - 1].replace(edit["find"], edit["replace"], 1)
        assured += [fault["id"]] * all(edit.status == "same" for edit in trials.statuses("\n".join(lines)))
    assert assured == []


@pytest.mark.slow
def test_random_edits_are_all_accounted_for(pin_source):
    trials = Trials(pin_source)
    assert [problem for seed in range(30) for problem in trials.run(seed).problems] == []


def test_neither_of_two_swapped_steps_is_called_the_same(text):
    lines = text[text.index(ELU) :].split("\n")
    first = next(line for line in lines if "can not build" in line)
    second = lines[lines.index(first) + 1]
    report, _ = reviewed(text, (f"{first}\n{second}", f"{second}\n{first}"))
    assert {edit.status for edit in report.edits} == {"different"}


def test_a_new_check_that_cannot_fire_is_not_called_the_same(text):
    idle = f"If |input|'s [=MLOperand/rank=] is less than 0, {THROW}\n    1. *Make"
    report, statuses = reviewed(text, ("*Make", idle))
    assert statuses == ["not-examined"] and "can never take effect" in report.edits[0].reason


def test_one_change_of_words_in_several_places_is_listed_once(text):
    text += "\n## More ## {#more}\nA red fox.\n\n## Most ## {#most}\nA red fox.\n"
    (line,) = prose_lines(compare(spec_of(text), spec_of(text.replace("red fox", "grey fox"))))
    assert line.startswith("#more, line ") and '"A red fox." → "A grey fox." (also at ' in line


def test_a_tables_id_is_no_mere_markup(text):
    assert reviewed(text, ('<table id="', '<table id="x'), only=["elu"])[1] != ["prose"]


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("Its formula", "<!-- Formerly:\n    1. Return |input|.\n-->\nIts formula", "same"),
        ("Its formula is `x + alpha`,\n", "<!--\nIts formula is `x + alpha`,\n-->\n", "prose"),
        ("Its formula is", "Its <!-- formula --> is", "prose"),
        ("`x + alpha`", "`x + alpha <!-- - 1 -->`", "prose"),
        ("g(a, 'x y', b)", "g(\n    a,\n    'x y',  b\n  )", "same"),
        ("return g(", "return\n  g(", "prose"),
        ("'x y'", "'x  y'", "prose"),
    ],
)
def test_comments_and_the_wrapping_of_scripts_are_layout(text, old, new, status):
    assert reviewed(text, (old, new))[1] == [status]


def test_prose_is_listed_under_an_html_heading_and_markup_by_its_changed_names(text):
    text += '\n<h2 id="changes">Changes</h2>\nSee <a href="#old">this</a>.\n'
    report = compare(spec_of(text), spec_of(text.replace('"#old"', '"#new"')))
    (line,) = prose_lines(report)
    assert line.startswith("#changes, line ") and line.endswith('in markup: "#old" → "#new"')


@pytest.mark.slow
def test_a_switch_has_the_difference_of_its_arms(text):
    edits = (
        ("MLRoundingType outputShapeRounding", "MLRoundingType mode"),
        ("/outputShapeRounding}}", "/mode}}"),
    )
    _, statuses = reviewed(text, *edits, after="{#api-mlgraphbuilder-pool2d}", only=["maxPool2d"])
    assert statuses == ["different", "different"]


@pytest.mark.slow
def test_a_text_without_data_types_gets_a_status(pin_source):
    broken = spec_of(pin_source.replace("enum MLOperandDataType", "enum other", 1))
    report = compare(spec_of(pin_source), broken, only=["createTensor"])
    assert {edit.status for edit in report.edits} <= {"different", "not-examined"}
    assert report.edits
