"""Tells a file's markup from its text, as Bikeshed does before it reads any Markdown."""

import html
import re
import textwrap
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from webnn_generator.problems import MAX_ELEMENT_DEPTH, MAX_MISTAKES, UnusableInput

INVISIBLE = "\u200b"
CONTAINERS = ("script", "table", "pre", "details", "div", "dl", "style", "xmp")

_ATTRIBUTE = r"""\s+[\w:.-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>`]+))?"""
_TOKEN = re.compile(
    rf"""(?=[<`~\\&{{])(?:
      (?P<tag><(?P<end>/?)(?P<name>[A-Za-z][\w.-]*+)(?:{_ATTRIBUTE}){{0,64}}+\s*(?P<empty>/?)>)
    | (?P<comment><!--) | (?P<text>\\`|<[\w-]+/[\w-]+\#\d+>) | (?P<stray></?[A-Za-z])
    | (?P<ticks>`+|~~~+) | (?P<entity>&(?:gt|ast|plus|num|colon|\#\w+);)
    | (?P<curly>\{{\{{\w*/?[“”‘][^{{}}\n]*\}}\}})
    )""",
    re.VERBOSE,
)
_RAW = re.compile(
    r"<(script|style|xmp)\b|<pre\b[^>]*class=\W?(metadata|anchors|biblio|link-defaults|include)",
    re.IGNORECASE,
)
_NEW_BLOCK = re.compile(r"\n *(?:\n|\d+\.\s)")
_STRUCK = ("del", "s", "strike")
# These have no end tag, or need none.
_NEVER_OPEN = {
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr",
    "p", "li", "dt", "dd", "tr", "td", "th", "thead", "tbody", "tfoot", "caption", "colgroup", "option",
    "rt", "rp", "html", "head", "body", "main",
}  # fmt: skip


@dataclass(frozen=True)
class Scanned:
    """`text` has the file's lines, without tabs, comments or what is struck out. Each "<" in it is markup."""

    text: str
    mistakes: tuple[tuple[int, str], ...]


def plain_lines(source: str) -> str:
    """The same lines without a byte-order mark or carriage returns."""
    return source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def line_at(source: str, offset: int) -> int:
    return source.count("\n", 0, offset) + 1


def code_between(text: str, first: int, last: int) -> str:
    """What these lines of a <pre> show."""
    lines = "\n".join(text.split("\n")[first - 1 : last])
    return textwrap.dedent(html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", lines))).rstrip()


@lru_cache(maxsize=4)
def scan(source: str) -> Scanned:
    return _Scanner(plain_lines(source).expandtabs(4)).run()


class _Scanner:
    """Each method reads one kind of token, and returns the offset at which to go on."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._edits: list[tuple[int, int, str]] = []
        self._mistakes: list[tuple[int, str]] = []
        self._open: list[tuple[str, int]] = []
        self._depth: Counter[str] = Counter()

    def run(self) -> Scanned:
        offset = 0
        while token := _TOKEN.search(self._text, offset):
            offset = getattr(self, f"_on_{token.lastgroup}")(token)
        while self._open:
            self._never_closed(*self._pop())
        pieces, done = [], 0
        for start, end, new in sorted(self._edits, key=lambda edit: (edit[0], -edit[1])):
            if start >= done:
                pieces += [self._text[done:start], new]
                done = end
        return Scanned("".join([*pieces, self._text[done:]]), tuple(sorted(self._mistakes)))

    def _on_tag(self, tag: re.Match[str]) -> int:
        name = tag["name"].lower()
        if name in _NEVER_OPEN or (tag["empty"] and name not in CONTAINERS):
            pass
        elif tag["end"]:
            self._close(name, tag)
        elif _RAW.match(tag[0]):
            end = re.compile(f"</{name}>", re.IGNORECASE).search(self._text, tag.end())
            if end and name == "xmp":
                self._edits += [(*tag.span("name"), "pre"), (*end.span(), "</pre>")]
                self._escape(tag.end(), end.start())
            return end.end() if end else len(self._text)
        elif len(self._open) == MAX_ELEMENT_DEPTH:  # HTML parsing takes quadratic time on deep nesting
            problem = f"elements are nested deeper than the limit of {MAX_ELEMENT_DEPTH}"
            raise UnusableInput(f"line {line_at(self._text, tag.start())}: {problem}")
        else:
            self._open.append((name, tag.start()))
            self._depth[name] += 1
        return tag.end()

    def _close(self, name: str, tag: re.Match[str]) -> None:
        if not self._depth[name]:
            return self._mistake(tag.start(), f"this </{name}> closes nothing")
        while (inner := self._pop())[0] != name:
            self._never_closed(*inner)
        if name in _STRUCK:
            self._hide(inner[1], tag.end())

    def _pop(self) -> tuple[str, int]:
        self._depth[self._open[-1][0]] -= 1
        return self._open.pop()

    def _never_closed(self, name: str, start: int) -> None:
        if name in CONTAINERS:
            return self._mistake(start, f"this <{name}> is never closed")
        self._escape(start, start + 1)
        self._mistake(
            start, f'Bikeshed takes "<{name}" for a tag, and it is never closed; for "<", write &lt;'
        )

    def _on_stray(self, token: re.Match[str]) -> int:
        self._escape(*token.span())
        self._mistake(
            token.start(), 'Bikeshed takes this "<" for the start of a tag; write &lt; or add a space'
        )
        return token.end()

    def _on_text(self, token: re.Match[str]) -> int:
        self._edits.append((*token.span(), token[0].lstrip("\\").replace("<", "&lt;")))
        return token.end()

    def _on_entity(self, token: re.Match[str]) -> int:
        """Once it is decoded, it must still not start a Markdown block."""
        if self._starts_line(token) and not self._depth["pre"]:
            self._edits.append((*token.span(), "\\" + token[0]))
        return token.end()

    def _on_curly(self, token: re.Match[str]) -> int:
        self._edits.append((*token.span(), re.sub("[“”‘’]", '"', token[0])))
        self._mistake(token.start(), f"{token[0]} links to nothing: its quotes are curly")
        return token.end()

    def _on_comment(self, token: re.Match[str]) -> int:
        end = self._text.find("-->", token.end())
        if end < 0:
            self._hide(*token.span())
            self._mistake(token.start(), "this comment is never closed")
            return token.end()
        if self._text.find("<!--", token.end(), end) >= 0:
            line = line_at(self._text, end)
            self._mistake(token.start(), f"this comment is closed only with another one, on line {line}")
        self._hide(token.start(), end + 3)
        return end + 3

    def _on_ticks(self, ticks: re.Match[str]) -> int:
        if len(ticks[0]) > 2 and self._starts_line(ticks):
            opening = re.compile(r" *([\w-]*)[^`\n]*$", re.MULTILINE).match(self._text, ticks.end())
            if opening:
                return self._fenced(ticks, opening)
        if ticks[0][0] == "~" or self._depth["pre"]:
            return ticks.end()
        closing = re.compile(f"(?<!`){ticks[0]}(?!`)").search(self._text, ticks.end())
        if closing is None:
            return ticks.end()
        if _NEW_BLOCK.search(self._text, ticks.end(), closing.start()):
            line = line_at(self._text, closing.start())
            self._mistake(ticks.start(), f"this ` starts a code span that takes in all up to line {line}")
            return ticks.end()
        self._escape(ticks.end(), closing.start())
        return closing.end()

    def _fenced(self, ticks: re.Match[str], opening: re.Match[str]) -> int:
        closing = re.compile(f"^ *({ticks[0]}+)", re.MULTILINE).search(self._text, opening.end())
        if closing is None:
            self._mistake(ticks.start(), "this code block is never closed")
            return ticks.end()
        kind = "class=include" if opening[1] == "include" else f'highlight="{opening[1]}"'
        self._edits += [(ticks.start(), opening.end(), f"<pre {kind}>"), (*closing.span(1), "</pre>")]
        self._escape(opening.end(), closing.start())
        return closing.end()

    def _starts_line(self, token: re.Match[str]) -> bool:
        before = self._text[max(0, token.start() - 200) : token.start()]
        return not before.rpartition("\n")[2].strip()

    def _escape(self, start: int, end: int) -> None:
        self._edits.append((start, end, self._text[start:end].replace("&", "&amp;").replace("<", "&lt;")))

    def _hide(self, start: int, end: int) -> None:
        """An invisible character keeps a hidden line from ending the paragraph around it."""
        self._edits.append((start, end, f"{INVISIBLE}\n" * self._text.count("\n", start, end) + INVISIBLE))

    def _mistake(self, offset: int, message: str) -> None:
        self._mistakes.append((line_at(self._text, offset), message))
        if len(self._mistakes) > MAX_MISTAKES:
            line, first = self._mistakes[0]
            raise UnusableInput(f"line {line}: {first}; and more than {MAX_MISTAKES} other mistakes")
