"""Finds the wordings in the phrasebook that are near in meaning to a phrase that has no reading."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from webnn_generator.parse.tokens import WORD, Token, tokenise

_MOST_WORDINGS = 2
_TOPICS = {"cell": "cells", "row": "cells", "sentence": "actions", "choice": "values"}
# These words stand in phrases of any meaning.
_COMMON = {
    "let", "be", "if", "is", "are", "not", "does", "do", "of", "in", "to", "with", "and", "or", "that", "for",
    "from", "by", "at", "on", "as", "than", "it", "its", "'s", "item", "items", "result", "list", "new",
    "all", "any", "each", "one", "two", "size", "shape", "order", "equal", "same", "have", "those",
    "inclusive", "exclusive",
}  # fmt: skip


@cache
def phrasebook() -> dict[str, list[str]]:
    """Wordings that are read, by the heading that they have in the manual."""
    text = files("webnn_generator.grammar").joinpath("phrases.txt").read_text("utf-8")
    sections = re.findall(r"\[start:(\w+)\]\n(.*?)\n# --8<--", text, re.DOTALL)
    return {name: lines.split("\n") for name, lines in sections}


def nearest_wordings(start: str, tokens: Sequence[Token], position: int) -> list[str]:
    """For the action, condition or value that is being read at `position` of a phrase of the rule `start`.

    An action must have the same verb. Anything else must have most of a wording's telling words.
    """
    topic, first = _topic(start, tokens, position)
    commas = (at for at in range(position + 1, len(tokens)) if tokens[at].value in ",;")
    own = set(_words(tokens[first : next(commas, len(tokens))]))
    near = []
    for line, words in _wordings(topic):
        telling = set(
            words if topic == "cells" else words[:1] if topic == "actions" else set(words) - _COMMON
        )
        if telling and (share := len(own & telling) / len(telling)) > 1 / 2:
            near.append((-share, -len(own.intersection(words)), len(line), line.rstrip(".:")))
    near.sort()
    return [line for *rank, _, line in near[:_MOST_WORDINGS] if tuple(rank) == near[0][:2]]


def _topic(start: str, tokens: Sequence[Token], position: int) -> tuple[str, int]:
    """A heading of the phrasebook, and the position at which that part of the sentence starts."""
    topic, first = _TOPICS.get(start, "conditions"), 0
    verbs = {words[0] for _, words in _wordings("actions") if words} | {"return", "throw"}
    for at, token in enumerate(tokens[: position + 1] if topic != "cells" else ()):
        follows_comma = at > 0 and tokens[at - 1].value == ","
        if token.value in ("if", "unless", "while", "assert", "whether"):
            topic, first = "conditions", at + 1
        elif (
            topic == "conditions"
            and follows_comma
            and (token.value in verbs or "then" in (token.before or ""))
        ):
            topic, first = "actions", at
        is_set_to = (tokens[first].value, token.value) == ("set", "to") if first <= at else False
        if topic == "actions" and at < position and (token.value in ("be", "return") or is_set_to):
            topic, first = "values", at + 1
    return topic, first


def _words(tokens: Sequence[Token]) -> list[str]:
    return [
        token.value
        for token in tokens
        if token.kind == "TERM" or (token.kind == WORD and token.value[0].isalpha())
    ]


@cache
def _wordings(topic: str) -> list[tuple[str, list[str]]]:
    return [(line, _words(tokenise(line))) for line in phrasebook()[topic]]
