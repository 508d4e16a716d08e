"""Where a node stands in its source."""

from webnn_generator.syntax.immutable import Immutable


class Span(Immutable):
    """Lines count from 1 and include `end_line`. `column` is where the first line starts, from 0."""

    line: int = 0
    end_line: int = 0
    column: int = 0
    in_proposal: bool = False


NOWHERE = Span()
