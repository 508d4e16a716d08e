"""Splits a step into words and the tokens that Bikeshed's markup has already typed."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

WORD = "WORD"
STOP = "STOP"


class Token(NamedTuple):
    """`kind` is a terminal of the grammar, or `WORD` for a word or a sign. `scope` is a link's for.

    `before` is the text since the token before; None for the later words of what is written as one.
    """

    kind: str
    value: str
    scope: str = ""
    written: str = ""
    before: str | None = None


_TOKEN = re.compile(
    r"""
      (?P<TABLE>\((?:according\ to|see)\ \[[^\[\]]*\]\(\#(?P<table>[^)\s]*)\)\)
               |(?:,\ )?according\ to\ \[[^\[\]]*\]\(\#(?P<bare_table>[^)\s]*)\))
    | \|(?P<VARIABLE>\w(?:[\w\ -]*\w)?)\|
    | "\[=(?P<quoted_term>[^=]+)=\]"
    | "\{\{(?P<quoted_link>[^{}]+)\}\}"
    | \[=(?P<term>[^=]+)=\]
    | \{\{(?P<link>[^{}]+)\}\}
    | \[\[!?(?P<CITATION>[A-Za-z][\w-]*)\]\]
    | "(?P<STRING>[^"]*)"
    | ^(?:\*\*?|_)(?P<TITLE>[^*\s][^*]*)(?:\*\*?|_):?$
    | (?P<gloss>\((?:i\.e\.|e\.g\.)(?:[^()]|\([^()]*\))*\))
    | (?P<denied>is|are|was|does|do)n['’]t\b
    | (?P<NUMBER>(?:(?<![0-9],)[1-9][0-9]{0,2}(?:,[0-9]{3})+(?!,?[0-9])|[0-9]+)(?:\.[0-9]+)?(?:e-?[0-9]+)?)
    | (?P<STOP>\.(?=\s|$)|:$)
    | \ue000(?P<DFN>\d+)\ue001
    | (?P<unit>code\ (?:unit|point)s?\b)
    | (?P<word>and\ then\b|<<|>>|['’]s\b|(?<=s\|)['’](?=\ )
              |[^\W\d_]\w*(?:-[^\W\d_]+)*|[!<>=]=|->|\*\*|[^\s`\u200b])
    """,
    re.VERBOSE,
)

_SYNONYMS = tomllib.loads(files("webnn_generator.grammar").joinpath("synonyms.toml").read_text("utf-8"))
_READ_AS: dict[str, list[str]] = {word: [] for word in _SYNONYMS["silent"]} | {
    word: words.split() for word, words in _SYNONYMS["same"].items()
}
_LIMIT = re.compile(r"(allowed|required) (data type|rank)s?")

# Links to these are read as the plain words that they show, because editors link them only sometimes.
_PLAIN_SCOPES = {
    "list", "set", "map", "queue", "string", "byte sequence", "iteration", "exception", "Promise",
    "ArrayBuffer", "stack", "tuple", "ordered set", "ordered map",
}  # fmt: skip
_STILL_TERMS = {("list", "equal"), ("list", "equals"), ("map", "values"), ("map", "keys")}
_PLAIN_TERMS = {
    "this", "new", "assert", "continue", "break", "while", "for each", "abort when", "if aborted",
    "the range", "the exclusive range", "the inclusive range", "list", "lists", "set", "ordered set", "map",
    "ordered map", "queue", "sequence", "record", "string", "boolean", "byte sequence", "operator",
    "a new promise", "rejected", "reject", "resolve", "in parallel", "implementation-defined", "detached",
    "getter steps", "allowed to use", "element size", "element type", "equally close values",
    "queue a global task", "any rank", "any data type", "same type as", "same rank as",
    "size", "sizes", "item", "items", "exist", "exists", "contain", "contains", "append", "prepend", "extend",
    "remove", "clone", "empty", "is empty", "is not empty", "throw", "throws", "indices", "range",
    "insert", "slice", "replace", "sort", "with default", "stack", "tuple", "subset", "superset", "union",
    "intersection", "code unit", "code units", "code point", "code points", "code unit prefix",
    "code unit suffix", "code unit substring", "starts with", "ends with", "ascii lowercase",
    "ascii uppercase", "concatenation", "identical to", "empty string",
}  # fmt: skip
_PLAIN_LINKS = {"undefined", "Promise"}


def tokenise(text: str) -> list[Token]:
    text, tokens, end = " ".join(text.split()), [], 0
    for match in _TOKEN.finditer(text):
        for number, token in enumerate(_tokens_of(match)):
            tokens.append(
                token._replace(written=match[0], before=None if number else text[end : match.start()])
            )
            end = match.end()
    return tokens


def sentences(tokens: list[Token]) -> list[list[Token]]:
    found: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == STOP:
            found.append([])
        else:
            found[-1].append(token)
    return [sentence for sentence in found if sentence]


def depth_change(token: Token) -> int:
    """1 for an opening bracket, -1 for a closing one."""
    return (token.value in "([«⌊⌈") - (token.value in ")]»⌋⌉") if token.kind == WORD else 0


def _tokens_of(match: re.Match[str]) -> Iterator[Token]:
    group = match.lastgroup or ""
    content = match[group]
    match group:
        case "word":
            word = content.lower().replace("’", "'")
            yield from (Token(WORD, value) for value in _READ_AS.get(word, [word]))
        case "denied":
            yield from (Token(WORD, word) for word in (content, "not"))
        case "unit":
            yield Token(WORD, "character" + "s" * content.endswith("s"))
        case "gloss":
            pass
        case "TABLE":
            yield Token("TABLE", match["table"] or match["bare_table"] or "")
        case "term":
            yield from _term(content)
        case "link":
            yield _link(content)
        case "quoted_term" | "quoted_link":
            scope, name, _ = _split_link(content)
            yield Token("STRING", name, scope if group == "quoted_link" else "")
        case _:
            yield Token(group, content)


def _split_link(content: str) -> tuple[str, str, str]:
    """scope/text|shown"""
    target, _, shown = content.partition("|")
    scope, slash, text = target.partition("/")
    if not slash:
        scope, text = "", target
    return scope.strip(), text.strip(), shown.strip() or text.strip()


def _term(content: str) -> Iterator[Token]:
    scope, text, shown = _split_link(content)
    lowered = text.lower()
    if limit := _LIMIT.fullmatch(lowered):
        yield Token("LIMIT", f"{limit[1]} {limit[2]}s")
    elif (scope in _PLAIN_SCOPES and (scope, lowered) not in _STILL_TERMS) or (
        lowered in _PLAIN_TERMS and scope in ("", "BufferSource")
    ):
        yield from tokenise(shown)
    else:
        yield Token("TERM", text, scope)


def _link(content: str) -> Token:
    scope, _, name = content.partition("|")[0].strip().rpartition("/")
    if name in _PLAIN_LINKS:
        return Token(WORD, name.lower())
    if name.startswith("[["):
        return Token("SLOT", name.strip("[]"), scope)
    if name.startswith('"'):
        return Token("ENUM", name.strip('"'), scope)
    if name.endswith(")"):
        return Token("METHOD", name.partition("(")[0], scope)
    return Token("NAME", name, scope)
