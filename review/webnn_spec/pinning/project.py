"""The files of a checkout that make up its pin."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from webnn_generator.errata.erratum import errata_in
from webnn_generator.pin import MODEL_FILE, Pin, read_pin
from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec
from webnn_generator.syntax.storage import model_from_json
from webnn_spec.folders import folder_writes
from webnn_spec.writing import write_all

RETIRED = "spec/errata/retired"


@dataclass(frozen=True)
class Project:
    root: Path

    def __post_init__(self) -> None:
        if not (self._pin_file.is_file() and (self._package / MODEL_FILE).is_file()):
            raise UnusableInput(f"{self.root} is no checkout of webnn-spec: go to one, or give --project")

    @property
    def _pin_file(self) -> Path:
        return self.root / "spec/pin.toml"

    @property
    def _package(self) -> Path:
        return self.root / "generated/webnn_ref"

    def pin(self) -> Pin:
        return read_pin(self._pin_file.read_text("utf-8"))

    def spec(self) -> Spec:
        try:
            model = model_from_json((self._package / MODEL_FILE).read_text("utf-8"))
        except (ValueError, TypeError) as error:
            raise UnusableInput(f"{self._package / MODEL_FILE}: {error}") from None
        return Spec(model, errata_in(self.root / "spec/errata"))

    def move(self, pin: Pin, files: Mapping[str, str], retired: Iterable[str]) -> None:
        """Changes everything or nothing. `retired` are the errata to set aside."""
        writes = folder_writes(self._package, files)
        for identifier in retired:
            aside = self.root / RETIRED / f"{identifier}.toml"
            if os.path.lexists(aside):
                raise UnusableInput(f"{aside} is in the way of a stale erratum of that name")
            listed = aside.parent.parent / aside.name
            writes += [(aside, listed.read_bytes()), (listed, None)]
        write_all([*writes, (self._pin_file, pin.as_toml())])
