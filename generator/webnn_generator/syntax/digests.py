"""The short hash by which errata and lists of findings name a step, a cell or a message."""

import hashlib


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:8]
