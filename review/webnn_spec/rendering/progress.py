"""Shows how far a long run has come, if standard error is a terminal."""

import sys
from collections.abc import Generator, Sequence
from threading import Timer
from typing import TypeVar

Item = TypeVar("Item")

_QUIET_SECONDS = 1


def with_progress(items: Sequence[Item], title: str) -> Generator[Item, None, None]:
    """The item in hand is named if it is a string. Without a terminal it imports nothing."""
    if not sys.stderr.isatty():
        yield from items
        return
    from tqdm import tqdm

    with tqdm(desc=title, total=len(items), unit="", leave=False, miniters=0, delay=_QUIET_SECONDS) as bar:
        # A bar is drawn only when it is updated, and the first item may be the slow one.
        (first_drawing := Timer(1.1 * _QUIET_SECONDS, bar.update, [0])).start()
        try:
            for done, item in enumerate(items):
                bar.set_postfix_str(item if isinstance(item, str) else "", refresh=False)
                bar.mininterval = 0 if isinstance(item, str) else 0.1
                bar.update(done - bar.n)
                yield item
        finally:
            first_drawing.cancel()
