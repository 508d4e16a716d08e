"""A pull request is checked out as a merge with its base, but GitHub annotates the lines of its head."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from webnn_generator.git import git, git_object
from webnn_generator.problems import UnusableInput
from webnn_generator.sources import Source

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
# The first line and the number of lines in the head, and the same in the merge.
Hunk = tuple[int, int, int, int]


def head_lines(source: Source) -> Callable[[int], int]:
    """Gives, for a line of the source, the same line in the pull request's head."""
    hunks: list[Hunk] = []
    with suppress(UnusableInput):  # it is in no repository
        hunks = _hunks(source)
    return partial(_head_line, hunks)


def _hunks(source: Source) -> list[Hunk]:
    if not source.path or os.environ.get("GITHUB_EVENT_NAME", "pull_request") != "pull_request":
        return []
    path, revision = Path(source.path), source.revision or "HEAD"
    folder = None if source.revision else path.parent
    merge, head = git_object(f"{revision}^0", folder), git_object(f"{revision}^2", folder)
    # A workflow may have checked out the head itself, and that may be a merge too.
    if not (merge and head) or os.environ.get("GITHUB_SHA", merge.id) != merge.id:
        return []
    sides = [head.id, merge.id] if source.revision else [head.id]
    name = f":(top,literal){source.path}" if source.revision else f":(literal){path.name}"
    options = [
        "--unified=0",
        "--inter-hunk-context=0",
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--text",
    ]
    found = _HUNK.findall(git("diff", *options, *sides, "--", name, folder=folder))
    return [(int(a), int(b or 1), int(c), int(d or 1)) for a, b, c, d in found]


def _head_line(hunks: list[Hunk], line: int) -> int:
    """A line that only the base has brought gets the nearest one. An empty range names the line before it."""
    shift = 0
    for head, in_head, merged, in_merge in hunks:
        if line < merged + (not in_merge):
            break
        if line < merged + in_merge:
            return max(1, head + min(line - merged, max(0, in_head - 1)))
        shift += in_head - in_merge
    return line + shift
