"""Serves a folder to this machine only."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from webnn_generator.problems import UnusableInput

LOOPBACK = "127.0.0.1"


class _Handler(SimpleHTTPRequestHandler):
    # The system's own table can be wrong about these, and browsers are strict about them.
    extensions_map = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}  # noqa: RUF012

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")  # the next run may serve another spec here
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


def local_server(folder: Path, port: int = 0) -> ThreadingHTTPServer:
    """It listens at once, and answers from `serve_forever()` on. Port 0 is any free port."""
    try:
        return ThreadingHTTPServer((LOOPBACK, port), partial(_Handler, directory=str(folder)))
    except (OSError, OverflowError) as error:
        raise UnusableInput(f"cannot listen on port {port}: {error}") from None
