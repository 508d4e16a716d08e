"""The pinned spec and its labelled defects. `benchmarks/defects.py` scores every defect and edit."""

import pytest

from benchmarks import defects, fixes
from benchmarks.labels import edited_spec, edited_text, labels, wrong_labels
from tests.review.check.samples import spec_of
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec
from webnn_spec.check.checker import check
from webnn_spec.check.known import listed_findings


@pytest.mark.slow
def test_the_corrected_pin_has_exactly_the_known_findings(shared):
    report = check(open_spec(shared / "spec"), workers=2)
    assert (report.findings, report.notes) == ((), ())
    assert sum(finding.erratum is None for finding in report.known) == len(listed_findings())


@pytest.mark.slow
def test_the_pin_as_written_gives_up_its_defects_and_every_witness_replays(shared):
    spec = open_spec(shared / "spec", errata=False)
    sample = ["createContext", "createTensor", "build", "clamp", "gatherND", "reverse", "tile", "transpose"]
    findings = check(spec, only=sample, families=["static", "dynamic"]).findings
    scored = [d for d in labels(shared, "known.json") if defects.is_scored(d) and d["operation"] in sample]
    assert {defect["operation"] for defect in scored} == set(sample)
    missed = {defect["id"] for defect in scored} - defects.matched(scored, findings).keys()
    assert missed <= wrong_labels("known.json").keys()
    assert defects.unproved(spec, findings) == []


@pytest.mark.slow
def test_the_mistakes_of_pull_request_805_are_caught(shared):
    assert defects.score_revision(shared)


@pytest.mark.slow
@pytest.mark.parametrize("identifier", ["tile-adds-repetitions", "prelu-broadcast-operands-reordered"])
def test_an_edit_is_flagged_if_it_is_faulty(shared, pin_source, identifier):
    (edit,) = (edit for edit in labels(shared, "edits.json") if edit["id"] == identifier)
    spec = parse_spec(Source("index.bs", "\n" + edited_text(pin_source, edit)))
    findings = check(spec, base=open_spec(shared / "spec")).findings
    assert [finding.span.line - 1 for finding in findings] == [edit["line"]] * edit["faulty"]


@pytest.mark.slow
def test_the_findings_do_not_depend_on_the_number_of_workers():
    spec, only = open_spec(errata=False), ["gather", "gemm", "split"]
    alone, together = (check(spec, only=only, workers=workers).findings for workers in (1, 2))
    assert alone == together
    assert [finding.witness for finding in alone] == [finding.witness for finding in together]


def test_the_static_rules_find_nothing_new_on_the_stored_pin():
    assert check(open_spec(), families=["static"]).findings == ()


@pytest.mark.slow
def test_a_defect_stays_known_when_its_erratum_no_longer_matches(pin_source):
    edit = {"line": 10566, "find": "|options|", "replace": "|input| and |options|"}
    spec = edited_spec(pin_source, edit)
    assert list(spec.corrected.stale) == ["tile-repetitions"]
    report = check(spec, only=["tile"], families=["static"])
    assert report.findings == ()
    assert ("not-wired", "tile-repetitions") in [(known.rule, known.erratum) for known in report.known]


@pytest.mark.slow
def test_known_defects_of_emulations_are_new_against_a_base_without_them(pin_source):
    stable = {
        "tanh": "const twice = builder.sigmoid(builder.add(input, input));"
        "return builder.linear(twice, {alpha: 2, beta: -1});",
        "softplus": "const tail = builder.linear(builder.exp(builder.neg(builder.abs(input))), {beta: 1});"
        "return builder.add(builder.relu(input), builder.log(tail));",
    }
    corrected = pin_source
    for name, body in stable.items():
        corrected = corrected.replace(start := f"function {name}(builder, input) {{", start + body)
    spec, base = (parse_spec(Source("index.bs", text)) for text in (pin_source, corrected))
    found = [(finding.rule, finding.operations) for finding in check(spec, base=base).findings]
    assert found == [("emulation-differs", ("softplus",)), ("emulation-differs", ("tanh",))]


@pytest.mark.slow
@pytest.mark.parametrize("commit", ["9f58451", "33821f8", "395d07b", "8350576"])
def test_a_bug_that_the_editors_fixed_is_found_before_its_fix(shared, commit):
    (fix,) = (fix for fix in fixes.labelled_fixes(shared) if fix["commit"] == commit)
    assert fixes.findings_before(fix)[0]


@pytest.mark.slow
def test_a_table_that_allows_a_scalar_in_vain_is_found():
    row = "<tr><th>operand<th>[=/allowed ranks=]<tr><td>{{input}}<td>[=/any rank|N=]"
    spec = spec_of(f"<table><caption>{{{{MLGraphBuilder/softmax()}}}}</caption>{row}</table>")
    (finding,) = check(spec, families=["dynamic"]).findings
    assert (finding.rating.severity, finding.span.in_proposal) == ("minor", True)
    assert "rank 0" in finding.message
