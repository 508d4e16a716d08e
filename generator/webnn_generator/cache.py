"""The one cache. A key is the content that a value was made from, so no entry is ever out of date.

Any value can be kept in memory. What the parser makes is text, which is also kept in the user's cache
folder. The entries for the pin come with `webnn_ref`, so they are there on a first run too.
"""

import hashlib
import json
import os
import sys
import uuid
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from webnn_generator.pin import MODEL_FILE, generated_text
from webnn_generator.syntax.storage import split_stored

T = TypeVar("T")

MAX_ENTRIES = 4000
CACHE_FILE = "cache.json"

_in_memory: dict[Hashable, Any] = {}


def is_turned_off() -> bool:
    return os.environ.get("WEBNN_SPEC_NO_CACHE", "") not in ("", "0")


def remembered(key: Hashable, make: Callable[[], T]) -> T:
    """What `make` gave for an equal key. Start the key with the name of the stage.

    Nodes are equal wherever they stand, so a value holds no lines: it names steps by their numbers.
    """
    if is_turned_off():
        return make()
    entry: tuple[T] = _in_memory.pop(key, None) or (make(),)
    _in_memory[key] = entry
    if len(_in_memory) > MAX_ENTRIES:
        del _in_memory[next(iter(_in_memory))]
    return entry[0]


def key_of(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode("utf-8", "surrogatepass")).hexdigest()[:32]


def stored(key: str, parse: Callable[[], str]) -> str:
    """What `parse` gave for this key in any process that had the same parser."""
    return sealed_entries()[1].get(key) or remembered(
        key, lambda: _from_folder(key_of(_parser(), key), parse)
    )


def built_in_file(model: str, sections: Mapping[str, int], others: Mapping[str, str]) -> str:
    """The entries that come with a stored model. `sections` has the first line of each, by its key."""
    return json.dumps({"seal": key_of(_parser(), model), "sections": sections, "others": others}, indent=0)


@cache
def sealed_entries() -> tuple[dict[str, int], dict[str, str]]:
    """Empty if the parser or the model has changed since `generate` wrote them."""
    with suppress(OSError, ValueError):
        entries = json.loads(generated_text(CACHE_FILE))
        if entries["seal"] == key_of(_parser(), generated_text(MODEL_FILE)):
            return entries["sections"], entries["others"]
    return {}, {}


@cache
def built_in() -> dict[str, tuple[int, list[object]]]:
    """The first line and the nodes of each section that needs no parsing, by its key."""
    sections = sealed_entries()[0]
    return split_stored(generated_text(MODEL_FILE), sections) if sections else {}


@cache
def _parser() -> str:
    """A hash of everything that decides how a text is parsed."""
    paths = [
        files("webnn_generator.spec") / "host.toml",
        files("webnn_generator.syntax") / "storage.py",
        files("webnn_generator") / "problems.py",
    ]
    for package in ("grammar", "parse", "read"):
        paths += sorted(files(f"webnn_generator.{package}").iterdir(), key=lambda path: path.name)
    sources = (path for path in paths if path.name.endswith((".py", ".lark", ".toml", ".txt")))
    return key_of(*(path.read_text("utf-8") for path in sources))


def _from_folder(name: str, parse: Callable[[], str]) -> str:
    if (value := kept(name)) is None:
        keep(name, value := parse())
    return value


def kept(name: str) -> str | None:
    """An entry of the user's cache folder. One that cannot be read is simply made again."""
    if _has_folder():
        with suppress(OSError, ValueError):
            checksum, _, value = (_folder() / name).read_text("ascii").partition("\n")
            if checksum == key_of(name, value):
                return value
    return None


def keep(name: str, value: str) -> None:
    """`value` is ASCII, and `name` a key of all that it was made from."""
    if _has_folder():
        with suppress(OSError):
            draft = _folder() / f"{name}.{uuid.uuid4().hex}"
            draft.write_text(f"{key_of(name, value)}\n{value}", "ascii")
            draft.replace(_folder() / name)


def _has_folder() -> bool:
    """A browser's files last no longer than its memory."""
    return not is_turned_off() and sys.platform != "emscripten"


@cache
def _folder() -> Path:
    from platformdirs import user_cache_path

    folder = user_cache_path("webnn-spec", appauthor=False, ensure_exists=True) / "sections"
    folder.mkdir(exist_ok=True)
    if len(entries := list(folder.iterdir())) > MAX_ENTRIES:
        for entry in sorted(entries, key=os.path.getmtime)[: -MAX_ENTRIES // 2]:
            entry.unlink(missing_ok=True)
    return folder
