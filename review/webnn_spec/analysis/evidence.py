"""What real implementations do: `spec/browsers/` holds a report of `compare`, and our reading of it."""

import json
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

CLASSES = {
    "spec-lacks-check": "The spec lacks a check that the implementation has",
    "browser-departs": "The implementation departs from the spec",
    "left-open": "The spec leaves it open",
    "unread": "Not classed",
}
_OF_WITNESSES = {
    "agree": "{browser} does what the correction says.",
    "unsupported": "{browser} does not support the witness: {message}.",
}
BROWSER, RECORDED = "chromium", ("chromium", "pywebnn")
_FOLDER = files("webnn_generator.spec").joinpath("browsers")


@dataclass(frozen=True)
class Cause:
    """`entries` are the report's disagreements. `label`, one of CLASSES, and `note` are model-labelled."""

    title: str
    label: str
    note: str
    entries: tuple[dict[str, Any], ...]

    @property
    def anchor(self) -> str:
        return "-".join("".join(c if c.isalnum() else " " for c in self.title.lower()).split())

    @property
    def operations(self) -> list[str]:
        return list(dict.fromkeys(name for entry in self.entries for name in entry["operations"]))


@cache
def recorded_report(name: str = BROWSER) -> dict[str, Any]:
    report: dict[str, Any] = json.loads(_FOLDER.joinpath(f"{name}.json").read_bytes())
    return report


def recorded_browser() -> str:
    """Its name and major version."""
    return str(recorded_report()["implementation"]).partition(".")[0]


@cache
def recorded_causes(name: str = BROWSER) -> tuple[Cause, ...]:
    """A reading that no entry fits has no entries, and an entry that no reading fits is "unread"."""
    unread, causes = list(recorded_report(name)["disagreements"]), []
    for reading in tomllib.loads(_FOLDER.joinpath(f"{name}.toml").read_text("utf-8"))["cause"]:
        entries = tuple(entry for entry in unread if _fits(reading, entry))
        unread = [entry for entry in unread if entry not in entries]
        causes.append(Cause(reading["title"], reading["class"], reading["note"], entries))
    return (*causes, *(Cause(entry["message"], "unread", "", (entry,)) for entry in unread))


def causes_of(operator: str) -> list[Cause]:
    return [cause for cause in recorded_causes() if operator in cause.operations]


def erratum_sentence(identifier: str) -> str:
    if (answer := recorded_report()["errata"].get(identifier)) is None:
        return f"No witness of it has been run on {recorded_browser()}."
    kind = "unsupported" if answer["message"].startswith("NotSupportedError") else answer["kind"]
    sentence = _OF_WITNESSES.get(kind, "{browser} does not do what the correction says: {message}.")
    return sentence.format(browser=recorded_browser(), message=answer["message"].rstrip("."))


def _fits(reading: dict[str, Any], entry: dict[str, Any]) -> bool:
    """The head of chromium.toml has the rule."""
    operations = set(reading.get("operations", entry["operations"]))
    if reading["kind"] != entry["kind"] or operations.isdisjoint(entry["operations"]):
        return False
    if "steps" in reading:
        return bool(entry["step"]) and entry["step"]["step"] in reading["steps"]
    return any(reading["says"] in text for text in (entry["message"], *entry["traits"]))
