"""The VS Code extension and the pre-commit hook."""

import json
import shlex
import subprocess
from zipfile import ZipFile

import pytest
import yaml

from benchmarks.language_server import commit
from tests.support import ROOT, run_command

EXTENSION = ROOT / "editors/vscode"

pytestmark = pytest.mark.slow


@pytest.mark.skipif(not (EXTENSION / "node_modules").exists(), reason="needs `npm ci` in editors/vscode")
def test_the_extension_packs_with_its_code():
    subprocess.run(["npm", "run", "package"], cwd=EXTENSION, check=True, capture_output=True)
    with ZipFile(EXTENSION / "webnn-spec.vsix") as packed:
        main = json.loads(packed.read("extension/package.json"))["main"]
        assert b"LanguageClient" in packed.read(f"extension/{main}")


def test_the_hook_fails_on_a_new_defect_only(pin_source, tmp_path, monkeypatch, capsys):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    commit(path := tmp_path / "index.bs", pin_source)
    monkeypatch.chdir(tmp_path)
    statuses = []
    for typed in ("If |stride| is 0", "If |strid| is 0"):
        path.write_text(pin_source.replace("If |stride| is less than 1", typed), "utf-8")
        statuses.append(run_command(capsys, *shlex.split(hook["entry"])[1:])[0])
    assert statuses == [0, 1]
