"""Runs the English grammar over tokens. Sentences of the same shape are parsed once."""

import json
import threading
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import lark
from lark.parse_tree_builder import ParseTreeBuilder

from webnn_generator.cache import stored
from webnn_generator.host import HOLE, primitives
from webnn_generator.parse.forest import tree_of
from webnn_generator.parse.lookahead import LookaheadParser
from webnn_generator.parse.readings import NoReading
from webnn_generator.parse.refusals import refusal
from webnn_generator.parse.rules import Grammar, rules_from_json, rules_to_json
from webnn_generator.parse.tokens import WORD, Token, depth_change, tokenise
from webnn_generator.problems import MAX_BRACKET_DEPTH, MAX_STEP_TOKENS

_GRAMMARS = ("values.lark", "lists.lark", "predicates.lark", "conditions.lark", "steps.lark", "cells.lark")
_STARTS = ["sentence", "label", "condition", "choice", "kind", "row", "cell"]
_HOLE_RULES = {"value": "operand", "values": "arguments"}
_PARSER_IN_USE = threading.Lock()


def parse_tree(start: str, tokens: Sequence[Token]) -> lark.Tree[lark.Token]:
    _refuse_oversized(tokens)
    result = _parse_shape(start, shape_of(tokens))
    if isinstance(result, lark.Tree):
        return result
    position, expected = result
    keywords = english_grammar().keywords
    words = [word for word, name in keywords.items() if name in expected]
    raise refusal(start, tokens, position, expected - {*keywords.values(), "$END"}, words)


def shape_of(tokens: Sequence[Token]) -> tuple[str, ...]:
    keywords = english_grammar().keywords
    return tuple(keywords.get(token.value, WORD) if token.kind == WORD else token.kind for token in tokens)


def _refuse_oversized(tokens: Sequence[Token]) -> None:
    if len(tokens) > MAX_STEP_TOKENS:
        raise NoReading(f"the sentence is longer than the limit of {MAX_STEP_TOKENS} words")
    depth = 0
    for token in tokens:
        depth += depth_change(token)
        if depth > MAX_BRACKET_DEPTH:
            raise NoReading(f"brackets are nested deeper than the limit of {MAX_BRACKET_DEPTH}")


@lru_cache(maxsize=8192)
def _parse_shape(start: str, shape: tuple[str, ...]) -> lark.Tree[lark.Token] | tuple[int, frozenset[str]]:
    try:
        return run_parser(start, shape, look_ahead=True)
    except lark.UnexpectedInput:
        pass
    try:
        return run_parser(start, shape, look_ahead=False)
    except lark.UnexpectedToken as error:
        return int(error.token), frozenset(error.expected)
    except lark.UnexpectedEOF as error:
        return len(shape), frozenset(map(str, error.expected))


def run_parser(start: str, shape: Sequence[str], look_ahead: bool) -> lark.Tree[lark.Token]:
    with _PARSER_IN_USE:
        return tree_of(_parser().forest(start, shape, look_ahead), _tree_builders())


@cache
def _parser() -> LookaheadParser:
    return LookaheadParser(english_grammar().rules)


@cache
def _tree_builders() -> Any:
    builder: Any = ParseTreeBuilder
    return builder(
        english_grammar().rules, lark.Tree, ambiguous=True, maybe_placeholders=True
    ).create_callback()


def grammar_entry() -> tuple[str, str]:
    """The grammar as plain rules, which take longer to make than an edited section takes to parse."""

    def compiled() -> str:
        folder = files("webnn_generator.grammar")
        grammar = [folder.joinpath(name).read_text("utf-8") for name in _GRAMMARS]
        return rules_to_json("\n".join([*grammar, *_host_rules(), ""]), _STARTS)

    return "grammar", stored("grammar", compiled)


@cache
def english_grammar() -> Grammar:
    return rules_from_json(grammar_entry()[1])


def _host_rules() -> Iterator[str]:
    for primitive in primitives().values():
        rule = "action" if primitive.role == "store" else primitive.role
        for wording, phrase in enumerate(primitive.phrases):
            symbols: list[str] = []
            for position, part in enumerate(HOLE.split(phrase)):
                if position % 2:
                    symbols.append(_HOLE_RULES.get(part, part.upper()))
                else:
                    symbols += [json.dumps(token.value) for token in tokenise(part)]
            yield f"%extend {rule}: {' '.join(symbols)} -> host__{primitive.name}__{wording}"
