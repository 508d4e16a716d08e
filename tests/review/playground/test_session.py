"""The Python that runs in the page, run here natively."""

import json
import re

import pytest

from webnn_generator.parse import document as parsing
from webnn_generator.sources import Source
from webnn_generator.syntax.storage import model_to_json
from webnn_spec.playground.document import Document
from webnn_spec.playground.session import Session
from webnn_spec.playground.stories import stories
from webnn_spec.playground.views import outline
from webnn_spec.rendering.outcomes import outcome_text

SLICE = "api-mlgraphbuilder-slice"


@pytest.fixture(scope="module")
def document():
    return Document.of(None)


def new_session(document):
    session = Session(json.dumps(outline(document)), model_to_json(document.written), lambda *_: None)

    def ask(method, **parameters):
        reply = json.loads(session.handle(method, json.dumps(parameters)))
        return reply.get("value", reply)

    ask.session = session
    return ask


@pytest.fixture(scope="module")
def ask(document):
    return new_session(document)


@pytest.fixture
def edit(ask, document):
    def edit_slice(old, new, off=()):
        assert old in document.sections[SLICE]
        text = document.sections[SLICE].replace(old, new)
        return ask("edit", edits={SLICE: text}, off=off), text.split("\n")

    return edit_slice


def test_only_an_edited_section_is_parsed(document, monkeypatch):
    model = document.written
    document = document.edited(
        {key: f"{text}Not seen before." for key, text in document.sections.items() if text}
    )
    document.__dict__["without_proposal"] = model
    monkeypatch.setenv("WEBNN_SPEC_NO_CACHE", "1")
    parsed, parse = [], parsing._parse_section
    monkeypatch.setattr(
        parsing, "_parse_section", lambda part, *more: parsed.append(part.id) or parse(part, *more)
    )
    reading = new_session(document)("edit", edits={SLICE: document.sections[SLICE] + "\n\nMore."}, off=[])
    assert parsed == [SLICE]
    assert len(reading["entries"]) == len(document.written.algorithms)


def test_a_step_is_tied_to_its_source_and_its_python(ask, edit):
    _, lines = edit("is less than 1", "is less than 7")
    view = ask("view", section=SLICE)
    (link,) = (link for link in view["links"] if link["step"] == "9.5")
    assert "is less than 7" in lines[link["line"] - 1]
    assert view["python"].split("\n")[link["python"][0] - 1].strip() == "if stride < 7:"


def test_an_erratum_is_shown_at_its_step_whether_it_is_on_or_off(ask, edit):
    for off, is_applied in [([], True), (["slice-builder-argument"], False)]:
        _, lines = edit("", "", off)
        view = ask("view", section=SLICE)
        (correction,) = (c for c in view["corrections"] if c["erratum"] == "slice-builder-argument")
        assert "given |outputDesc|" in lines[correction["line"] - 1]
        assert ("(this, output_desc)" in view["python"]) == is_applied


def test_a_step_with_no_reading_is_a_problem_on_its_line(edit):
    reading, lines = edit("is less than 1", "is frobbed")
    (problem,) = reading["problems"]
    assert "frobbed" in problem["message"]
    assert "frobbed" in lines[problem["line"] - 1]


def test_broken_idl_is_placed_in_its_section(edit):
    reading, lines = edit("long> strides;", "long> strides strides;")
    (problem,) = reading["problems"]
    assert problem["section"] == SLICE
    assert "strides strides" in lines[problem["line"] - 1]


IDL = "<script type=idl>\npartial interface MLGraphBuilder { MLOperand same(MLOperand input); };\n"
HEADING = "<summary>The <dfn method for=MLGraphBuilder>same(|input|)</dfn> method steps are:</summary>\n"


@pytest.mark.parametrize(
    ("typed", "missing"),
    [
        ("### same ###\nIt gives", []),
        ("<script type=idl>\ndictionary MLSameOptions {};", ["script"]),
        (IDL, ["script"]),
        (f"{IDL}</script>\n<div>\n<table>\n<tr><td>", ["table", "div"]),
    ],
)
def test_a_proposal_is_read_while_it_is_typed(ask, typed, missing):
    problems = ask("edit", edits={"proposal": typed}, off=[])["problems"]
    assert [problem["message"] for problem in problems] == [
        f"this still needs its </{tag}>" for tag in missing
    ]


def test_steps_that_do_not_return_yet_have_a_call_to_trace(ask):
    steps = "1. If |input|'s [=MLOperand/rank=] is not 3, then throw a {{TypeError}}.\n1. Let |n| be |inptu|."
    typed = f"{IDL}</script>\n<details open algorithm>\n{HEADING}{steps}"
    problems = ask("edit", edits={"proposal": typed}, off=[])["problems"]
    assert problems[0]["message"].endswith("did you mean input?")
    assert re.search(r"shape: \[\d, \d, \d\].*builder.same\(", ask("example", operator="same"), re.DOTALL)


def test_a_file_that_is_no_spec_is_refused_and_the_old_one_stays(ask):
    assert "not a WebNN spec" in ask("open", source={"name": "notes.txt", "text": "Milk, eggs."})["refusal"]
    assert ask("edit", edits={}, off=[])["entries"]


def test_switching_an_erratum_off_is_a_defect_and_a_change(ask):
    ask("edit", edits={}, off=["transpose-output-shape"])
    (finding,) = (f for f in ask("check", entry="transpose")["findings"] if f["rule"] == "wrong-shape")
    assert finding["section"] == "api-mlgraphbuilder-transpose"
    assert "builder.constant(" in finding["witness"]["code"]
    assert {(change["operation"], change["kind"]) for change in ask("diff")["changes"]} == {
        ("transpose", "shape")
    }


@pytest.mark.slow
def test_a_brief_comparison_finds_a_plain_slip_in_fewer_calls(ask, edit):
    edit(" + |outputSizeRoundingExcess|", "")
    brief = ask("diff", briefly="slice")
    assert brief["changes"][0]["kind"] == "shape"
    assert brief["calls"] < 1500


def test_the_printed_pin_is_identical_to_the_pin(ask):
    ask("edit", edits={}, off=[])
    assert ask("diff")["verdict"] == "identical"


def test_every_story_fits_both_printed_and_real_source(document, pin_source):
    real = Document.of(Source("index.bs", pin_source))
    printed_stories, real_stories = stories(document), stories(real)
    assert len(printed_stories) == len(real_stories) == 5
    for ours, theirs in zip(printed_stories, real_stories, strict=True):
        assert any(scene["edits"] or scene["off"] for scene in ours["scenes"])
        for one, other in zip(ours["scenes"], theirs["scenes"], strict=True):
            assert (
                document.edited(one["edits"]).written.algorithms
                == real.edited(other["edits"]).written.algorithms
            )


def test_a_story_whose_steps_are_not_there_is_left_out(document):
    other = document.edited({SLICE: document.sections[SLICE].replace("floor(", "ceil(")})
    assert {s["id"] for s in stories(document)} - {s["id"] for s in stories(other)} == {"slice-strides"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("entry", "old", "new", "said"),
    [
        (
            "MLContext.readTensor(tensor)",
            "[[isDestroyed]]}} is true",
            "[[isDestroyed]]}} is false",
            "readTensor(",
        ),
        ("softmax", '{{MLOperandDataType/"float32"}}, ', "", "allowed data types of input in softmax"),
        ("elu", "given |options|.{{MLEluOptions/alpha}}", "given 2", " = ["),
    ],
    ids=["a tensor's call", "a cell's operator", "both values"],
)
def test_a_change_has_its_call_its_cause_and_both_outcomes(ask, document, entry, old, new, said):
    section = next(found["section"] for found in outline(document)["entries"] if found["name"] == entry)
    assert old in document.sections[section]
    ask("edit", edits={section: document.sections[section].replace(old, new, 1)}, off=[])
    changes = [change for change in ask("diff")["changes"] if said in json.dumps(change)]
    assert any(cause.get("section") == section for cause in changes[0]["causes"])
    assert changes[0]["witness"]["code"] and "" != changes[0]["old"] != changes[0]["new"] != ""


def test_outputs_that_are_alike_are_counted():
    outputs = {f"y{n}": {"dataType": "float32", "shape": [3]} for n in range(8193)}
    assert outcome_text({"outputs": outputs}) == "8,193 × float32[3]"


def test_an_erratum_lapses_only_if_it_cannot_be_merged_with_the_edit(edit):
    assert edit("given |outputDesc|.", "given |input|.")[0]["lapsed"] == []
    (lapsed,) = edit("given |outputDesc|.", "given |input| and |outputDesc|.")[0]["lapsed"]
    assert (lapsed["id"], lapsed["isFixed"]) == ("slice-builder-argument", False)


@pytest.mark.parametrize(
    ("old", "new", "word"),
    [
        ("a {{TypeError}}", "a {{TypeErorr}}", "{{TypeErorr}}"),
        ("<td>0 to 5", "<td>0 too 5", "too"),
        ("long> strides;", "long> strides other;", "other"),
    ],
)
def test_a_problem_has_the_columns_of_its_word(edit, old, new, word):
    reading, lines = edit(old, new)
    problem, *_ = reading["problems"]
    assert lines[problem["line"] - 1][problem["fault"]["from"] : problem["fault"]["to"]] == word


def test_an_unclosed_comment_is_named(edit):
    (problem,) = edit("    1. Return", "<!-- 1. Return")[0]["problems"]
    assert "comment is never closed" in problem["message"]


@pytest.mark.slow
def test_a_cell_without_a_reading_is_not_examined(ask, edit):
    edit("<td>0 to 5", "<td>0 too 5")
    assert "not-examined" in [status["status"] for status in ask("diff")["edits"]]
    assert ask("check", entry="slice")["gaps"]


def test_a_deleted_row_is_among_what_a_file_has_changed(document):
    text = re.sub(r"<tr>\s*<td>\*output\*.*?</tr>", "", document.sections[SLICE], flags=re.DOTALL)
    (changed,) = outline(document.edited({SLICE: text}))["changed"]
    assert (changed["subject"], changed["detail"]) == ("the limits of slice", "the row output is gone")
