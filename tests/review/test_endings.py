"""However a command is cut short, it says so in a line, and leaves no worker and no half of its files."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import PROPOSAL, run_command
from webnn_spec import folders
from webnn_spec.signals import StopRequest, stopping_on_request

# Each worker says who it is, and holds standard output open for as long as it lives.
WITH_WORKERS = """
import os, sys, time
from webnn_spec import cli
from webnn_spec.search.parallel import spread

def work(state, item):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)

if __name__ == "__main__":
    os.cpu_count = lambda: 2
    cli._run = lambda arguments: spread(int, work, range(4))
    sys.exit(cli.main())
"""

# z3 spends its whole budget on a sum of two cubes, and Ctrl-C comes meanwhile.
WHILE_SOLVING = """
import os, signal, sys, threading
from webnn_spec import cli
from webnn_spec.prover import smt, terms as t

def solve(arguments):
    sides = [t.integer(name, 1, 2**32) for name in "xyz"]
    x, y, z = (t.times(side, t.times(side, side)) for side in sides)
    session = smt.Session(is_exact=True)
    session.add(t.equal(t.plus(x, y), z))
    timer = threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    session.check(1_000_000)
    timer.join()
    print("went on")

signal.signal(signal.SIGINT, signal.default_int_handler)
cli._run = solve
sys.exit(cli.main())
"""


@pytest.fixture
def working(tmp_path):
    """A command, and the ids of its two workers."""
    (tmp_path / "command.py").write_text(WITH_WORKERS)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, tmp_path / "command.py"], text=True, **pipes) as process:
        yield process, [int(process.stdout.readline()) for _ in range(2)]
        process.kill()


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_workers_end_with_their_command(working, number, status):
    process, _ = working
    process.send_signal(number)
    assert (*process.communicate(timeout=120), process.returncode) == ("", "", status)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_worker_is_one_line_and_no_finding(working, number):
    process, workers = working
    os.kill(workers[0], number)
    errors = process.communicate(timeout=120)[1].splitlines()
    assert (process.returncode, "a worker process was killed" in errors[-1]) == (3, True)


@pytest.mark.parametrize(
    ("error", "says"), [(KeyError("two\nlines"), "our bug, KeyError"), (MemoryError(), "memory ran out")]
)
def test_a_fault_of_ours_is_one_line_and_status_3(monkeypatch, capsys, error, says):
    def fail(options):
        raise error

    monkeypatch.setattr("webnn_spec.commands.errata.run", fail)
    assert "Traceback" in run_command(capsys, "errata")[2]
    monkeypatch.delenv("WEBNN_SPEC_TRACEBACK")
    status, output, errors = run_command(capsys, "errata")
    assert (status, output, errors.count("\n"), says in errors) == (3, "", 1, True)


def test_a_request_to_stop_waits_for_the_files(tmp_path, monkeypatch):
    folders.write_folder(tmp_path, {"a": "old", "b": "old"})
    write = Path.write_bytes
    monkeypatch.setattr(Path, "write_bytes", lambda *a: (write(*a), signal.raise_signal(signal.SIGTERM)))
    with pytest.raises(StopRequest), stopping_on_request():
        folders.write_folder(tmp_path, {"a": "new", "b": "new"})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b", folders.MANIFEST]
    assert [(tmp_path / name).read_text() for name in "ab"] == ["new", "new"]


def test_a_request_to_stop_is_not_lost_in_a_finalizer():
    class Interrupted:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(StopRequest), stopping_on_request():
        Interrupted()
        for _ in range(6000):
            time.sleep(0.01)


def test_a_request_to_stop_is_no_fault_of_ours_if_a_library_wraps_it():
    class Interrupted:
        @property
        def _as_parameter_(self):
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(StopRequest), stopping_on_request():
        ctypes.PYFUNCTYPE(None, ctypes.c_int)(print)(Interrupted())


def test_the_solver_does_not_keep_ctrl_c_to_itself():
    done = subprocess.run(
        [sys.executable, "-c", WHILE_SOLVING], capture_output=True, text=True, start_new_session=True
    )
    assert (done.returncode, done.stdout) == (130, "")


def test_a_conflicted_manifest_has_a_remedy(tmp_path, capsys):
    manifest = tmp_path / "webnn_ref" / folders.MANIFEST
    manifest.parent.mkdir()
    manifest.write_text('{"files": [\n<<<<<<< HEAD\n"a.py"\n=======\n"b.py"\n>>>>>>> main\n]}')
    status, _, errors = run_command(capsys, "generate", PROPOSAL, "--out", tmp_path)
    assert (status, "merge conflict" in errors, "run again" in errors) == (2, True, True)


def test_a_pipe_gets_utf8_whatever_the_code_page():
    say = "print('a \\u2192 b') or print('\\u2192', file=sys.stderr) or 0"
    program = f"import sys; from webnn_spec import cli; cli._run = lambda _: {say}; exit(cli.main())"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert (done.stdout.decode().strip(), done.stderr.decode().strip()) == ("a → b", "→")
