import multiprocessing
import os
from functools import partial

import pytest

from webnn_spec.pool import Stopped, run_isolated


def start(channel):
    return partial(work, channel)


def work(channel, job):
    channel.report(job)
    with channel.limited(0.2):
        while job == "spin":
            pass
    if job == "die":
        os._exit(1)
    if job == "raise":
        raise KeyError(job)


@pytest.mark.parametrize("workers", [1, 3])
def test_jobs_go_on_after_one_is_stopped_and_keep_their_order(workers):
    assert list(run_isolated(start, ["a", "spin", "b", "die", "c"], workers)) == [
        ["a"],
        ["spin", Stopped(is_out_of_time=True)],
        ["b"],
        ["die", Stopped(is_out_of_time=False)],
        ["c"],
    ]
    assert not multiprocessing.active_children()


def test_an_exception_reaches_the_parent_and_ends_every_child():
    with pytest.raises(KeyError):
        list(run_isolated(start, ["raise", "spin", "spin"], 2))
    assert not multiprocessing.active_children()
