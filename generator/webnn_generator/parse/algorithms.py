"""Parses the heading of an algorithm, and the definitions that are written as one sentence."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from webnn_generator.parse.clauses import keep_host_to_its_steps, parse_phrase, parse_steps, unparsed
from webnn_generator.parse.readings import NoReading
from webnn_generator.parse.tokens import WORD, Token, sentences, tokenise
from webnn_generator.read.blocks import AlgorithmBlock
from webnn_generator.read.lines import Dfn
from webnn_generator.syntax.actions import Action, Return, Step
from webnn_generator.syntax.document import Algorithm, AlgorithmKind, Parameter
from webnn_generator.syntax.span import Span

_KINDS: dict[str, AlgorithmKind] = {"method": "method", "constructor": "constructor", "attribute": "getter"}
_TYPE_WORDS = {
    "list": "list", "lists": "list", "record": "record", "string": "string", "boolean": "boolean",
    "number": "number", "integer": "integer", "integers": "integer",
}  # fmt: skip

# The forms of a one-sentence definition: a pattern over its tokens, where "@" is the <dfn>, "$" a variable
# and "#" an IDL name, and the rule that the rest of the sentence follows.
_FORMS = [
    (re.compile(r"@ (?:getter|method|constructor) steps are to "), "sentence"),
    (re.compile(r"to @ .*?\$ , (?=[a-z])(?!and |optional )"), "sentence"),
    (re.compile(r"# 's @ is "), "choice"),
    (re.compile(r"@ is (?=integer )"), "kind"),
    (re.compile(r"(?:(?:#|list|\$) )+(?:is )?@ (?:to (?:(?:#|list) )?\$ )?if "), "condition"),
]
_SIGNS = {"DFN": "@", "VARIABLE": "$", "NAME": "#"}


def parse_algorithm(block: AlgorithmBlock, section: str, at: Span) -> Algorithm | None:
    """None for a paragraph that defines a term only in prose."""
    heading = block.heading
    span = replace(at, line=at.line + heading.line - 1, end_line=at.line + block.end_line - 1)
    if block.dfn is None:
        return _nameless(block, section, span)
    algorithm = replace(_declared(block.dfn), section=section, span=span)
    tokens = next(iter(sentences(tokenise(heading.text))), [])
    if block.steps:
        parameters = _parameters([*tokenise(block.dfn.text), *tokens])
        if algorithm.kind == "helper" and not any(parameter.type for parameter in parameters):
            parameters = _typed_by_remark(parameters, heading.text)
        return replace(algorithm, parameters=parameters, steps=parse_steps(block.steps, algorithm.name, at))
    form = _form_of(tokens)
    if form is None and not block.is_marked:
        return None
    cut, rule = form or (len(tokens), "sentence")
    parameters = _parameters([*tokenise(block.dfn.text), *tokens[:cut]])
    if not parameters and rule != "sentence":
        parameters = (_unnamed_subject(tokens[:cut]),)
    clause = keep_host_to_its_steps(_sentence_body(rule, tokens[cut:]), heading.text, algorithm.name)
    step_span = replace(span, end_line=at.line + heading.end_line - 1, column=heading.column)
    return replace(algorithm, parameters=parameters, steps=(Step(clause, (), "1", step_span),))


def _nameless(block: AlgorithmBlock, section: str, span: Span) -> Algorithm:
    """Nothing can call it, so it costs no call; its one step says what is wrong."""
    problem = unparsed(tokenise(block.heading.text), NoReading("this algorithm has no <dfn> to name it"))
    name = f"unnamed algorithm {block.heading.line} in #{section}"
    return Algorithm(name, "helper", "", name, (), (Step((problem,), (), "1", span),), (), section, span)


def _declared(dfn: Dfn) -> Algorithm:
    attributes = dfn.attributes
    types = (*attributes, attributes.get("dfn-type"), attributes.get("data-dfn-type"))
    kind = next((kind for word, kind in _KINDS.items() if word in types), None)
    scope = attributes.get("for") or attributes.get("dfn-for") or attributes.get("data-dfn-for") or ""
    title = " ".join(re.sub(r"[{}]", "", dfn.text).partition("(")[0].split())
    if kind is None:
        listed = attributes.get("lt") or attributes.get("data-lt") or ""
        aliases = tuple(alias.strip() for alias in listed.split("|") if alias.strip())
        return Algorithm(f"{scope}/{title}" if scope else title, "helper", scope, title, (), (), aliases)
    title = "constructor" if kind == "constructor" else title
    return Algorithm(f"{scope}.{title}", kind, scope, title, (), ())


def _parameters(tokens: Sequence[Token]) -> tuple[Parameter, ...]:
    """Each variable, typed by the words since the one before. A plural type carries over a series."""
    parameters: dict[str, Parameter] = {}
    type_name, optional, carried = "", False, ""
    for token in tokens:
        if token.kind == "VARIABLE":
            parameters.setdefault(token.value, Parameter(token.value, type_name or carried, optional))
            carried = "integer" if (type_name or carried) == "integer" else ""
            type_name, optional = "", False
        elif token.kind == "DFN" or token.value == "given":
            type_name = type_name if token.kind == "DFN" and not parameters else ""
        elif token.kind == WORD and token.value == "optional":
            optional = True
        elif not type_name:
            type_name = token.value if token.kind == "NAME" else _TYPE_WORDS.get(token.value, "")
    return tuple(parameters.values())


def _typed_by_remark(parameters: tuple[Parameter, ...], heading: str) -> tuple[Parameter, ...]:
    """Reads a later sentence of the heading that says "|a| and |b| are lists"."""
    for remark in sentences(tokenise(heading))[1:]:
        words = [token.value for token in remark]
        if "are" in words[:-1]:
            named, type_word = words[: words.index("are")], words[words.index("are") + 1]
            type_name = _TYPE_WORDS.get(type_word, "")
            return tuple(replace(p, type=type_name) if p.name in named else p for p in parameters)
    return parameters


def _unnamed_subject(tokens: Sequence[Token]) -> Parameter:
    return Parameter("subject", next((token.value for token in tokens if token.kind == "NAME"), "number"))


def _form_of(tokens: Sequence[Token]) -> tuple[int, str] | None:
    """Where the body of a one-sentence definition starts, and its rule."""
    signs = [t.value.replace(" ", "-") if t.kind == WORD else _SIGNS.get(t.kind, "?") for t in tokens]
    outline = "".join(f"{sign} " for sign in signs)
    for pattern, rule in _FORMS:
        if match := pattern.match(outline):
            return match[0].count(" "), rule
    return None


def _sentence_body(rule: str, tokens: Sequence[Token]) -> tuple[Action, ...]:
    try:
        if not tokens:
            raise NoReading("this algorithm has no steps")
        node: Any = parse_phrase(rule, tokens)
    except NoReading as problem:
        return (unparsed(tokens, problem),)
    return node if rule == "sentence" else (Return(node),)
