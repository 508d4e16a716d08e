"""Reads numerics.toml: each operator's tolerance, and the data for which its result is settled."""

import math
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import numpy as np

from webnn_runtime.data_types import Array, DataType, plain, type_of

FORMAT = 1
_FEW_UNITS = 2
Kind = Literal["computes", "moves", "selects"]


@dataclass(frozen=True)
class Numerics:
    ulp: Sequence[int] = (0, 0)
    terms: Literal["", "absolute", "measured", "largest", "exponent"] = ""
    near_zero: Sequence[int] = (0, 0)
    of_largest: bool = False
    levels: int = 0
    edges: Sequence[str] = ()
    every_operand: bool = False
    divisors: Sequence[str] = ()
    styles: Sequence[str] = ()
    calls: Sequence[Mapping[str, Any]] = ()
    usual: Sequence[Mapping[str, Any]] = ()
    seldom_supported: Sequence[str] = ()
    lone: Sequence[float] = ()
    most: float = math.inf
    positive: Sequence[str] = ()
    indices: str = "indices"
    axis: str = "axis"
    truncates: bool = False
    inert: Sequence[str] = ()
    not_nan: Sequence[str] = ()
    padded_by: Sequence[str] = ()
    saturates_at: Sequence[int] = ()
    settled_if: Mapping[str, Any] = field(default_factory=dict)
    open: Sequence[str] = ()

    @property
    def is_exact(self) -> bool:
        return not any(self.ulp)

    @property
    def is_recurrent(self) -> bool:
        """A back end unrolls its steps, and so takes long to build it."""
        return self.most < math.inf

    @property
    def rounds_once(self) -> bool:
        return self.ulp[0] <= _FEW_UNITS

    def units(self, known: DataType, pair: Sequence[int] | None = None) -> int:
        """Of a pair such as `ulp`, the count for one data type."""
        units = (pair or self.ulp)[known.bits < 32]
        return min(units, 1 << max(0, known.fraction_bits - 5)) if known.fraction_bits < 10 else units

    def with_settings(self, own: Mapping[str, Any]) -> "Numerics":
        """A tolerance in the settings is the whole tolerance."""
        is_whole = "ulp" in own or "of_largest" in own
        return replace(replace(self, terms="", near_zero=(0, 0)) if is_whole else self, **own)

    def tolerance(self, outputs: Iterable[Array]) -> dict[str, Any]:
        """One for all elements, in the units of the first float output. It leaves out the terms."""
        floats = [output for output in outputs if type_of(output).is_float]
        if not floats:
            return {"metric": "ULP", "value": self.levels}
        known = type_of(floats[0])
        units = self.units(known)
        if not self.of_largest:
            return {"metric": "ULP", "value": units}
        largest = max(np.abs(output[np.isfinite(output)]).max(initial=1) for output in map(plain, floats))
        absolute = units * 2.0 ** (int(np.log2(float(largest))) - known.fraction_bits)
        return {"metric": "ATOL", "value": float(f"{absolute:.3g}")}


@cache
def _stored() -> dict[str, Any]:
    stored = tomllib.loads(files(__package__).joinpath("numerics.toml").read_text("utf-8"))
    assert stored["format"] == FORMAT
    return stored


@cache
def listed_numerics(operator: str) -> Numerics | None:
    groups = [group for group in _stored()["group"] if operator in group["operators"]]
    keys = {key: value for group in groups for key, value in group.items() if key != "operators"}
    return Numerics(**keys) if groups else None


def unlisted_numerics(kind: Kind = "computes") -> Numerics:
    return Numerics(**_stored()[kind])


def numerics_for(operator: str, settings: Mapping[str, Mapping[str, Any]]) -> Numerics:
    """`settings` has the tolerances of a spec's settings file."""
    return (listed_numerics(operator) or unlisted_numerics()).with_settings(settings.get(operator, {}))
