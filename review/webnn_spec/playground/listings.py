"""An algorithm's Python, with the step that each line comes from."""

import re
from dataclasses import dataclass

from webnn_generator.python.functions import emit_function
from webnn_generator.python.layout import Layout
from webnn_generator.python.reasons import Reasons

_NUMBERED = re.compile(r"(.*)  # (\d[\w.]*)")


@dataclass(frozen=True)
class Line:
    """`step` is empty on a line that belongs to the whole algorithm."""

    code: str
    step: str


def listing(layout: Layout, algorithm: str) -> list[Line]:
    function = emit_function(layout.core.functions[algorithm], layout, reasons=Reasons())
    matches = ((line, _NUMBERED.fullmatch(line)) for line in function.split("\n"))
    return [Line(*match.groups()) if match else Line(line, "") for line, match in matches]
