"""Parses the heading of an algorithm, and the definitions that are written as one sentence."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from webnn_generator.parse.clauses import Reading, keep_host_to_its_steps, parse_phrase, parse_steps, unparsed
from webnn_generator.parse.passages import PROSE, Ledger, Skipped
from webnn_generator.parse.readings import NoReading
from webnn_generator.parse.tokens import (
    STOP,
    WORD,
    Token,
    sentences,
    skipped_by_tokens,
    skipping,
    skipping_all_but,
    tokenise,
)
from webnn_generator.read.blocks import AlgorithmBlock
from webnn_generator.read.lines import Dfn, TextBlock
from webnn_generator.syntax.actions import Return, Step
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
# The words of a heading that only introduce the parameters and the steps.
_FRAME = re.compile(
    r"to|given|with|and|of|for|is|are|'s|[,()]|run|these|following|steps|method|constructor|getter|new"
    r"|value|returns|by"
)
_IN_HEADING = "only the names and types of the parameters are read in a heading"
_LATER_SENTENCE = "only the first sentence of a heading or a definition is read"


def parse_algorithm(block: AlgorithmBlock, section: str, ledger: Ledger) -> Algorithm | None:
    """None for a paragraph that defines a term only in prose."""
    heading, span = block.heading, ledger.span(block.heading.line, block.end_line)
    if block.dfn is None:
        ledger.skip_lines("an algorithm with no <dfn> is not read", heading.line, block.end_line)
        return _nameless(block, section, span)
    tokens, *later = sentences(tokenise(heading.text)) or [[]]
    form = None if block.steps else _form_of(tokens)
    if not (form or block.steps or block.is_marked):
        return None
    cut, rule = form or (len(tokens), "sentence")
    at = ledger.span(heading.line, heading.end_line, heading.column)
    algorithm = replace(_declared(block.dfn), section=section, span=span, heading=at)
    named = tokenise(block.dfn.text)
    parameters, declaring = _parameters([*named, *tokens[:cut]])
    signature = list(dropwhile(lambda token: token.value != "(", named))
    if rule != "sentence":
        declaring.append(tokens[cut - 1])  # the word that starts the definition
    if not parameters and rule != "sentence":
        subject = next((token for token in tokens[:cut] if token.kind == "NAME"), Token(WORD, "number"))
        parameters, declaring = (Parameter("subject", subject.value),), [*declaring, subject]

    def left_over(words: Sequence[Token]) -> list[Skipped]:
        read = set(map(id, [*declaring, *[token for token in tokens if token.kind == "DFN"][:1]]))
        return skipping_all_but(words, lambda word: id(word) in read or _is_frame(word), _IN_HEADING)

    skipped = [*left_over(tokens[:cut]), *(skipping(sentence, _LATER_SENTENCE) for sentence in later)]
    if block.steps:
        steps = parse_steps(block.steps, algorithm.name, ledger)
        if algorithm.kind == "helper" and not any(parameter.type for parameter in parameters):
            parameters = _typed_by_remark(parameters, later)
    else:
        clause, in_body = _sentence_body(rule, tokens[cut:])
        steps = (Step(keep_host_to_its_steps(clause, heading.text, algorithm.name), (), "1", at),)
        skipped += in_body
    for paragraph in block.follows:
        ledger.skip(paragraph, [Skipped(PROSE if paragraph.is_remark else _LATER_SENTENCE)])
    ledger.skip(heading, [*skipped, *skipped_by_tokens(heading.text)])
    ledger.skip(TextBlock(block.dfn.text, heading.line, heading.end_line), left_over(signature))
    return replace(algorithm, parameters=parameters, steps=steps)


def _is_frame(token: Token) -> bool:
    return token.kind == STOP or (token.kind == WORD and bool(_FRAME.fullmatch(token.value)))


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


def _parameters(tokens: Sequence[Token]) -> tuple[tuple[Parameter, ...], list[Token]]:
    """Each variable, typed by the words since the one before; and the tokens that say so.

    A plural type carries over a series.
    """
    parameters: dict[str, Parameter] = {}
    declaring: list[Token] = []
    typing = optional = None
    carried = ""
    for token in tokens:
        if token.kind == "VARIABLE":
            type_name = _type_named(typing) if typing else carried
            if token.value not in parameters:
                parameters[token.value] = Parameter(token.value, type_name, optional is not None)
                declaring += filter(None, (token, typing, optional))
            carried = "integer" if type_name == "integer" else ""
            typing = optional = None
        elif token.kind == "DFN" or token.value == "given":
            typing = typing if token.kind == "DFN" and not parameters else None
        elif token.kind == WORD and token.value == "optional":
            optional = token
        elif not typing and _type_named(token):
            typing = token
    return tuple(parameters.values()), declaring


def _type_named(token: Token) -> str:
    return token.value if token.kind == "NAME" else _TYPE_WORDS.get(token.value, "")


def _typed_by_remark(parameters: tuple[Parameter, ...], remarks: list[list[Token]]) -> tuple[Parameter, ...]:
    """Reads a later sentence of the heading that says "|a| and |b| are lists"."""
    for remark in remarks:
        words = [token.value for token in remark]
        if "are" in words[:-1]:
            named, type_word = words[: words.index("are")], words[words.index("are") + 1]
            type_name = _TYPE_WORDS.get(type_word, "")
            return tuple(replace(p, type=type_name) if p.name in named else p for p in parameters)
    return parameters


def _form_of(tokens: Sequence[Token]) -> tuple[int, str] | None:
    """Where the body of a one-sentence definition starts, and its rule."""
    signs = [t.value.replace(" ", "-") if t.kind == WORD else _SIGNS.get(t.kind, "?") for t in tokens]
    outline = "".join(f"{sign} " for sign in signs)
    for pattern, rule in _FORMS:
        if match := pattern.match(outline):
            return match[0].count(" "), rule
    return None


def _sentence_body(rule: str, tokens: Sequence[Token]) -> Reading:
    try:
        if not tokens:
            raise NoReading("this algorithm has no steps")
        node, skipped = parse_phrase(rule, tokens)
    except NoReading as problem:
        return Reading((unparsed(tokens, problem),))
    return Reading(node if rule == "sentence" else (Return(node),), skipped)
