"""Reads what a SPEC argument names."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from webnn_generator.problems import MAX_SOURCE_BYTES, UnusableInput


@dataclass(frozen=True)
class Source:
    """`name` is what messages call it."""

    name: str
    text: str


def read_source(spec: str | PathLike[str]) -> Source:
    path = Path(spec)
    path = path / "index.bs" if path.is_dir() else path
    try:
        with path.open("rb") as file:
            return _decoded(str(path), file.read(MAX_SOURCE_BYTES + 1))
    except OSError as error:
        raise UnusableInput(f"{path}: {error.strerror}") from None


def _decoded(name: str, data: bytes) -> Source:
    if len(data) > MAX_SOURCE_BYTES:
        raise UnusableInput(f"{name}: the file is larger than the limit of {MAX_SOURCE_BYTES // 2**20} MiB")
    try:
        return Source(name, data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UnusableInput(f"{name}: the file is not UTF-8 text (byte {error.start})") from None
