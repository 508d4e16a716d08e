"""Tunes MkDocs's search index, so that an operator is one result and an exact name comes first."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

Document = dict[str, Any]

# Each word of a query matches as a prefix, and a rare word counts up to about this many times a common one.
_RARITY = 8


def tuned(
    index: Mapping[str, Any], operator_pages: Collection[str], tags: Mapping[str, Sequence[str]]
) -> Any:
    """`tags` are more names for a page, by its address."""
    pages: dict[str, Document] = {}
    documents = []
    for document in index["docs"]:
        page, _, anchor = document["location"].partition("#")
        if anchor and page in operator_pages:  # its headings are those of every operator
            pages[page]["text"] += document["text"]
            continue
        documents.append(dict(document))
        if not anchor:
            pages[page] = documents[-1]
    for page, names in tags.items():
        pages[page]["tags"] = list(names)
    names_of = {page: _words(document) for page, document in pages.items()}
    for page, height in _heights(names_of).items():
        pages[page]["boost"] = _RARITY ** (1 + height)
    return {**index, "docs": documents}


def _words(page: Document) -> set[str]:
    """The single words that name a page."""
    return {name.lower() for name in (page["title"], *page.get("tags", ())) if re.fullmatch(r"\w+", name)}


def _heights(names_of: Mapping[str, set[str]]) -> dict[str, int]:
    """A page stands above those that have a longer name which starts with one of its own."""
    heights = {page: 0 for page, names in names_of.items() if names}
    named = sorted(((name, page) for page in heights for name in names_of[page]), reverse=True)
    for name, page in named:
        longer = (other for word, other in named if other != page and word.startswith(name))
        heights[page] = max([heights[page], *(heights[other] + 1 for other in longer)])
    return heights
