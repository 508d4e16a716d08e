import json
import tomllib
from dataclasses import replace

from tests.review.suite.sample import call, reference
from tests.support import ROOT, run_command
from webnn_generator.specs import Spec, open_spec
from webnn_spec.analysis.coverage.measures import Coverage, Tally
from webnn_spec.analysis.coverage.points import measured_algorithms
from webnn_spec.analysis.coverage.reasons import read_reasons
from webnn_spec.analysis.coverage.report import as_lines


def test_run_shows_steps_branches_and_single_conditions(tmp_path, capsys):
    cases = [call("matmul", [[2, 3], [3, 4]]), call("matmul", [[3], [3, 4]], expect={"error": "TypeError"})]
    cases.append(call("matmul", [[2, 3], [4, 4]], skip="not run"))
    (tmp_path / "cases.json").write_text(json.dumps({"cases": cases}))
    status, out, _ = run_command(
        capsys, "run", tmp_path, "--coverage", "--only", "matmul", "--format", "json"
    )
    report = json.loads(out)
    assert (status, report["passed"], report["skipped"]) == (0, 1, 1)
    (matmul,) = report["coverage"]["algorithms"]
    missed = {
        (point["kind"], point["step"], point["condition"], point["outcome"]) for point in matmul["missed"]
    }
    assert ("condition", "4.5", "rank_b < 2", True) in missed
    assert ("condition", "4.5", "rank_a < 2", True) not in missed
    assert ("branch", "4.10", "cols_a != rows_b", True) in missed
    assert matmul["steps"]["covered"] == matmul["steps"]["total"]
    assert matmul["branches"] == {"covered": 7, "total": 12}


def test_a_switch_has_one_branch_for_each_arm():
    points = Coverage(reference(), set(), ["pad"]).points
    arms = [(p.step, p.outcome) for p in points if p.kind == "branch" and p.step in ("6.1.2", "6.1.3")]
    assert arms == [("6.1.2", True), ("6.1.2", False), ("6.1.3", True)]


def test_the_text_names_the_line_and_the_reason():
    coverage = Coverage(reference(), set(), ["reshape"])
    coverage.hits = {point.hit for point in coverage.points if not coverage.reason(point)}
    _, missed, _ = as_lines(coverage)
    assert (
        missed.startswith("  index.bs:") and "step 3: the check" in missed and "(proved for ranks" in missed
    )
    whole = Coverage(reference(), set(), list(reference().api.operators))
    assert [*as_lines(whole)][-1].startswith("Not counted: 2 branches ")


def test_a_shared_helper_counts_only_with_all_its_users():
    model = reference().spec.resolved
    assert "blockwise broadcast the shapes" not in measured_algorithms(model, ["quantizeLinear"])
    assert "blockwise broadcast the shapes" in measured_algorithms(
        model, ["quantizeLinear", "dequantizeLinear"]
    )


def test_each_listed_branch_exists_and_holds_only_for_the_pinned_text():
    stored = tomllib.loads((ROOT / "review/webnn_spec/analysis/coverage/unreached.toml").read_text("utf-8"))
    coverage = Coverage(reference(), set(), list(reference().api.operators))
    reasons = (coverage.reason(point) for point in (*coverage.points, *coverage.open))
    listed = [reason for reason in reasons if reason and "(proved for" not in reason.text]
    assert len(listed) == sum(len(entry["places"]) for entry in stored["entry"])
    name = "MLOperandDescriptor/check dimensions"
    model = open_spec().written
    others = tuple(replace(one, steps=one.steps[1:]) if one.name == name else one for one in model.algorithms)
    edited = read_reasons(
        "webnn_spec.analysis.coverage", "unreached.toml", Spec(replace(model, algorithms=others))
    )
    assert name not in {place[0] for place in edited}


def test_a_share_is_never_rounded_up():
    assert str(Tally(9799, 10000)) == "9799 of 10000 (97.9%)"
