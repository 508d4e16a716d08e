"""What MkDocs needs in order to show the manual's Markdown as GitHub does, and as a reader would use it."""

import re
from typing import Any

from bs4 import BeautifulSoup
from jinja2 import Environment
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page

from webnn_spec.rendering.progress import with_progress

_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)


def finished(html: str) -> str:
    """Code in a table loses the backslash before a bar, and a session's copy button takes its commands."""
    if "\\|" not in html and "language-console" not in html:
        return html
    page = BeautifulSoup(html, "html.parser")
    for code in page.select("td > code"):
        code.string = code.get_text().replace("\\|", "|")
    for session in page.select(".language-console"):
        session["data-copy"] = "\n".join(_COMMAND.findall(session.get_text()))
    return str(page)


class ManualPlugin(BasePlugin):  # type: ignore[type-arg,no-untyped-call]
    def on_files(self, files: Files, /, **_: Any) -> None:
        self._turns = with_progress([file.name for file in files.documentation_pages()], "converting pages")

    def on_pre_page(self, _page: Page, /, **_: Any) -> None:
        next(self._turns, None)

    def on_env(self, _environment: Environment, /, **_: Any) -> None:
        self._turns.close()

    def on_page_content(self, html: str, /, **_: Any) -> str:
        return finished(html)
