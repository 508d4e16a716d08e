"""Tunes MkDocs's search, so that an operator is one result and an exact name comes first."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

Document = dict[str, Any]
# What a query may name: an address, a title and a line of text.
Named = tuple[str, str, str]

_OPERATOR_BOOST = 8


def tuned(
    index: Mapping[str, Any], operator_pages: Collection[str], tags: Mapping[str, Sequence[str]]
) -> Any:
    """`tags` are more words for a page, by its address."""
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
        pages[page] |= {"tags": list(names), "boost": _OPERATOR_BOOST}
    # No stop words, since an operator may be one.
    return {"config": index["config"] | {"pipeline": []}, "docs": documents}


def names_script(named: Iterable[tuple[str, Named]]) -> str:
    """For assets/search.js. Of two pages with one name, the later wins."""
    by_key = {re.sub("[^a-z0-9]", "", name.lower()): page for name, page in named}
    return f"window.pageNames = {json.dumps(by_key)};\n"
