"""The files that the running command has read, so that it never writes over one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from os import PathLike

# By device and inode, since one file can have many names: links, and other cases of its letters.
_read: ContextVar[set[tuple[int, int]] | None] = ContextVar("inputs", default=None)


@contextmanager
def noting_inputs() -> Iterator[None]:
    token = _read.set(set())
    try:
        yield
    finally:
        _read.reset(token)


def note_input(path: str | PathLike[str]) -> None:
    if (read := _read.get()) is not None and (identity := _identity(path)):
        read.add(identity)


def is_input(path: str | PathLike[str]) -> bool:
    return _identity(path) in (_read.get() or ())


def _identity(path: str | PathLike[str]) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            status = os.stat(path)
            return status.st_dev, status.st_ino
    return None
