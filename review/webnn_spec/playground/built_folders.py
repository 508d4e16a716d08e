"""Folders in the user's cache that are built once for the files that they are made from."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

_KEPT_SECONDS = 30 * 24 * 60 * 60


def cached_folder(name: str, sources: Iterable[Path], build: Callable[[Path], None]) -> Path:
    """`build` fills an empty folder. If it fails or is interrupted, nothing is kept."""
    digest = hashlib.sha256()
    for source in sources:
        digest.update(hashlib.sha256(source.name.encode() + b"\0" + source.read_bytes()).digest())
    cache = user_cache_path("webnn-spec", appauthor=False, ensure_exists=True) / "playground"
    folder = cache / f"{name}-{digest.hexdigest()[:16]}"
    if not folder.is_dir():
        cache.mkdir(exist_ok=True)
        _remove_unused(cache)
        with TemporaryDirectory(dir=cache, prefix="building-") as scratch:
            draft = Path(scratch, name)
            draft.mkdir()
            build(draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():  # else another process has built the same
                    raise
    folder.touch()
    return folder


def _remove_unused(cache: Path) -> None:
    for folder in cache.iterdir():
        if folder.stat().st_mtime < time.time() - _KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
