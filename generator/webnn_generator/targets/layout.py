"""Breaks long lines of code, in the manner of Wadler's "A prettier printer".

Code is a string with control characters that mark its groups. A group stands on one line if it fits, and
otherwise breaks at each of its own marks. No literal holds such a character.
"""

import re
from collections.abc import Iterable

WIDTH = 110
SPACE, BREAK = "\x01", "\x02"  # where a group may break; on one line, a space and nothing
# These stand only where their group breaks.
COMMA, OPENING_BRACE, CLOSING_BRACE, OPENING_BRACKET, CLOSING_BRACKET = "\x07", "\x08", "\x0e", "\x0f", "\x10"
_IF_BROKEN = {COMMA: ",", OPENING_BRACE: "{", CLOSING_BRACE: "}", OPENING_BRACKET: "(", CLOSING_BRACKET: ")"}
_OPEN, _CLOSE, _IN, _OUT = "\x03", "\x04", "\x05", "\x06"
_FLAT = str.maketrans({SPACE: " ", **dict.fromkeys((BREAK, _OPEN, _CLOSE, _IN, _OUT, *_IF_BROKEN), "")})


def group(code: str) -> str:
    return f"{_OPEN}{code}{_CLOSE}"


def indented(code: str) -> str:
    return f"{_IN}{code}{_OUT}"


def enclosed(opening: str, code: str, closing: str, inside: str = BREAK) -> str:
    return group(f"{opening}{indented(inside + code)}{inside}{closing}")


def listed(opening: str, items: Iterable[str], closing: str, inside: str = BREAK) -> str:
    joined = f",{SPACE}".join(items)
    return enclosed(opening, joined + COMMA, closing, inside) if joined else opening + closing


def call(function: str, *arguments: str) -> str:
    return listed(f"{function}(", arguments, ")")


def block(header: str, lines: Iterable[str], end: str = "}") -> str:
    inner = "".join(f"\n{line}" for line in lines)
    return f"{header} {{{indented(inner)}\n{end}".removeprefix(" ") if inner else f"{header} {{{end}"


def laid_out(code: str, indent: int) -> str:
    tokens = re.findall(r"[\x01-\x10]|[^\x01-\x10]+", code)
    lines, depth, broken = [""], 0, [True]
    for position, token in enumerate(tokens):
        if token == _OPEN:
            broken.append(broken[-1] and not _fits(tokens, position, WIDTH - len(lines[-1])))
        elif token == _CLOSE:
            broken.pop()
        elif token in (_IN, _OUT):
            depth += 1 if token == _IN else -1
        elif token == "\n" or (token in (SPACE, BREAK) and broken[-1]):
            lines.append(" " * indent * depth)
        else:
            lines[-1] += _IF_BROKEN[token] if token in _IF_BROKEN and broken[-1] else token.translate(_FLAT)
    return "\n".join(line.rstrip() for line in lines)


def _fits(tokens: list[str], start: int, room: int) -> bool:
    """Whether the group fits, with what follows it up to the next place to break."""
    depth, has_ended = 0, False
    for position in range(start, len(tokens)):
        token = tokens[position]
        if token == "\n" or (has_ended and token in (SPACE, BREAK)):
            return has_ended
        room -= 1 if has_ended and token in _IF_BROKEN else len(token.translate(_FLAT))
        if room < 0:
            return False
        depth += (token == _OPEN) - (token == _CLOSE)
        has_ended |= depth == 0
    return True
