import json
import subprocess
import sys

import pytest

from tests.support import PROPOSAL, ROOT, run_command
from webnn_generator import cache
from webnn_generator.pin import current_pin


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_generated_is_fresh_from_its_stored_model(capsys):
    assert run_command(capsys, "generate", "--check", "--out", ROOT / "generated")[::2] == (0, "")


def test_generated_is_fresh_from_the_text(shared, capsys, monkeypatch):
    monkeypatch.setenv("WEBNN_SPEC_NO_CACHE", "1")
    # So that all of it is really parsed.
    monkeypatch.setattr(cache, "sealed_entries", lambda: ({}, {}))
    monkeypatch.setattr("webnn_generator.parse.document.built_in", dict)
    arguments = ["generate", shared / "spec", "--check", "--out", ROOT / "generated", "--format", "json"]
    status, output, errors = run_command(capsys, *arguments)
    counts = json.loads(output)
    assert (status, errors, counts["unparsed"], counts["operators"]) == (0, "", [], 95)
    assert counts["host"] <= 25
    assert counts["compiled"] + counts["host"] == counts["steps"]


def test_a_proposal_becomes_a_package_that_runs(tmp_path, capsys):
    status, output, _ = run_command(capsys, "generate", PROPOSAL, "--out", tmp_path / "a b", "--show")
    assert status == 0
    assert "def space_to_depth_steps(" in output
    assert "def slice_steps(" not in output
    program = (
        "import webnn_ref as w; b = w.MLGraphBuilder(w.ml.create_context());"
        "print(b.space_to_depth(b.input('x', data_type='int8', shape=[1, 1, 4, 6]), 2).shape)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path / "a b") == b"(1, 4, 2, 3)\n"
    status, _, errors = run_command(capsys, "generate", "--check", "--out", tmp_path / "a b")
    assert status == 1
    assert "mlgraphbuilder_spacetodepth.py is stale" in errors


def test_a_malformed_step_is_located_and_the_rest_compiles(tmp_path, capsys):
    source = PROPOSAL.read_text("utf-8").replace("If |blockSize| is 0,", "If |blockSize| wobbles 0,")
    line = source[: source.index("wobbles")].count("\n") + 1
    (tmp_path / "bad.bs").write_text(source, "utf-8")
    status, output, errors = run_command(
        capsys, "generate", tmp_path / "bad.bs", "--out", tmp_path, "--format=json"
    )
    assert status == 1
    assert [(part["step"], part["line"]) for part in json.loads(output)["unparsed"]] == [("4", line)]
    assert f"bad.bs:{line}:" in errors
    assert "wobbles" in errors
    assert (tmp_path / "webnn_ref/steps/mlgraphbuilder_spacetodepth.py").exists()


@pytest.mark.parametrize("data", [None, b"", b"Dear diary,\n", b"\x89PNG\xff\x00"])
def test_what_is_no_spec_gets_one_line(tmp_path, capsys, data):
    if data is not None:
        (tmp_path / "index.bs").write_bytes(data)
    status, output, errors = run_command(capsys, "generate", tmp_path, "--out", tmp_path / "out")
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert "index.bs" in errors
    assert not (tmp_path / "out").exists()


def test_the_version_gives_the_pinned_commit(capsys):
    assert current_pin().commit in run_command(capsys, "--version")[1]
