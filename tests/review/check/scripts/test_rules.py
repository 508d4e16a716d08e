import html
import json

import pytest

from tests.review.check.samples import WRONG_SHAPE, replaced, spec_of
from tests.review.check.scripts.samples import EMULATIONS, EXAMPLES, Sample, emulation
from tests.support import PROPOSAL, PROPOSAL_KERNELS, run_command
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec
from webnn_spec.check.request import Request
from webnn_spec.check.scope import all_operations
from webnn_spec.check.scripts import RULES, find_defects
from webnn_spec.js.realm import NEEDS_EXTRA
from webnn_spec.rendering.javascript import as_javascript

pytestmark = pytest.mark.slow

SAMPLES = EMULATIONS | EXAMPLES


def section(name, sample):
    return (
        f'## {name} ## {{#{name}}}\n<div class="{"example" if name in EXAMPLES else "note"}">\n'
        f'{sample.introduction}\n<pre highlight="js">\n'
        f"{html.escape(sample.code, quote=False)}\n</pre>\n</div>\n"
    )


@pytest.fixture(scope="module")
def spec():
    text = "\n".join([PROPOSAL.read_text("utf-8"), *map(section, SAMPLES, SAMPLES.values())])
    # Without errata, no graph can be built: the rule must add them itself.
    return parse_spec(Source("samples.bs", text), errata=False)


@pytest.fixture(scope="module")
def findings(spec):
    found = find_defects(Request(spec, tuple(all_operations(spec)), PROPOSAL_KERNELS, 2))
    assert ["#stops-at-a-throw" in gap.message and "did not run" in gap.message for gap in found.gaps] == [
        True
    ]
    return found.findings


@pytest.mark.parametrize("name", SAMPLES)
def test_a_script_gives_its_findings_and_no_others(spec, findings, name):
    (span,) = (script.span for script in spec.written.scripts if script.section == name)
    found = [finding for finding in findings if span.line <= finding.span.line <= span.end_line]
    wanted = SAMPLES[name].findings
    assert len(found) == len(wanted), [finding.message for finding in found]
    for rule, piece in wanted:
        assert any(f.rule == rule and piece in f.message for f in found), [f.message for f in found]
    if "// here" in SAMPLES[name].code:
        assert all(spec.text_of(finding.span).endswith("// here") for finding in found)


def test_every_rule_has_a_sample(findings):
    assert {finding.rule for finding in findings} == RULES.keys()


def test_every_witness_runs_its_script_and_fails(findings, tmp_path, capsys):
    (tmp_path / "cases.json").write_text(json.dumps({"cases": [finding.witness for finding in findings]}))
    report = json.loads(run_command(capsys, "run", tmp_path, "--format=json")[1])
    assert (report["passed"], report["failed"], report["warnings"]) == (0, len(findings), [])


def test_a_witness_passes_on_a_spec_whose_emulation_is_corrected(findings, tmp_path, capsys):
    (witness,) = (finding.witness for finding in findings if finding.operations == ("elu",))
    corrected = emulation("elu", "x, options", "return b.elu(x, options);")
    (tmp_path / "corrected.bs").write_text(PROPOSAL.read_text("utf-8") + section("elu", corrected), "utf-8")
    (case := tmp_path / "case.json").write_text(json.dumps({"cases": [witness]}))
    assert run_command(capsys, "run", case, "--spec", tmp_path / "corrected.bs")[0] == 0
    status, out, _ = run_command(capsys, "trace", case)
    assert (status, "MLGraphBuilder.elu" in out, "FAIL: y[" in out) == (1, True, True)
    assert "function elu(b, x)" in as_javascript(witness)


def test_a_bare_body_is_an_emulation_and_is_not_blamed_for_the_steps_that_it_calls():
    body = section(
        "body", Sample("const y = builder.spaceToDepth(x, blockSize, options);\nreturn buider.abs(y);")
    )
    text = replaced(*WRONG_SHAPE) + body.partition("\n")[2]
    for code, messages in [(text, ["buider is not defined"]), (text.replace("buider.abs", ""), [])]:
        found = find_defects(Request(spec_of(code), ("spaceToDepth",), PROPOSAL_KERNELS)).findings
        assert [finding.message.rpartition(": ")[2] for finding in found] == messages


def test_only_the_operations_that_are_asked_for_run(spec, findings):
    alone = [finding for finding in find_defects(Request(spec, ("elu",))).findings if finding.operations]
    assert alone == [finding for finding in findings if finding.operations == ("elu",)] != []


def test_without_the_text_it_says_that_it_did_not_run():
    found = find_defects(Request(open_spec(), ("relu",)))
    assert found.findings == []
    assert ["did not run" in gap.message and "SPEC" in gap.message for gap in found.gaps] == [True]


def test_without_the_extra_it_names_the_install_command(spec, monkeypatch):
    monkeypatch.setattr("webnn_spec.check.scripts.has_engine", lambda: False)
    found = find_defects(Request(spec, ("elu",)))
    assert found.findings == []
    assert [NEEDS_EXTRA in gap.message for gap in found.gaps] == [True]
