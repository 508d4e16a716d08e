"""The variables, terms and IDL names that can be written at a place, and where each is defined."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.resolve.terms import Terms
from webnn_generator.core.resolve.variables import bound_names
from webnn_generator.specs import Spec, pinned_model
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.expressions import Term
from webnn_generator.syntax.idl import Container, Enum, Operation
from webnn_generator.syntax.printer.document import print_document
from webnn_generator.syntax.span import Span
from webnn_spec.analysis.regions import Region, region_of, step_at
from webnn_spec.check.static.statements import statements_of

Kind = Literal["variable", "term", "link"]

MARKUP = re.compile(r"(?P<term>\[=.*?=\])|(?P<link>\{\{.*?\}\})|(?P<variable>\|\w+\|)")
_OPENED = re.compile(r"(?P<term>\[=[^=\]]*)$|(?P<link>\{\{[^{}]*)$|(?P<variable>\|\w*)$")
_CLOSING = {"term": "=]", "link": "}}", "variable": "|"}


@dataclass(frozen=True)
class Place:
    """A position in the text that is being edited. `line` counts from 1, and `column` from 0."""

    spec: Spec
    line: int
    column: int
    in_proposal: bool

    @property
    def text(self) -> str:
        return self.spec.text_of(Span(self.line, self.line, 0, self.in_proposal)) or ""

    @property
    def markup(self) -> re.Match[str] | None:
        """The variable, term or link that it is in."""
        return next((m for m in MARKUP.finditer(self.text) if m.start() <= self.column < m.end()), None)

    def step_in(self, model: Model) -> tuple[Algorithm | None, Step | None]:
        return step_at(model, self.line, self.in_proposal)


@dataclass(frozen=True)
class Completion:
    """`markup` takes the place of the columns from `start` up to `end`."""

    kind: str
    markup: str
    start: int
    end: int

    @property
    def label(self) -> str:
        return self.markup.strip("|") if self.kind == "variable" else self.markup[2:-2]


def completions(place: Place, line: str) -> list[Completion]:
    """`line` is as it is being typed, which may be ahead of the last text that could be read."""
    before = MARKUP.sub(lambda done: " " * len(done[0]), line[: place.column])
    opened = _OPENED.search(before)
    kind, start = (opened.lastgroup or "", opened.start()) if opened else ("variable", place.column)
    closed = re.match(rf"\w*{re.escape(_CLOSING[kind])}", line[place.column :]) if opened else None
    end = place.column + (closed.end() if closed else 0)
    return [Completion(kind, markup, start, end) for markup in vocabulary(place, kind, line[:start])]


def vocabulary(place: Place, kind: str, before: str = "") -> list[str]:
    """As markup. After a variable and a dot, which `before` may end in, only that variable's members."""
    model = place.spec.written
    if kind == "variable":
        return [f"|{name}|" for name in _variables_in_scope(place)]
    if kind == "term":
        helpers = (found for found in model.algorithms if found.kind == "helper")
        own = (
            f"[={f'{a.scope}/' * bool(a.scope)}{text}=]" for a in helpers for text in (a.title, *a.aliases)
        )
        return list(dict.fromkeys([*own, *_pinned_terms()]))
    owner = re.search(r"\|(\w+)\|\.$", before)
    type_ = type_of(place, owner[1]) if owner else None
    owners = {one.name for one in type_.alternatives} - {""} if type_ else set()
    inherited = {f"{{{{{declarer}/{name}}}}}" for own in owners for declarer, name in _members(model, own)}
    return [link for link in _links(model) if not inherited or link in inherited]


def _variables_in_scope(place: Place) -> list[str]:
    algorithm, _ = place.step_in(place.spec.corrected.model)
    if algorithm is None:
        return []
    earlier = [step.clause for step in algorithm.all_steps() if step.span.line <= place.line]
    return sorted(bound_names((algorithm.parameters, tuple(earlier))))


@cache
def _pinned_terms() -> list[str]:
    """They include those of other standards that steps can use."""
    return sorted({found[0] for found in MARKUP.finditer(print_document(pinned_model())) if found["term"]})


def _members(model: Model, owner: str) -> Iterator[tuple[str, str]]:
    yield from ((owner, f"[[{slot.name}]]") for slot in model.slots if slot.interface == owner)
    while container := model.index.dictionaries.get(owner) or model.index.interfaces.get(owner):
        yield from ((owner, member.name) for member in container.members)
        owner = container.parent


def _links(model: Model) -> dict[str, Span]:
    links = {f"{slot.interface}/[[{slot.name}]]": slot.span for slot in model.slots}
    for definition in (found for block in model.idl for found in block.definitions):
        if not getattr(definition, "partial", False):
            links.setdefault(definition.name, definition.span)
        if isinstance(definition, Enum):
            links |= {f'{definition.name}/"{value}"': definition.span for value in definition.values}
        for member in definition.members if isinstance(definition, Container) else ():
            links[f"{definition.name}/{member.name}{'()' * isinstance(member, Operation)}"] = member.span
    return {f"{{{{{link}}}}}": span for link, span in links.items()}


def type_of(place: Place, name: str) -> t.Type | None:
    """In the step at this place, or else where it was last given a value."""
    algorithm, _ = place.step_in(place.spec.resolved)
    function = place.spec.core.functions.get(algorithm.name) if algorithm else None
    if not (algorithm and function):
        return None
    lines = {own.number: own.span.line for own in algorithm.all_steps()}
    earlier = (one for one in statements_of(function) if lines.get(one.step, 0) <= place.line)
    variables = [*function.parameters, *(found for one in earlier for found in one.find(n.Variable))]
    return next((found.type for found in reversed(variables) if found.name == name), None)


def setters_of(place: Place, name: str) -> list[Step]:
    """The steps up to this place that give a variable a value."""
    algorithm, _ = place.step_in(place.spec.corrected.model)
    earlier = (step for step in algorithm.all_steps() if step.span.line <= place.line) if algorithm else ()
    return [step for step in earlier if name in bound_names(step.clause)]


def definition_at(place: Place) -> Region | None:
    """None also if it is in another file than this place."""
    model, markup = place.spec.written, place.markup
    if markup is None:
        return None
    inner = markup[0].strip("|") if markup["variable"] else markup[0][2:-2].partition("|")[0]
    scope, _, name = inner.rpartition("/")
    if markup["variable"]:
        algorithm, _ = place.step_in(model)
        is_given = algorithm and any(parameter.name == name for parameter in algorithm.parameters)
        spans = [algorithm.heading] if algorithm and is_given else [s.span for s in setters_of(place, name)]
    elif markup["term"]:
        link = Terms(model.algorithms).link(Term(name, scope))
        spans = [model.by_name[link.algorithm].heading] if link else _lines_that_define(place, name)
    else:
        links, bare = _links(model), re.sub(r"\(.*", "()", inner)
        spans = [links[key]] if (key := f"{{{{{bare}}}}}") in links else []
        name = bare.rpartition("/")[2].strip('"[]()')
    own = [span for span in spans if span.in_proposal == place.in_proposal]
    return region_of(place.spec, own[0], [name]) if own else None


def _lines_that_define(place: Place, term: str) -> list[Span]:
    pattern = re.compile(rf"<dfn\b[^<>]*>{re.escape(term.removesuffix('s'))}s?</dfn>", re.IGNORECASE)
    lines = enumerate(place.spec.lines(place.in_proposal) or (), 1)
    return [Span(number, number, 0, place.in_proposal) for number, line in lines if pattern.search(line)]
