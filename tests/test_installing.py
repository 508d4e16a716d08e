"""The product as a stranger gets it: built from what is committed, and used outside the checkout."""

import os
import re
import subprocess
import sys
import zipfile

import pytest
from uv import find_uv_bin

from tests.support import ROOT

pytestmark = pytest.mark.slow

PACKAGES = ["webnn_generator", "webnn_ref", "webnn_runtime", "webnn_spec"]
SOURCE_FOLDERS = ["generated", "generator", "grammar", "review", "runtime", "site", "spec"]


def run(*command, cwd, status=0, **options):
    environment = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    finished = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, **options)
    assert finished.returncode == status, finished.stdout + finished.stderr
    return finished.stdout + finished.stderr


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", ROOT, folder, cwd=ROOT)
    return folder


@pytest.fixture(scope="module")
def wheel(clone):
    """uv builds the wheel from the sdist, so this tests both."""
    run(find_uv_bin(), "build", cwd=clone)
    return next(clone.glob("dist/*.whl"))


def installed(requirement, folder):
    run(find_uv_bin(), "venv", "--python", sys.executable, cwd=folder)
    run(find_uv_bin(), "pip", "install", requirement, cwd=folder)
    return folder / ".venv/bin/webnn-spec"


def test_the_wheel_holds_every_source_file_and_no_generic_name(clone, wheel):
    names = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name]
    assert sorted({name.partition("/")[0] for name in names}) == PACKAGES
    assert {f"{package}/py.typed" for package in PACKAGES} <= set(names)
    committed = run("git", "ls-files", *SOURCE_FOLDERS, cwd=clone).splitlines()
    assert sorted(map(os.path.basename, names)) == sorted(map(os.path.basename, committed))


def test_the_commands_work_from_the_wheel(clone, wheel, tmp_path):
    command, proposal = installed(wheel, tmp_path), clone / "spec/proposals/space-to-depth.bs"
    run(command.with_name("python"), "-c", "import webnn_ref; webnn_ref.ml.create_context()", cwd=tmp_path)
    assert "96 operators" in run(command, "generate", proposal, "--out", "out", cwd=tmp_path)
    run(command, "check", "--only", "slice", cwd=tmp_path)
    assert "transpose" in run(command, "check", "--only", "transpose", "--no-errata", cwd=tmp_path, status=1)
    edited = tmp_path / "edited.bs"
    edited.write_text(
        proposal.read_text("utf-8").replace("|blockSize| is 0", "|blockSize| is less than 2"), "utf-8"
    )
    assert "spaceToDepth" in run(command, "diff", proposal, edited, cwd=tmp_path, status=1)
    assert "[site]" in run(command, "site", "--out", "site", "--no-playground", cwd=tmp_path, status=2)
    assert "quickjs-ng" in run(command, "wpt", ".", cwd=tmp_path, status=2)
    run(find_uv_bin(), "pip", "install", "webnn-spec[site]", cwd=tmp_path)
    cases = clone / "spec/browsers/chromium.json"
    run(
        command, "site", "--out", "site", "--no-playground", "--cases", cases, "--only", "slice", cwd=tmp_path
    )
    assert (tmp_path / "site/index.html").exists()


def test_it_installs_from_a_git_url(clone, tmp_path):
    assert "95 operators" in run(installed(f"git+{clone.as_uri()}", tmp_path), "generate", cwd=tmp_path)


def test_the_readmes_first_command_sets_up_a_fresh_clone(clone):
    first = re.search(r"^python3 dev\.py .*", (clone / "README.md").read_text("utf-8"), re.M)[0]
    assert "def space_to_depth_steps(" in run(first, shell=True, cwd=clone)
