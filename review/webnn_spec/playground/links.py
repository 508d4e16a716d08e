"""Links into the playground. The page's links.js describes their format."""

import base64
import json
import zlib
from collections.abc import Sequence
from urllib.parse import urlencode

FORMAT = 1


def fragment(show: str, code: str = "", off: Sequence[str] = (), at: str = "") -> str:
    """Opens an algorithm `at` a step or an erratum, with a call, and with some errata switched off."""
    parameters = {"v": str(FORMAT), "show": show, "at": at}
    if state := {key: value for key, value in (("code", code), ("off", off)) if value}:
        deflated = zlib.compress(json.dumps(state).encode())
        parameters["state"] = base64.urlsafe_b64encode(deflated).decode().rstrip("=")
    return f"#{urlencode({key: value for key, value in parameters.items() if value})}"
