"""Spreads work over the cores. With one worker it imports nothing that a browser lacks."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from webnn_spec.pool import Channel

State = TypeVar("State")
Item = TypeVar("Item")
Result = TypeVar("Result")


def spread(
    prepare: Callable[[], State],
    work: Callable[[State, Item], Result],
    items: Iterable[Item],
    title: str = "checking",
    workers: int | None = None,
) -> list[Result]:
    """`work(prepare(), item)` for each item, in order. Each worker prepares once. All must be picklable."""
    pending = list(items)
    workers = min(len(pending), os.cpu_count() or 1, workers or len(pending))
    with under_way(prepare, work, pending, workers if workers > 1 else 0) as results:
        if workers < 2:
            return list(results)
        from tqdm import tqdm

        done: list[Result] = []
        with tqdm(desc=title, total=len(pending), unit="", leave=False, disable=None, delay=1) as bar:
            for item in pending:
                bar.set_postfix_str(item if isinstance(item, str) else "", refresh=False)
                bar.update(len(done) - bar.n)
                done.append(next(results))
        return done


@contextmanager
def under_way(
    prepare: Callable[[], State], work: Callable[[State, Item], Result], items: Sequence[Item], processes: int
) -> Iterator[Iterator[Result]]:
    """Like `spread`, but the caller goes on. With no processes, each result is made when it is asked for."""
    if not processes:
        state = cache(prepare)
        yield (work(state(), item) for item in items)
        return

    from webnn_spec.pool import Pool

    with Pool(partial(_reporting, prepare, work), items, processes) as pool:
        yield (result for (result,) in pool.reports(may_stop=False))


def _reporting(
    prepare: Callable[[], State], work: Callable[[State, Item], Any], channel: "Channel"
) -> Callable[[Item], None]:
    state = prepare()
    return lambda item: channel.report(work(state, item))
