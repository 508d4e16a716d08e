"""A folder of our output. Its manifest tells the files that we wrote, and that nobody has edited since."""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable, Collection, Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import mkdtemp

from webnn_generator.problems import UnusableInput
from webnn_spec.writing import Write, as_bytes, refuse_input, write_all

MANIFEST = "manifest.json"
_HEAD = {"writer": "webnn-spec", "format": 2}
_UNKNOWN = "unknown"  # format 1 has no digests

Files = Mapping[str, str | bytes]
# For each file, the digests of what we may have left in it.
Listed = dict[str, list[str]]


def write_folder(folder: Path, files: Files, *, replaces: Callable[[str], bool] = lambda _: True) -> None:
    """`replaces` tells the files of an earlier run that are out of date unless they are written again."""
    write_all(folder_writes(folder, files, replaces))


def folder_writes(
    folder: Path, files: Files, replaces: Callable[[str], bool] = lambda _: True
) -> list[Write]:
    listed = _listed(folder)
    wanted = {name: [_digest(contents)] for name, contents in files.items()}
    # Without a digest, only its kind says that a file is from this command.
    kinds = {PurePosixPath(name).suffix for name in files}
    gone = [
        name
        for name, digests in listed.items()
        if name not in files and replaces(name) and (_UNKNOWN not in digests or Path(name).suffix in kinds)
    ]
    changed = _changed(folder, files)
    _require_ours(folder, [*changed, *gone], listed)
    _keep_copies(folder, [name for name in (*changed, *gone) if _UNKNOWN in listed.get(name, ())])
    # Should the process be killed half way, this manifest still knows both forms of each file.
    meanwhile = listed | {name: [*listed.get(name, ()), *wanted[name]] for name in files}
    final = _manifest({name: digests for name, digests in listed.items() if name not in gone} | wanted)
    if not (changed or gone) and _digest_at(folder / MANIFEST) == _digest(final):
        return []
    return [
        (folder / MANIFEST, _manifest(meanwhile)),
        *((folder / name, files.get(name)) for name in (*changed, *gone)),
        (folder / MANIFEST, final),
    ]


def stale_files(folder: Path, files: Files) -> list[str]:
    """The files that `write_folder` would add, change or remove."""
    return sorted([*_changed(folder, files), *(name for name in _listed(folder) if name not in files)])


def _changed(folder: Path, files: Files) -> list[str]:
    return [name for name, contents in files.items() if _digest_at(folder / name) != _digest(contents)]


def require_folder(folder: Path, replaces: Callable[[str], bool] = lambda _: True) -> None:
    """Refuses before the work what would be refused after it."""
    if folder.exists() and not folder.is_dir():
        raise UnusableInput(f"{folder} is not a folder")
    listed = _listed(folder)
    _require_ours(folder, list(filter(replaces, listed)), listed)


def _require_ours(folder: Path, names: Collection[str], listed: Listed) -> None:
    for name in (name for name in names if os.path.lexists(folder / name)):
        refuse_input(folder / name)
        if name not in listed:
            raise UnusableInput(f"{folder / name} is in the way, and webnn-spec did not write it")
        if not {_UNKNOWN, _digest_at(folder / name)} & {*listed[name]}:
            raise UnusableInput(
                f"{folder / name} was edited after webnn-spec wrote it; move or delete it, and run again"
            )


def _manifest(listed: Listed) -> str:
    digests = {name: " ".join(dict.fromkeys(listed[name])) for name in sorted(listed)}
    return json.dumps(_HEAD | {"files": digests}, indent=1) + "\n"


def _listed(folder: Path) -> Listed:
    path = folder / MANIFEST
    try:
        text = path.read_text("utf-8-sig")
        stored = json.loads(text)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, RecursionError) as error:
        raise UnusableInput(
            f"{path} is not JSON, as after a merge conflict ({error}). Delete the files that webnn-spec "
            "wrote, with this one, and run again"
        ) from None
    match stored:
        case {"writer": "webnn-spec", "format": 2, "files": dict(digests)}:
            listed = {name: str(digest).split() for name, digest in digests.items()}
        case {"writer": "webnn-spec"}:
            raise UnusableInput(f"{path} is from a later version of webnn-spec")
        case {"files": list(names)} if text == _in_format_1(names):
            listed = {name: [_UNKNOWN] for name in names}
        case _:
            raise UnusableInput(f"{path} is in the way, and webnn-spec did not write it")
    return {name: known for name, known in listed.items() if _is_inside(name) and (folder / name).is_file()}


def _in_format_1(names: list[object]) -> str:
    """It does not name its writer, so it is known by its exact layout."""
    return json.dumps({"files": sorted(map(str, names))}, indent=1) + "\n"


def _keep_copies(folder: Path, names: list[str]) -> None:
    """Of the files that may have been edited, for all that a manifest of format 1 can tell."""
    if names:
        from platformdirs import user_cache_path

        cache = user_cache_path("webnn-spec", appauthor=False, ensure_exists=True)
        copies = Path(mkdtemp(prefix="replaced-", dir=cache))
        for name in names:
            (copies / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(folder / name, copies / name)
        print(f"note: the files that an older version wrote are copied to {copies}", file=sys.stderr)


def _is_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # it knows both separators
    return not path.anchor and ".." not in path.parts


def _digest(contents: str | bytes) -> str:
    """Git may have changed the line endings."""
    return hashlib.sha256(as_bytes(contents).replace(b"\r\n", b"\n")).hexdigest()[:16]


def _digest_at(path: Path) -> str:
    return _digest(path.read_bytes()) if path.is_file() else ""
