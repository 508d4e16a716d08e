"""What to tell the author of a sentence that has no reading: the phrase at fault, and what is near to it."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from webnn_generator.parse.readings import NoReading
from webnn_generator.parse.suggestions import nearest_wordings
from webnn_generator.parse.tokens import WORD, Token

_TOKEN_NAMES = {
    "VARIABLE": "a |variable|", "TERM": "a [=term=]", "NAME": "an {{IDL name}}", "SLOT": "a {{[[slot]]}}",
    "METHOD": "a {{method()}}", "ENUM": "an enum value", "STRING": "a string", "NUMBER": "a number",
    "TABLE": "a link to a table", "TITLE": "a *title*", "LIMIT": "[=allowed ranks=] or the like",
    "CITATION": "a [[citation]]", WORD: "a noun",
}  # fmt: skip
_MOST_OPTIONS = 4
_REACH = 5  # words to either side of the fault


def refusal(
    start: str, tokens: Sequence[Token], position: int, kinds: Iterable[str], words: Iterable[str]
) -> NoReading:
    """No sentence goes on as these tokens do at `position`. Tokens of `kinds`, and `words`, could have."""
    fault = tokens[position] if position < len(tokens) else None
    phrase = _phrase_at(tokens, position)
    written = _as_written(phrase)
    problem = f'cannot read "{written}" at "{fault.written}"' if fault else f'"{written}" ends too soon'
    options = sorted(_TOKEN_NAMES[kind] for kind in kinds) + [f'"{word}"' for word in sorted(words)]
    if not options:
        problem += "; the sentence should end before it"
    elif len(options) <= _MOST_OPTIONS:
        problem += f"; expected {' or '.join(options)}"
    elif fault and fault.kind == WORD and (close := get_close_matches(f'"{fault.value}"', options, 1, 0.85)):
        problem += f"; did you mean {close[0]}?"
    if nearest := nearest_wordings(start, tokens, position):
        problem = (
            f"{problem.rstrip('?')}{'?' if problem.endswith('?') else '.'} Wordings that are read: "
            + "; ".join(f'"{one}"' for one in nearest)
        )
    return NoReading(problem, fault or Token(WORD, "", before=""))


def _phrase_at(tokens: Sequence[Token], position: int) -> Sequence[Token]:
    """The few words around a position, within their clause."""
    breaks = [at for at, token in enumerate(tokens) if token.kind == WORD and token.value in ",;"]
    start = max([position - _REACH, 0, *(at + 1 for at in breaks if at < position - 1)])
    return tokens[start : min([position + _REACH, *(at for at in breaks if at > position)])]


def _as_written(tokens: Sequence[Token]) -> str:
    """One written word may be read as several. The articles come back with the word that they precede."""
    starts = [token for token in tokens if token.before is not None]
    return "".join(f"{token.before}{token.written}" for token in starts).strip()
