"""Reads the tensors that an example prints in its comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from webnn_generator.syntax.document import Script
from webnn_runtime.kernels.arguments import Array

_COMMENT = re.compile(r"\s*//(.*)")
_HEADING = re.compile(r"\s*([^:\[\]]+?)(?:\s+of shape\s*\[([\d,\s]*)\])?\s*:(.*)")
_AFTER_LOG = re.compile(r"console\.log\(.*//[^\[]*(\[.*\])\s*$")
_REMARK = re.compile(r"<[=-].*")
_NUMBER = r"[-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|\.\d+|Infinity|NaN)"
_TOKEN = re.compile(rf"{_NUMBER}|[^\s,]")
_FLOAT32_ERROR, _FLOAT16_ERROR = 1e-6, 2e-3


@dataclass(frozen=True)
class Printed:
    """`shapes` are the one that its heading states, if any, and the one that its brackets give.

    `precision` is a unit in the last place of its longest fraction, or 0 if all numbers are whole.
    """

    line: int
    label: str
    shapes: tuple[tuple[int, ...], ...]
    values: tuple[float, ...]
    precision: float

    def has_values_of(self, array: Array) -> bool:
        if array.size != len(self.values):
            return False
        error = {"float16": _FLOAT16_ERROR}.get(array.dtype.name, _FLOAT32_ERROR * (array.dtype.kind == "f"))
        return np.allclose(
            array.ravel().astype(float), self.values, error, self.precision + error, equal_nan=True
        )

    def matches(self, array: Array) -> bool:
        return {*self.shapes} == {array.shape} and self.has_values_of(array)


def printed_above(script: Script) -> Iterator[Printed]:
    """Those in comments of their own, such as `// output of shape [2]:` and then `//   [1, 2]`."""
    comments = [_COMMENT.match(line) for line in script.code.split("\n")]
    for position, comment in enumerate(comments):
        if comment and (heading := _HEADING.match(comment[1])):
            label, stated, text = heading[1], heading[2], _REMARK.sub("", heading[3])
            for later in comments[position + 1 :]:
                if not later or (text.strip() and text.count("[") <= text.count("]")):
                    break
                text += " " + _REMARK.sub("", later[1])
            shapes = () if stated is None else (tuple(map(int, re.findall(r"\d+", stated))),)
            if printed := _tensor(script.span.line + position, label, shapes, text):
                yield printed


def printed_after_logs(script: Script) -> Iterator[Printed]:
    """Those at the end of a line, such as `console.log(result); // [1, 2]`."""
    for line, text in enumerate(script.code.split("\n"), script.span.line):
        if (match := _AFTER_LOG.search(text)) and (printed := _tensor(line, "output", (), match[1])):
            yield printed


def _tensor(line: int, label: str, shapes: tuple[tuple[int, ...], ...], text: str) -> Printed | None:
    """None unless the text is only brackets and numbers. Commas are not needed."""
    tokens = _TOKEN.findall(text)
    numbers = [token for token in tokens if token not in "[]"]
    is_bracketed = tokens[:1] == ["["] or (shapes == ((),) and len(tokens) == 1)
    if not (is_bracketed and numbers and all(re.fullmatch(_NUMBER, number) for number in numbers)):
        return None
    decimals = max((len(fraction) for fraction in re.findall(r"\.(\d+)", text)), default=0)
    precision = 10.0**-decimals if decimals else 0.0
    return Printed(line, label, (*shapes, _nesting(tokens)), tuple(map(float, numbers)), precision)


def _nesting(tokens: list[str]) -> tuple[int, ...]:
    """The length of the first list at each depth."""
    sizes: dict[int, int] = {}
    open_lists: list[int] = []
    for token in tokens:
        if token == "]":
            if open_lists:
                sizes.setdefault(len(open_lists), open_lists.pop())
            continue
        if open_lists:
            open_lists[-1] += 1
        if token == "[":
            open_lists.append(0)
    return tuple(size for _, size in sorted(sizes.items()))
