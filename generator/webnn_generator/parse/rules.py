"""A grammar's compiled rules as JSON. Lark can store only its LALR parsers."""

import json
from functools import cache
from typing import NamedTuple

from lark.grammar import NonTerminal, Rule, RuleOptions, Terminal
from lark.load_grammar import load_grammar


def rules_to_json(grammar: str, starts: list[str]) -> str:
    loaded, _ = load_grammar(grammar, "grammar", [], False)  # type: ignore[no-untyped-call]
    terminals, rules, _ = loaded.compile(starts, set())
    rows = [
        [
            rule.origin.name,
            [[s.name, s.filter_out] if isinstance(s, Terminal) else s.name for s in rule.expansion],
            rule.order,
            rule.alias,
            [getattr(rule.options, name) for name in RuleOptions.__serialize_fields__],
        ]
        for rule in rules
    ]
    return json.dumps([{word.name: word.pattern.value for word in terminals}, rows], separators=(",", ":"))


class Grammar(NamedTuple):
    """`keywords` has the terminal of each word."""

    keywords: dict[str, str]
    rules: list[Rule]


def rules_from_json(text: str) -> Grammar:
    words, rows = json.loads(text)
    rule, word = cache(NonTerminal), cache(Terminal)
    rules = [
        Rule(
            rule(origin),
            [rule(s) if isinstance(s, str) else word(*s) for s in symbols],
            order,
            alias,
            RuleOptions(*options),
        )
        for origin, symbols, order, alias, options in rows
    ]
    return Grammar({text: name for name, text in words.items()}, rules)
