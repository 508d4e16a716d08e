"""`compare` on the locked Chromium."""

import json
import re
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from tests.support import ROOT, run_command, webnn_browser
from webnn_spec.compare.tabs import FLAG

pytestmark = pytest.mark.slow

FAULTS = ROOT / "tests/review/compare/faults.js"
FAULTY = "softmax,neg,abs,reduceMax,cumulativeSum,ceil"


def compare(capsys, *arguments):
    status, out, _ = run_command(
        capsys, "compare", "--browser", webnn_browser(), "--format", "json", *arguments
    )
    return status, json.loads(out)


def causes(report):
    return sorted((entry["kind"], *sorted(entry["operations"])) for entry in report["disagreements"])


def write_cases(tmp_path, methods):
    x = {"dataType": "float32", "shape": [2], "data": [1, 4]}
    calls = ({"method": method, "arguments": [{"operand": "x"}], "outputs": ["y"]} for method in methods)
    path = tmp_path / "cases.json"
    path.write_text(json.dumps({"cases": [{"inputs": {"x": x}, "calls": [call]} for call in calls]}))
    return path


def test_planted_faults_are_found_shrunk_and_grouped(capsys, tmp_path):
    status, report = compare(capsys, "--only", f"{FAULTY},relu", "--script", FAULTS, "--graphs", 0)
    assert status == 1
    assert report["implementation"].startswith("Chromium 158.")
    assert causes(report) == [
        ("accepts", "softmax"),
        ("build", "ceil"),
        ("refuses", "abs", "neg"),
        ("shape", "reduceMax"),
        ("value", "cumulativeSum"),
        ("value", "cumulativeSum"),
    ]
    by_kind = {entry["kind"]: entry for entry in report["disagreements"]}
    assert by_kind["refuses"]["witness"]["inputs"] == {"input": {"dataType": "float32", "shape": [1, 1, 1]}}
    assert (by_kind["accepts"]["spec"], by_kind["accepts"]["step"]["role"]) == (
        {"error": "TypeError"},
        "throws",
    )
    assert by_kind["shape"]["traits"] == ["keepDimensions"]
    assert by_kind["build"]["actual"] == {"error": "OperationError"}
    differing = sum(entry["cases"] for entry in report["disagreements"])
    assert report["cases"] == report["agree"] + report["unsupported"] + differing
    assert report["unsupported"] > 0

    saved, witnesses = tmp_path / "report.json", tmp_path / "witnesses.json"
    saved.write_text(json.dumps(report))
    witnesses.write_text(json.dumps({"cases": [entry["witness"] for entry in report["disagreements"]]}))
    assert run_command(capsys, "run", witnesses)[1] == "6 passed, 0 failed, 0 skipped\n"
    status, same = compare(capsys, "--cases", saved, "--base", saved, "--script", FAULTS)
    assert (status, same["disagreements"], same["gone"]) == (0, [], [])
    status, mended = compare(capsys, "--cases", saved, "--base", saved)
    assert (status, mended["disagreements"]) == (1, [])
    assert [entry["now"] for entry in mended["gone"]] == ["agree"] * 6


def test_a_crash_a_hang_and_a_lost_context_cost_one_case_each(capsys, tmp_path):
    (tmp_path / "fatal.js").write_text("""
        const builder = MLGraphBuilder.prototype, { createContext } = ML.prototype, { build, tanh } = builder;
        let context;
        ML.prototype.createContext = async function () { return (context = await createContext.call(this)); };
        builder.sin = () => { for (const huge = []; ; ) huge.push(new Array(2 ** 20).fill(0.5)); };
        builder.cos = () => { for (;;); };
        builder.tan = (x) => { context.destroy(); return x; };
        builder.tanh = function (x) { this.build = () => new Promise(() => {}); return tanh.call(this, x); };
    """)
    cases = write_cases(tmp_path, ["abs", "sin", "neg", "cos", "relu", "tan", "ceil", "tanh", "floor"])
    cramped = tmp_path / "cramped"
    cramped.write_text(f'#!/bin/sh\nexec "{webnn_browser()}" --js-flags=--max-old-space-size=32 "$@"\n')
    cramped.chmod(0o755)
    arguments = ("--cases", cases, "--script", tmp_path / "fatal.js", "--timeout", 4, "--browser", cramped)
    _, report = compare(capsys, *arguments)
    assert (report["cases"], report["agree"]) == (9, 5)
    silent = {name: entry for entry in report["disagreements"] for name in entry["operations"]}
    assert {name: entry["kind"] for name, entry in silent.items()} == dict.fromkeys(
        ["sin", "cos", "tan", "tanh"], "no-answer"
    )
    messages = [silent[name]["message"] for name in ("sin", "cos", "tan")]
    assert messages == ["the tab crashed", "no answer within 4 s", "the context was lost"]


@pytest.mark.parametrize(
    ("script", "words"),
    [("delete Navigator.prototype.ml", "this browser has no WebNN"), ("oops(", "--script failed")],
)
def test_a_page_that_cannot_start_gets_one_line(capsys, tmp_path, script, words):
    (tmp_path / "script.js").write_text(script)
    arguments = ("--browser", webnn_browser(), "--script", tmp_path / "script.js", "--only", "relu")
    status, out, err = run_command(capsys, "compare", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


def test_serve_takes_any_browser_and_reports_in_markdown(tmp_path):
    arguments = ["--serve", "--cases", write_cases(tmp_path, ["abs", "neg"]), "--format", "markdown"]
    (tmp_path / "fault.mjs").write_text("MLGraphBuilder.prototype.neg = MLGraphBuilder.prototype.abs;")
    command = [sys.executable, "-m", "webnn_spec", "compare", *arguments, "--script", tmp_path / "fault.mjs"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with sync_playwright() as playwright, subprocess.Popen(command, **pipes) as process:
        try:
            (address,) = re.findall(r"http://127\.0\.0\.1:\S+", process.stderr.readline())
            page = playwright.chromium.launch(executable_path=webnn_browser(), args=[FLAG]).new_page()
            assert page.request.get(address.rsplit("/", 2)[0] + "/settings.json").status == 404
            page.goto(address)
            out, _ = process.communicate(timeout=100)
            page.get_by_text("The report is in the terminal").wait_for()
        finally:
            process.kill()
    assert "neg: computes other values" in out
    assert "```js\nconst context" in out


def test_int4_quantization_agrees_with_chromium(capsys, tmp_path):
    def case(method, data_type, data):
        inputs = {
            "x": {"dataType": data_type, "shape": [len(data)], "data": data},
            "scale": {"dataType": "float32", "shape": [1], "data": [0.5], "constant": True},
            "zero": {"dataType": "int4", "shape": [1], "data": [-1], "constant": True},
        }
        call = {"method": method, "arguments": [{"operand": name} for name in inputs], "outputs": ["y"]}
        return {"inputs": inputs, "calls": [call]}

    cases = [
        case("dequantizeLinear", "int4", list(range(-8, 7))),
        case("dequantizeLinear", "int4", [7, -8]),
        case("quantizeLinear", "float32", [-9, -3.4, -0.6, 0, 0.9, 3.9, 9]),
    ]
    (tmp_path / "cases.json").write_text(json.dumps({"cases": cases}))
    status, report = compare(capsys, "proposal:4-bit-quantization", "--cases", tmp_path / "cases.json")
    assert (status, report["cases"], report["agree"]) == (0, 3, 2)
    assert list(report["lacks"]) == ["opSupportLimits().quantizeLinear.zeroPoint.dataTypes leaves out int4"]


def test_a_constant_that_incognito_refuses_is_built(capsys, tmp_path):
    inputs = {
        "table": {"dataType": "float32", "shape": [50_000, 768], "data": 2, "constant": True},
        "row": {"dataType": "int32", "shape": [1], "data": 7},
    }
    call = {"method": "gather", "arguments": [{"operand": name} for name in inputs], "outputs": ["y"]}
    (tmp_path / "case.json").write_text(json.dumps({"inputs": inputs, "calls": [call]}))
    assert compare(capsys, "--cases", tmp_path / "case.json", "--timeout", 100)[1]["agree"] == 1


def test_what_a_browser_accepts_beyond_its_limits_is_reported_and_judged(capsys, tmp_path, shared):
    inputs = {
        "x": {"dataType": "float32", "shape": [3], "data": [1, 2, 3]},
        "index": {"dataType": "int32", "shape": [], "data": -1},
    }
    call = {"method": "gather", "arguments": [{"operand": name} for name in inputs], "outputs": ["y"]}
    (path := tmp_path / "case.json").write_text(json.dumps({"inputs": inputs, "calls": [call]}))
    status, report = compare(capsys, "--cases", path)
    assert (status, report["unenforced"]) == (
        0,
        {"opSupportLimits().gather.output.rankRange leaves out 0": 1},
    )
    _, report = compare(capsys, "--cases", path, "--script", shared / "faults/gather-scalar-index.js")
    assert causes(report) == [("value", "gather")]


def test_float16_zeros_differ_and_a_quantized_level_does_not(capsys, shared):
    names = ("float16-graphs", "float16-softmax", "mixed-outputs")
    cases = [shared / f"faults/{name}.json" for name in names]
    _, report = compare(capsys, "--cases", *cases, "--script", shared / "faults/careless.js")
    assert (report["cases"], report["agree"], causes(report)) == (
        4,
        1,
        [("value", "erf"), ("value", "softmax")],
    )
