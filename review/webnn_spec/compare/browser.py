"""Runs cases in a browser, and survives its crashes."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import Empty
from typing import Any

from webnn_generator.problems import UnusableInput
from webnn_spec.compare.answers import CONTEXT_LOST, NO_ANSWER, OVERDUE, TAB_CRASHED, Answer
from webnn_spec.compare.questions import Question
from webnn_spec.compare.server import PageServer
from webnn_spec.compare.tabs import UsersTab
from webnn_spec.rendering.terminal import printable

_BATCH = 200
_GRACE_SECONDS = 2


class Browser:
    def __init__(self, server: PageServer, tab: UsersTab, seconds: float) -> None:
        self._server, self._tab, self._seconds = server, tab, seconds
        self._visit = self.name = ""
        self.seconds_lost = 0.0
        self._open()

    def ask(self, questions: Sequence[Question]) -> Iterator[Answer]:
        for start in range(0, len(questions), _BATCH):
            batch = list(questions[start : start + _BATCH])
            answers, failure = self._exchange(batch)
            if not failure or len(batch) == 1:
                yield from [Answer(NO_ANSWER, failure)] if failure else answers
                continue
            # Which case it was is not known, and a context can be lost well after the call that did it.
            yield from (trusted := [] if failure == CONTEXT_LOST else answers)
            for question in batch[len(trusted) :]:
                yield from self.ask([question])

    def _exchange(self, batch: list[Question]) -> tuple[list[Answer], str]:
        """The answers up to the first failure, and what that was. The page is ready again afterwards."""
        answers: list[Answer] = []
        seconds = self._seconds * max(question.get("patience", 1) for question in batch)
        self._server.send(self._visit, batch)
        while True:
            waiting_since = time.monotonic()
            message = self._next_message(seconds)
            if isinstance(message, str):
                failure = message
                self._open()
            elif "answers" not in message:
                failure = "the page was loaded again"
                self._open(message)
            else:
                answers += (Answer(**answer) for answer in message["answers"])
                if any(answer["kind"] == NO_ANSWER for answer in message["answers"]):
                    self.seconds_lost += time.monotonic() - waiting_since
                if not message["isLast"]:
                    continue
                if not answers or answers[-1].message != CONTEXT_LOST:
                    return answers, ""
                failure = CONTEXT_LOST
                if self._tab.restarts_by_itself:
                    self._open()
            self.seconds_lost += time.monotonic() - waiting_since
            return answers, failure

    def _open(self, hello: dict[str, Any] | str | None = None) -> None:
        if self._visit:
            self._server.send(self._visit, None)
        self._visit = ""
        if hello is None:
            self._tab.open(self._server.address)
            hello = self._next_message(self._tab.patience)
        if isinstance(hello, str):
            raise UnusableInput(f"the page did not start: {hello}")
        if hello.get("failed") == "script":
            raise UnusableInput(f"--script failed: {printable(hello['message'])}")
        if hello.get("failed"):
            raise UnusableInput(
                f"this browser has no WebNN ({printable(hello['message'])}): {self._tab.advice}"
            )
        self._visit, self.name = hello["visit"], hello["implementation"]
        if isinstance(ready := self._next_message(self._tab.patience), str):
            raise UnusableInput(f"the page did not start: {ready}")

    def _next_message(self, seconds: float) -> dict[str, Any] | str:
        """A greeting, or answers from the current visit, or else why there is neither."""
        deadline = time.monotonic() + seconds + _GRACE_SECONDS
        while True:
            try:
                message = self._server.messages.get(timeout=0.2)
            except Empty:
                if self._tab.has_died():
                    return TAB_CRASHED
                if time.monotonic() > deadline:
                    return f"{OVERDUE} {seconds:g} s"
            else:
                if "answers" not in message or message["visit"] == self._visit:
                    return message


@contextmanager
def opened(tab: UsersTab, *, script: Path | None, device: str | None, seconds: float) -> Iterator[Browser]:
    """`seconds` is how long one case may take."""
    server = None
    try:
        files = (
            {f"script.{'mjs' if script.suffix == '.mjs' else 'js'}": script.read_bytes()} if script else {}
        )
        settings = {"device": device, "seconds": seconds, "script": next(iter(files), None)}
        server = PageServer(files | {"settings.json": json.dumps(settings).encode()})
        yield Browser(server, tab, seconds)
    finally:
        if server:
            server.close()
        tab.close()
