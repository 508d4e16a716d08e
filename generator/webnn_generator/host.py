"""The list of host primitives in `spec/host.toml`."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

HOLE = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Primitive:
    name: str
    role: Literal["test", "value", "operand", "action", "store", "method"]
    algorithms: list[str]
    phrases: list[str]
    gives: str = ""

    def belongs_to(self, algorithm: str) -> bool:
        return algorithm.partition("(")[0] in self.algorithms


@cache
def primitives() -> dict[str, Primitive]:
    listed = tomllib.loads(files("webnn_generator.spec").joinpath("host.toml").read_text("utf-8"))
    return {name: Primitive(name, **fields) for name, fields in listed.items()}


def method_primitive(algorithm: str) -> Primitive | None:
    """The primitive that stands in for a method with no steps."""
    return next((p for p in primitives().values() if p.role == "method" and p.belongs_to(algorithm)), None)
