"""Spreads work over the cores. With one worker it imports nothing that a browser lacks."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

from webnn_spec.rendering.progress import with_progress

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
    with streamed(prepare, work, list(items), title, workers) as results:
        return list(results)


@contextmanager
def streamed(
    prepare: Callable[[], State],
    work: Callable[[State, Item], Result],
    items: Sequence[Item],
    title: str,
    workers: int | None = None,
    ahead: int = 0,
) -> Iterator[Iterator[Result]]:
    """Like `spread`, but the caller gets each result as soon as it is due, while the workers go on.

    A caller that is busy itself keeps a core, and they may get so many results `ahead` of it.
    """
    workers = min(len(items), (os.cpu_count() or 1) - bool(ahead), workers or len(items))
    with (
        under_way(prepare, work, items, workers if workers > 1 or ahead else 0, ahead) as results,
        closing(with_progress(items, title)) as turns,
    ):
        yield (next(results) for _ in turns)


@contextmanager
def under_way(
    prepare: Callable[[], State],
    work: Callable[[State, Item], Result],
    items: Sequence[Item],
    processes: int,
    ahead: int = 0,
) -> Iterator[Iterator[Result]]:
    """Like `streamed`, with no progress. With no processes, each result is made when it is asked for."""
    if not processes:
        state = cache(prepare)
        yield (work(state(), item) for item in items)
        return

    from webnn_spec.pool import Pool

    with Pool(partial(_reporting, prepare, work), items, processes) as pool:
        reports = pool.reports_read_ahead(ahead) if ahead else pool.reports(may_stop=False)
        with closing(reports):
            yield (result for (result,) in reports)


def _reporting(
    prepare: Callable[[], State], work: Callable[[State, Item], Any], channel: "Channel"
) -> Callable[[Item], None]:
    state = prepare()
    return lambda item: channel.report(work(state, item))
