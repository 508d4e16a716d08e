"""The settings that a spec's repository keeps beside `index.bs`: waivers, tolerances and kernels."""

import atexit
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from webnn_generator.problems import UnusableInput
from webnn_generator.sources import Source, read_beside
from webnn_generator.specs import Spec

SETTINGS_FILE = "webnn-spec.toml"
FORMAT = 1


@dataclass(frozen=True)
class Waiver:
    """Accepts each finding whose identity has all the parts that are given."""

    reason: str
    rule: str
    place: str
    digest: str = ""
    operation: str = ""


class AddedWaiver(Waiver):
    """One that the change under review brings with it."""


@dataclass(frozen=True)
class Settings:
    """`file` is where they were read. `tolerances` has, by operator, keys of the suite's `Numerics`."""

    file: Source | None = None
    waivers: tuple[Waiver, ...] = ()
    tolerances: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    kernels: str = ""

    def kernels_file(self) -> Path | None:
        """A file that holds the kernels. They are code: the caller answers for trusting them."""
        if not (self.file and self.kernels):
            return None
        if (code := read_beside(self.file, self.kernels)) is None:
            raise UnusableInput(f"{self.file.name}: there is no file {self.kernels} with kernels")
        if code.revision is None:
            return Path(code.path)
        folder = TemporaryDirectory()
        atexit.register(folder.cleanup)
        copy = Path(folder.name, code.file_name)
        copy.write_bytes(code.text.encode())
        return copy


def settings_of(spec: Source | None) -> Settings:
    """Raises `UnusableInput`."""
    if (file := spec and read_beside(spec, SETTINGS_FILE)) is None:
        return Settings()
    try:
        stored = tomllib.loads(file.text)
        if (version := stored.get("format", FORMAT)) != FORMAT:
            raise ValueError(f"it has format {version}; this version reads format {FORMAT}")
        _require(stored, "the file", {"format": int, "kernels": str, "tolerances": dict, "waiver": list})
        return Settings(
            file,
            tuple(_waiver(entry, number) for number, entry in enumerate(stored.get("waiver", []), 1)),
            {name: _tolerance(entry, name) for name, entry in stored.get("tolerances", {}).items()},
            stored.get("kernels", ""),
        )
    except (ValueError, RecursionError) as error:
        raise UnusableInput(f"{file.name}: {error}") from None


def waivers_of(spec: Spec, base: Spec | None) -> list[Waiver]:
    """With `base`, those that it lacks are told apart. A new reason does not make a new waiver."""
    waivers = settings_of(spec.source).waivers
    if base is None or not waivers:
        return list(waivers)
    earlier = set()
    with suppress(UnusableInput):  # the change may be what mends them
        earlier = {replace(waiver, reason="") for waiver in settings_of(base.source).waivers}
    old = [waiver for waiver in waivers if replace(waiver, reason="") in earlier]
    return [*old, *(AddedWaiver(**vars(waiver)) for waiver in waivers if waiver not in old)]


def _waiver(entry: Any, number: int) -> Waiver:
    what = f"waiver {number}"
    _require(entry, what, dict.fromkeys(Waiver.__dataclass_fields__, str))
    if missing := [key for key in ("rule", "place", "reason") if key not in entry]:
        raise ValueError(f"{what} needs a {missing[0]}")
    if not entry["reason"].strip():
        raise ValueError(f"{what} needs a reason")
    return Waiver(**entry | {"reason": " ".join(entry["reason"].split())})


def _tolerance(entry: Any, operator: str) -> Mapping[str, Any]:
    what = f"the tolerance of {operator}"
    _require(entry, what, {"ulp": list, "of_largest": bool, "levels": int})
    counts = [*entry.get("ulp", (0, 0)), entry.get("levels", 0)]
    if len(counts) != 3 or not all(type(count) is int and count >= 0 for count in counts):
        raise ValueError(f"{what} takes counts of 0 or more: two as ulp (float32, float16), one as levels")
    return ({"of_largest": False} if "ulp" in entry else {}) | dict(entry)


def _require(entry: Any, what: str, keys: Mapping[str, type]) -> None:
    kinds = {int: "a whole number", str: "a string", bool: "true or false", list: "an array", dict: "a table"}
    if not isinstance(entry, dict):
        raise ValueError(f"{what} must be a table")
    for key, value in entry.items():
        if key not in keys:
            raise ValueError(f"{what} has the unknown key {key!r}; it takes {', '.join(keys)}")
        if type(value) is not keys[key]:
            raise ValueError(f"in {what}, {key} must be {kinds[keys[key]]}")
