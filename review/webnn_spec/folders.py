"""Writes a set of files into a folder: all of them or none, and never over a stranger's file."""

import json
import os
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from webnn_generator.problems import UnusableInput
from webnn_spec.signals import uninterrupted

MANIFEST = "manifest.json"


def stale_files(folder: Path, files: Mapping[str, str | bytes]) -> list[str]:
    """The files that `write_folder` would add, change or remove."""
    wanted = _with_manifest(files)
    changed = [name for name, contents in wanted.items() if not _holds(folder / name, contents)]
    return sorted([*changed, *(name for name in _written_before(folder) if name not in wanted)])


def write_folder(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """The manifest lists what we wrote. Only those files are ever replaced or removed."""
    wanted, ours = _with_manifest(files), _written_before(folder)
    stale = stale_files(folder, files)
    for name in stale:
        if name not in ours and os.path.lexists(folder / name):
            raise UnusableInput(f"{folder / name} is in the way, and webnn-spec did not write it")
    with uninterrupted(), ExitStack() as undo:
        _make_folder(folder, undo)
        with TemporaryDirectory(dir=folder, prefix=".writing-") as scratch, ExitStack() as restore:
            for position, name in enumerate(stale):
                target, old, new = folder / name, Path(scratch, f"{position}.old"), Path(scratch, "new")
                if target.exists():
                    restore.callback(_put_back, old, target)
                    target.replace(old)
                if name in wanted:
                    _make_folder(target.parent, undo)
                    contents = wanted[name]
                    new.write_bytes(contents.encode() if isinstance(contents, str) else contents)
                    restore.callback(target.unlink, missing_ok=True)
                    new.replace(target)
            restore.pop_all()
        undo.pop_all()


def _with_manifest(files: Mapping[str, str | bytes]) -> dict[str, str | bytes]:
    return {**files, MANIFEST: json.dumps({"files": sorted(files)}, indent=1) + "\n"}


def _written_before(folder: Path) -> set[str]:
    try:
        names = [PurePosixPath(name) for name in json.loads((folder / MANIFEST).read_bytes())["files"]]
    except ValueError as error:
        raise UnusableInput(
            f"{folder / MANIFEST} is not JSON, as after a merge conflict ({error}). Keep the file names of "
            "both sides and run again, or delete the folder if it holds nothing of yours"
        ) from None
    except (FileNotFoundError, NotADirectoryError, KeyError, TypeError):
        return set()
    inside = (name for name in names if not name.is_absolute() and ".." not in name.parts)
    return {MANIFEST, *(str(name) for name in inside if (folder / name).is_file())}


def _holds(path: Path, contents: str | bytes) -> bool:
    """Text is compared as text, since git may have changed its line endings."""
    if not path.is_file():
        return False
    return contents == (
        path.read_bytes() if isinstance(contents, bytes) else path.read_text("utf-8", "replace")
    )


def _put_back(old: Path, target: Path) -> None:
    with suppress(FileNotFoundError):
        old.replace(target)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for path in reversed([folder, *folder.parents]):
        if not path.is_dir():
            path.mkdir()
            undo.callback(path.rmdir)
