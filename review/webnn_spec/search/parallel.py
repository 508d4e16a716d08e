"""Spreads work over the cores. With one worker it imports nothing that a browser lacks."""

import os
import threading
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, TypeVar

from webnn_spec.signals import leave_requests_to_parent

State = TypeVar("State")
Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_WORKERS = 8
# A signal that another thread receives does not wake this one.
_SECONDS_BETWEEN_LOOKS = 0.2

_worker: dict[str, Callable[[], Any]] = {}


def spread(
    prepare: Callable[[], State],
    work: Callable[[State, Item], Result],
    items: Iterable[Item],
    title: str = "checking",
    workers: int = MOST_WORKERS,
) -> list[Result]:
    """`work(prepare(), item)` for each item, in order. Each worker prepares once. All must be picklable."""
    pending = list(items)
    if min(len(pending), workers) < 2:
        state = cache(prepare)
        return [work(state(), item) for item in pending]

    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor, wait

    from tqdm import tqdm

    workers = min(len(pending), os.cpu_count() or 1, workers, MOST_WORKERS)
    progress = partial(tqdm, desc=title, total=len(pending), unit="", leave=False, disable=None, delay=1)
    if workers < 2:
        state = cache(prepare)
        return [work(state(), item) for item in progress(pending)]
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, initializer=_start, initargs=(prepare,)) as pool:
        try:
            futures = [pool.submit(_run, work, item) for item in pending]
            for future in progress(futures):
                while wait([future], _SECONDS_BETWEEN_LOOKS).not_done:
                    pass
                future.result()
        except BaseException:
            # The executor would wait for the items under way.
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
            raise
    return [future.result() for future in futures]


def _start(prepare: Callable[[], Any]) -> None:
    leave_requests_to_parent()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # Prepared with the first item, so that an error reaches the caller as it is.
    _worker["state"] = cache(prepare)


def _end_with_parent() -> None:
    """A parent that is killed outright cannot end its workers."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(work: Callable[[Any, Any], Result], item: Any) -> Result:
    return work(_worker["state"](), item)
