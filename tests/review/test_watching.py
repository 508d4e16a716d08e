import queue
import signal
import subprocess
import sys
import threading

import pytest

from tests.support import PROPOSAL, run_command
from webnn_generator.problems import UnusableInput
from webnn_generator.sources import read_source
from webnn_spec.watcher import watch

PATIENCE = 120


def save_by_rename(path, text):
    draft = path.with_name(".draft")
    draft.write_text(text, "utf-8")
    draft.replace(path)


def test_every_save_is_answered_once(tmp_path, capsys):
    path, kernels = tmp_path / "index.bs", tmp_path / "kernels.py"
    path.write_text("first")
    kernels.write_text("")
    answers, stop = queue.Queue(), threading.Event()

    def answer():
        answers.put(text := read_source(path).text if path.exists() else "missing")
        if text in ("broken", "missing"):
            raise UnusableInput(f"it is {text}")
        return 0

    watcher = threading.Thread(target=watch, args=[str(tmp_path), answer, [str(kernels), None], stop])
    watcher.start()
    try:
        assert answers.get(timeout=PATIENCE) == "first"
        for text in ("second", "broken", "missing", "third"):
            (tmp_path / "unrelated").write_text(text)
            path.unlink() if text == "missing" else save_by_rename(path, text)
            assert answers.get(timeout=PATIENCE) == text
        save_by_rename(kernels, "pass")
        assert answers.get(timeout=PATIENCE) == "third"
    finally:
        stop.set()
        watcher.join()
    assert answers.empty()
    assert "webnn-spec: it is broken\n" in capsys.readouterr().err


@pytest.mark.parametrize("spec", [[], ["HEAD:index.bs"], ["absent.bs"]])
def test_only_a_file_can_be_watched(capsys, spec):
    status, _, errors = run_command(capsys, "generate", "--watch", *spec)
    assert (status, errors.count("\n")) == (2, 1)
    assert "watch" in errors


@pytest.mark.slow
def test_generate_follows_an_editor_until_interrupted(tmp_path):
    path, source = tmp_path / "proposal.bs", PROPOSAL.read_text("utf-8")
    module = tmp_path / "generated/webnn_ref/steps/mlgraphbuilder_spacetodepth.py"
    path.write_text(source, "utf-8")
    command = [sys.executable, "-m", "webnn_spec", "generate", path, "--watch"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        answers = (line for line in process.stderr if line.startswith(b"watching"))
        try:
            next(answers)
            first = module.read_text("utf-8")
            save_by_rename(path, "")
            next(answers)
            assert module.read_text("utf-8") == first
            save_by_rename(path, source.replace("If |blockSize| is 0,", "If |blockSize| is 77,"))
            next(answers)
            assert "block_size == 77" in module.read_text("utf-8")
        finally:
            process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 130
