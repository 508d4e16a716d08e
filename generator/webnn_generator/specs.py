"""A spec as the commands work with it: as written, corrected, and resolved."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from os import PathLike

from webnn_generator.core.lowering import lower
from webnn_generator.core.program import Core
from webnn_generator.core.resolve.model import resolve
from webnn_generator.errata.corrections import Corrected, apply_errata
from webnn_generator.errata.erratum import Erratum, listed_errata
from webnn_generator.errata.targets import Match
from webnn_generator.parse.document import is_proposal, parse_document
from webnn_generator.pin import pinned_model as pinned_model
from webnn_generator.problems import UnusableInput
from webnn_generator.sources import Source, read_source
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.span import Span

PIN_NAME = "index.bs"
TYPED_PROPOSAL = "proposal"


@dataclass(frozen=True, eq=False)
class Spec:
    """`source` is None for the pin's stored model. `errata` are those to try, whether or not they match.

    A `typed_proposal` is one that the playground adds to a whole text. If that text was printed from
    the pin's model and then edited, `printed_pin` gives how it began.
    """

    written: Model
    errata: tuple[Erratum, ...] = ()
    source: Source | None = None
    is_proposal: bool = False
    typed_proposal: str = ""
    printed_pin: "Callable[[], Spec] | None" = None

    @cached_property
    def corrected(self) -> Corrected:
        return apply_errata(self.written, self.errata)

    @cached_property
    def resolved(self) -> Model:
        return resolve(self.corrected.model)

    @cached_property
    def core(self) -> Core:
        return lower(self.resolved)

    def with_errata(self, errata: Iterable[Erratum]) -> "Spec":
        return Spec(self.written, tuple(errata), self.source, self.is_proposal, self.typed_proposal)

    def without_erratum(self, identifier: str) -> "Spec":
        return self.with_errata(erratum for erratum in self.errata if erratum.id != identifier)

    def matches_of(self, identifier: str) -> list[Match]:
        return [match for match in self.corrected.matches if match.erratum.id == identifier]

    def file_of(self, span: Span) -> str:
        """The name of the file that a node's lines count in."""
        if span.in_proposal and self.typed_proposal:
            return TYPED_PROPOSAL
        return self.source.name if self.source and span.in_proposal == self.is_proposal else PIN_NAME

    def text_of(self, span: Span) -> str | None:
        """A node's lines, if their source is at hand."""
        lines = self.lines(span.in_proposal)
        return "\n".join(lines[span.line - 1 : span.end_line]) if lines and span.line else None

    def lines(self, in_proposal: bool) -> list[str] | None:
        """Those of the proposal, or of the whole text. None if that is the pin's, which is not stored."""
        return self._lines[in_proposal]

    @cached_property
    def _lines(self) -> list[list[str] | None]:
        text = self.source.text if self.source else None
        texts = (None, text) if self.is_proposal else (text, self.typed_proposal)
        return [None if own is None else re.split(r"\r\n?|\n", own) if own else [] for own in texts]


def open_spec(spec: str | PathLike[str] | None = None, *, errata: bool = True) -> Spec:
    """What a SPEC argument names; None is the pin. Raises `UnusableInput`."""
    if spec is None:
        return Spec(pinned_model(), listed_errata() if errata else ())
    return parse_spec(read_source(spec), errata=errata)


def parse_spec(source: Source, *, errata: bool = True) -> Spec:
    try:
        text, included = source.text, dict(source.included)
        if adds := is_proposal(text, included):
            from webnn_generator.proposals import (
                parse_proposal,
            )  # it needs the parsers, which are slow to import

            model = parse_proposal(pinned_model(), text, included)
        else:
            model = parse_document(text, included=included)
    except UnusableInput as error:
        raise UnusableInput(f"{source.name}: {error}") from None
    return Spec(model, listed_errata() if errata else (), source, adds)
