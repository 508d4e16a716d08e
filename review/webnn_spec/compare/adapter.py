"""Runs cases in a program that speaks the adapter protocol, and survives its crashes."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from queue import Empty, Queue
from threading import Thread
from typing import IO, Any

from webnn_generator.problems import UnusableInput
from webnn_spec.compare.answers import NO_ANSWER, OVERDUE, UNSUPPORTED, Answer
from webnn_spec.compare.questions import Question
from webnn_spec.compare.replies import BadReply, answer_of, lack_in
from webnn_spec.engine.case_files import MAX_CASE_FILE_BYTES
from webnn_spec.engine.case_values import encode_data
from webnn_spec.engine.verdicts import outputs_with_values
from webnn_spec.rendering.terminal import printable

_SECONDS_TO_START = 60
_MOST_QUOTED = 200


class _NoReply(Exception):
    pass


class _Process:
    """Threads serve its pipes, so that one that stops reading or writing cannot block us."""

    def __init__(self, command: str) -> None:
        pipe = subprocess.PIPE
        try:
            words = command if sys.platform == "win32" else shlex.split(command)
            self._process = subprocess.Popen(
                words, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except (OSError, ValueError, IndexError) as error:
            raise UnusableInput(f"--command {command!r} does not start: {error}") from None
        self._requests: Queue[bytes] = Queue()
        self._replies: Queue[bytes] = Queue()
        self._last_words: deque[bytes] = deque(maxlen=1)
        self._listener = Thread(target=self._listen, args=(self._process.stderr,), daemon=True)
        self._listener.start()
        Thread(target=self._write, args=(self._process.stdin,), daemon=True).start()
        Thread(target=self._read, args=(self._process.stdout,), daemon=True).start()

    def reply_to(self, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        self._requests.put(json.dumps(request, default=encode_data).encode() + b"\n")
        try:
            line = self._replies.get(timeout=seconds)
        except Empty:
            raise _NoReply(f"{OVERDUE} {seconds:g} s") from None
        if not line:
            self._listener.join(1)
            raise _NoReply("the program ended" + "".join(f": {_quoted(words)}" for words in self._last_words))
        with suppress(ValueError, RecursionError):
            if isinstance(reply := json.loads(line), dict):
                self._last_words.clear()
                return reply
        raise _NoReply(f"the reply is no JSON object: {_quoted(line)}")

    def stop(self, seconds: float = 0) -> None:
        """Its input ends first, and it has `seconds` to end by itself."""
        self._requests.put(b"")
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)  # with its children, if it is a wrapper
        self._process.wait()

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            for request in iter(self._requests.get, b""):
                pipe.write(request)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in iter(partial(pipe.readline, MAX_CASE_FILE_BYTES), b""):
                self._replies.put(line)
        self._replies.put(b"")

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe:
            self._last_words.extend(filter(bytes.strip, iter(partial(pipe.readline, 4096), b"")))


def _quoted(line: bytes) -> str:
    return printable(line[:_MOST_QUOTED].decode(errors="replace").strip())


class Adapter:
    """`seconds` is how long one case may take. After a case without an answer, the program starts anew."""

    def __init__(self, command: str, seconds: float) -> None:
        self._command, self._seconds = command, seconds
        self.seconds_lost = 0.0
        self._start()

    def ask(self, questions: Sequence[Question]) -> Iterator[Answer]:
        return map(self._answer, questions)

    def close(self) -> None:
        self._process.stop(seconds=2)

    def _start(self) -> None:
        self._process = _Process(self._command)
        try:
            reply = self._process.reply_to({"describe": True}, _SECONDS_TO_START)
            name, self._limits = reply.get("implementation"), reply.get("limits") or {}
            if not (isinstance(name, str) and isinstance(self._limits, dict)):
                raise _NoReply(
                    'the reply needs a string as "implementation", and may have an object as "limits"'
                )
        except _NoReply as reason:
            self._process.stop()
            raise UnusableInput(f'--command does not answer {{"describe": true}}: {reason}') from None
        self.name = name

    def _answer(self, question: Question) -> Answer:
        case, lack = question["case"], lack_in(self._limits, question["needs"])
        if lack and "error" not in case["expect"]:
            return Answer(UNSUPPORTED, lack)
        sent = {key: case[key] for key in ("name", "inputs", "calls") if key in case}
        request = {"case": sent | {"tags": question["tags"]}, "compute": outputs_with_values(case)}
        start = time.monotonic()
        try:
            answer = answer_of(
                case, self._process.reply_to(request, self._seconds * question.get("patience", 1))
            )
        except (_NoReply, BadReply) as reason:
            self._process.stop()
            self._start()
            self.seconds_lost += time.monotonic() - start
            return Answer(NO_ANSWER, str(reason))
        return Answer(UNSUPPORTED, lack) if lack and answer.kind != "accepts" else answer
