"""The guides' commands and code run, in a clone of the spec, and print what the guides say."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, webnn_browser

_BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def is_shown_by(shown, printed):
    """Three dots stand for anything."""
    pieces = (re.escape(piece.strip()) for piece in shown.split("..."))
    return re.fullmatch(".*".join(pieces), printed.strip(), re.DOTALL) is not None


def test_a_guide_cannot_show_what_is_not_printed():
    assert is_shown_by("a\n...\nd ... f\n", "a\nb\nc\nd e f\n")
    assert not is_shown_by("a\n...\nd\n", "a\nb\nd\ne\n")
    assert not is_shown_by("", "a warning\n")


@pytest.fixture
def run(tmp_path, pin_source):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def in_clone(*command):
        done = subprocess.run(
            command,
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "CHROME": str(webnn_browser())},
            capture_output=True,
            text=True,
        )
        assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
        return done.stdout

    (tmp_path / "index.bs").write_text(pin_source, "utf-8")
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules/webnn-spec").symlink_to(ROOT / "review/webnn_spec/js/package")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    identity = "git config user.name Test && git config user.email test@example.org"
    in_clone("bash", "-c", f"git init --quiet && {identity} && git add index.bs && git commit --quiet -m Pin")
    return in_clone


@pytest.mark.slow
@pytest.mark.parametrize("guide", ["editor", "reviewer", "implementer", "framework"])
def test_a_guide_prints_what_it_shows(guide, run, tmp_path):
    comparisons, printed = [], None
    for language, title, text in _BLOCK.findall((ROOT / f"site/docs/guides/{guide}.md").read_text("utf-8")):
        if title:
            (tmp_path / title).write_text(text, "utf-8")
        elif language == "python":
            printed = run(sys.executable, "-c", text)
        elif language == "text":
            comparisons.append((text, printed))
        else:
            assert language == "console", f"nothing runs a block of {language}"
            comparisons += [(shown, run("bash", "-c", command)) for command, shown in _COMMAND.findall(text)]
    assert comparisons
    for shown, printed in comparisons:
        assert is_shown_by(shown, printed), f"the guide shows\n{shown}\nand it prints\n{printed}"
