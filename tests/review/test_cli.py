import os
import signal
import subprocess
import sys

import pytest

from webnn_spec.cli import COMMANDS

COMMAND = [sys.executable, "-m", "webnn_spec"]


def test_help_imports_neither_the_compiler_nor_numpy():
    program = f"""
import contextlib, sys
from webnn_spec.cli import main
for arguments in [[], *([name] for name in {list(COMMANDS)})]:
    with contextlib.suppress(SystemExit):
        main([*arguments, "--help"])
print(sorted({{"bs4", "jinja2", "lark", "numpy"}} & set(sys.modules)), file=sys.stderr)
"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert finished.stdout.count("usage: webnn-spec") == 1 + len(COMMANDS)
    assert finished.stderr == "[]\n"


@pytest.mark.parametrize("arguments", [[], ["frobnicate"], ["generate", "--format", "xml"], ["run"]])
def test_a_wrong_call_exits_with_2(arguments):
    finished = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
    assert (finished.returncode, finished.stdout) == (2, "")
    assert "usage: webnn-spec" in finished.stderr


@pytest.mark.parametrize("arguments", [["--version"], ["errata"]])
def test_a_closed_pipe_ends_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    finished = subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (finished.returncode, finished.stderr) == (141, b"")


def test_ctrl_c_ends_quietly_and_writes_nothing(tmp_path):
    os.mkfifo(tmp_path / "index.bs")
    process = subprocess.Popen(
        [*COMMAND, "generate", tmp_path, "--out", tmp_path / "out"],
        stderr=subprocess.PIPE,
    )
    with (tmp_path / "index.bs").open("w"):  # opens once the command is reading
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b""
    assert process.returncode == 130
    assert not (tmp_path / "out").exists()
