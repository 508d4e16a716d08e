"""Splits a step into words and the tokens that Bikeshed's markup has already typed."""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from webnn_generator.parse.passages import Skipped

WORD = "WORD"
STOP = "STOP"


class Token(NamedTuple):
    """`kind` is a terminal of the grammar, or `WORD` for a word or a sign. `scope` is a link's for.

    `before` is the text since the token before; None for the later words of what is written as one.
    `start` is the offset of what is `written`.
    """

    kind: str
    value: str
    scope: str = ""
    written: str = ""
    before: str | None = None
    start: int = 0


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
_ADDS_TO_SET = re.compile(r"(ordered )?set/(append|prepend|extend|replac)", re.IGNORECASE)


def tokenise(text: str) -> list[Token]:
    return list(_tokens_in(" ".join(text.split())))


@lru_cache(maxsize=4096)
def _tokens_in(text: str) -> list[Token]:
    tokens, end = [], 0
    for match in _TOKEN.finditer(text):
        for number, token in enumerate(_tokens_of(match)):
            before = None if number else text[end : match.start()]
            tokens.append(Token(token.kind, token.value, token.scope, match[0], before, match.start()))
            end = match.end()
    return tokens


def skipped_by_tokens(text: str) -> Iterator[Skipped]:
    """What the tokens of a text do not stand for, apart from silent words."""
    for match in _TOKEN.finditer(" ".join(text.split())):
        link = match["term"] or match["link"] or match["quoted_term"] or match["quoted_link"] or ""
        if match["gloss"]:
            yield Skipped('a remark after "i.e." or "e.g." is not read', *match.span())
        elif match["TABLE"] and "[this table]" not in match[0]:
            yield Skipped("the text of a link to a table is not read", *match.span())
        elif "|" in link:
            yield Skipped("a link's text is not compared with its target", *match.span())
        elif match["quoted_term"] and "/" in link:
            yield Skipped("a term in quotes is read as a string, whatever it is for", *match.span())
        elif _ADDS_TO_SET.match(link):
            yield Skipped("whether a collection is a set is not taken from a link", *match.span())


def skipping(tokens: Sequence[Token], reason: str) -> Skipped:
    """From the first token to the last, with the silent words before them."""
    start = tokens[0].start - len((tokens[0].before or "").lstrip())
    return Skipped(reason, start, tokens[-1].start + len(tokens[-1].written))


def skipping_all_but(tokens: Sequence[Token], is_read: Callable[[Token], bool], reason: str) -> list[Skipped]:
    return [skipping(list(run), reason) for read, run in groupby(tokens, is_read) if not read]


def may_decide(tokens: Sequence[Token]) -> bool:
    """Whether a title or a description has a word that conditions, denies or demands something."""
    return any(token.kind == WORD and token.value in _SYNONYMS["deciding"] for token in tokens)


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
