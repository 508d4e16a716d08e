"""Refuses text that is not whole Bikeshed source, and says why."""

import re

from webnn_generator.problems import MAX_SECTION_BYTES, MAX_SOURCE_BYTES, UnusableInput
from webnn_generator.read.markup import CONTAINERS, line_at
from webnn_generator.read.sections import SectionText

_CONFLICT_MARKER = re.compile(r"^(<{7}|>{7})(\s|$)", re.MULTILINE)
_RENDERED = re.compile(r"\s*(<!--.*?-->\s*)?<(!doctype\s+html|html)\b", re.IGNORECASE | re.DOTALL)


def refuse_damaged(source: str) -> None:
    if len(source) > MAX_SOURCE_BYTES:
        raise UnusableInput(f"the file is larger than the limit of {MAX_SOURCE_BYTES // 2**20} MiB")
    if not source.strip():
        raise UnusableInput("the file is empty")
    if marker := _CONFLICT_MARKER.search(source):
        raise UnusableInput(f"line {line_at(source, marker.start())}: an unresolved merge conflict")
    if _RENDERED.match(source):
        raise UnusableInput("this is a rendered HTML page; give its Bikeshed source, index.bs")


def open_tags(source: str) -> list[tuple[str, int]]:
    """The containers that are open where the text ends, each with its line. The innermost is first."""
    starts = {tag: source.rfind(f"<{tag}") for tag in CONTAINERS}
    opened = sorted(
        (tag for tag in starts if starts[tag] > source.rfind(f"</{tag}>")), key=starts.__getitem__
    )
    return [(tag, line_at(source, starts[tag])) for tag in reversed(opened)]


def refuse_cut_off(source: str) -> None:
    for tag, line in open_tags(source):
        raise UnusableInput(f"the file is cut off: the <{tag}> on line {line} is never closed")
    # A whole document ends with its references, and links forward to its last sections.
    if re.search(r"<pre class=.?metadata", source) and not re.search(r"<pre class=.?biblio", source):
        targets = set(re.findall(r"(?:\{#|\bid=['\"]?)([\w-]+)", source))
        missing = [link for link in re.findall(r"\[\[#([\w-]+)", source) if link not in targets]
        missing += [link for link in re.findall(r"\]\(#([\w-]+)\)", source) if link not in targets]
        if missing:
            last_line = line_at(source, len(source.rstrip()))
            raise UnusableInput(f"the file is cut off: it ends on line {last_line}, before #{missing[0]}")


def refuse_oversized(section: SectionText) -> None:
    if len(section.text) > MAX_SECTION_BYTES:
        problem = f"this section is larger than the limit of {MAX_SECTION_BYTES // 2**20} MiB"
        raise UnusableInput(f"line {section.line}: {problem}")
