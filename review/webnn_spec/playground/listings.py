"""An algorithm's Python, with the step that each line comes from."""

import re
from ast import literal_eval
from dataclasses import dataclass

from webnn_generator.python.functions import emit_function
from webnn_generator.python.layout import Layout
from webnn_generator.python.names import string
from webnn_generator.python.scope import Imports

_NUMBERED = re.compile(r"(.*)  # (\d[\w.]*)")
_STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_STRING_IN_PIECES = re.compile(f"{_STRING}(?: {_STRING})*")


@dataclass(frozen=True)
class Line:
    """`step` is empty on a line that belongs to the whole algorithm."""

    code: str
    step: str


def listing(layout: Layout, algorithm: str) -> list[Line]:
    function = emit_function(layout.model.by_name[algorithm], layout, Imports(), None)
    lines = (_STRING_IN_PIECES.sub(_in_one_piece, line) for line in function.split("\n"))
    matches = ((line, _NUMBERED.fullmatch(line)) for line in lines)
    return [Line(*match.groups()) if match else Line(line, "") for line, match in matches]


def _in_one_piece(literal: re.Match[str]) -> str:
    """The pieces and the escaped quotes are meant for the formatter, which a listing does without."""
    text = literal_eval(literal[0])
    return ascii(text) if '"' in text else string(text)
