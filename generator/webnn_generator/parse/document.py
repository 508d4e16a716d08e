"""Parses a whole Bikeshed file into a model."""

import gc
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from webnn_generator.parse.algorithms import parse_algorithm
from webnn_generator.parse.idl import parse_idl
from webnn_generator.parse.reuse import reused
from webnn_generator.parse.tables import is_limits_table, parse_limits_table, parse_pair_table
from webnn_generator.parse.tokens import tokenise
from webnn_generator.problems import UnusableInput
from webnn_generator.read.blocks import SlotBlock, TextBlock, read_blocks
from webnn_generator.read.health import refuse_cut_off, refuse_damaged, refuse_oversized
from webnn_generator.read.sections import SectionText, normalise, plain_lines, split_sections
from webnn_generator.reuse import is_turned_off
from webnn_generator.syntax.document import Algorithm, Model, Script, Section, Slot
from webnn_generator.syntax.idl import IdlBlock, Type
from webnn_generator.syntax.idl_index import IdlIndex
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import field_names

_FUNCTION = re.compile(r"^(?:async )?function (\w+)", re.MULTILINE)
_BUILDER = re.compile(r"interface\s+MLGraphBuilder\s*\{")


def is_proposal(source: str) -> bool:
    """A file that does not define the builder itself adds to the pinned spec."""
    return not _defines_builder(normalise(source))


def _defines_builder(source: str) -> bool:
    starts = (found.start() for found in _BUILDER.finditer(source))
    before = (source[max(0, start - 200) : start].rpartition("\n")[2] for start in starts)
    return any(not re.search(r"partial\s*$|//", line) for line in before)


def parse_document(source: str, reuse: bool = True) -> Model:
    """The model of one file as written. Raises `UnusableInput`.

    Sections that were parsed before are reused, unless `reuse` is false or WEBNN_SPEC_NO_CACHE=1.
    """
    refuse_damaged(plain_lines(source))
    source = normalise(source)
    refuse_cut_off(source)
    in_proposal = not _defines_builder(source)
    reuse = reuse and not is_turned_off()
    with _rare_collections():
        parts = [
            reused(section, in_proposal, _parse_section) if reuse else _parse_section(section, in_proposal)
            for section in split_sections(source)
        ]
    fields = {
        name: [node for part in parts for node in getattr(part, name)] for name in field_names(Model) or ()
    }
    model = Model(**{name: tuple(nodes) for name, nodes in fields.items()})
    if not (model.idl or model.algorithms or model.tables):
        raise UnusableInput("this is not a WebNN spec: it has no IDL, no algorithm and no limits table")
    return replace(model, algorithms=name_overloads(model.algorithms, model.index))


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


def _parse_section(section: SectionText, in_proposal: bool) -> Model:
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
    return Model(
        idl=tuple(IdlBlock(parse_idl(b.text, span_of(b)), section.id, span_of(b)) for b in blocks.idl),
        algorithms=algorithms,
        tables=tuple(
            parse_limits_table(b, section.id, methods, at) for b in blocks.tables if is_limits_table(b)
        ),
        pair_tables=tuple(filter(None, (parse_pair_table(block, section.id, at) for block in blocks.tables))),
        slots=tuple(_slot(block, at) for block in blocks.slots),
        scripts=tuple(sorted(scripts, key=lambda found: found.span.line)),
        sections=(Section(section.id, section.title, at),) if section.id else (),
    )


def _slot(block: SlotBlock, at: Span) -> Slot:
    tokens = tokenise(block.description)
    type_ = None
    if [token.value for token in tokens[:2]] == ["of", "type"] and len(tokens) > 2:
        parameters = tuple(Type(token.value) for token in tokens[3:] if token.kind == "NAME")
        type_ = Type(tokens[2].value, parameters)
    line = at.line + block.line - 1
    return Slot(block.interface, block.name, type_, replace(at, line=line, end_line=line))
