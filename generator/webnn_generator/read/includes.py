"""Puts the files that `<pre class=include>` names in their places."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from webnn_generator.problems import MAX_INCLUDES, MAX_SOURCE_BYTES, UnusableInput
from webnn_generator.read.markup import line_at, plain_lines, scan

_INCLUDE = re.compile(r"^( *)<pre\b[^<>]*\bclass=([\"']?)include\2(?:\s[^<>]*)?>([^<]*)</pre>", re.MULTILINE)
_PATH = re.compile(r"^ *path *: *(.*?) *$", re.MULTILINE)
_MACRO = re.compile(r"^ +([\w-]+) *: *(.*?) *$", re.MULTILINE)


@dataclass
class Expanded:
    """`origins` has, for each line of `text`, its line in the file: that of the block, if it is included."""

    text: str = ""
    size: int = 0
    origins: list[int] = field(default_factory=list)
    missing: list[tuple[int, str]] = field(default_factory=list)


def included_paths(source: str, own_path: str = "") -> Iterator[str]:
    """Relative to the folder of the spec."""
    return (_path(block, own_path) for block in _blocks(source))


def expand(source: str, files: Mapping[str, str]) -> Expanded | None:
    """None if the file includes nothing."""
    if not _blocks(source):
        return None
    expanded, lines = Expanded(), list[str]()
    allowance = iter(range(MAX_INCLUDES))

    def add(text: str, path: str, indent: str, origin: int) -> None:
        blocks = {line_at(block.string, block.start()): block for block in _blocks(text)}
        skipped, expanded.size = 0, expanded.size + len(text)
        if expanded.size > MAX_SOURCE_BYTES:
            raise UnusableInput(f"line {origin}: with what it includes, the file is larger than the limit")
        for number, line in enumerate(plain_lines(text).split("\n"), 1):
            if block := blocks.get(number):
                skipped, inner = number + block[0].count("\n"), _path(block, path)
                if next(allowance, None) is None:
                    raise UnusableInput(
                        f"line {origin or number}: more than {MAX_INCLUDES} files are included"
                    )
                if inner not in files:
                    expanded.missing.append((origin or number, inner))
                add(_with_macros(files.get(inner, ""), block), inner, indent + block[1], origin or number)
            elif number > skipped:
                lines.append(indent + line)
                expanded.origins.append(origin or number)

    add(source, "", "", 0)
    expanded.text = "\n".join(lines)
    return expanded


def _blocks(source: str) -> list[re.Match[str]]:
    is_likely = re.search(r"(class=[\"']?|``` *)include", source)
    return list(_INCLUDE.finditer(scan(source).text)) if is_likely else []


def _path(block: re.Match[str], own_path: str) -> str:
    named = _PATH.search(block[3])
    return posixpath.normpath(posixpath.join(posixpath.dirname(own_path), named[1] if named else ""))


def _with_macros(text: str, block: re.Match[str]) -> str:
    macros = {name.upper(): value for name, value in _MACRO.findall(block[3].partition("macros:")[2])}
    return re.sub(r"(?<![\\\[])\[([A-Z][A-Z\d-]*)\??\]", lambda use: macros.get(use[1], use[0]), text)
