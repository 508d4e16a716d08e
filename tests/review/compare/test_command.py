"""`compare --command`, and through it the shrinking of graphs, with no browser."""

import json
import shlex
import sys
from pathlib import Path

import pytest

import webnn_ref
from tests.support import run_command
from webnn_spec.compare.replies import BadReply, answer_of, lack_in
from webnn_spec.compare.report import without_crashes
from webnn_spec.compare.tabs import FLAG, with_webnn
from webnn_spec.engine.reference import api_of
from webnn_spec.suite.tags import tags_of

X = {"dataType": "float32", "shape": [4], "data": [-2, -0.5, 0.75, 3]}


def chain(*methods, outputs=(-1,)):
    """Each operator takes the one before it, and a binary one also the input."""
    names = ["x", *(f"t{position}" for position in range(len(methods)))]
    calls = [
        {
            "method": method,
            "arguments": [{"operand": names[n]}, *[{"operand": "x"}] * (method in ("mul", "add"))],
            "outputs": [names[n + 1]],
        }
        for n, method in enumerate(methods)
    ]
    expected = {"outputs": {names[1:][position]: X for position in outputs}}
    return {"inputs": {"x": X}, "calls": calls, "expect": expected}


def compare(capsys, tmp_path, cases, *arguments, faults=(), command=None):
    (path := tmp_path / "cases.json").write_text(json.dumps({"cases": cases}))
    command = command or [str(Path(__file__).with_name("reference_adapter.py")), *faults]
    arguments = ("--command", shlex.join([sys.executable, *command]), "--cases", path, *arguments)
    status, out, _ = run_command(capsys, "compare", "--format", "json", *arguments)
    return status, json.loads(out)


@pytest.mark.slow
def test_the_reference_agrees_with_itself(capsys):
    command = shlex.join([sys.executable, str(Path(__file__).with_name("reference_adapter.py"))])
    status, out, _ = run_command(
        capsys, "compare", "--command", command, "--only", "softmax", "--format", "json"
    )
    report = json.loads(out)
    assert (status, report["implementation"], report["disagreements"]) == (0, "the reference", [])
    assert report["agree"] > 100
    assert report["choices"]["softmax-of-infinity"]["kind"] == "agree"


@pytest.mark.slow
def test_the_suite_and_the_report_say_which_values_come_from_an_emulation(capsys, tmp_path):
    path = tmp_path / "scaleBy.bs"
    run_command(capsys, "new", "scaleBy", "--out", path)
    _, out, _ = run_command(capsys, "tests", path, "--out", tmp_path / "suite", "--format=json")
    case = json.loads((tmp_path / "suite/conformance/scale_by.json").read_text())["cases"][0]
    assert json.loads(out)["emulated"] == case["emulated"] == ["scaleBy"]
    _, report = compare(capsys, tmp_path, [case], "--graphs=0", path)
    assert [(gap["reason"], gap["operation"]) for gap in report["not_examined"]] == [("emulated", "scaleBy")]


@pytest.mark.slow
def test_graphs_are_shrunk_and_one_cause_is_one_entry(capsys, tmp_path):
    cases = [
        chain("exp", "mul", "relu", "tanh", outputs=(0, -1)),
        chain("cos", "add", "abs", "mul", "relu"),
        chain("tanh", "neg", "exp"),
        chain("exp", "add", "neg"),
        chain("mul", "tanh", "relu"),
    ]
    status, report = compare(capsys, tmp_path, cases, faults=["fusion", "after"])
    found = sorted((entry["operations"], entry["cases"]) for entry in report["disagreements"])
    assert (status, report["agree"], found) == (1, 1, [(["abs", "neg"], 2), (["mul", "relu"], 2)])
    assert {len(entry["witness"]["calls"]) for entry in report["disagreements"]} == {2}
    (base := tmp_path / "base.json").write_text(json.dumps(report))
    _, changed = compare(capsys, tmp_path, cases, "--base", base, faults=["fusion"])
    assert (changed["disagreements"], [entry["now"] for entry in changed["gone"]]) == ([], ["agree"])


@pytest.mark.slow
def test_an_input_may_have_the_name_that_a_shrunk_call_gives_its_output(capsys, tmp_path):
    cases = [
        {
            "inputs": {name: X},
            "calls": [{"method": "erf", "arguments": [{"operand": name}], "outputs": ["t"]}],
        }
        | {"expect": {"outputs": {"t": X}}}
        for name in ("y", "y0")
    ]
    for case in cases:
        (entry,) = compare(capsys, tmp_path, [case], faults=["erf"])[1]["disagreements"]
        assert [one["shape"] for one in entry["witness"]["inputs"].values()] in ([[]], [[1]])


@pytest.mark.slow
def test_each_operator_has_its_margin_and_an_unsupported_one_stops_nothing(capsys, tmp_path):
    case = chain("exp", "abs", "erf", "sqrt")
    case["inputs"] = {"x": X | {"shape": [1, 1, 1, 1, 1, 4]}}
    case["calls"].insert(1, {"method": "reshape", "arguments": [{"operand": "t0"}, [4]], "outputs": ["r"]})
    case["calls"][2]["arguments"] = [{"operand": "r"}]
    _, report = compare(capsys, tmp_path, [case], "--each-operator", faults=["without-exp", "erf"])
    kinds = [each["kind"] for each in report["operators"]]
    assert kinds == ["unsupported", "agree", "agree", "value", "agree"]
    assert report["operators"][4]["used"] == 0
    assert report["operators"][3]["used"] > 10
    assert report["disagreements"][0]["origin"]["call"] == 3


@pytest.mark.slow
def test_a_crash_and_a_hang_cost_one_case_each(capsys, tmp_path):
    cases = [chain(method) for method in ("abs", "sin", "neg", "cos", "relu")]
    _, report = compare(capsys, tmp_path, cases, "--timeout", 3, faults=["fatal"])
    assert (report["cases"], report["agree"], report["crashes"]) == (5, 3, 0)
    messages = sorted(entry["message"] for entry in report["disagreements"])
    assert messages == ["no answer within 3 s", "the program ended: a panic"]


@pytest.mark.slow
def test_a_long_axis_gets_longer_to_answer(capsys, tmp_path):
    long = {"dataType": "float32", "shape": [1031], "data": 1}
    cases = [chain("abs"), chain("neg") | {"inputs": {"x": long}}]
    _, report = compare(capsys, tmp_path, cases, "--timeout", 1, faults=["slow"])
    assert (report["agree"], [entry["operations"] for entry in report["disagreements"]]) == (1, [["abs"]])


@pytest.mark.slow
def test_a_bad_reply_costs_one_case(capsys, tmp_path):
    program = """
import sys
for line in sys.stdin:
    bad = "oops" if "sin" in line else '{"outputs": {"t0": 5}}' if "cos" in line else '{"unsupported": "no"}'
    print('{"implementation": "bad"}' if "describe" in line else bad, flush=True)
"""
    _, report = compare(capsys, tmp_path, list(map(chain, ["sin", "abs", "cos"])), command=["-c", program])
    assert (report["lacks"], [entry["kind"] for entry in report["disagreements"]]) == (
        {"no": 1},
        ["no-answer"] * 2,
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--command", "no-such-program-here"], "does not start"),
        (["--command", shlex.join([sys.executable, "-c", "exit('broken')"])], "the program ended: broken"),
        (["--command", "x", "--device", "cpu"], "for a browser"),
        (["--each-operator"], "needs --cases"),
        (["--graphs", "-1"], "--graphs must be"),
    ],
)
def test_bad_input_gets_one_line(capsys, arguments, words):
    status, out, errors = run_command(capsys, "compare", "--only", "relu", *arguments)
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert words in errors


def test_a_reply_without_values_earns_no_agreement():
    case, descriptor = chain("identity"), {"dataType": "float32", "shape": [4]}
    assert answer_of(case, {"outputs": {"t0": X}}).kind == "agree"
    assert answer_of(case, {"outputs": {"t0": descriptor}}).kind == "unsupported"
    assert answer_of(case, {"outputs": {}}).kind == "shape"
    assert answer_of(case, {"error": "OperationError", "stage": "compute"}).kind == "build"
    with pytest.raises(BadReply, match="has 1 values"):
        answer_of(case, {"outputs": {"t0": X | {"data": [1]}}})


def test_limits_leave_out_a_type_a_rank_or_an_operator():
    limits = {"abs": {"input": {"dataTypes": ["int8"], "rankRange": {"min": 0, "max": 6}}}}
    needs = [("abs.input.dataTypes", "int8"), ("abs.input.dataTypes", "int64"), ("abs.input.rankRange", 7)]
    needs.append(("neg.input.rankRange", 6))
    assert [bool(lack_in(limits, [need])) for need in needs] == [False, True, True, True]
    assert not lack_in({}, needs)


@pytest.mark.parametrize(
    ("data_type", "shape", "tags"),
    [
        ("float32", [2, 2], ["required"]),
        ("float32", [1, 1, 1, 1, 1, 1, 1, 4], ["optional"]),
        ("float32", [4.5], ["required", "coercion"]),
        ("float32", ["4"], ["required", "coercion"]),
        ("float32", [-1], ["required", "coercion"]),
    ],
)
def test_tags(data_type, shape, tags):
    call = {"method": "reshape", "arguments": [{"operand": "x"}, shape], "outputs": ["y"]}
    made = {"y": {"dataType": data_type, "shape": [1] * len(shape)}}
    case = {"inputs": {"x": X | {"dataType": data_type}}, "calls": [call], "expect": {"outputs": {}}}
    assert tags_of(api_of(webnn_ref), case, made) == tags


def test_a_public_report_keeps_only_the_number_of_crashes():
    crash, hang = (
        {"kind": "no-answer", "message": text} for text in ("the tab crashed", "no answer within 1 s")
    )
    report = {"disagreements": [crash, hang], "crashes": 1, "errata": {"e": crash}, "choices": {"c": crash}}
    assert without_crashes(report) == {"disagreements": [hang], "crashes": 1, "errata": {}, "choices": {}}


def test_the_users_features_do_not_switch_webnn_off():
    assert with_webnn(["--enable-features=A,B", "--mute-audio"]) == [f"{FLAG},A,B", "--mute-audio"]


@pytest.mark.slow
def test_the_generated_javascript_agrees_through_its_adapter(capsys, tmp_path):
    run_command(capsys, "generate", "--target", "javascript", "--out", tmp_path / "package")
    command = shlex.join([sys.executable, "-m", "webnn_spec.adapters.javascript", str(tmp_path / "package")])
    status, out, _ = run_command(
        capsys, "compare", "--command", command, "--only", "split", "--format", "json"
    )
    report = json.loads(out)
    assert (status, report["disagreements"]) == (0, [])
    assert report["agree"] > 100 and report["lacks"]["the shapes agree, and it gives no values"] > 10
