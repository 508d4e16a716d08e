import multiprocessing
import operator
import os
import signal
import time
from functools import partial
from pathlib import Path

import pytest

from webnn_spec.search.parallel import spread, streamed


def interrupt_parent(parent, item):
    if item == 1:  # Both workers are at work by then.
        time.sleep(0.2)
        os.kill(parent, signal.SIGINT)
    time.sleep(60)


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)


@pytest.mark.parametrize("items", [[], [3], [3, 1, 2, 5]])
def test_results_come_in_order(items):
    assert spread(partial(int, "10"), operator.mul, items) == [10 * item for item in items]


def note(folder, item):
    (folder / str(item)).touch()
    return item


def test_workers_get_ahead_of_a_slow_caller_and_end_with_it(tmp_path):
    before = set(multiprocessing.active_children())
    with streamed(partial(Path, tmp_path), note, range(100), "", ahead=10) as results:
        first, deadline = next(results), time.monotonic() + 20
        while not (tmp_path / "10").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        assert (tmp_path / "10").exists() and [first, next(results), next(results)] == [0, 1, 2]
    assert set(multiprocessing.active_children()) <= before


def test_an_error_in_preparing_reaches_the_caller():
    with pytest.raises(ValueError, match="ten"):
        spread(partial(int, "ten"), operator.mul, [1, 2])


def test_an_interrupt_leaves_no_worker():
    before = set(multiprocessing.active_children())
    with pytest.raises(KeyboardInterrupt):
        spread(partial(int, os.getpid()), interrupt_parent, range(4))
    assert set(multiprocessing.active_children()) <= before
