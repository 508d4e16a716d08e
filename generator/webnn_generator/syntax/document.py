"""Algorithms, and the model of a whole document."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import field
from functools import cached_property
from typing import Literal

from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.expressions import Expr
from webnn_generator.syntax.idl import IdlBlock, Type
from webnn_generator.syntax.idl_index import IdlIndex
from webnn_generator.syntax.immutable import Immutable
from webnn_generator.syntax.roles import Roles
from webnn_generator.syntax.span import NOWHERE, Span
from webnn_generator.syntax.tables import LimitsTable, PairTable

AlgorithmKind = Literal["method", "constructor", "getter", "helper"]
MistakeKind = Literal["markup", "numbering", "idl-error", "unsupported", "repeated"]


class Parameter(Immutable):
    """`type` is what the heading says: an IDL name, list, string, boolean, number, integer, or ""."""

    name: str
    type: str = ""
    optional: bool = False


class Algorithm(Immutable):
    """Numbered steps, or a definition in one sentence, which is a single step.

    `title` is the text of its <dfn> without arguments, `scope` what the <dfn> is for, and `aliases`
    its other link texts. `name` is unique in a model: `Interface.member` for the API, with the
    parameters after it where the method is overloaded, and `scope/title` for a helper. `heading` has the
    lines of the paragraph that introduces it.
    """

    name: str
    kind: AlgorithmKind
    scope: str
    title: str
    parameters: tuple[Parameter, ...]
    steps: tuple[Step, ...]
    aliases: tuple[str, ...] = ()
    section: str = field(default="", compare=False)
    span: Span = field(default=NOWHERE, compare=False)
    heading: Span = field(default=NOWHERE, compare=False)

    def all_steps(self) -> Iterator[Step]:
        """Every step at every depth, in the order of the text."""
        pending = list(reversed(self.steps))
        while pending:
            step = pending.pop()
            yield step
            pending.extend(reversed(step.substeps))

    @cached_property
    def content(self) -> Hashable:
        """All of it but its lines, as a key for the cache. `==` ignores the section and step numbers too."""
        return self, self.section, tuple((step.number, step.erratum) for step in self.all_steps())

    def step(self, number: str) -> Step | None:
        return next((step for step in self.all_steps() if step.number == number), None)


class Slot(Immutable):
    """An internal slot. One with no `type` belongs to the platform. `span` covers its description too."""

    interface: str
    name: str
    type: Type | None
    span: Span = field(default=NOWHERE, compare=False)
    initial: Expr | None = None


class Script(Immutable):
    """JavaScript in the spec. `code` is empty in a stored model; its first line is `span.line`."""

    kind: Literal["emulation", "example"]
    functions: tuple[str, ...]
    code: str = field(default="", compare=False)
    section: str = field(default="", compare=False)
    span: Span = field(default=NOWHERE, compare=False)


class Section(Immutable):
    id: str
    title: str
    span: Span = field(default=NOWHERE, compare=False)


class Mistake(Immutable):
    """A place where the model is not what Bikeshed publishes.

    `markup` changes what the published steps say, and `numbering` only their numbers. An `idl-error` is left
    out of the model, and so is valid IDL that is `unsupported`, whose `name` is `Interface.member`, and
    a definition that is `repeated`.
    """

    kind: MistakeKind
    message: str
    name: str = ""
    span: Span = field(default=NOWHERE, compare=False)


class Passage(Immutable):
    """Words in an algorithm, IDL, a table or a slot's definition that no node stands for.

    `prose` only explains. What is `unread` may decide behaviour, and `reason` says why it has no part in the
    reference. `digest` changes with the words. They run from `span.column` to `end_column`, counted in the
    text as scanned. A step or a cell that is unparsed is a node, and needs no passage.
    """

    kind: Literal["prose", "unread"]
    digest: str
    reason: str = ""
    end_column: int = field(default=0, compare=False)
    span: Span = field(default=NOWHERE, compare=False)


class Model(Immutable):
    idl: tuple[IdlBlock, ...] = ()
    algorithms: tuple[Algorithm, ...] = ()
    tables: tuple[LimitsTable, ...] = ()
    pair_tables: tuple[PairTable, ...] = ()
    slots: tuple[Slot, ...] = ()
    scripts: tuple[Script, ...] = ()
    sections: tuple[Section, ...] = field(default=(), compare=False)
    mistakes: tuple[Mistake, ...] = field(default=(), compare=False)
    passages: tuple[Passage, ...] = field(default=(), compare=False)

    @cached_property
    def index(self) -> IdlIndex:
        return IdlIndex(self.idl)

    @cached_property
    def roles(self) -> Roles:
        return Roles(self)

    @cached_property
    def by_name(self) -> dict[str, Algorithm]:
        return {algorithm.name: algorithm for algorithm in self.algorithms}

    @property
    def declared(self) -> Hashable:
        """What any steps may know of the IDL, the slots and the pair tables, as a key for the cache."""
        sections = tuple(table.section for table in self.pair_tables)
        return self.index.types, self.slots, sections, *vars(self.roles).values()

    def section_at(self, span: Span) -> str:
        own = (found for found in self.sections if found.span.in_proposal == span.in_proposal)
        return next((found.id for found in own if found.span.line <= span.line <= found.span.end_line), "")

    def table_for(self, operator: str) -> LimitsTable | None:
        # A proposal's table comes last, and wins.
        return next((table for table in reversed(self.tables) if operator in table.operators), None)
