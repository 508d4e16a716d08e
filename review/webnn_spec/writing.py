"""The one writer of users' files. It writes all or nothing, and never over an input."""

import os
import shutil
import uuid
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from webnn_generator.inputs import is_input
from webnn_generator.problems import UnusableInput
from webnn_spec.signals import uninterrupted

# A file and what it is to hold, or None to delete it.
Write = tuple[Path, str | bytes | None]


def refuse_input(path: Path) -> None:
    if is_input(path):
        raise UnusableInput(f"{path} is an input of this command, and would be changed; write elsewhere")


def require_writable(path: Path) -> None:
    """For a file that the user named. Call it before the work, too."""
    refuse_input(path)
    if path.is_dir():
        raise UnusableInput(f"{path} is a folder, and a file is needed")
    if not path.parent.is_dir():
        raise UnusableInput(f"{path}: there is no folder {path.parent}")


def write_file(path: Path, contents: str | bytes) -> None:
    """Replaces a file that the user named."""
    require_writable(path)
    write_all([(path, contents)])


def append_text(path: Path, text: str) -> None:
    """In one call, and in place, since other programs may be adding to the same file."""
    require_writable(path)
    with uninterrupted(), path.open("a", encoding="utf-8") as file:
        file.write(text)


def write_all(writes: Sequence[Write]) -> None:
    """Makes the changes in order. A failure undoes them. After a kill, each file is whole: old or new."""
    for path, _ in writes:
        refuse_input(path)
    with uninterrupted(), ExitStack() as undo, ExitStack() as tidy:
        drafts = [_draft(path, contents, undo, tidy) for path, contents in writes]
        with ExitStack() as restore:
            for position, ((path, _), draft) in enumerate(zip(writes, drafts, strict=True), 1):
                if position < len(writes):
                    _keep_old(path, restore, tidy)
                _put(path, draft)
            restore.pop_all()
        undo.pop_all()


def as_bytes(contents: str | bytes) -> bytes:
    return contents.encode(errors="backslashreplace") if isinstance(contents, str) else contents


def _draft(path: Path, contents: str | bytes | None, undo: ExitStack, tidy: ExitStack) -> Path | bytes | None:
    """The new file, written in full beside the old. A device or a pipe can only be given the bytes."""
    if contents is None:
        return None
    if path.exists() and not path.is_file():
        return as_bytes(contents)
    for folder in reversed(path.parents):
        if not folder.is_dir():
            folder.mkdir()
            undo.callback(folder.rmdir)
    draft = _beside(path, tidy)
    try:
        draft.write_bytes(as_bytes(contents))
    except OSError as error:
        raise UnusableInput(f"{path}: {error.strerror}") from error
    with suppress(FileNotFoundError):
        shutil.copymode(path, draft)
    return draft


def _keep_old(path: Path, restore: ExitStack, tidy: ExitStack) -> None:
    if path.is_file():
        copy = shutil.copy2(path, _beside(path, tidy))
        restore.callback(os.replace, copy, path.resolve())
    else:
        restore.callback(path.unlink, missing_ok=True)


def _put(path: Path, draft: Path | bytes | None) -> None:
    if draft is None:
        path.unlink()
    elif isinstance(draft, bytes):
        path.write_bytes(draft)
    else:
        draft.replace(path.resolve())  # a link stays a link


def _beside(path: Path, tidy: ExitStack) -> Path:
    scratch = path.resolve().with_name(f".writing-{uuid.uuid4().hex[:12]}")
    tidy.callback(scratch.unlink, missing_ok=True)
    return scratch
