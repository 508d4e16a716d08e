import pytest

from webnn_generator.problems import UnusableInput
from webnn_spec.cli import main
from webnn_spec.wpt.checkout import select_tests
from webnn_spec.wpt.expectations import LISTED, WHOLE_FILE, Expectation, read_expectations, verdicts
from webnn_spec.wpt.harness import Result, Subtest

HEAD = """// META: title=Mine
// META: variant=?cpu
// META: variant=?gpu
// META: variant=?op=add&device=npu
// META: script=../resources/helper.js
'use strict';
// META: variant=?too-late
"""


@pytest.fixture
def checkout(tmp_path):
    files = {
        "wpt/resources/testharness.js": "harness",
        "wpt/webnn/resources/helper.js": "helper",
        "wpt/webnn/tests/a.https.any.js": HEAD,
        "wpt/webnn/tests/page.html": "",
        "wpt/dom/b.any.js": "",
        "elsewhere/suite/c.window.js": "",
        "private.txt": "private",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path / "wpt"


def test_a_whole_checkout_means_its_webnn_folder_and_a_device_runs_once(checkout):
    selection = select_tests(checkout, None, all_devices=False)
    page = "/webnn/tests/a.https.any.html"
    assert [test.url for test in selection.tests] == [f"{page}?cpu", f"{page}?op=add&device=npu"]
    assert (selection.other_devices, [file.name for file in selection.for_browsers]) == (1, ["page.html"])
    assert len(select_tests(checkout, None, all_devices=True).tests) == 3


def test_a_test_reads_its_scripts_and_nothing_outside(checkout):
    test = select_tests(checkout / "webnn", None, all_devices=False).tests[0]
    assert [test.read(address) for address in test.scripts] == ["harness", "helper", HEAD]
    assert [test.read(address) for address in ("/../private.txt", "../../../private.txt", "/nothing")] == [
        None
    ] * 3


def test_tests_may_lie_outside_the_checkout(checkout):
    (test,) = select_tests(checkout.parent / "elsewhere/suite", checkout, all_devices=False).tests
    assert (test.url, test.read(test.scripts[0])) == ("/suite/c.window.html", "harness")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing"], "no such file or folder"),
        (["elsewhere"], "name a checkout of web-platform-tests with --root"),
        (["wpt/resources"], "no file is named *.any.js"),
        (["wpt", "--timeout", "nan"], "--timeout must be more than 0"),
        (["wpt", "--report", "missing/report.json"], "there is no folder missing"),
        (["wpt", "--expectations", "private.txt"], "this is not TOML"),
    ],
)
def test_bad_input_gets_one_line(checkout, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(checkout.parent)
    assert main(["wpt", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_without_the_extra_the_install_command_is_named(checkout, monkeypatch, capsys):
    monkeypatch.setattr("webnn_spec.js.realm.has_engine", lambda: False)
    assert main(["wpt", str(checkout)]) == 2
    assert "pip install quickjs-ng" in capsys.readouterr().err


def test_an_expectation_excuses_only_the_subtests_that_it_names(checkout):
    test = select_tests(checkout, None, all_devices=False).tests[0]
    statuses = {"known": "FAIL", "known too": "FAIL", "mended": "PASS", "optional": "PRECONDITION_FAILED"}
    result = Result(test, "ERROR", subtests=[Subtest(name, status, "") for name, status in statuses.items()])
    listed = [Expectation("why", {test.name: ["known", "mended"], "other.any.js": ["known too", WHOLE_FILE]})]
    judged = [(verdict.kind, verdict.reason == "why") for verdict in verdicts(result, listed)]
    assert judged == [
        ("skipped", True),
        ("failed", False),
        ("passed", True),
        ("skipped", False),
        ("failed", False),
    ]


def test_each_listed_failure_has_one_reason():
    named = [
        (file, n) for e in read_expectations(LISTED) for file, names in e.subtests.items() for n in names
    ]
    assert len(named) == len(set(named)) > 0


@pytest.mark.parametrize(
    "text",
    ["format = 2", "format = 1\nfailure = 1", 'format = 1\n[[failure]]\nreason = "x"\nsubtests = {a = "b"}'],
)
def test_a_malformed_expectations_file_is_refused(tmp_path, text):
    (tmp_path / "known.toml").write_text(text)
    with pytest.raises(UnusableInput, match=r"known\.toml"):
        read_expectations(tmp_path / "known.toml")
