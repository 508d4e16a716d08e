"""No command destroys a file: not an input, not a stranger's, and not one of ours that was edited."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from tests.support import PROPOSAL, run_command
from webnn_spec.engine.case_files import read_cases, write_cases
from webnn_spec.folders import MANIFEST, write_folder
from webnn_spec.writing import write_file

# It dies just before the rename whose number it is given.
KILLED = """
import itertools, os, sys
from pathlib import Path
from webnn_spec.folders import write_folder
renames = itertools.count()
Path.replace = lambda *paths: os._exit(9) if next(renames) == int(sys.argv[1]) else os.replace(*paths)
write_folder(Path(), {"a": "new", "b": "new"})
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def graph(value):
    x = {"dataType": "float32", "shape": [5000], "data": np.full(5000, value, np.float32)}
    call = {"method": "neg", "arguments": [{"operand": "x"}], "outputs": ["y"]}
    return [{"name": "graph", "inputs": {"x": x}, "calls": [call]}]


def assert_refused(capsys, name, *arguments):
    before = contents()
    status, _, errors = run_command(capsys, *arguments)
    assert (status, name in errors, contents()) == (2, True, before), errors


def test_only_our_own_files_are_replaced_or_removed():
    write_folder(Path(), {"a.py": "1", "steps/b.py": "2"})
    Path("steps/mine.py").write_text("mine")
    write_folder(Path(), {"a.py": "3"})
    assert sorted(path.name for path in Path().rglob("*.py")) == ["a.py", "mine.py"]
    before = contents()
    with pytest.raises(ValueError, match=r"mine\.py is in the way"):
        write_folder(Path(), {"a.py": "4", "steps/mine.py": "5"})
    assert contents() == before


@pytest.mark.parametrize("files", [{"a.py": "2"}, {"a.py": "1\n"}, {}])
def test_an_edited_file_is_neither_replaced_nor_removed(files):
    write_folder(Path(), {"a.py": "1\n"})
    Path("a.py").write_text("edited")
    with pytest.raises(ValueError, match=r"a\.py was edited"):
        write_folder(Path(), files)
    assert Path("a.py").read_text() == "edited"


def test_the_line_endings_of_a_checkout_are_no_edit():
    write_folder(Path(), {"a.py": "1\n"})
    for path in (Path("a.py"), Path(MANIFEST)):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    write_folder(Path(), {"a.py": "2"})
    assert Path("a.py").read_text() == "2"


@pytest.mark.parametrize("manifest", [{"files": ["mine.json"]}, {"name": "app", "files": ["mine.json"]}, []])
def test_a_strangers_manifest_is_not_taken_for_ours(capsys, manifest):
    Path("mine.json").write_text("mine")
    Path(MANIFEST).write_text(json.dumps(manifest))
    assert_refused(capsys, MANIFEST, "tests", "--only", "abs", "--out", ".")


@pytest.mark.parametrize("name", ["../mine.py", "{folder}/mine.py"])
def test_a_manifest_cannot_reach_outside_its_folder(tmp_path, name):
    Path("out").mkdir()
    Path("mine.py").write_text("mine")
    Path("out", MANIFEST).write_text(json.dumps({"files": [name.format(folder=tmp_path)]}, indent=1) + "\n")
    write_folder(Path("out"), {"a.py": "1"})
    assert Path("mine.py").exists()


@pytest.mark.parametrize("failure", [MemoryError, KeyboardInterrupt])
@pytest.mark.parametrize("method", ["write_bytes", "replace"])
@pytest.mark.parametrize("failing", range(5))
def test_a_failed_write_leaves_the_folder_as_it_was(monkeypatch, failure, method, failing):
    write_folder(Path(), {"a.py": "1", "b.py": "2", "z.py": "3"})
    before, work, calls = contents(), getattr(Path, method), iter(range(9))

    def work_or_fail(*arguments):
        if next(calls) == failing:
            raise failure
        work(*arguments)

    monkeypatch.setattr(Path, method, work_or_fail)
    with pytest.raises(failure):
        write_folder(Path(), {"a.py": "4", "new/c.py": "5", "z.py": "6"})
    assert contents() == before


@pytest.mark.parametrize("renames", range(4))
def test_a_kill_leaves_whole_files_and_the_next_run_goes_on(renames):
    write_folder(Path(), {"a": "old", "b": "old"})
    assert subprocess.run([sys.executable, "-c", KILLED, str(renames)]).returncode == 9
    assert {Path(name).read_text() for name in "ab"} <= {"old", "new"}
    write_folder(Path(), {"a": "next"})
    assert (Path("a").read_text(), Path("b").exists()) == ("next", False)


@pytest.mark.skipif(os.name == "nt", reason="links and modes are POSIX's")
def test_a_link_a_mode_and_a_device_are_kept():
    Path("real").write_text("old")
    Path("real").chmod(0o600)
    Path("link").symlink_to("real")
    write_file(Path("link"), "new")
    assert (Path("link").is_symlink(), Path("real").read_text()) == (True, "new")
    assert Path("real").stat().st_mode & 0o777 == 0o600
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_file(Path("pipe"), "text")
    assert (os.read(reader, 9), Path("pipe").is_fifo()) == (b"text", True)


@pytest.mark.parametrize("key", ["weight", "0", "0123456789abcdef"])
def test_a_users_weights_are_not_saved_over(key):
    save_file({key: np.ones(3)}, "model.safetensors")
    before = contents()
    with pytest.raises(ValueError, match=r"model\.safetensors is in the way"):
        write_cases(Path("model.json"), graph(1))
    assert contents() == before


def test_a_graph_is_saved_again_unless_a_copy_needs_its_tensors():
    for value in (1, 2):
        write_cases(Path("model.json"), graph(value))
    assert [case["inputs"]["x"]["data"][0] for _, case in read_cases(Path("model.json"))] == [2]
    shutil.copy("model.json", "first.json")
    with pytest.raises(ValueError, match=r"holds the tensors of first\.json"):
        write_cases(Path("model.json"), graph(3))


def test_a_failed_save_keeps_the_previous_graph(monkeypatch):
    write_cases(Path("model.json"), graph(1))
    before, write = contents(), Path.write_bytes

    def fill_the_disk(path, data):
        write(path, data[:9])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(ValueError, match="No space"):
        write_cases(Path("model.json"), graph(2))
    assert contents() == before


def test_a_result_goes_to_the_file_that_was_named(capsys):
    write_cases(Path("g.json"), graph(1))
    Path("r.bin.npy").write_text("mine")
    assert run_command(capsys, "inspect", "g.json", "--read", "y", "--out", "r.bin")[0] == 0
    assert (np.load("r.bin")[0], Path("r.bin.npy").read_text()) == (-1, "mine")


@pytest.mark.parametrize(
    "command",
    [
        "inspect g.json --read y --out g.json",
        "inspect g.json --read y --out g.safetensors",
        "compare --cases g.json --out g.json",
        "compare --cases g.json --script k.py --out k.py",
        "check index.bs --static --summary index.bs",
        "check . --static --summary webnn-spec.toml",
        "check . --static --kernels k.py --summary k.py",
        "diff index.bs index.bs --summary index.bs",
    ],
)
def test_no_input_is_written_to(capsys, command):
    write_cases(Path("g.json"), graph(1))
    shutil.copy(PROPOSAL, "index.bs")
    for name in ("webnn-spec.toml", "k.py"):
        Path(name).write_text("# mine\n")
    assert_refused(capsys, f"{command.split()[-1]} is an input", *command.split())


def test_a_part_of_a_suite_leaves_the_rest(capsys):
    write_folder(Path("s"), {"validation/neg.json": "1", "validation/relu.json": "2"})
    Path("s/validation/neg.json").write_text("edited")
    assert run_command(capsys, "tests", "--only", "abs", "--out", "s")[0] == 0
    assert [Path(f"s/validation/{name}.json").read_text() for name in ("neg", "relu")] == ["edited", "2"]
    assert_refused(capsys, "neg.json was edited", "tests", "--only", "neg", "--out", "s")
    for name in ("neg", "relu"):
        Path(f"s/validation/{name}.json").unlink()
    assert_refused(capsys, "abs.json is an input", "tests", "--missing-from", "s", "--out", "s")
