"""Serves the page to this machine only, and carries its questions and answers."""

import json
import secrets
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import PurePosixPath
from queue import Queue
from threading import Thread
from typing import Any

import numpy as np

LOOPBACK = "127.0.0.1"
_TYPES = {".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript"}


def page_files() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in files(__package__).joinpath("page").iterdir()}


class PageServer(ThreadingHTTPServer):
    """`messages` are what pages have posted. Only the latest visit is asked; other tabs are sent away.

    The address has a secret in it, so that no other site's page can read the cases or answer them.
    """

    def __init__(self, more_files: Mapping[str, bytes]) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        self.prefix = f"/{secrets.token_urlsafe(12)}/"
        self.address = f"http://{LOOPBACK}:{self.server_port}{self.prefix}"
        self.files = page_files() | dict(more_files)
        self.messages: Queue[dict[str, Any]] = Queue()
        self.mailboxes: dict[str, Queue[bytes]] = {}
        self.tensors: dict[str, bytes] = {}
        Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def send(self, visit: str, questions: list[Any] | None) -> None:
        """None ends the visit."""
        self.tensors = {}
        self.mailboxes[visit].put(json.dumps(questions, default=self._address_of).encode())

    def close(self) -> None:
        for visit in list(self.mailboxes):
            self.send(visit, None)
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A tab that dies breaks its connections."""

    def _address_of(self, array: np.ndarray[Any, Any]) -> dict[str, str]:
        address = f"tensor-{secrets.token_hex(8)}"
        # The page has one byte for each element of a packed type.
        self.tensors[address] = (array.astype(np.int8) if "int4" in array.dtype.name else array).tobytes()
        return {"address": address}


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        name = self._name()
        self._reply(self.server.files.get(name, self.server.tensors.get(name)), PurePosixPath(name).suffix)

    def do_POST(self) -> None:
        if self._name() not in ("hello", "answers"):
            self._reply(None)
            return
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mailbox = self.server.mailboxes.setdefault(message["visit"], Queue())
        self.server.messages.put(message)
        self._reply(mailbox.get() if message.get("isLast") else b"null")

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _name(self) -> str:
        is_ours = self.path.startswith(self.server.prefix)
        return (self.path.removeprefix(self.server.prefix) or "index.html") if is_ours else ""

    def _reply(self, body: bytes | None, suffix: str = "") -> None:
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", f"{_TYPES.get(suffix, 'application/octet-stream')}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
