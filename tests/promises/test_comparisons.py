"""The comparison reports and the tolerances that users stored with a release keep their meaning."""

import json
import shlex
import shutil
import sys

import pytest

import webnn_ref
from tests.promises.surface import SAMPLES
from tests.support import ROOT, run_command
from webnn_generator.sources import read_source
from webnn_spec.compare.questions import specified
from webnn_spec.compare.report import cases_in
from webnn_spec.engine.runner import Runner
from webnn_spec.settings import settings_of
from webnn_spec.suite.tolerances import Tolerances

REPORT = SAMPLES / "comparison.json"


def test_the_witnesses_of_a_report_expect_what_they_did():
    witnesses, tolerances = cases_in([REPORT], []), Tolerances(Runner(webnn_ref))
    assert any(case["expect"].get("tolerance", {}).get("metric") == "ATOL" for case in witnesses)
    assert [specified(tolerances, case)["case"]["expect"] for case in witnesses] == [
        case["expect"] for case in witnesses
    ]


@pytest.mark.slow
def test_a_report_is_still_a_base(capsys):
    command = shlex.join([sys.executable, str(ROOT / "tests/review/compare/reference_adapter.py")])
    arguments = ("--command", command, "--cases", REPORT, "--base", REPORT, "--format", "json")
    report = json.loads(run_command(capsys, "compare", *arguments)[1])
    gone = [(entry["operations"], entry["now"]) for entry in report["gone"]]
    assert (report["disagreements"], gone) == ([], [(["slice"], "agree"), (["resample2d"], "agree")])


def test_settings_give_the_tolerances_that_they_did(tmp_path):
    shutil.copy(SAMPLES / "webnn-spec.toml", tmp_path)
    (tmp_path / "index.bs").write_text("<pre class=metadata></pre>")
    settings = settings_of(read_source(str(tmp_path / "index.bs")))
    assert [(waiver.rule, waiver.digest) for waiver in settings.waivers] == [("dead-step", "0c2f4e5b")]
    inputs = {
        "x": {"dataType": "float32", "shape": [2, 2], "data": [1, 2, 3, 4]},
        "zero": {"dataType": "uint8", "shape": [2, 2], "data": 0},
    }
    x, zero = ({"operand": name} for name in inputs)
    for method, arguments, metric, value in (
        ("matmul", [x, x], "ATOL", 3.05e-05),  # 16 units of 22
        ("softmax", [x, 1], "ULP", 7),
        ("quantizeLinear", [x, x, zero], "ULP", 2),
    ):
        case = {"inputs": inputs, "calls": [{"method": method, "arguments": arguments, "outputs": ["y"]}]}
        expected = Tolerances(Runner(webnn_ref), settings.tolerances).expectation(case, ["y"])
        assert expected["tolerance"] == {"metric": metric, "value": value}
        assert "tolerance" not in expected["outputs"]["y"]
