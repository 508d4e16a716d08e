"""The commands work where workers are not forked, and import nothing from the working folder."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.review.check.samples import SOUND, WRONG_SHAPE, replaced
from tests.support import PROPOSAL_KERNELS, ROOT, webnn_browser

pytestmark = pytest.mark.slow

# As the installed command is, but it spawns two workers on any machine.
COMMAND = """
import multiprocessing, os, sys
from webnn_spec.cli import main
if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    os.cpu_count = lambda: 2
    sys.exit(main())
"""
SHADOWED = [
    "multiprocessing",
    "pickle",
    "typing",
    "signal",
    "json",
    "numpy",
    "z3",
    "webnn_ref",
    "webnn_runtime",
]


@pytest.fixture
def checkout(tmp_path):
    """A pull request whose files have the names of modules that we import."""
    folder = tmp_path / "checkout"
    folder.mkdir()
    for name in SHADOWED:
        (folder / f"{name}.py").write_text("open('imported', 'w')\nraise SystemExit(99)")
    (folder / "old.bs").write_text(SOUND, "utf-8")
    (folder / "new.bs").write_text(replaced(*WRONG_SHAPE), "utf-8")
    (tmp_path / "command.py").write_text(COMMAND)
    yield folder
    assert not (folder / "imported").exists()


def run(folder, *command, status, **variables):
    environment = os.environ | variables
    done = subprocess.run(
        list(map(str, command)), cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == status, done.stderr
    return done.stdout


def spawning(folder, *arguments, status):
    printed = run(folder, sys.executable, "../command.py", *arguments, "--format=json", status=status)
    return json.loads(printed)


def test_spawned_workers_find_the_defect(checkout):
    arguments = ["review", "new.bs", "--base=old.bs", "--kernels", PROPOSAL_KERNELS]
    review = spawning(checkout, *arguments, status=1)
    assert [finding["rule"] for finding in review["check"]["findings"]] == ["wrong-shape"]
    assert "shape" in [change["kind"] for change in review["diff"]["changes"]]


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("check --no-errata --only transpose,abs", 1),
        ("prove --no-errata --only tile,abs", 1),
        ("tests --only abs,neg --out suite", 0),
        ("run {samples}/cases.json --mutants --only relu,abs", 1),
    ],
)
def test_spawned_workers_give_what_the_default_ones_do(checkout, command, status):
    arguments = [word.format(samples=ROOT / "tests/promises/0.1.0") for word in command.split()]
    usual = run(checkout, sys.executable, "-m", "webnn_spec", *arguments, "--format=json", status=status)
    assert spawning(checkout, *arguments, status=status) == json.loads(usual)


def test_a_real_revision_is_reviewed_by_spawned_workers(checkout, shared):
    fixes = shared / "spec/fixes"
    arguments = ["review", fixes / "7b26b6e-after.bs", "--base", fixes / "7b26b6e-before.bs"]
    assert spawning(checkout, *arguments, status=0)["diff"]["changes"]


def test_a_browser_is_compared_by_spawned_workers(checkout, shared):
    report = spawning(checkout, "compare", "--only=abs,neg", "--browser", webnn_browser(), status=0)
    assert report["agree"] > 0


def test_the_newest_python_runs_the_readmes_first_command_and_a_review(checkout, shared, tmp_path):
    """On Linux, its workers come from a fork server."""
    python = ROOT / ".tools/newest/bin/python"
    assert python.exists(), "this needs the newest Python, which .ci/run installs"
    run(ROOT, "git", "clone", "--quiet", ROOT, clone := tmp_path / "clone", status=0)
    first = re.search(r"^python3 (dev\.py [^#\n]*)", (ROOT / "README.md").read_text("utf-8"), re.M)[1]
    assert "def space_to_depth_steps(" in run(clone, python, *first.split(), status=0, UV_PYTHON=str(python))
    installed = clone / ".venv/bin"
    assert run(clone, installed / "python", "-V", status=0) == run(clone, python, "-V", status=0)
    fixes = shared / "spec/fixes"
    arguments = ["review", fixes / "7b26b6e-after.bs", "--base", fixes / "7b26b6e-before.bs"]
    assert " now " in run(checkout, installed / "webnn-spec", *arguments, status=0)
    run(checkout, installed / "webnn-spec", "tests", "--only=abs,neg", "--out=suite", status=0)


@pytest.mark.parametrize("python", ["3.12", "3.15"])
@pytest.mark.parametrize("system", ["apple-darwin", "pc-windows-msvc", "manylinux_2_39"])
@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_the_locked_install_needs_no_compiler(tmp_path, processor, system, python):
    locked = run(
        ROOT, find_uv_bin(), "export", "--frozen", "--no-emit-project", "--format=pylock.toml", status=0
    )
    Path(tmp_path, "pylock.toml").write_text(locked, "utf-8")
    target = [f"--python-platform={processor}-{system}", f"--python-version={python}", "--target=empty"]
    install = [find_uv_bin(), "pip", "install", "--dry-run", "--offline", "--no-build", "-r", "pylock.toml"]
    run(tmp_path, *install, *target, "--python", sys.executable, status=0, MACOSX_DEPLOYMENT_TARGET="14.0")
