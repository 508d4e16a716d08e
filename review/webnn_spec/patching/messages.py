"""The message of one commit in a series of errata."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress

from webnn_generator.errata.erratum import Erratum
from webnn_generator.git import git
from webnn_generator.problems import UnusableInput

_WIDTH = 72
# git takes such a line for the start of a patch, unless it is indented.
_PATCH_START = re.compile(r"^(?=---|diff -|Index: |From )", re.MULTILINE)
_NOBODY = "webnn-spec <webnn-spec@invalid>"


def author() -> str:
    """Who git would commit as, since they will send the series."""
    with suppress(UnusableInput):
        identity = git("var", "GIT_AUTHOR_IDENT").decode()
        return identity.rpartition(">")[0] + ">"
    return _NOBODY


def subject(erratum: Erratum) -> str:
    """With the kind of change, as the group's guidelines name them."""
    return f"{'Bugfix' if erratum.rating.severity.is_normative else 'Editorial'}: {erratum.title}"


def mail_head(erratum: Erratum, sender: str, number: int, total: int) -> str:
    lines = [
        f"From {'0' * 40} Mon Sep 17 00:00:00 2001",  # the fixed line by which git knows a patch
        f"From: {sender}",
        f"Subject: [PATCH {number}/{total}] {subject(erratum)}",
        "Content-Type: text/plain; charset=UTF-8",
        *(f"\n{_PATCH_START.sub(' ', paragraph)}" for paragraph in _paragraphs(erratum)),
        "---",
    ]
    return "\n".join(lines) + "\n"


def _paragraphs(erratum: Erratum) -> Iterator[str]:
    yield textwrap.fill(erratum.reason, _WIDTH)
    if erratum.to_discuss:
        yield textwrap.fill(f"Needs discussion: {erratum.to_discuss}", _WIDTH)
    if erratum.upstream:
        yield f"See {', '.join(f'#{number}' for number in erratum.upstream)}."
