"""Reads graphs.toml: the graphs that back ends fuse, fold and reorder."""

import ast
import math
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

FORMAT = 2
ANY, OWN = "ANY", "OWN"
_LEAST_TURNS, _MOST_TURNS = 2, 5


@dataclass(frozen=True, eq=False)
class Step:
    """A call of one of `operators`. Steps with one `choice` get the same. `result` names what it returns.

    An operand is a step, a name, or the number in a constant.
    """

    operators: Sequence[str]
    operands: Sequence["Operand"]
    values: Mapping[str, Any]
    choice: str = ""
    result: str = ""

    def steps(self) -> Iterator["Step"]:
        """In the order in which they are made."""
        for operand in self.operands:
            yield from operand.steps() if isinstance(operand, Step) else ()
        yield self


Operand = Step | str | float
Pattern = Sequence[Step]


@cache
def _stored() -> dict[str, Any]:
    stored = tomllib.loads(files(__package__).joinpath("graphs.toml").read_text("utf-8"))
    assert stored["format"] == FORMAT
    return stored


class Patterns:
    """Those that these operators can make. In `common`, each has as many places as it has turns."""

    def __init__(self, operators: Sequence[str]) -> None:
        self._operators = operators
        self.of_each = self._read("of_each_operator")
        (self.extra,), *_ = self._read("extra")
        turns = [(pattern, _turns_of(pattern)) for pattern in self._read("patterns")]
        self.common = [pattern for turn in range(_MOST_TURNS) for pattern, count in turns if turn < count]

    def _read(self, key: str) -> list[Pattern]:
        trees = (ast.parse(f"{text},", mode="eval").body for text in _stored()[key])
        patterns = (
            [self._step(node) for node in ast.iter_child_nodes(tree) if isinstance(node, ast.expr)]
            for tree in trees
        )
        return [
            pattern
            for pattern in patterns
            if all(step.operators for last in pattern for step in last.steps())
        ]

    def _step(self, node: ast.expr, result: str = "") -> Step:
        if isinstance(node, ast.NamedExpr):
            return self._step(node.value, node.target.id)
        assert isinstance(node, ast.Call), ast.unparse(node)
        names = ast.unparse(node.func).split(" | ")
        operators = [
            operator
            for name in names
            for operator in self._named(name.rstrip("0123456789") if name.isupper() else name)
        ]
        values = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in node.keywords}
        choice = names[0] if names[0] == OWN or (names[0].isupper() and names[0][-1].isdigit()) else ""
        return Step(operators, list(map(self._operand, node.args)), values, choice, result)

    def _operand(self, node: ast.expr) -> Operand:
        if isinstance(node, ast.Call | ast.NamedExpr):
            return self._step(node)
        return node.id if isinstance(node, ast.Name) else float(ast.literal_eval(node))

    def _named(self, name: str) -> list[str]:
        if name in (ANY, OWN):
            return list(self._operators)
        if name not in _stored()["sets"]:
            return [name] * (name in self._operators)
        members = [operator for inner in _stored()["sets"][name] for operator in self._named(inner)]
        return members or (list(self._operators) if name == "COMMON" else [])


def _turns_of(pattern: Pattern) -> int:
    """More for one that stands for many chains."""
    sizes = {step.choice or id(step): len(set(step.operators)) for last in pattern for step in last.steps()}
    return min(max(round(math.sqrt(math.prod(sizes.values())) / 2), _LEAST_TURNS), _MOST_TURNS)
