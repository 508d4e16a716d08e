"""How a command ends when it is asked to: at once and tidily, but never half way through its files."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

_REQUESTS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SECONDS_TO_ASK_AGAIN = 0.01


class StopRequest(KeyboardInterrupt):
    """Unwinds as Ctrl-C does, so that workers and browsers are ended on the way."""

    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def stopping_on_request() -> Iterator[None]:
    requests: list[int] = []
    report = sys.unraisablehook

    def stop(number: int) -> NoReturn:
        requests.append(number)
        raise StopRequest(number)

    def ask_again(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops what is raised in a finalizer."""
        if isinstance(lost.exc_value, StopRequest):
            threading.Timer(_SECONDS_TO_ASK_AGAIN, signal.raise_signal, [lost.exc_value.number]).start()
        else:
            report(lost)

    sys.unraisablehook = ask_again
    try:
        with _handled_by(stop):
            yield
    except Exception:
        if requests:  # ctypes, for one, turns it into an error of its own
            raise StopRequest(requests[0]) from None
        raise
    finally:
        sys.unraisablehook = report


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A request to stop waits until the block is over."""
    held: list[int] = []
    try:
        with _handled_by(held.append):
            yield
    finally:
        if held:
            signal.raise_signal(held[0])


def leave_requests_to_parent() -> None:
    """For a worker. Its parent gets the same Ctrl-C, and ends it."""
    for number in _REQUESTS:
        signal.signal(number, signal.SIG_IGN if number == signal.SIGINT else signal.SIG_DFL)


@contextmanager
def _handled_by(handle: Callable[[int], None]) -> Iterator[None]:
    with ExitStack() as restore:
        # Only the main thread is ever interrupted, and what `nohup` ignores stays ignored.
        for number in _REQUESTS if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) is not signal.SIG_IGN:
                restore.callback(signal.signal, number, signal.signal(number, lambda got, _: handle(got)))
        yield
