import json

import pytest

from tests.review.suite.sample import call, made, reference
from tests.review.wpt.support import harness_root as harness_root
from tests.support import run_command
from webnn_spec.engine.case_files import read_cases
from webnn_spec.folders import write_folder
from webnn_spec.suite.synthesis import Test as SuiteTest
from webnn_spec.suite.wpt_files import wpt_files


def test_only_what_is_missing_is_written_and_says_which_errata_it_rests_on(tmp_path, capsys):
    existing = tmp_path / "existing.json"
    taken = [call("reverse", options, [3]) for options in ([], [{"axes": [0]}])]
    existing.write_text(json.dumps({"cases": [case for file in taken for case in file.get("cases", [file])]}))
    arguments = [
        "--only",
        "reverse",
        "--missing-from",
        existing,
        "--out",
        tmp_path / "out",
        "--format",
        "json",
    ]
    status, out, _ = run_command(capsys, "tests", *arguments)
    report, written = json.loads(out), [case for _, case in read_cases(tmp_path / "out")]
    reachable = report["branches"] - 1  # no data type trips step 3
    assert (status, report["cases"], report["covered"]) == (0, len(written), reachable)
    assert all("error" in case["expect"] for case in written)
    errata = {case["check"].rpartition(" ")[2]: case.get("errata", []) for case in written}
    assert errata["2"] == [] and "reverse-unbound-axes" in errata["6"]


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
def test_the_wpt_form_passes_skips_and_fails(tmp_path, capsys, harness_root):
    def run(tests, limits=""):
        files = wpt_files(reference(), tests)
        files["resources/spec_utils.js"] = files["resources/spec_utils.js"].replace(
            "#limits = specContext.opSupportLimits()",
            f"#limits = {{...specContext.opSupportLimits(), {limits}}}",
        )
        write_folder(tmp_path, files)
        report = json.loads(
            run_command(capsys, "wpt", tmp_path, "--root", harness_root, "--format", "json")[1]
        )
        return report["passed"], report["failed"], report["skipped"]

    tests = [test for operator in ("cast", "div", "split", "softmax") for test in made(operator)]
    assert run(tests) == (len(tests), 0, 0)

    halves = [t for t in made("softmax") if "outputs" in t.case["expect"] and "float16" in t.case["name"]]
    narrowed = "softmax: {input: {dataTypes: ['float32']}}"
    assert run(made("softmax"), narrowed) == (len(made("softmax")) - len(halves), 0, len(halves)) and halves

    wrong = json.loads(json.dumps([test.case for test in made("div") if test.has_values]))
    for case in wrong:
        data = case["expect"]["outputs"]["y"]["data"]
        data[0] = 99 if data[0] != 99 else 0
    assert run([SuiteTest("div", case, frozenset()) for case in wrong]) == (0, len(wrong), 0)
