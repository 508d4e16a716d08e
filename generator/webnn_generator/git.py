"""Asks git about the repository that a spec is in."""

import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from webnn_generator.problems import UnusableInput


@dataclass(frozen=True)
class GitObject:
    id: str
    kind: str
    size: int


def git_object(name: str, folder: Path | None = None) -> GitObject | None:
    """The name goes in on standard input, where it can never be taken for an option."""
    answer = git("cat-file", "--batch-check", folder=folder, given=name + "\n").decode(errors="replace")
    found = re.fullmatch(r"([0-9a-f]+) (blob|tree|commit|tag) (\d+)\n", answer)
    return GitObject(found[1], found[2], int(found[3])) if found else None


def git(*arguments: str, folder: Path | None = None, given: str = "") -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, input=os.fsencode(given), capture_output=True)
    except OSError as error:
        raise UnusableInput(f"git cannot be run: {error.strerror}") from None
    if done.returncode:
        raise UnusableInput(done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: "))
    return done.stdout


def is_stored_with_lf(path: Path) -> bool:
    """Whether git keeps this file with LF, whatever line endings it was checked out with."""
    with suppress(UnusableInput):
        listed = git("--literal-pathspecs", "ls-files", "--eol", "--", path.name, folder=path.parent)
        return listed.startswith(b"i/lf")
    return False
