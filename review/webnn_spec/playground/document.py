"""A spec as the editor holds it: the text of each section."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import accumulate
from typing import Any

from webnn_generator.cache import built_in
from webnn_generator.errata.erratum import Erratum, listed_errata
from webnn_generator.parse.document import NoSpec, first_lines, is_proposal, parse_document
from webnn_generator.problems import UnusableInput
from webnn_generator.read.health import open_tags
from webnn_generator.read.sections import normalise, split_sections
from webnn_generator.sources import Source
from webnn_generator.specs import PIN_NAME, TYPED_PROPOSAL, Spec, parse_spec, pinned_model
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.printer.document import print_document
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.storage import split_stored
from webnn_spec.analysis.regions import Region

PROPOSAL = TYPED_PROPOSAL


class BrokenSection(UnusableInput):
    """The text cannot be read at all. The message's lines count in the proposal, or in the whole spec."""

    def __init__(self, message: str, in_proposal: bool) -> None:
        super().__init__(message)
        self.in_proposal = in_proposal


@dataclass(frozen=True)
class Document:
    """`sections` are by id, in order. The last is the proposal, which is usually empty.

    Their lines end in a line feed. `newline` is what the file had, and gets again when it is saved.
    """

    name: str
    sections: Mapping[str, str]
    is_printed: bool
    newline: str = "\n"

    @classmethod
    def of(cls, source: Source | None) -> "Document":
        """With no source, or beside a proposal, the pin is printed from its model."""
        newline = "\r\n" if source and "\r\n" in source.text else "\n"
        if source and not is_proposal(source.text):
            return cls(source.file_name, {**dict(_split(source.text)), PROPOSAL: ""}, False, newline)
        if source:
            parse_spec(source, errata=False)  # only what is typed may be unfinished
        sections = dict(_split(print_document(pinned_model())))
        return cls(
            PIN_NAME,
            {**sections, PROPOSAL: source.text.replace("\r\n", "\n") if source else ""},
            True,
            newline,
        )

    def edited(self, edits: Mapping[str, str]) -> "Document":
        if unknown := edits.keys() - self.sections.keys():
            raise UnusableInput(f"{self.name} has no section #{min(unknown)}")
        return replace(self, sections={**self.sections, **edits})

    @cached_property
    def text(self) -> str:
        return "".join(text + "\n" for key, text in self.sections.items() if key != PROPOSAL)

    @cached_property
    def without_proposal(self) -> Model:
        try:
            return parse_document(self.text)
        except UnusableInput as error:
            raise BrokenSection(str(error), in_proposal=False) from None

    @cached_property
    def written(self) -> Model:
        model, proposal = self.without_proposal, self.sections[PROPOSAL]
        if not proposal.strip():
            return model
        from webnn_generator.proposals import parse_proposal  # the parsers are slow to import

        try:
            return parse_proposal(model, proposal + "".join(f"\n</{tag}>" for tag, _ in self.open_tags))
        except NoSpec as unfinished:
            return replace(model, mistakes=model.mistakes + unfinished.mistakes)
        except UnusableInput as error:
            raise BrokenSection(str(error), in_proposal=True) from None

    @cached_property
    def open_tags(self) -> list[tuple[str, int]]:
        """A proposal is typed from the top, and is read before its last tags are there. Innermost first."""
        return open_tags(normalise(self.sections[PROPOSAL]))

    def spec(self, errata: Iterable[Erratum]) -> Spec:
        printed = _printed_pin if self.is_printed else None
        source, proposal = Source(self.name, self.text), self.sections[PROPOSAL]
        return Spec(self.written, tuple(errata), source, False, proposal, printed)

    def remember(self, model: str) -> None:
        """Tells the parser the stored model of this text, so that it only reads sections that are edited."""
        built_in().update(split_stored(model, first_lines(self.text)))

    @cached_property
    def _lines_before(self) -> list[int]:
        lengths = [text.count("\n") + 1 for text in self.sections.values()]
        return list(accumulate(lengths[:-2], initial=0))

    def line_of(self, section: str, line: int) -> int:
        """In the whole text, or in the proposal."""
        return line if section == PROPOSAL else self._lines_before[list(self.sections).index(section)] + line

    def extent(self, spec: Spec, region: Region, in_proposal: bool) -> dict[str, Any]:
        """A place with its columns, `from` and `to`, as JavaScript counts them."""

        def units(line: int, column: int) -> int:
            before = (spec.lines(in_proposal) or [])[line - 1][:column]
            return len(before.encode("utf-16-le", "surrogatepass")) // 2

        columns = {"from": units(region.line, region.start), "to": units(region.end_line, region.end)}
        return self.place(Span(region.line, region.end_line, 0, in_proposal)) | columns

    def place(self, span: Span) -> dict[str, Any]:
        """The section that a span starts in, and the span's lines within that section."""
        if span.in_proposal:
            return {"section": PROPOSAL, "line": span.line, "endLine": span.end_line}
        position = max(bisect_left(self._lines_before, span.line) - 1, 0)
        key, before = list(self.sections)[position], self._lines_before[position]
        return {"section": key, "line": span.line - before, "endLine": span.end_line - before}


@cache
def _printed_pin() -> Spec:
    document = Document.of(None)
    return Spec(document.written, listed_errata(), Source(document.name, document.text))


def _split(text: str) -> Iterator[tuple[str, str]]:
    """The text as it is written, with its comments, cut where the parser cuts it."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    sections = [section for section in split_sections(normalise(text)) if section.text]
    taken = {PROPOSAL}
    for section, end in zip(sections, [*(after.line - 1 for after in sections[1:]), None], strict=True):
        key = section.id if section.id not in taken else f"{section.id}-{section.line}"
        taken.add(key)
        yield key, "\n".join(lines[section.line - 1 : end])
