"""The revision of the spec that `generated/` is compiled from."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Pin:
    repository: str
    commit: str
    sha256: str


@cache
def current_pin() -> Pin:
    return Pin(**tomllib.loads(files("webnn_generator.spec").joinpath("pin.toml").read_text("utf-8")))
