"""Reads what a SPEC argument names: a file, a folder, a URL, or REV:PATH."""

import codecs
import os
import posixpath
import re
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import islice
from os import PathLike
from pathlib import Path, PurePosixPath
from threading import Thread
from urllib.parse import quote, unquote, urljoin, urlsplit

from webnn_generator.git import git, git_object
from webnn_generator.inputs import note_input
from webnn_generator.problems import MAX_INCLUDES, MAX_SOURCE_BYTES, UnusableInput
from webnn_generator.read.includes import included_paths

SPEC_FILE = "index.bs"
SILENCE_SECONDS = 15.0
DOWNLOAD_SECONDS = 60.0

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_COMMIT_IN_URL = re.compile(r"/([0-9a-f]{40})/")


@dataclass(frozen=True)
class Source:
    """`name` is what messages call it, and `file_name` what the file is called in its own folder.

    `path` is where it lies on disk or, with a `revision`, in the repository. It is empty for a download.
    """

    name: str
    text: str
    file_name: str = SPEC_FILE
    has_byte_order_mark: bool = False
    path: str = ""
    revision: str | None = None
    included: tuple[tuple[str, str], ...] = ()  # each path and its text

    @property
    def exact_text(self) -> str:
        return "\ufeff" * self.has_byte_order_mark + self.text


def path_of(name: str, source: Source | None) -> str:
    """The file that a message names, without the revision that it was read from."""
    return source.path if source and source.name == name and source.path else name


def read_source(spec: str | PathLike[str]) -> Source:
    return with_included(_read(spec))


def with_included(source: Source) -> Source:
    included: dict[str, str] = {}
    with suppress(UnusableInput):  # the parser says what is wrong
        pending = list(included_paths(source.text))
        for path in islice(pending, MAX_INCLUDES):
            if path not in included and (text := _included(source, path)) is not None:
                included[path] = text
                _refuse_oversized(source.name, sum(map(len, included.values())))
                pending += included_paths(text, path)
    return replace(source, included=tuple(included.items()))


def _included(source: Source, path: str) -> str | None:
    """As in Bikeshed, a spec can include only what is in its own folder."""
    if not re.fullmatch(r"\w[\w ./+@-]*", path):
        return None
    with suppress(UnusableInput):
        if not source.path:
            return _download(urljoin(source.name, quote(path))).text
        folder = Path(source.path).parent.resolve()
        is_inside = source.revision is not None or (folder / path).resolve().is_relative_to(folder)
        return found.text if is_inside and (found := read_beside(source, path)) else None
    return None


def _read(spec: str | PathLike[str]) -> Source:
    if path := local_path(spec):
        return _read_file(path)
    name = os.fspath(spec)
    return _download(name) if _URL.match(name) else _read_from_git(name)


def read_beside(source: Source, relative_path: str) -> Source | None:
    """Another file of the same folder and revision. None if there is no such file."""
    if not source.path:
        return None
    if source.revision is None:
        path = Path(source.path).parent / relative_path
        return _read_file(path) if os.path.isfile(path) else None
    name = f"{source.revision}:{posixpath.normpath(PurePosixPath(source.path).parent / relative_path)}"
    return _read_from_git(name) if git_object(name) else None


def local_path(spec: str | PathLike[str]) -> Path | None:
    """The file that SPEC names, or None for a URL or REV:PATH. A file that exists wins over both."""
    if isinstance(spec, str) and (not spec or "\0" in spec):
        raise UnusableInput(f"{spec!r} names no file")
    path = Path(spec)
    if isinstance(spec, str) and re.fullmatch(r"proposal:[\w-]+", spec):
        return _shipped_proposal(spec.partition(":")[2])
    is_elsewhere = isinstance(spec, str) and ":" in spec and not path.is_absolute()
    if is_elsewhere and not os.path.lexists(path):
        return None
    return path / SPEC_FILE if os.path.isdir(path) else path


def _shipped_proposal(name: str) -> Path:
    shipped = {path.stem: path for path in Path(str(files("webnn_generator.spec")), "proposals").glob("*.bs")}
    if name not in shipped:
        raise UnusableInput(f"there is no proposal {name}; the package has {', '.join(sorted(shipped))}")
    return shipped[name]


def commit_of(spec: str) -> str | None:
    """The commit that SPEC comes from: its REV, the one in its URL, or that of an unedited checkout."""
    if path := local_path(spec):
        if not (path.name == SPEC_FILE and path.with_name(".git").exists()):
            return None
        stored = git_object(f"HEAD:{SPEC_FILE}", path.parent)
        is_unedited = (
            stored and stored.id == git("hash-object", SPEC_FILE, folder=path.parent).decode().strip()
        )
        commit = git_object("HEAD", path.parent) if is_unedited else None
    elif _URL.match(spec):
        named = _COMMIT_IN_URL.search(spec)
        return named[1] if named else None
    else:
        revision = spec.partition(":")[0]
        commit = git_object(f"{revision}^{{commit}}") if revision else None
    return commit.id if commit else None


def _read_file(path: Path) -> Source:
    note_input(path)
    try:
        with path.open("rb") as file:
            return replace(_decoded(str(path), path.name, file.read(MAX_SOURCE_BYTES + 1)), path=str(path))
    except OSError as error:
        raise UnusableInput(f"{path}: {error.strerror}") from None


def _download(url: str) -> Source:
    """In a thread, since a server that drips its answer never lets a socket's own timeout come."""
    source: Future[Source] = Future()

    def fetch() -> None:
        try:
            source.set_result(_fetched(url))
        except Exception as error:
            source.set_exception(error)

    Thread(target=fetch, daemon=True).start()
    if not wait([source], DOWNLOAD_SECONDS).done:
        raise UnusableInput(f"{url}: the download took more than {DOWNLOAD_SECONDS:g} s")
    return source.result()


def _fetched(url: str) -> Source:
    # Imported here because they bring in TLS, which is slow to load and absent from a browser.
    from http.client import HTTPException
    from urllib.error import HTTPError, URLError
    from urllib.request import urlopen

    if not url.lower().startswith(("http://", "https://")):
        raise UnusableInput(f"{url}: only http and https URLs can be read")
    data = bytearray()
    try:
        with urlopen(url, timeout=SILENCE_SECONDS) as response:
            _refuse_oversized(url, response.length or 0)
            while chunk := response.read1(2**16):
                data += chunk
                _refuse_oversized(url, len(data))
            if response.length:
                raise UnusableInput(f"{url}: the download broke off after {len(data):,} bytes")
            if data.lstrip()[:14].lower() == b"<!doctype html":
                raise UnusableInput(f"{url}: this is a web page; give the URL of the raw .bs file")
    except UnusableInput:
        raise
    except HTTPError as error:
        error.close()
        raise UnusableInput(f"{url}: the server answers with HTTP status {error.code}") from None
    except (OSError, HTTPException, ValueError) as error:
        cause = error.reason if isinstance(error, URLError) else error
        silence = f"no answer for {SILENCE_SECONDS:g} s"
        reason = (
            silence if isinstance(cause, TimeoutError) else getattr(cause, "strerror", None) or repr(cause)
        )
        raise UnusableInput(f"{url}: the download failed: {reason}") from None
    return _decoded(url, PurePosixPath(unquote(urlsplit(url).path)).name or SPEC_FILE, bytes(data))


def _read_from_git(name: str) -> Source:
    revision, _, path = name.partition(":")
    note_input(path)  # the checked-out form of the same file
    try:
        found = git_object(name)
        if found and found.kind == "tree":
            path = str(PurePosixPath(path, SPEC_FILE))
            found = git_object(f"{found.id}:{SPEC_FILE}")
        if found is None or found.kind != "blob":
            is_known = not revision or git_object(revision)
            raise UnusableInput(f"that revision has no file {path}" if is_known else _unknown(revision))
    except UnusableInput as error:
        raise UnusableInput(f"{name}: there is no such file, and as REV:PATH: {error}") from None
    _refuse_oversized(name, found.size)
    source = _decoded(name, PurePosixPath(path).name, git("cat-file", "blob", found.id))
    is_relative = name.partition(":")[2].partition("/")[0] in (".", "..")
    folder = os.fsdecode(git("rev-parse", "--show-prefix")).removesuffix("\n") if is_relative else ""
    return replace(source, path=posixpath.normpath(folder + path), revision=revision)


def _unknown(revision: str) -> str:
    if git_object(f"origin/{revision}"):
        return f"git knows no such revision, but knows origin/{revision}"
    if git("rev-parse", "--is-shallow-repository").strip() == b"true":
        return (
            "git knows no such revision, and this checkout is shallow: fetch that branch, or run "
            "`git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"
        )
    return "git knows no such revision"


def _refuse_oversized(name: str, size: int) -> None:
    if size > MAX_SOURCE_BYTES:
        raise UnusableInput(f"{name}: the file is larger than the limit of {MAX_SOURCE_BYTES // 2**20} MiB")


def _decoded(name: str, file_name: str, data: bytes) -> Source:
    _refuse_oversized(name, len(data))
    try:
        return Source(name, data.decode("utf-8-sig"), file_name, data.startswith(codecs.BOM_UTF8))
    except UnicodeDecodeError as error:
        raise UnusableInput(f"{name}: the file is not UTF-8 text (byte {error.start})") from None
