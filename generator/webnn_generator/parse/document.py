"""Parses a whole Bikeshed file into a model."""

import gc
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from webnn_generator.cache import key_of, remembered, stored
from webnn_generator.parse.algorithms import parse_algorithm
from webnn_generator.parse.clauses import parse_steps
from webnn_generator.parse.idl import parse_idl
from webnn_generator.parse.tables import is_limits_table, parse_limits_table, parse_pair_table
from webnn_generator.parse.tokens import tokenise
from webnn_generator.problems import UnusableInput
from webnn_generator.read.blocks import SlotBlock, TextBlock, code_between, read_blocks, read_html
from webnn_generator.read.health import refuse_cut_off, refuse_damaged, refuse_oversized
from webnn_generator.read.lines import flatten
from webnn_generator.read.outline import outline
from webnn_generator.read.sections import SectionText, normalise, plain_lines, split_sections
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.document import Algorithm, Model, Script, Section, Slot
from webnn_generator.syntax.idl import IdlBlock, Type
from webnn_generator.syntax.idl_index import IdlIndex
from webnn_generator.syntax.span import NOWHERE, Span
from webnn_generator.syntax.storage import from_json, to_json
from webnn_generator.syntax.tables import LimitsTable, PairTable

_FUNCTION = re.compile(r"^(?:async )?function (\w+)", re.MULTILINE)
_PARTS = (IdlBlock, Algorithm, LimitsTable, PairTable, Slot, Script, Section)  # as `Model` has them
_BUILDER = re.compile(r"interface\s+MLGraphBuilder\s*\{")


def is_proposal(source: str) -> bool:
    """A file that does not define the builder itself adds to the pinned spec."""
    return not _defines_builder(normalise(source))


def _defines_builder(source: str) -> bool:
    starts = (found.start() for found in _BUILDER.finditer(source))
    before = (source[max(0, start - 200) : start].rpartition("\n")[2] for start in starts)
    return any(not re.search(r"partial\s*$|//", line) for line in before)


def parse_document(source: str, reuse: bool = True) -> Model:
    """The model of one file as written. `reuse` parses only new sections. Raises `UnusableInput`."""
    refuse_damaged(plain_lines(source))
    source = normalise(source)
    refuse_cut_off(source)
    in_proposal = not _defines_builder(source)
    read = _stored_nodes if reuse else _parse_section
    with _rare_collections():
        nodes = [node for section in split_sections(source) for node in read(section, in_proposal)]
    parts: list[Any] = [tuple(node for node in nodes if type(node) is kind) for kind in _PARTS]
    model = Model(*parts)
    if not (model.idl or model.algorithms or model.tables):
        raise UnusableInput("this is not a WebNN spec: it has no IDL, no algorithm and no limits table")
    return replace(model, algorithms=name_overloads(model.algorithms, model.index))


def first_lines(source: str) -> dict[str, int]:
    """Where each section of a whole spec starts, by its key in the cache."""
    return {_key(section, False): section.line for section in split_sections(normalise(source))}


def parse_fragment(text: str, algorithm: str) -> tuple[Step, ...]:
    """Steps by themselves, as an erratum has them."""
    key, entry = fragment_entry(text, algorithm)
    steps: tuple[Step, ...] = remembered(("nodes", key), lambda: from_json(entry))
    return steps


def fragment_entry(text: str, algorithm: str) -> tuple[str, str]:
    def parse() -> str:
        return to_json(parse_steps(outline(flatten(read_html(text)).lines)[1], algorithm, NOWHERE))

    key = key_of("steps", algorithm, text)
    return key, stored(key, parse)


def name_overloads(algorithms: tuple[Algorithm, ...], index: IdlIndex) -> tuple[Algorithm, ...]:
    """Puts the parameters in the name of each overloaded method, and refuses a name that is used twice."""
    named: dict[str, Algorithm] = {}
    uses = Counter((algorithm.kind, algorithm.scope, algorithm.title) for algorithm in algorithms)
    for algorithm in algorithms:
        if algorithm.kind == "method" and (
            uses["method", algorithm.scope, algorithm.title] > 1
            or len(index.overloads(algorithm.scope, algorithm.title)) > 1
        ):
            parameters = ", ".join(parameter.name for parameter in algorithm.parameters)
            algorithm = replace(algorithm, name=f"{algorithm.scope}.{algorithm.title}({parameters})")
        elif algorithm.kind == "method":
            algorithm = replace(algorithm, name=f"{algorithm.scope}.{algorithm.title}")
        if earlier := named.get(algorithm.name):
            lines = (
                f"line {algorithm.span.line}: {algorithm.name} is already defined on line {earlier.span.line}"
            )
            raise UnusableInput(lines)
        named[algorithm.name] = algorithm
    return tuple(named.values())


@contextmanager
def _rare_collections() -> Iterator[None]:
    """At its usual pace the collector of old objects takes a fifth of the parsing time."""
    usual = gc.get_threshold()
    gc.set_threshold(2000, 500, 100)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _key(section: SectionText, in_proposal: bool) -> str:
    return key_of("proposed section" if in_proposal else "section", section.text)


def _stored_nodes(section: SectionText, in_proposal: bool) -> list[object]:
    key = _key(section, in_proposal)

    def read() -> list[object]:
        entry = stored(key, lambda: f"{section.line} {to_json(_parse_section(section, in_proposal))}")
        line, _, nodes = entry.partition(" ")
        return [_with_code(node, section) for node in from_json(nodes, section.line - int(line))]

    return remembered(("nodes", key, section.line), read)


def _with_code(node: object, section: SectionText) -> object:
    """The spec's JavaScript is never stored."""
    if not isinstance(node, Script):
        return node
    first, last = node.span.line - section.line, node.span.end_line - section.line
    return replace(node, code=code_between(section.text, first + 1, last + 1))


def _parse_section(section: SectionText, in_proposal: bool) -> list[object]:
    refuse_oversized(section)
    at = Span(section.line, section.line + section.text.count("\n") - 1, 0, in_proposal)

    def span_of(block: TextBlock) -> Span:
        line = section.line + block.line - 1
        return Span(line, line + block.text.count("\n"), 0, in_proposal)

    def script(block: TextBlock, is_example: bool) -> Script:
        functions = tuple(_FUNCTION.findall(block.text))
        is_emulation = functions and not is_example
        return Script(
            "emulation" if is_emulation else "example", functions, block.text, section.id, span_of(block)
        )

    blocks = read_blocks(section.text)
    algorithms = tuple(filter(None, (parse_algorithm(block, section.id, at) for block in blocks.algorithms)))
    methods = [algorithm.title for algorithm in algorithms if algorithm.kind == "method"]
    scripts = [script(block, True) for block in blocks.examples] + [
        script(b, False) for b in blocks.other_code
    ]
    return [
        *(IdlBlock(parse_idl(b.text, span_of(b)), section.id, span_of(b)) for b in blocks.idl),
        *algorithms,
        *(parse_limits_table(b, section.id, methods, at) for b in blocks.tables if is_limits_table(b)),
        *filter(None, (parse_pair_table(block, section.id, at) for block in blocks.tables)),
        *(_slot(block, at) for block in blocks.slots),
        *sorted(scripts, key=lambda found: found.span.line),
        *([Section(section.id, section.title, at)] if section.id else []),
    ]


def _slot(block: SlotBlock, at: Span) -> Slot:
    tokens = tokenise(block.description)
    type_ = None
    if [token.value for token in tokens[:2]] == ["of", "type"] and len(tokens) > 2:
        parameters = tuple(Type(token.value) for token in tokens[3:] if token.kind == "NAME")
        type_ = Type(tokens[2].value, parameters)
    line = at.line + block.line - 1
    return Slot(block.interface, block.name, type_, replace(at, line=line, end_line=line))
