"""Searches with a part of their budget, for a first answer while the whole search is under way."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

SHARE_OF_BUDGET = ContextVar("share of the budget", default=1.0)


@contextmanager
def searching_with(share: float) -> Iterator[None]:
    token = SHARE_OF_BUDGET.set(share)
    try:
        yield
    finally:
        SHARE_OF_BUDGET.reset(token)
