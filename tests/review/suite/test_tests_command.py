import json
import time
from itertools import product

import pytest

from tests.review.suite.sample import call, made, reference
from tests.review.wpt.support import harness_root as harness_root
from tests.support import PROPOSAL, run_command
from webnn_generator.specs import open_spec
from webnn_spec.engine.case_files import read_cases
from webnn_spec.engine.reference import compile_spec
from webnn_spec.folders import write_folder
from webnn_spec.suite.suites import graph_tests
from webnn_spec.suite.synthesis import Test as SuiteTest
from webnn_spec.suite.synthesis import synthesise
from webnn_spec.suite.wpt_files import wpt_files


@pytest.mark.slow
def test_only_what_is_missing_is_written_and_says_which_errata_it_rests_on(tmp_path, capsys):
    existing = tmp_path / "existing.json"
    taken = [call("reverse", [[2]]), call("reverse", [[2]], {"axes": [0]})]
    existing.write_text(json.dumps({"cases": taken}))
    arguments = ["--only=reverse", "--missing-from", existing, "--out", tmp_path / "out", "--format=json"]
    status, out, _ = run_command(capsys, "tests", *arguments)
    report, written = json.loads(out), [case for _, case in read_cases(tmp_path / "out")]
    reachable = report["branches"] - 1  # no data type trips step 3
    assert (status, report["cases"], report["covered"]) == (0, len(written), reachable)
    assert all("error" in case["expect"] for case in written)
    errata = {case["check"].rpartition(" ")[2]: case.get("errata", []) for case in written}
    assert errata["2"] == [] and "reverse-unbound-axes" in errata["6"]


@pytest.mark.slow
def test_a_run_that_is_stopped_has_named_its_operator_and_keeps_those_before(tmp_path, capsys, monkeypatch):
    def stopped_in_relu(reference, operator):
        if operator == "relu":
            time.sleep(1.5)
            raise KeyboardInterrupt
        return synthesise(reference, operator)

    monkeypatch.setattr("os.cpu_count", lambda: 1)
    monkeypatch.setattr("webnn_spec.suite.suites.synthesise", stopped_in_relu)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    status, _, shown = run_command(capsys, "tests", "--only=abs,relu", "--out", tmp_path)
    assert status == 130 and "1/2" in shown and "relu" in shown
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*")}
    assert written == {"conformance/abs.json", "validation/abs.json"}
    assert run_command(capsys, "run", tmp_path)[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize("form", ["cases", "wpt"])
def test_a_second_run_makes_only_what_an_edit_has_changed(tmp_path, capsys, monkeypatch, pin_source, form):
    def written(text, name):
        (spec := tmp_path / "index.bs").write_text(text, "utf-8")
        options = ["--only=abs,neg,reverse,softmax", "--graphs=8", "--format=json", f"--as={form}"]
        report = run_command(capsys, "tests", spec, *options, "--out", tmp_path / name)[1]
        return report, {
            path.name + path.parent.name: path.read_text("utf-8") for path in (tmp_path / name).glob("*/*")
        }

    asked, check = [], "|axis| is greater than or equal to |input|'s [=MLOperand/rank=]"
    start = pin_source.index("<dfn method for=MLGraphBuilder>softmax(")
    edited = pin_source[:start] + pin_source[start:].replace(check, f"{check} or |axis| is 2", 1)
    monkeypatch.setattr("webnn_generator.cache._folder", lambda: tmp_path)
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    monkeypatch.setattr(
        "webnn_spec.suite.suites.synthesise", lambda r, o: asked.append(o) or synthesise(r, o)
    )
    before = written(pin_source, "before")
    asked.clear()
    after = written(edited, "after")
    assert asked == ["softmax"] and after != before
    monkeypatch.setenv("WEBNN_SPEC_NO_CACHE", "1")
    assert written(edited, "afresh") == after and len(asked) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--only", "sofmax"], "no operator 'sofmax'; did you mean softmax?"),
        (["--missing-from", "nowhere.json"], "nowhere.json: No such file"),
        (["--out", __file__], "is not a folder"),
    ],
)
def test_a_wrong_call_writes_nothing(tmp_path, capsys, arguments, message):
    status, out, error = run_command(capsys, "tests", "--out", tmp_path / "out", *arguments)
    assert (status, out) == (2, "") and message in error
    assert not (tmp_path / "out").exists()


def test_spec_text_stays_text_in_a_wpt_file():
    hostile = "a\u2028b\n*/</script>'\""
    test = made("tile")[-1]
    case = test.case | {"name": hostile, "check": hostile, "errata": [hostile]}
    text = wpt_files(reference(), [SuiteTest("tile", case, test.hits)])[
        "validation_tests/spec_tile.https.any.js"
    ]
    assert text.isascii() and "</" not in text and "\n*/" not in text


@pytest.mark.slow
def test_a_proposal_gets_only_its_own_tests(tmp_path, capsys):
    assert run_command(capsys, "tests", PROPOSAL, "--out", tmp_path)[0] == 0
    assert {case["calls"][-1]["method"] for _, case in read_cases(tmp_path)} == {"spaceToDepth"}


@pytest.fixture
def run_as_wpt(tmp_path, capsys, harness_root):
    def run(tests, limits="", first="", made_by=None, spec=()):
        files = wpt_files(made_by or reference(), tests)
        files["resources/spec_utils.js"] = first + files["resources/spec_utils.js"].replace(
            "#limits = specContext.opSupportLimits()",
            f"#limits = {{...specContext.opSupportLimits(), {limits}}}",
        )
        write_folder(tmp_path, files)
        arguments = [tmp_path, "--root", harness_root, *spec, "--format", "json"]
        report = json.loads(run_command(capsys, "wpt", *arguments)[1])
        names = [[result["name"] for result in report[key]] for key in ("failures", "skips")]
        return report["passed"], *names

    return run


@pytest.mark.slow
def test_a_required_test_fails_without_support_and_an_optional_one_is_skipped(run_as_wpt):
    throwing = "MLGraphBuilder.prototype.relu = () => { throw new TypeError(); };"
    _, failed, skipped = run_as_wpt(made("relu"), "relu: {input: {dataTypes: []}}", throwing)
    assert {name.split()[0] for name in failed} == {"[required]"}
    assert {name.split()[0] for name in skipped} == {"[optional]"}
    assert any("float16" in name for name in failed) and any("int64" in name for name in skipped)
    assert any(name.count(",") == 5 and "float32" in name for name in skipped)  # rank 6


@pytest.mark.slow
@pytest.mark.parametrize("name", ["4-bit-quantization", "bfloat16-and-float8"])
def test_added_data_types_are_tested_in_both_forms(run_as_wpt, name):
    path = PROPOSAL.with_name(f"{name}.bs")
    proposed = compile_spec(open_spec(path), instrumented=True)
    tests = [
        test for operator in ("identity", "dequantizeLinear") for test in synthesise(proposed, operator).tests
    ]
    computed = {(t.operator, x["dataType"]) for t in tests if t.has_values for x in t.case["inputs"].values()}
    added = set(proposed.api.data_types) - set(reference().api.data_types)
    assert added and computed >= set(product(["identity", "dequantizeLinear"], added))
    assert run_as_wpt(tests, made_by=proposed, spec=["--spec", path]) == (len(tests), [], [])


@pytest.mark.slow
def test_the_wpt_form_passes_and_fails(run_as_wpt):
    tests = [test for operator in ("cast", "div", "split", "softmax") for test in made(operator)]
    assert run_as_wpt(tests) == (len(tests), [], [])

    wrong = json.loads(json.dumps([test.case for test in made("div") if test.has_values]))
    for case in wrong:
        data = case["expect"]["outputs"]["y"]["data"]
        data[0] = 99 if data[0] != 99 else 0
    passed, failed, skipped = run_as_wpt([SuiteTest("div", case, frozenset()) for case in wrong])
    assert (passed, len(failed), skipped) == (0, len(wrong), [])


@pytest.mark.slow
def test_graphs_are_written_in_both_forms(run_as_wpt, capsys, tmp_path_factory):
    out = tmp_path_factory.mktemp("cases")
    assert run_command(capsys, "tests", "--only", "relu,neg", "--graphs", "3", "--out", out)[0] == 0
    assert len(list(read_cases(out / "conformance/graphs.json"))) == 3
    assert run_command(capsys, "run", out / "conformance/graphs.json")[0] == 0
    assert run_as_wpt(graph_tests(reference(), range(12), ["add", "conv2d", "relu", "split"])) == (12, [], [])
