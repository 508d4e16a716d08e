"""Reads the files that say why a branch cannot be taken, or why a mutant cannot be killed."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

from webnn_generator.specs import Spec, open_spec

FORMAT = 1


@dataclass(frozen=True)
class Reason:
    """`is_open`: only an implementation's own limit or choice decides this, so no case may assert it."""

    text: str
    is_open: bool


Reasons = dict[tuple[str, str, str], Reason]


def read_reasons(package: str, name: str, spec: Spec) -> Reasons:
    """By algorithm, step and what is meant there. They hold only for algorithms that are as the pin's."""
    stored = tomllib.loads(files(package).joinpath(name).read_text("utf-8"))
    assert stored["format"] == FORMAT
    pinned, current = open_spec().resolved.by_name, spec.resolved.by_name
    return {
        (algorithm, step, what): Reason(" ".join(entry["reason"].split()), entry.get("open", False))
        for entry in stored["entry"]
        for algorithm, step, *meant in entry["places"]
        if current.get(algorithm) == pinned[algorithm]
        for what in meant
    }
