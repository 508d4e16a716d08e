"""The files of a checkout that make up its pin."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from webnn_generator.errata.erratum import errata_in
from webnn_generator.pin import MODEL_FILE, Pin, read_pin
from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec
from webnn_generator.syntax.storage import model_from_json
from webnn_spec.folders import write_folder
from webnn_spec.signals import uninterrupted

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
        with (
            uninterrupted(),
            TemporaryDirectory(dir=self._pin_file.parent, prefix=".writing-") as scratch,
            ExitStack() as undo,
        ):
            for identifier in retired:
                self._retire(f"{identifier}.toml", undo)
            old, new = Path(scratch, "old"), Path(scratch, "new")
            old.write_bytes(self._pin_file.read_bytes())
            new.write_bytes(pin.as_toml().encode())
            undo.callback(old.replace, self._pin_file)
            new.replace(self._pin_file)
            write_folder(self._package, files)
            undo.pop_all()

    def _retire(self, name: str, undo: ExitStack) -> None:
        folder = self.root / RETIRED
        if os.path.lexists(folder / name):
            raise UnusableInput(f"{folder / name} is in the way of a stale erratum of that name")
        if not folder.is_dir():
            folder.mkdir()
            undo.callback(folder.rmdir)
        (folder.parent / name).rename(folder / name)
        undo.callback((folder / name).rename, folder.parent / name)
