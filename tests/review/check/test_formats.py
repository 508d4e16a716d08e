"""Each format says where the finding is, what it is, and how to see it."""

import json
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from tests.review.check.samples import SOUND, spec_of
from webnn_generator.ratings import Rating, Severity, Theme
from webnn_generator.sources import Source
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.formats import render
from webnn_spec.check.formats.sarif import line_hash
from webnn_spec.check.report import Report
from webnn_spec.check.static.dead import DEAD_STEP
from webnn_spec.engine.case_files import parse_cases
from webnn_spec.rendering.markdown import MAX_CHARACTERS

ALGORITHM = "MLGraphBuilder.spaceToDepth"
WITNESS = {
    "name": "witness",
    "inputs": {"x": {"dataType": "float32", "shape": [1, 1, 2, 2]}},
    "calls": [{"method": "spaceToDepth", "arguments": [{"operand": "x"}, 2], "outputs": ["y"]}],
}


@pytest.fixture(scope="module")
def report():
    spec = replace(spec_of(SOUND), source=Source("my specs/a,b.bs", SOUND))
    span = spec.written.by_name[ALGORITHM].step("4").span
    finding = Finding(
        "wrong-shape",
        "<b>{0}</b>\x1b\n::error::x",
        span,
        ALGORITHM,
        "4",
        ("other", "spaceToDepth"),
        "[4]",
        "[2]",
        WITNESS,
        related=(Location(span),),
        rating=Rating(Severity.MAJOR, Theme.RESULTS),
    )
    erratum = Finding(
        "erratum", "a reason", span, erratum="an-id", rating=Rating(Severity.MAJOR, Theme.UNDEFINED)
    )
    known = erratum, DEAD_STEP.at(Location(span), "idle")
    return Report(spec, (finding,), known, (Gap(Reason.LIMIT, "a note"),))


def line_of(report):
    return report.findings[0].span.line


def test_text_reads_like_a_compiler_error(report):
    lines = render(report, "text").split("\n")
    assert all(line.isprintable() for line in lines)
    assert lines[0] == "not examined: a note"
    assert lines[2].startswith(f"my specs/a,b.bs:{line_of(report)}:8: wrong-shape: ")
    details = dict(map(str.strip, line.split(":", 1)) for line in lines[3:12])
    assert (details["severity"], details["text"]) == (
        "major (results)",
        "If blockSize is 0, then throw a TypeError.",
    )
    assert (details["expected"], details["actual"]) == ("[4]", "[2]")
    assert parse_cases(details["case"], "") == [WITNESS]
    assert lines[-1] == "1 new finding (1 major); known: 1 erratum and 1 finding; not all was examined"


def test_text_lists_what_is_known_when_nothing_is_new(report):
    lines = render(replace(report, findings=()), "text").split("\n")
    assert lines[2] == f"my specs/a,b.bs:{line_of(report)}:8: known: an-id: a reason"


@pytest.mark.parametrize("format_", ["text", "json", "sarif", "github", "markdown"])
def test_what_was_not_examined_comes_first(report, format_):
    text = render(report, format_)
    assert text.index("a note") < text.index("wrong")


def test_json_has_the_keys_of_the_contract(report):
    printed = json.loads(render(report, "json"))
    keys = ("rule", "operation", "algorithm", "step", "line", "witness", "erratum")
    assert [[finding[key] for key in keys] for finding in printed["findings"]] == [
        ["wrong-shape", "spaceToDepth", ALGORITHM, "4", line_of(report), WITNESS, None],
        ["erratum", None, None, None, line_of(report), None, "an-id"],
    ]
    assert [finding["rule"] for finding in printed["known"]] == ["dead-step"]


def test_github_gets_one_annotation_for_each_new_finding(report):
    warning, error, _ = render(report, "github").split("\n")
    line = line_of(report)
    assert error.startswith(f"::error file=my specs/a%2Cb.bs,line={line},endLine={line},title=wrong-shape::")
    assert warning == "::warning title=Not examined::a note"


def test_github_gets_ten_errors_and_the_last_names_the_rest(report):
    lines = render(replace(report, findings=report.findings * 14), "github").split("\n")
    errors = [line for line in lines if line.startswith("::error")]
    assert len(errors) == 10
    assert errors[-1].startswith("::error title=5 more are not annotated::")
    assert errors[-1].count("wrong-shape") == 5


def test_sarif_has_a_rule_a_uri_and_no_placeholder(report):
    (run,) = json.loads(render(report, "sarif"))["runs"]
    (result,) = run["results"]
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert result["message"]["text"].startswith("<b>{{0}}</b>")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20specs/a%2Cb.bs"},
        "region": {"startLine": line_of(report), "endLine": line_of(report)},
    }


def test_sarif_links_its_related_locations_and_names_a_real_file(report):
    source = Source("HEAD:a/b.bs", SOUND, path="a/b.bs", revision="HEAD")
    (run,) = json.loads(render(replace(report, spec=replace(report.spec, source=source)), "sarif"))["runs"]
    (result,) = run["results"]
    (related,) = result["relatedLocations"]
    assert f"[line {line_of(report)}]({related['id']})" in result["message"]["text"]
    assert related["physicalLocation"]["artifactLocation"] == {"uri": "a/b.bs"}
    assert result["partialFingerprints"]["primaryLocationLineHash"] == line_hash(SOUND, line_of(report))


def test_a_line_has_the_hash_that_githubs_upload_gives_it():
    # The figures are those that the upload action is tested with.
    assert line_hash("", 1) == "c129715d7a2bc9a3:1"
    assert line_hash(" a\r\nb\r  \t\tc\n d", 2) == "54703d4cd895b18:1"
    assert line_hash("Lorem ipsum dolor sit amet.\n" * 10, 4) == "a7f2ff13bc495cf2:4"


def test_markdown_keeps_text_as_text(report):
    page = MarkdownIt().render(render(report, "markdown"))
    assert "&lt;b&gt;{0}&lt;/b&gt;" in page
    assert "builder.spaceToDepth(x, 2)" in page


def test_markdown_gives_every_finding_a_line_before_it_gives_any_its_details(report):
    text = render(replace(report, findings=report.findings * 200), "markdown")
    assert MAX_CHARACTERS - 2000 < len(text) < 65_536
    assert text.count("spaceToDepth(x, 2)") < text.count("::error::x") == 200


def test_markdown_fits_in_a_comment_and_says_what_it_leaves_out(report):
    text = render(replace(report, findings=report.findings * 1000), "markdown")
    assert len(text) < 65_536
    assert f"no room for {1000 - text.count('::error::x')} findings" in text
