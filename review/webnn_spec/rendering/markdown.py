"""GitHub Flavored Markdown."""

import html
import re

from webnn_spec.rendering.terminal import printable

_SYNTAX = re.compile(r"[\\`*_{}\[\]<>()|~&!$#+=-]|(?<=\d)\.(?= )")
# GitHub links a mention, an issue number or an address even when its punctuation is escaped.
_LINKED = re.compile(r"(?<=@)(?=\w)|(?<=#)(?=\d)|(?<=:)(?=//)|(?<=www)(?=\.)|(?<=GH-)(?=\d)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def escape(text: str) -> str:
    """Text that shows as it is, on one line, also in a table cell."""
    return _SYNTAX.sub(r"\\\g<0>", _LINKED.sub(_WORD_JOINER, printable(text).strip()))


def code(text: str) -> str:
    """A code span. In a table cell, its bars still need a backslash."""
    line = printable(text) or " "
    fence = "`" * (_longest_run(line) + 1)
    padding = " " * (line[0] in "` " or line[-1] in "` ")
    return f"{fence}{padding}{line}{padding}{fence}"


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_run(text) + 1)
    return "\n".join([fence + language, *map(printable, text.split("\n")), fence])


def details(summary: str, body: str) -> str:
    """A folded block. `summary` is plain text, and `body` is Markdown."""
    title = html.escape(_LINKED.sub(_WORD_JOINER, printable(summary)))
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
