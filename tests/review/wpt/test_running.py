import json
import subprocess

import pytest

from tests.review.wpt.support import harness_root as harness_root
from webnn_spec.cli import main

pytestmark = pytest.mark.slow
PASSES = """// META: variant=?shape=2%2C3&other
// META: script=helper.js
promise_test(async (t) => {
  const builder = new MLGraphBuilder(await navigator.ml.createContext());
  const x = builder.input("x", descriptor(new URLSearchParams(location.search).get("shape").split(",")));
  assert_array_equals(builder.transpose(x).shape, [3, 2]);
  assert_throws_js(TypeError, () => builder.softmax(x, 2));
  await builder.build({y: builder.relu(x)});
  await promise_rejects_dom(t, "InvalidStateError", builder.build({}));
}, "right");
"""
FILES = {
    "helper.js": 'const descriptor = (shape) => ({dataType: "float32", shape});',
    "a-passes.any.js": PASSES,
    "b-fails.any.js": 'test(() => assert_equals(1, 2), "wrong"); test(() => assert_true(false), "known");',
    "c-throws.any.js": 'test(() => {}, "before"); undefinedFunction();',
    "d-waits.any.js": 'promise_test(() => new Promise(() => {}), "for ever");',
    "e-spins.any.js": 'test(() => {}, "before"); for (;;) {}',
    "f-lacks.any.js": "// META: script=missing.js\n",
}


@pytest.fixture
def tests(harness_root):
    (harness_root / "webnn").mkdir()
    for name, text in FILES.items():
        (harness_root / "webnn" / name).write_text(text)
    return harness_root / "webnn"


def test_a_file_that_passes_exits_with_0(tests, capsys):
    assert main(["wpt", str(tests / "a-passes.any.js")]) == 0
    assert capsys.readouterr().out == "1 passed, 0 failed, 0 skipped\n"


def test_every_way_to_fail_is_counted_and_reported(tests, tmp_path, capsys):
    known, report = tmp_path / "known.toml", tmp_path / "report.json"
    known.write_text(
        'format = 1\n[[failure]]\nreason = "why"\nsubtests = {"webnn/b-fails.any.js" = ["known"]}'
    )
    options = ["--timeout", "2", "--expectations", str(known), "--report", str(report), "--format", "json"]
    assert main(["wpt", str(tests), *options]) == 1
    printed = json.loads(capsys.readouterr().out)
    assert (printed["passed"], printed["failed"], printed["skipped"]) == (3, 6, 1)
    assert [(skip["name"], skip["reason"]) for skip in printed["skips"]] == [("known", "why")]
    results = json.loads(report.read_text())["results"]
    assert [(r["test"], r["status"], [subtest["status"] for subtest in r["subtests"]]) for r in results] == [
        ("/webnn/a-passes.any.html?shape=2%2C3&other", "OK", ["PASS"]),
        ("/webnn/b-fails.any.html", "OK", ["FAIL", "FAIL"]),
        ("/webnn/c-throws.any.html", "ERROR", ["PASS"]),
        ("/webnn/d-waits.any.html", "TIMEOUT", ["TIMEOUT"]),
        ("/webnn/e-spins.any.html", "TIMEOUT", ["PASS"]),
        ("/webnn/f-lacks.any.html", "ERROR", []),
    ]


def test_a_report_names_the_revision_of_the_tests(tests, tmp_path, capsys):
    def revision(*options):
        main(["wpt", str(tests / "a-passes.any.js"), "--report", str(tmp_path / "report.json"), *options])
        return json.loads((tmp_path / "report.json").read_text())["run_info"]["revision"]

    assert revision() == "unknown" and "--revision" in capsys.readouterr().err
    git = ["git", "-C", str(tests.parent), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    assert revision() == subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert revision("--revision", "0556bbc") == "0556bbc"
