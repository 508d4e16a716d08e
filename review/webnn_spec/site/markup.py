"""Jinja filters that put the spec's text into a page as text."""

import re
from functools import cache

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from webnn_runtime.infra import Between
from webnn_spec.rendering.steps import plain

# Each tag stands as a private character while `plain` takes the other markup away.
_MARKED = [
    ("var", re.compile(r"(\|\w+\|)")),
    ("code", re.compile(r"(\{\{[^{}]*\}\}|`[^`]*`)")),
    ("sup", re.compile(r"<sup>(.*?)</sup>")),
]
_TAGS = [tag for name, _ in _MARKED for tag in (f"<{name}>", f"</{name}>")]
_PRIVATE = 0xE000
_lexer = cache(get_lexer_by_name)


def literal(text: str) -> Markup:
    """Text for a line of Markdown, with nothing left that Markdown or HTML would read."""
    return Markup(re.sub(r"[^A-Za-z0-9 .,-]", lambda found: f"&#{ord(found[0])};", " ".join(text.split())))


def prose(source: str) -> Markup:
    """A step's Bikeshed source as a reader of the spec sees it."""
    marked = re.sub("[\ue000-\uf8ff]", "", source)
    for n, (_, pattern) in enumerate(_MARKED):
        marked = pattern.sub(f"{chr(_PRIVATE + 2 * n)}\\1{chr(_PRIVATE + 2 * n + 1)}", marked)
    text = re.sub(r"^\*(.*:)\*$", r"\1", plain(marked))
    return Markup(str(escape(text)).translate(dict(enumerate(_TAGS, _PRIVATE))))


def docstring(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def highlighted(code: str, language: str) -> Markup:
    return Markup(highlight(code, _lexer(language), HtmlFormatter(nowrap=True)).rstrip("\n"))


def ranks(allowed: Between) -> str:
    if allowed.high is None:
        return f"{allowed.low} or more" if allowed.low else "any"
    return str(allowed.low) if allowed.low == allowed.high else f"{allowed.low} to {allowed.high}"
