"""Keeps the model of each section, in memory and on disk, so that only edited sections are parsed again.

A section holds the algorithms, IDL and table of one operator. Its key is a hash of its text and of
everything that parses it. An entry that cannot be read or written is simply parsed again.
"""

import hashlib
import json
import os
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import bs4
import lark

from webnn_generator.read.sections import SectionText
from webnn_generator.reuse import MAX_ENTRIES, Recent
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.storage import model_from_json, model_to_json
from webnn_generator.syntax.walk import map_children

_PARSER_PACKAGES = ("", ".grammar", ".syntax", ".parse", ".read")
_in_memory: Recent[tuple[int, Model]] = Recent()


def reused(section: SectionText, in_proposal: bool, parse: Callable[[SectionText, bool], Model]) -> Model:
    """What `parse` gives for the section, wherever in a file the same text stood before."""
    key = _hash(f"{_parser_fingerprint()} {in_proposal} {section.text}")
    entry = _in_memory.take(key) or _load(key)
    if entry is None:
        entry = section.line, parse(section, in_proposal)
        _store(key, *entry)
    line, model = entry
    if line != section.line:
        model = _moved(model, section.line - line)
    _in_memory.put(key, (section.line, model))
    return model


def _moved(node: Any, lines: int) -> Any:
    if isinstance(node, Span):
        is_placed = node.line > 0
        return (
            Span(node.line + lines, node.end_line + lines, node.column, node.in_proposal)
            if is_placed
            else node
        )
    if isinstance(node, Step):  # a clause holds no places
        substeps = tuple(_moved(substep, lines) for substep in node.substeps)
        return Step(node.clause, substeps, node.number, _moved(node.span, lines), node.erratum)
    return map_children(node, lambda child: _moved(child, lines))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


@cache
def _parser_fingerprint() -> str:
    sources = [files("webnn_generator.spec").joinpath("host.toml")]
    for package in _PARSER_PACKAGES:
        found = files(f"webnn_generator{package}").iterdir()
        sources += sorted(
            (f for f in found if f.name.endswith((".py", ".lark", ".toml"))), key=lambda f: f.name
        )
    return _hash(json.dumps([lark.__version__, bs4.__version__, *(f.read_text("utf-8") for f in sources)]))


def _folder() -> Path | None:
    if sys.platform == "emscripten":  # a browser's files last no longer than its memory
        return None
    from platformdirs import user_cache_path

    return user_cache_path("webnn-spec", appauthor=False) / "sections"


def _load(key: str) -> tuple[int, Model] | None:
    try:
        folder = _folder()
        checksum, _, content = (folder / key).read_text("ascii").partition("\n") if folder else ("", "", "")
    except (OSError, ValueError):
        return None
    if checksum != _hash(key + content):
        return None
    place, _, stored = content.partition("\n")
    line, codes = json.loads(place)
    model = model_from_json(stored)
    scripts = (replace(script, code=code) for script, code in zip(model.scripts, codes, strict=True))
    return line, replace(model, scripts=tuple(scripts))


def _store(key: str, line: int, model: Model) -> None:
    if (folder := _folder()) is None:
        return
    content = json.dumps([line, [script.code for script in model.scripts]]) + "\n" + model_to_json(model)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        _drop_oldest_once(folder)
        draft = folder / f"{key}.{uuid.uuid4().hex}"
        draft.write_text(f"{_hash(key + content)}\n{content}", "ascii")
        draft.replace(folder / key)


@cache
def _drop_oldest_once(folder: Path) -> None:
    entries = list(folder.iterdir())
    if len(entries) > MAX_ENTRIES:
        with suppress(OSError):
            for entry in sorted(entries, key=os.path.getmtime)[: -MAX_ENTRIES // 2]:
                entry.unlink(missing_ok=True)
