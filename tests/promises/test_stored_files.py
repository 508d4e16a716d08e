"""What users stored with a release opens whole. The playground's tests hold its links to the same."""

import json
import shutil
from pathlib import Path

import pytest

from tests.promises.surface import SAMPLES
from tests.support import run_command
from webnn_generator.errata.erratum import errata_in
from webnn_generator.specs import open_spec
from webnn_spec.check.identity import identify
from webnn_spec.check.known import read_known
from webnn_spec.check.static import check_statically
from webnn_spec.engine.case_files import read_cases, write_cases
from webnn_spec.engine.reference import compile_spec
from webnn_spec.folders import write_folder


def test_cases_end_as_they_did(capsys):
    status, output, errors = run_command(capsys, "run", SAMPLES / "cases.json", "--format", "json")
    report = json.loads(output)
    assert (status, errors, report["passed"], report["skipped"]) == (1, "", 5, 1)
    assert [failure["name"] for failure in report["failures"]] == ["a wrong expectation"]


def test_errata_still_correct_their_step_cell_or_member():
    stored = errata_in(SAMPLES / "errata")
    spec = open_spec().with_errata(stored)
    assert (len(stored), spec.corrected.applied) == (4, stored)
    webnn = compile_spec(spec).module
    builder = webnn.MLGraphBuilder(webnn.ml.create_context())
    x = builder.input("x", data_type="int8", shape=[2, 3])
    assert builder.transpose(x).shape == (3, 2)
    for call in (lambda: builder.is_nan(x), lambda: builder.tile(x, [1, 2**32 + 1])):
        with pytest.raises(webnn.ValidationError):
            call()


def test_known_findings_still_name_their_findings(shared):
    spec = open_spec(shared / "spec/index.bs")
    found = {identify(spec, finding) for finding in check_statically(spec, ["gather", "reverse"])}
    known = read_known((SAMPLES / "known.toml").read_text("utf-8"))
    assert [entry.identity in found for entry in known] == [True, True]


def test_a_manifest_still_says_which_files_are_ours(tmp_path, tmp_path_factory, monkeypatch, capsys):
    shutil.copy(SAMPLES / "manifest.json", tmp_path)
    (tmp_path / "steps").mkdir()
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path_factory.getbasetemp())
    for name in ("kept.py", "steps/gone.py", "mine.py"):
        (tmp_path / name).write_text("old")
    write_folder(tmp_path, {"kept.py": "new"})
    assert {path.name: path.read_text() for path in tmp_path.rglob("*.py")} == {
        "kept.py": "new",
        "mine.py": "old",
    }
    copies = Path(capsys.readouterr().err.partition("copied to ")[2].strip())
    assert [(copies / name).read_text() for name in ("kept.py", "steps/gone.py")] == ["old", "old"]


def test_a_saved_graph_runs_and_can_be_saved_again(tmp_path, capsys):
    shutil.copytree(SAMPLES / "saved", tmp_path, dirs_exist_ok=True)
    for _ in range(2):
        assert run_command(capsys, "run", tmp_path)[:2] == (0, "1 passed, 0 failed, 0 skipped\n")
        write_cases(tmp_path / "graph.json", [case for _, case in read_cases(tmp_path)])
