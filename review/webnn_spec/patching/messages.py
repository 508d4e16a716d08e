"""The message of one commit in a series of errata."""

import subprocess
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress

from webnn_generator.errata.erratum import Erratum
from webnn_spec.analysis.evidence import erratum_sentence
from webnn_spec.rendering.javascript import as_javascript

_WIDTH = 72
_NOBODY = "webnn-spec <webnn-spec@invalid>"


def author() -> str:
    """Who git would commit as, since they will send the series."""
    with suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "var", "GIT_AUTHOR_IDENT"]
        identity = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
        return identity.rpartition(">")[0] + ">"
    return _NOBODY


def mail_head(errata: Sequence[Erratum], sender: str, number: int, total: int) -> str:
    rating = errata[0].rating
    kind = "Normative" if rating.severity.is_normative else "Editorial"
    worst_first = sorted(errata, key=lambda erratum: erratum.rating.rank)
    lines = [
        f"From {'0' * 40} Mon Sep 17 00:00:00 2001",  # the fixed line by which git knows a patch
        f"From: {sender}",
        f"Subject: [PATCH {number}/{total}] {kind}: {rating.theme.heading}",
        "Content-Type: text/plain; charset=UTF-8",
        *(f"\n{paragraph}" for erratum in worst_first for paragraph in _paragraphs(erratum)),
        "---",
    ]
    return "\n".join(lines) + "\n"


def _paragraphs(erratum: Erratum) -> Iterator[str]:
    """All is indented, so that git takes no line for the start of a patch."""
    severity = f" ({erratum.rating.severity})" if erratum.rating.severity.is_normative else ""
    yield textwrap.fill(f"* {erratum.id}{severity}: {erratum.reason}", _WIDTH, subsequent_indent="  ")
    if erratum.witness:
        yield "  The comments say what the corrected text gives:"
        yield textwrap.indent(as_javascript(erratum.witness), "      ")
    if erratum.witness or severity:
        yield textwrap.fill(erratum_sentence(erratum.id), _WIDTH, initial_indent="  ", subsequent_indent="  ")
