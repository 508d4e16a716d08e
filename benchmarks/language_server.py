"""Times the language server on an edit of every operator, beside Bikeshed, and watches its memory.

Run as `python -m benchmarks.language_server SPEC [--edits 500]` on Linux, with `bikeshed` on the PATH.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.turnaround import bikeshed_seconds
from webnn_generator.specs import open_spec
from webnn_spec.lsp.server import CHECKED

Json = dict[str, Any]


class Client:
    """As little of an editor as will do. It has one file open."""

    def __init__(self, process: "subprocess.Popen[bytes]", path: Path) -> None:
        self.process, self._uri = process, path.as_uri()
        self._numbers, self._version = count(1), 0
        self._published: list[Json] = []

    def notify(self, method: str, parameters: Json | None, **more: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def request(self, method: str, parameters: Json | None) -> Any:
        self.notify(method, parameters, id=(number := next(self._numbers)))
        reply = next(message for message in self._messages() if message.get("id") == number)
        assert "error" not in reply, reply
        return reply["result"]

    def ask(self, feature: str, **parameters: Any) -> Any:
        return self.request(f"textDocument/{feature}", {"textDocument": {"uri": self._uri}, **parameters})

    def write(self, text: str, at: Json | None = None) -> None:
        """The whole text, or the range `at`."""
        self._version += 1
        document = {"uri": self._uri, "version": self._version}
        if self._version == 1:
            opened = document | {"languageId": "bikeshed", "text": text}
            self.notify("textDocument/didOpen", {"textDocument": opened})
        else:
            change = {"text": text} | ({"range": at} if at else {})
            self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def diagnostics(self, *, final: bool = True) -> list[Json]:
        """Waits for those of the last text that was written."""
        for message in self._messages():
            said = message["params"] if message.get("method") == CHECKED else {}
            if said.get("version") == self._version and (said["isFinal"] or not final):
                break
        return self._published

    def _messages(self) -> Iterator[Json]:
        assert self.process.stdout
        while True:
            headers = dict(line.split(b": ") for line in iter(self.process.stdout.readline, b"\r\n"))
            message = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
            if message.get("method") == "textDocument/publishDiagnostics":
                self._published = message["params"]["diagnostics"]
            yield message


@contextmanager
def editing(path: Path, *flags: object) -> Iterator[Client]:
    command = [sys.executable, "-m", "webnn_spec", "lsp", *map(str, flags)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            client = Client(process, path)
            client.request("initialize", {"processId": None, "capabilities": {}})
            client.notify("initialized", {})
            yield client
            client.request("shutdown", None)
            client.notify("exit", None)
            process.wait(60)
        finally:
            process.kill()


def commit(path: Path, text: str) -> None:
    """Makes a repository whose only file is this."""
    path.write_bytes(text.encode())
    author = ["-c", "user.name=Editor", "-c", "user.email=editor@example.com", "-c", "core.autocrlf=false"]
    for arguments in (["init", "-q"], ["add", path.name], ["commit", "-q", "-m", "Start"]):
        subprocess.run(["git", *author, *arguments], cwd=path.parent, check=True)


def _edits(source: Path) -> Iterator[tuple[str, str]]:
    """Each is the text with one more step in one operator, and none is like an earlier one."""
    model, lines = open_spec(source, errata=False).written, source.read_text("utf-8").split("\n")
    for number, operator in enumerate(cycle(model.index.operators)):
        first = model.by_name[f"{model.roles.builder}.{operator}"].steps[0].span
        step = f"{' ' * first.column}1. Let |spare| be {number}."
        yield operator, "\n".join([*lines[: first.line - 1], step, *lines[first.line - 1 :]])


def _megabytes(client: Client) -> int:
    return int(Path(f"/proc/{client.process.pid}/statm").read_text().split()[1]) * 4096 // 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path, help="the pin's source")
    parser.add_argument("--operators", type=int, default=95, help="how many to time")
    parser.add_argument("--edits", type=int, default=500, help="how many more to make, for the memory")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, editing(path := Path(folder, "index.bs")) as client:
        commit(path, options.spec.read_text("utf-8"))
        unit, edits = bikeshed_seconds(path, path.parent), _edits(path)
        client.write(path.read_text("utf-8"))
        client.diagnostics()
        times: dict[str, dict[str, float]] = {"static": {}, "full": {}}
        for operator, text in islice(edits, options.operators):
            started = time.monotonic()
            client.write(text)
            for stage, taken in times.items():
                assert "unused-name" in [found["code"] for found in client.diagnostics(final=stage == "full")]
                taken[operator] = time.monotonic() - started
        print(f"Bikeshed: {unit:.2f} s")
        for stage, taken in times.items():
            middle, slowest = median(taken.values()), max(taken, key=taken.__getitem__)
            print(
                f"{stage}: median {middle:.2f} s ({middle / unit:.3f} of Bikeshed), "
                f"at most {taken[slowest]:.2f} s ({taken[slowest] / unit:.2f}) for {slowest}",
                flush=True,
            )
        for number, (_, text) in enumerate(islice(edits, options.edits), 1):
            client.write(text)
            client.diagnostics(final=False)
            if number % 100 == 0:
                print(f"after {number} more edits: {_megabytes(client)} MB", flush=True)


if __name__ == "__main__":
    main()
