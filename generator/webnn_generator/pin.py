"""The revision of the spec that `generated/` is compiled from."""

import json
import tomllib
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from webnn_generator.problems import UnusableInput
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.storage import model_from_json

UNKNOWN_COMMIT = "unknown"
MODEL_FILE = "model.json"


@dataclass(frozen=True)
class Pin:
    repository: str
    commit: str
    sha256: str

    def as_toml(self) -> str:
        return "".join(f"{key} = {json.dumps(value)}\n" for key, value in asdict(self).items())


def read_pin(text: str) -> Pin:
    try:
        return Pin(**tomllib.loads(text))
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise UnusableInput(f"pin.toml needs a repository, a commit and a sha256: {error}") from None


@cache
def current_pin() -> Pin:
    return read_pin(files("webnn_generator.spec").joinpath("pin.toml").read_text("utf-8"))


@cache
def pinned_model() -> Model:
    return model_from_json(generated_text(MODEL_FILE))


def generated_text(name: str) -> str:
    # Found without an import, so that a broken `generated/` can still be regenerated.
    package = find_spec("webnn_ref")
    assert package and package.origin
    return Path(package.origin).with_name(name).read_text("utf-8")
