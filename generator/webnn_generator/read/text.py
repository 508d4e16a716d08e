"""What the parsers need of a piece of text, without the HTML library, which is slow to import."""

import re
from typing import Protocol

DFN_MARK = re.compile("\ue000(\\d+)\ue001")


class Block(Protocol):
    """Text, and the first and last line that it comes from."""

    @property
    def text(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def end_line(self) -> int: ...
