"""Python names and literals for the spec's. Nothing else carries spec text into code."""

import json
import keyword
import math
import re
from collections.abc import Iterable
from functools import lru_cache

# What compiled steps import from `webnn_runtime.vocabulary`.
VOCABULARY = frozenset({
    "FAILURE", "INFINITY", "MISSING", "NAN", "Attempt", "Between", "Buffer", "Failure", "List", "Map",
    "MapValues", "Missing", "Number", "Operator", "OrderedSet", "Promise", "Queue", "Section", "Task",
    "array_buffer", "bounded", "ceil", "clone", "concatenated", "divide", "each", "enqueue", "exact",
    "expect", "floor", "followed", "graph_of", "graph_part", "greatest", "has_duplicates", "has_entry",
    "host", "in_order", "in_range_of", "in_reverse", "index_of", "indices_from", "instances_of", "is_a",
    "is_nan", "is_negative", "is_negative_zero", "joined", "least", "lowercase", "map_from", "modulo",
    "named_dimensions", "new", "no_answer", "no_result", "operands_in", "power", "product_of", "realm_of",
    "rejected", "repeated", "rounded", "say", "shape_again", "shapes_again", "sliced", "spend", "type_max",
    "type_min", "unpacked", "unparsed", "unresolved", "uppercase", "with_members", "without_last",
})  # fmt: skip
BUILTINS = frozenset({
    "abs", "all", "any", "bool", "enumerate", "hasattr", "isinstance", "len", "map", "max", "min",
    "next", "sum",
})  # fmt: skip
_WORD = re.compile(r"NaN|[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+")
_LONGEST_NAME = 100


def words_in(name: str) -> list[str]:
    """Of ASCII letters and digits. There is at least one, and the first starts with a letter."""
    words = _WORD.findall(name[:_LONGEST_NAME]) or ["unnamed"]
    return ["n", *words] if words[0][0].isdigit() else words


def anchor(section: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "", section)


@lru_cache(maxsize=4096)
def snake_case(name: str) -> str:
    """convTranspose2d is conv_transpose2d."""
    words = "_".join(words_in(name)).lower()
    return f"{words}_" if keyword.iskeyword(words) else words


@lru_cache(maxsize=4096)
def class_name(name: str) -> str:
    """The IDL's own name where that is safe: it starts with a capital, and is none of ours."""
    cleaned = re.sub(r"[^A-Za-z0-9]", "_", name)[:_LONGEST_NAME]
    is_safe = re.fullmatch(r"ML\w*", cleaned) and cleaned == name
    return cleaned if is_safe else f"Idl_{name.encode().hex() if cleaned != name else cleaned}"


def string(text: str) -> str:
    return json.dumps(text) if text.isascii() else ascii(text)


def number(value: int | float) -> str:
    return repr(value) if isinstance(value, int) or math.isfinite(value) else f'float("{value}")'


def keywords_for(labels: Iterable[str]) -> list[str]:
    return list(map(Namer().fresh, map(snake_case, labels)))


class Namer:
    """Gives each key a Python name of its own."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._reserved, self._taken = frozenset(taken), set[str]()
        self._names: dict[str, str] = {}

    def __call__(self, key: str, wanted: str = "") -> str:
        if key not in self._names:
            self._names[key] = self.fresh(wanted or snake_case(key))
        return self._names[key]

    def fresh(self, wanted: str) -> str:
        name, attempt = wanted, 1
        while name in self._taken or name in self._reserved:
            name, attempt = f"{wanted}_{attempt if attempt > 1 else ''}", attempt + 1
        self._taken.add(name)
        return name
