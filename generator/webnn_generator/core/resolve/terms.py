"""Finds the definition that a [=term=] links to, allowing the inflections that Bikeshed allows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from webnn_generator.syntax.document import Algorithm, Parameter
from webnn_generator.syntax.expressions import Term

# Each ending, and what may have stood in its place.
_ENDINGS = {"ing": ("", "e"), "ied": ("y",), "ed": ("", "e"), "ies": ("y",), "es": ("",), "s": ("",)}

# Terms of other standards, and the runtime function for each.
_FUNCTIONS = {
    ("", "relevant realm"): "relevant_realm",
    ("", "relevant global object"): "relevant_global_object",
    ("", "associated document"): "associated_document",
    ("", "get a copy of the bytes held by the buffer source"): "copy_of_bytes",
    ("BufferSource", "byte length"): "buffer_byte_length",
    ("map", "values"): "map_values",
    ("map", "keys"): "map_keys",
}
# The parts of the programming model, which the spec describes in prose.
_PARTS = {
    ("MLGraphBuilder", "graph"): "graph",
    ("computational graph", "input"): "inputs",
    ("computational graph", "constant"): "constants",
    ("computational graph", "output"): "named outputs",
    ("computational graph", "operator"): "operators",
    ("", "operator"): "operators",
    ("operator", "input"): "inputs",
    ("operator", "output"): "outputs",
    ("operator", "activation function"): "activations",
    ("operator", "activation"): "activations",
    ("operator", "label"): "label",
}


@dataclass(frozen=True)
class Link:
    """`is_negated` is for a link text such as "is not lost", whose definition is "is lost"."""

    algorithm: str
    title: str
    parameters: tuple[Parameter, ...]
    is_negated: bool


class Terms:
    def __init__(self, algorithms: Iterable[Algorithm]) -> None:
        self._links: dict[tuple[str, str], Link] = {}
        for algorithm in algorithms:
            if algorithm.kind == "helper":
                for text in (algorithm.title, *algorithm.aliases):
                    is_negated = "not" in text.split() and "not" not in algorithm.title.split()
                    link = Link(algorithm.name, algorithm.title, algorithm.parameters, is_negated)
                    self._links[algorithm.scope, text.lower()] = link
        # A link may leave out the scope of a term that has only one definition.
        definitions = Counter(text for _, text in self._links)
        self._links |= {("", text): link for (_, text), link in self._links.items() if definitions[text] == 1}

    def link(self, term: Term) -> Link | None:
        return next((self._links[key] for key in _spellings(term) if key in self._links), None)


def function_for(term: Term) -> str | None:
    return next((_FUNCTIONS[key] for key in _spellings(term) if key in _FUNCTIONS), None)


def part_for(term: Term) -> str | None:
    return next((_PARTS[key] for key in _spellings(term) if key in _PARTS), None)


def _spellings(term: Term) -> Iterator[tuple[str, str]]:
    words = term.text.lower().split() or [""]
    for last in _stems(words[-1]):
        yield term.scope, " ".join([*words[:-1], last])
    for first in _stems(words[0]):
        yield term.scope, " ".join([first, *words[1:]])


def _stems(word: str) -> Iterator[str]:
    yield word
    for ending, replacements in _ENDINGS.items():
        if word.endswith(ending):
            stem = word.removesuffix(ending)
            yield from (stem + replacement for replacement in replacements)
            if stem[-2:-1] == stem[-1:]:
                yield stem[:-1]
    yield f"{word}s"
