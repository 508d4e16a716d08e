"""The model-labelled defects, edits and commits that commands are scored on."""

import json
import tomllib
from pathlib import Path
from typing import Any

from webnn_generator.sources import Source
from webnn_generator.specs import Spec, parse_spec

Label = dict[str, Any]

_WRONG_LABELS = Path(__file__).parent.parent / "tests/wrong_labels.toml"


def labels(shared: Path, file: str) -> list[Label]:
    (listed,) = json.loads((shared / "defects" / file).read_bytes()).values()
    return list(listed)


def wrong_labels(file: str) -> dict[str, str]:
    listed = tomllib.loads(_WRONG_LABELS.read_text("utf-8")).get("label", [])
    return {label["id"]: label["reason"] for label in listed if label["file"] == file}


def edited_text(source: str, edit: Label) -> str:
    lines = source.split("\n")
    assert edit["find"] in lines[edit["line"] - 1]
    lines[edit["line"] - 1] = lines[edit["line"] - 1].replace(edit["find"], edit["replace"], 1)
    return "\n".join(lines)


def edited_spec(source: str, edit: Label) -> Spec:
    return parse_spec(Source("edited.bs", edited_text(source, edit)))
