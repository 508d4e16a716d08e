"""Fits the navigation in mkdocs.yml to the pages that there are."""

from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Any


def fitted(entries: list[Any], paths: Collection[str]) -> list[Any]:
    """Drops entries for missing files. `folder/*` is a folder's pages, and `*` the pages listed nowhere."""
    pages = sorted((path for path in paths if path.endswith(".md")), key=_index_first)
    listed = _names(entries)

    def fit(entry: Any) -> Any:
        if isinstance(entry, list):
            return [kept for kept in map(fit, entry) if kept]
        if isinstance(entry, dict):
            return {title: kept for title, inner in entry.items() if (kept := fit(inner))}
        if entry == "*":
            return [page for page in pages if not {page, _folder_of(page)} & listed]
        if entry.endswith("/*"):
            return [page for page in pages if _folder_of(page) == entry]
        return entry if entry in paths else None

    return list(fit(entries))


def _names(entry: Any) -> set[str]:
    if isinstance(entry, str):
        return {entry}
    return {
        name for inner in (entry.values() if isinstance(entry, dict) else entry) for name in _names(inner)
    }


def _folder_of(page: str) -> str:
    return f"{PurePosixPath(page).parent}/*"


def _index_first(page: str) -> tuple[bool, str]:
    return PurePosixPath(page).stem != "index", page.replace("_", "")
