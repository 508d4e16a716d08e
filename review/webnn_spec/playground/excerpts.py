"""The part of a worked example that one of its lines needs."""

import re

_DECLARED = re.compile(r"\b(?:const|let|var|function)\s+(\w+)")


def excerpt(code: str, line: int) -> str:
    """Its paragraph, after the earlier ones that declare what it uses. Others may throw before it runs."""
    lines = code.split("\n")
    *earlier, start = "\n".join(lines[:line]).split("\n\n")
    kept = ["\n".join([start, *lines[line:]]).split("\n\n")[0]]
    for paragraph in reversed(earlier):
        if {*_DECLARED.findall(paragraph)} & {*re.findall(r"\w+", re.sub("//.*", "", "\n".join(kept)))}:
            kept.insert(0, paragraph)
    # An example that is one block cannot be cut.
    text = "\n\n".join(kept)
    return text if text.count("{") == text.count("}") else code
