"""Text stays text in Markdown, in an annotation and in a terminal."""

import html
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from webnn_spec.rendering import markdown
from webnn_spec.rendering.github import Annotation
from webnn_spec.rendering.steps import plain
from webnn_spec.rendering.terminal import printable

AWKWARD = [
    "<img src=x>",
    "[a](b) ![c](d)",
    "*a* _b_ ~~c~~",
    "# a",
    "1. a",
    "1) a",
    "- a",
    "> a",
    "a | b",
    "&amp; \\",
    "`",
    "``a`",
    "```",
    "</details>",
    "a = [[b]]",
]
render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render


def as_html(text):
    return html.escape(text, quote=False)


@pytest.mark.parametrize("text", AWKWARD)
def test_markdown_shows_text_as_it_is(text):
    assert render(markdown.escape(text)) == f"<p>{as_html(text)}</p>\n"
    assert f"<td>{as_html(text)}</td>" in render(f"| h |\n| - |\n| {markdown.escape(text)} |")
    assert render(markdown.code(text)) == f"<p><code>{as_html(text)}</code></p>\n"
    assert render(markdown.fenced(f"{text}\n{text}")).count(as_html(text)) == 2
    assert render(markdown.details(text, "body")).count("<") == 6


@pytest.mark.parametrize("link", ["@someone", "#12", "https://example.org", "www.example.org"])
def test_github_is_given_nothing_to_link(link):
    shown = render(markdown.escape(link))
    assert link not in shown
    assert link in shown.replace("\u2060", "")


def test_an_annotation_is_one_command_whatever_it_holds():
    line = str(Annotation("error", "100%0A\n::stop-commands::x\r", file="a,b:c.bs", line=3, title="x::y"))
    _, command, message = line.split("::", 2)
    assert command == "error file=a%2Cb%3Ac.bs,line=3,title=x%3A%3Ay"
    assert unquote(message) == "100%0A\n:\\u003Astop-commands::x\\u000D"
    assert line.isprintable()
    assert str(Annotation("notice", "a")) == "::notice::a"


def test_a_terminal_gets_no_control_characters():
    assert printable("a\x1b[2J\u202e\nb") == "a\\u001B[2J\\u202E b"


def test_a_step_loses_its_markup_and_keeps_its_words():
    step = (
        "  1. Set |a|.{{T/[[b]]}} to [=list/x|the size=] of\n  [this table](#t), 2<sup>|n|</sup> &lt; [=/y=]."
    )
    assert plain(step) == "Set a.[[b]] to the size of this table, 2^n < y."
