"""Spreads work over the cores. With one worker it imports nothing that a browser lacks."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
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
    workers = min(len(pending), os.cpu_count() or 1, workers, MOST_WORKERS)
    with under_way(prepare, work, pending, workers if workers > 1 else 0) as results:
        if workers < 2:
            return list(results)
        from tqdm import tqdm

        return list(
            tqdm(results, desc=title, total=len(pending), unit="", leave=False, disable=None, delay=1)
        )


@contextmanager
def under_way(
    prepare: Callable[[], State], work: Callable[[State, Item], Result], items: Sequence[Item], processes: int
) -> Iterator[Iterator[Result]]:
    """Like `spread`, but the caller goes on. With no processes, each result is made when it is asked for."""
    if not processes:
        state = cache(prepare)
        yield (work(state(), item) for item in items)
        return

    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor, wait

    def result_of(future: Future[Result]) -> Result:
        while wait([future], _SECONDS_BETWEEN_LOOKS).not_done:
            pass
        return future.result()

    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(processes, initializer=_start, initargs=(prepare,)) as pool:
        try:
            yield map(result_of, [pool.submit(_run, work, item) for item in items])
        except BaseException:
            # The executor would wait for the items under way.
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
            raise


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
