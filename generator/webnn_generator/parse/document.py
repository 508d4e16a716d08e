"""Parses a whole Bikeshed file into a model."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from webnn_generator.cache import built_in, key_of, remembered, stored
from webnn_generator.parse.passages import Ledger
from webnn_generator.parse.repeats import without_repeats
from webnn_generator.problems import MAX_MISTAKES, UnusableInput
from webnn_generator.read.health import refuse_cut_off, refuse_damaged, refuse_oversized
from webnn_generator.read.includes import Expanded, expand
from webnn_generator.read.links import spell_out_links
from webnn_generator.read.markup import code_between, plain_lines, scan
from webnn_generator.read.sections import SectionText, normalise, split_sections
from webnn_generator.syntax.document import Algorithm, Mistake, Model, Passage, Script, Section, Slot
from webnn_generator.syntax.idl import IdlBlock
from webnn_generator.syntax.idl_index import BadDefinition, IdlIndex
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.storage import from_json, to_json
from webnn_generator.syntax.tables import LimitsTable, PairTable
from webnn_generator.syntax.walk import moved, rewrite

# In the order of `Model`'s fields.
_PARTS = (IdlBlock, Algorithm, LimitsTable, PairTable, Slot, Script, Section, Mistake, Passage)
_BUILDER = re.compile(r"interface\s+MLGraphBuilder\s*\{")


class NoSpec(UnusableInput):
    """The text can be read, and defines nothing that belongs to WebNN."""

    def __init__(self, why: str, mistakes: tuple[Mistake, ...] = ()) -> None:
        super().__init__(why, mistakes)
        self.why, self.mistakes = why, mistakes

    def __str__(self) -> str:
        cause = "".join(f"; line {mistake.span.line}: {mistake.message}" for mistake in self.mistakes[:1])
        return f"this is not a WebNN spec{self.why}{cause}"


def is_proposal(source: str, included: Mapping[str, str] = {}) -> bool:
    """A file that does not define the builder itself adds to the pinned spec."""
    refuse_damaged(plain_lines(source))
    return not any(_defines_builder(normalise(text)) for text in (source, *included.values()))


def _defines_builder(source: str) -> bool:
    starts = (found.start() for found in _BUILDER.finditer(source))
    before = (source[max(0, start - 200) : start].rpartition("\n")[2] for start in starts)
    return any(not re.search(r"partial\s*$|//", line) for line in before)


def parse_document(
    source: str, reuse: bool = True, *, included: Mapping[str, str] = {}, enums: Collection[str] = ()
) -> Model:
    """The model of one file as written. Raises `UnusableInput`.

    `reuse` parses only new sections. `included` has texts by path. `enums` are those defined elsewhere.
    """
    refuse_damaged(plain_lines(source))
    if expanded := expand(source, included):
        return _with_included(expanded, reuse, enums)
    scanned = scan(source)
    refuse_cut_off(scanned.text)
    in_proposal = not _defines_builder(scanned.text)
    read = _stored_nodes if reuse else _parse_section
    nodes = [node for section in _sections(source, enums) for node in read(section, in_proposal)]
    nodes += [
        Mistake("markup", said, span=Span(line, line, 0, in_proposal)) for line, said in scanned.mistakes
    ]
    parts: list[Any] = [tuple(node for node in nodes if type(node) is kind) for kind in _PARTS]
    read_model = Model(*parts)
    model = without_repeats(with_sound_idl(read_model))
    if not (model.idl or model.algorithms or model.tables):
        raise NoSpec(": it has no IDL, no algorithm and no limits table", model.mistakes)
    left_out = {
        mistake.name
        for mistake in model.mistakes
        if not model.index.overloads(*mistake.name.partition(".")[::2])
    }
    algorithms = name_overloads(
        tuple(one for one in model.algorithms if one.name not in left_out), model.index
    )
    ledger = Ledger(scanned.text, Span(1, 1, 0, in_proposal))
    for mistake in model.mistakes[len(read_model.mistakes) :]:
        ledger.skip_lines(mistake.message, mistake.span.line, mistake.span.end_line)
    for span in (found.span for found in model.algorithms if found.name in left_out):
        ledger.skip_lines("the reference does not expose this method", span.line, span.end_line)
    return replace(model, algorithms=algorithms, passages=(*model.passages, *ledger.passages))


def _with_included(expanded: Expanded, reuse: bool, enums: Collection[str]) -> Model:
    """What is included stands on the line that includes it."""

    def origin(line: int) -> int:
        return expanded.origins[min(line, len(expanded.origins)) - 1]

    def placed(node: Any) -> Any:
        is_placed = isinstance(node, Span) and node.line
        return replace(node, line=origin(node.line), end_line=origin(node.end_line)) if is_placed else node

    unread = [(line, f"the included file {path} cannot be read") for line, path in expanded.missing]
    try:
        model = rewrite(parse_document(expanded.text, reuse, enums=enums), placed)
    except UnusableInput as error:
        message = re.sub(r"(?<=line )\d+", lambda line: str(origin(int(line[0]))), str(error))
        raise UnusableInput("line {}: {}".format(*unread[0]) if unread else message) from None
    in_proposal = is_proposal(expanded.text)
    mistakes = (Mistake("markup", message, span=Span(line, line, 0, in_proposal)) for line, message in unread)
    return replace(model, mistakes=(*model.mistakes, *mistakes))


def with_sound_idl(model: Model) -> Model:
    """Leaves out the last definition of a name for as long as that name is defined by itself."""
    while True:
        try:
            _ = model.index
            return model
        except BadDefinition as error:
            if len(model.mistakes) >= MAX_MISTAKES:
                raise
            *_, last = (
                found for block in model.idl for found in block.definitions if found.name == error.name
            )
            idl = tuple(
                replace(block, definitions=tuple(found for found in block.definitions if found is not last))
                for block in model.idl
            )
            mistake = Mistake("idl-error", error.problem, span=last.span)
            model = replace(model, idl=idl, mistakes=(*model.mistakes, mistake))


def _sections(source: str, enums: Collection[str] = ()) -> Iterator[SectionText]:
    return split_sections(spell_out_links(normalise(source), enums))


def first_lines(source: str) -> dict[str, int]:
    """Where each section of a whole spec starts, by its key in the cache."""
    return {_key(section, False): section.line for section in _sections(source)}


def name_overloads(algorithms: tuple[Algorithm, ...], index: IdlIndex) -> tuple[Algorithm, ...]:
    """Puts the parameters in the name of each overloaded method."""
    named = []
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
        named.append(algorithm)
    return tuple(named)


def _key(section: SectionText, in_proposal: bool) -> str:
    return key_of("proposed section" if in_proposal else "section", section.text)


def _stored_nodes(section: SectionText, in_proposal: bool) -> list[object]:
    key = _key(section, in_proposal)

    def read() -> Any:
        return from_json(stored(key, lambda: to_json((section.line, _parse_section(section, in_proposal)))))

    def placed() -> list[object]:
        line, nodes = built_in().get(key) or remembered(("nodes", key), read)
        shift = section.line - line
        return [_with_code(moved(node, shift) if shift else node, section) for node in nodes]

    return remembered(("placed nodes", key, section.line), placed)


def _with_code(node: object, section: SectionText) -> object:
    """The spec's JavaScript is never stored."""
    if not isinstance(node, Script):
        return node
    first, last = node.span.line - section.line, node.span.end_line - section.line
    return replace(node, code=code_between(section.text, first + 1, last + 1))


def _parse_section(section: SectionText, in_proposal: bool) -> list[object]:
    from webnn_generator.parse.section import parse_section  # the parsers are slow to import

    refuse_oversized(section)
    return parse_section(section, in_proposal)
