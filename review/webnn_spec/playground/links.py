"""Links into the playground. The page's links.js describes their format."""

import base64
import json
import zlib
from collections.abc import Sequence
from urllib.parse import urlencode

from webnn_spec.engine.cases import Case
from webnn_spec.playground.examples import call_code

FORMAT = 1


def fragment(show: str, case: Case | None = None, off: Sequence[str] = ()) -> str:
    """Opens an algorithm, with a case as the call and some errata switched off."""
    parameters = {"v": str(FORMAT), "show": show}
    if case or off:
        state = json.dumps(({"code": call_code(case)} if case else {}) | ({"off": list(off)} if off else {}))
        parameters["state"] = base64.urlsafe_b64encode(zlib.compress(state.encode())).decode().rstrip("=")
    return f"#{urlencode(parameters)}"
