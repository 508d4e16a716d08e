"""Text for a terminal or a log."""

import re
import sys
from io import TextIOWrapper

# GitHub obeys `::name::` at the start of a line of its log, and `##[name]` anywhere in one.
_WORKFLOW_COMMAND = re.compile(r"^(\s*:):(?=\S.*::|::)|(##)\[")


def printable(text: str) -> str:
    """One line that cannot move the cursor, reorder what is around it, or command a workflow."""
    line = "".join(c if c.isprintable() else " " if c in "\t\n" else _escaped(c) for c in text)
    return _WORKFLOW_COMMAND.sub(lambda found: found[0][:-1] + _escaped(found[0][-1]), line)


def _escaped(character: str) -> str:
    return f"\\u{ord(character):04X}"


def use_utf8() -> None:
    """Files and pipes get UTF-8 on every platform. A terminal keeps its own encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def note(message: str, kind: str = "note") -> None:
    print(printable(f"{kind}: {message}"), file=sys.stderr)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
