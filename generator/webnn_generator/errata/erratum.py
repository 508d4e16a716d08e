"""An erratum, and the TOML file that holds one."""

import json
import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any, Literal

from webnn_generator.problems import UnusableInput
from webnn_generator.ratings import Rating, Severity, Theme

FORMAT = 1

# Stored links may name errata that have since become one.
FORMER_IDS: dict[str, str] = json.loads(
    files("webnn_generator.spec").joinpath("errata/former-ids.json").read_text("utf-8")
)

Verb = Literal["replace", "delete", "precede", "follow"]
_VERBS: tuple[Verb, ...] = ("replace", "delete", "precede", "follow")
_PLACES = ("algorithm", "table", "idl", "section")
_UNRATED = Rating(Severity.MAJOR, Theme.RESULTS)


@dataclass(frozen=True)
class Change:
    """One correction. Exactly one of `algorithm`, `table` (an operator), `idl` and `section` is set.

    `digest` names the step, cell or member as it is written. `parent` and `nth` tell identical steps apart.
    In a section, `digest` is the words themselves, which reach on `through` other words.
    """

    verb: Verb
    digest: str
    text: str = ""
    algorithm: str = ""
    parent: str = ""
    nth: int = 0
    table: str = ""
    row: str = ""
    column: str = ""
    idl: str = ""
    section: str = ""
    through: str = ""
    every: bool = False

    @property
    def place(self) -> str:
        return self.algorithm or self.idl or self.section or f"the table for {self.table}"


@dataclass(frozen=True)
class Erratum:
    """Each of the `witnesses` is a case whose expectation holds with the erratum and fails without it.

    `upstream` has the numbers of the spec's issues and pull requests about it.
    """

    id: str
    reason: str
    changes: tuple[Change, ...]
    witnesses: tuple[dict[str, Any], ...] = field(default=(), compare=False)
    rating: Rating = field(default=_UNRATED, compare=False)
    title: str = field(default="", compare=False)
    upstream: tuple[int, ...] = field(default=(), compare=False)
    to_discuss: str = field(default="", compare=False)

    @property
    def witness(self) -> dict[str, Any] | None:
        return self.witnesses[0] if self.witnesses else None

    @property
    def corrects_words(self) -> bool:
        return any(change.section for change in self.changes)


@cache
def listed_errata() -> tuple[Erratum, ...]:
    """The errata in `spec/errata/`, by id."""
    return errata_in(files("webnn_generator.spec").joinpath("errata"))


@cache
def editorial_errata() -> tuple[Erratum, ...]:
    """Those in `spec/errata/editorial/`. They change no behaviour, so only a patch has them."""
    return errata_in(files("webnn_generator.spec").joinpath("errata").joinpath("editorial"))


def errata_in(folder: Traversable) -> tuple[Erratum, ...]:
    paths = sorted(
        (path for path in folder.iterdir() if path.name.endswith(".toml")), key=lambda path: path.name
    )
    return tuple(read_erratum(path.name.removesuffix(".toml"), path.read_text("utf-8-sig")) for path in paths)


def read_erratum(identifier: str, text: str) -> Erratum:
    try:
        stored = tomllib.loads(text)
        if stored["format"] != FORMAT:
            raise ValueError(f"it has format {stored['format']}; this version reads format {FORMAT}")
        # Files of release 0.1 keep further witnesses in a table `formerly`.
        texts = [stored.get("witness", "[]"), *dict(stored.get("formerly", {})).values()]
        parsed = map(json.loads, texts)
        witnesses = tuple(case for one in parsed for case in (one if isinstance(one, list) else [one]))
        rating = Rating(
            Severity(stored.get("severity", _UNRATED.severity)), Theme(stored.get("theme", _UNRATED.theme))
        )
        changes = tuple(map(_change, stored["change"]))
        if len({bool(change.section) for change in changes}) > 1:
            raise ValueError("changes to the words of a section need an erratum of their own")
        texts = [stored["reason"], stored.get("title", identifier), stored.get("to_discuss", "")]
        reason, title, to_discuss = (" ".join(text.split()) for text in texts)
        upstream = tuple(map(int, stored.get("upstream", ())))
        return Erratum(identifier, reason, changes, witnesses, rating, title, upstream, to_discuss)
    except KeyError as error:
        raise UnusableInput(f"erratum {identifier}: the key {error} is missing") from None
    except (ValueError, TypeError) as error:
        raise UnusableInput(f"erratum {identifier}: {error}") from None


def _change(stored: dict[str, Any]) -> Change:
    verbs = [verb for verb in _VERBS if verb in stored]
    if len(verbs) != 1 or sum(place in stored for place in _PLACES) != 1:
        raise ValueError(f"a change needs one of {', '.join(_VERBS)} and one of {', '.join(_PLACES)}")
    if (verbs == ["delete"]) == ("text" in stored):
        raise ValueError("a change has text unless it deletes")
    if "table" in stored and verbs != ["replace"]:
        raise ValueError("a table cell can only be replaced")
    others = {key: value for key, value in stored.items() if key != verbs[0]}
    return Change(verbs[0], stored[verbs[0]], **others)
