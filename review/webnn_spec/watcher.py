"""Answers again each time that a spec is saved."""

import gc
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from threading import Event

from webnn_generator.problems import MAX_SOURCE_BYTES, UnusableInput
from webnn_generator.sources import local_path
from webnn_spec.rendering.terminal import note

_LOOK_EVERY_MS = 500


def watch(
    spec: str | None, answer: Callable[[], int], also: Iterable[str | None] = (), stop: Event | None = None
) -> int:
    """Calls `answer` now, and whenever SPEC or a file in `also` has new content, until Ctrl-C or `stop`.

    Unusable input is reported and waited out: a save in mid-edit is often broken.
    """
    import watchfiles

    path = local_path(spec) if spec is not None else None
    if path is None:
        raise UnusableInput("--watch needs a SPEC that is a file or a folder")
    if not path.is_file():
        raise UnusableInput(f"{path}: there is no such file to watch")
    paths = [path, *(Path(name) for name in also if name)]
    # Folders are watched, not files, because many editors save by renaming a new file over the old.
    folders = {file.resolve().parent for file in paths if file.is_file()}
    events = watchfiles.watch(
        *folders,
        watch_filter=None,
        recursive=False,
        debounce=_LOOK_EVERY_MS,
        rust_timeout=_LOOK_EVERY_MS,
        yield_on_timeout=True,
        stop_event=stop,
    )
    answered, status = None, 0
    while True:
        if (contents := [_content(file) for file in paths]) != answered:
            answered, status = contents, _answer_once(answer)
            print(f"watching {path} (Ctrl-C ends)", file=sys.stderr, flush=True)
            # Left to itself, the collector would hold up a later answer for seconds.
            gc.collect(0)
        elif gc.get_count()[1]:  # a quiet moment, the first since that answer
            gc.collect()
        if next(events, None) is None:
            return status


def _answer_once(answer: Callable[[], int]) -> int:
    try:
        return answer()
    except UnusableInput as error:
        note(str(error), "webnn-spec")
        return 2
    finally:
        sys.stdout.flush()


def _content(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return file.read(MAX_SOURCE_BYTES + 1)
    except OSError:
        return None
