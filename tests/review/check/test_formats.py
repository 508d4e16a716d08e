"""Each format says where the finding is, what it is, and how to see it."""

import json
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from tests.review.check.samples import SOUND, spec_of
from webnn_generator.sources import Source
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.formats import markdown, render
from webnn_spec.check.report import Report
from webnn_spec.engine.case_files import parse_cases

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
    )
    known = (Finding("erratum", "a reason", span, erratum="an-id"), Finding("dead-step", "idle", span))
    return Report(spec, (finding,), known, (Gap(Reason.LIMIT, "a note"),))


def line_of(report):
    return report.findings[0].span.line


def test_text_reads_like_a_compiler_error(report):
    lines = render(report, "text").split("\n")
    assert all(line.isprintable() for line in lines)
    assert lines[0] == f"my specs/a,b.bs:{line_of(report)}: known: an-id: a reason"
    assert lines[3].startswith(f"my specs/a,b.bs:{line_of(report)}: wrong-shape: ")
    details = dict(map(str.strip, line.split(":", 1)) for line in lines[4:13])
    assert details["text"] == "If blockSize is 0, then throw a TypeError."
    assert (details["expected"], details["actual"]) == ("[4]", "[2]")
    assert parse_cases(details["case"], "") == [WITNESS]
    assert lines[-2:] == ["note: a note", "1 new finding; known: 1 erratum and 1 finding"]


def test_json_has_the_keys_of_the_contract(report):
    printed = json.loads(render(report, "json"))
    keys = ("rule", "operation", "algorithm", "step", "line", "witness", "erratum")
    assert [[finding[key] for key in keys] for finding in printed["findings"]] == [
        ["wrong-shape", "spaceToDepth", ALGORITHM, "4", line_of(report), WITNESS, None],
        ["erratum", None, None, None, line_of(report), None, "an-id"],
    ]
    assert [finding["rule"] for finding in printed["known"]] == ["dead-step"]


def test_github_gets_one_annotation_for_each_new_finding(report):
    error, notice, _ = render(report, "github").split("\n")
    line = line_of(report)
    assert error.startswith(f"::error file=my specs/a%2Cb.bs,line={line},endLine={line},title=wrong-shape::")
    assert notice == "::notice::a note"


def test_sarif_has_a_rule_a_uri_and_no_placeholder(report):
    (run,) = json.loads(render(report, "sarif"))["runs"]
    (result,) = run["results"]
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert result["message"]["text"].startswith("<b>{{0}}</b>")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20specs/a%2Cb.bs"},
        "region": {"startLine": line_of(report), "endLine": line_of(report)},
    }


def test_markdown_keeps_text_as_text(report):
    page = MarkdownIt().render(render(report, "markdown"))
    assert "&lt;b&gt;{0}&lt;/b&gt;" in page
    assert "builder.spaceToDepth(x, 2)" in page


def test_markdown_fits_in_a_comment_and_says_what_it_leaves_out(report):
    text = render(replace(report, findings=report.findings * 200), "markdown")
    assert markdown.MAX_CHARACTERS - 2000 < len(text) < 65_536
    assert f"with {200 - text.count('### ')} more findings" in text
