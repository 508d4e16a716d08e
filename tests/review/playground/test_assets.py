"""What is fetched and built once, and what is said when it cannot be."""

import re
import socket
import subprocess
import sys
from importlib.metadata import packages_distributions

import pytest

from tests.support import run_command
from webnn_spec.playground import assets, built_folders
from webnn_spec.playground.built_folders import cached_folder


@pytest.fixture
def cache(tmp_path, monkeypatch):
    (tmp_path / "cache").mkdir()
    monkeypatch.setattr(built_folders, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache/playground"


def test_a_folder_is_built_once_for_each_state_of_its_sources(cache, tmp_path):
    source, builds = tmp_path / "lock", []
    for text in ("one", "one", "two", "one"):
        source.write_text(text)
        folder = cached_folder(
            "x", [source], lambda out: builds.append((out / "made").write_text(source.read_text()))
        )
        assert (folder / "made").read_text() == text
    assert len(builds) == 2


def test_an_interrupted_build_leaves_nothing(cache):
    def build(out):
        (out / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached_folder("x", [], build)
    assert list(cache.iterdir()) == []


def test_the_lock_files_name_no_registry_and_pin_every_hash():
    lock, requirements = (
        (assets.FRONT_END / name).read_text() for name in ("package-lock.json", "requirements.txt")
    )
    assert '"resolved"' not in lock
    assert lock.count('"integrity"') == lock.count('"node_modules/')
    for line in requirements.splitlines():
        assert re.fullmatch(r"#[^:]*|\w+==\S+ --hash=sha256:\w{64}", line)


@pytest.mark.parametrize("command", [["play", "--no-open"], ["site", "--out", "out"]])
def test_without_node_a_command_says_so(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    status, _, said = run_command(capsys, *command)
    assert (status, said.count("\n")) == (2, 1)
    assert "Node.js" in said and "--no-playground" in said
    assert list(tmp_path.iterdir()) == []


def test_without_the_extra_the_install_command_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mkdocs", None)
    status, _, said = run_command(capsys, "site", "--out", tmp_path / "out")
    assert status == 2
    assert 'pip install ".[site]" in a clone' in said


def test_a_port_that_is_taken_is_refused(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, said = run_command(capsys, "play", "--no-open", "--port", port)
    assert status == 2
    assert f"port {port}" in said


@pytest.mark.slow
def test_the_page_imports_only_what_it_is_given():
    modules = ", ".join(f"webnn_spec.playground.{name}" for name in ("session", "review", "examples"))
    code = f"import sys; had = set(sys.modules); import {modules}; print(*set(sys.modules) - had)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    given = re.findall(r"^(\w+)==", (assets.FRONT_END / "requirements.txt").read_text(), re.MULTILINE)
    owners = packages_distributions()
    needed = {owner.lower() for name in imported.split() for owner in owners.get(name, ())}
    assert "numpy" in needed and needed - {"webnn-spec"} <= set(given)
    assert not [name for name in imported.split() if f"{name.replace('.', '/')}/".startswith(assets._NOT_RUN)]
