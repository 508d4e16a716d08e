"""Reads numerics.toml: each operator's tolerance, and the data for which its result is settled."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from webnn_runtime.kernels.arguments import Array

FORMAT = 1


@dataclass(frozen=True)
class Numerics:
    ulp: Sequence[int] = (0, 0)
    of_largest: bool = False
    levels: int = 0
    edges: Sequence[str] = ()
    every_operand: bool = False
    positive: Sequence[str] = ()
    inert: Sequence[str] = ()
    truncates: bool = False

    @property
    def is_exact(self) -> bool:
        return not any(self.ulp)

    def tolerance(self, outputs: Iterable[Array]) -> dict[str, Any]:
        floats = [output for output in outputs if output.dtype.kind == "f"]
        if not floats:
            return {"metric": "ULP", "value": self.levels}
        dtype = floats[0].dtype
        units = self.ulp[dtype == np.float16]
        if not self.of_largest:
            return {"metric": "ULP", "value": units}
        largest = max(np.abs(output[np.isfinite(output)]).max(initial=1) for output in floats)
        absolute = units * float(np.finfo(dtype).eps) * 2 ** int(np.log2(largest))
        return {"metric": "ATOL", "value": float(f"{absolute:.3g}")}


@cache
def _stored() -> dict[str, Any]:
    stored = tomllib.loads(files(__package__).joinpath("numerics.toml").read_text("utf-8"))
    assert stored["format"] == FORMAT
    return stored


def listed_numerics(operator: str) -> Numerics | None:
    for group in _stored()["group"]:
        if operator in group["operators"]:
            return Numerics(**{key: value for key, value in group.items() if key != "operators"})
    return None


def default_numerics(*, only_moves_data: bool) -> Numerics:
    return Numerics(**_stored()["moving" if only_moves_data else "unknown"])
