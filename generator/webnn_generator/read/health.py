"""Refuses text that is not whole Bikeshed source, and says why."""

import re

from webnn_generator.problems import MAX_SOURCE_BYTES, UnusableInput

_CONFLICT_MARKER = re.compile(r"^(<{7}|>{7})( |$)", re.MULTILINE)
_RENDERED = re.compile(r"\s*(<!--.*?-->\s*)?<(!doctype\s+html|html)\b", re.IGNORECASE | re.DOTALL)
_MUST_CLOSE = ("script", "table", "pre", "details", "style")


def refuse_damaged(source: str) -> None:
    if len(source) > MAX_SOURCE_BYTES:
        raise UnusableInput(f"the file is larger than the limit of {MAX_SOURCE_BYTES // 2**20} MiB")
    if not source.strip():
        raise UnusableInput("the file is empty")
    if marker := _CONFLICT_MARKER.search(source):
        raise UnusableInput(f"line {line_at(source, marker.start())}: an unresolved merge conflict")
    if _RENDERED.match(source):
        raise UnusableInput("this is a rendered HTML page; give its Bikeshed source, index.bs")


def refuse_cut_off(source: str) -> None:
    for tag in _MUST_CLOSE:
        opened = source.rfind(f"<{tag}")
        if opened > source.rfind(f"</{tag}>"):
            line = line_at(source, opened)
            raise UnusableInput(f"the file is cut off: the <{tag}> on line {line} is never closed")
    # A whole document ends with its references, and links forward to its last sections.
    if re.search(r"<pre class=.?metadata", source) and not re.search(r"<pre class=.?biblio", source):
        targets = set(re.findall(r"(?:\{#|\bid=['\"]?)([\w-]+)", source))
        missing = [link for link in re.findall(r"\[\[#([\w-]+)", source) if link not in targets]
        missing += [link for link in re.findall(r"\]\(#([\w-]+)\)", source) if link not in targets]
        if missing:
            last_line = line_at(source, len(source.rstrip()))
            raise UnusableInput(f"the file is cut off: it ends on line {last_line}, before #{missing[0]}")


def line_at(source: str, offset: int) -> int:
    return source.count("\n", 0, offset) + 1
