"""One commit for each of a spec's errata, which `git am` and `git apply` both accept."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import unified_diff
from pathlib import Path
from typing import Any

from webnn_generator.errata.corrections import apply_errata
from webnn_generator.errata.erratum import Erratum
from webnn_generator.errata.targets import Mismatch
from webnn_generator.git import is_stored_with_lf
from webnn_generator.parse.document import parse_document
from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.expressions import Limit
from webnn_generator.syntax.walk import rewrite
from webnn_spec.patching.edits import Edit, corrected_text
from webnn_spec.patching.messages import mail_head
from webnn_spec.patching.words import word_edits

_GIT_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NO_NEWLINE = "\n\\ No newline at end of file\n"


class Series:
    """The spec's own errata and the `editorial` ones. `stale` gives the reason for each that is left out."""

    def __init__(self, spec: Spec, editorial: Iterable[Erratum] = ()) -> None:
        if spec.source is None or spec.is_proposal:
            raise UnusableInput("a patch needs the text of a whole spec: name it as SPEC")
        self._source, self._written = spec.source, spec.written
        errata = [*spec.errata, *editorial]
        self._corrected = apply_errata(spec.written, (e for e in errata if not e.corrects_words))
        self.stale = dict(self._corrected.stale)
        self._words: dict[str, list[Edit]] = {}
        for erratum in (erratum for erratum in errata if erratum.corrects_words):
            try:
                self._words[erratum.id] = word_edits(erratum, spec.source.exact_text, spec.written)
            except Mismatch as reason:
                self.stale[erratum.id] = str(reason)
        self.applied = sorted((e for e in errata if e.id not in self.stale), key=lambda e: e.rating.rank)

    def as_mailbox(self, author: str) -> str:
        """For the folder that holds the file. Empty if no erratum matches."""
        self._refuse_misprint()
        parts, old, done = [], self._source.exact_text, set()
        # git applies a patch to the text that it stores, and under core.autocrlf that has no CR.
        line_end = "\n" if self._source.path and is_stored_with_lf(Path(self._source.path)) else "\r\n"
        for number, erratum in enumerate(self.applied, 1):
            done.add(erratum.id)
            new = self._text_with(done)
            lines = self._diff(*(text.replace("\r\n", line_end) for text in (old, new)))
            parts += [mail_head(erratum, author, number, len(self.applied)), *lines, "\n"]
            old = new
        return "".join(parts)

    def _text_with(self, ids: set[str]) -> str:
        matches = tuple(match for match in self._corrected.matches if match.erratum.id in ids)
        words = [edit for name, edits in self._words.items() if name in ids for edit in edits]
        return corrected_text(self._source.exact_text, self._written, matches, words)

    def _refuse_misprint(self) -> None:
        text = self._text_with({erratum.id for erratum in self._corrected.applied})
        again = parse_document(text, included=dict(self._source.included))
        if _meaning(again) != _meaning(self._corrected.model):
            raise UnusableInput(f"{self._source.name}: these errata cannot be written into the file's markup")

    def _diff(self, old: str, new: str) -> Iterator[str]:
        before, after = (_quoted(f"{side}/{self._source.file_name}") for side in "ab")
        lines = unified_diff(_GIT_LINE.findall(old), _GIT_LINE.findall(new), before, after)
        return (line if line.endswith("\n") else line + _NO_NEWLINE for line in lines)


def _meaning(model: Model) -> object:
    def unlinked(node: Any) -> Any:
        return replace(node, table="") if isinstance(node, Limit) else node

    return model.idl, model.tables, [rewrite(algorithm, unlinked) for algorithm in model.algorithms]


def _quoted(path: str) -> str:
    """As git writes a path with unusual characters."""
    if re.fullmatch(r"[\w./+-]+", path, re.ASCII):
        return path
    return '"' + "".join(f"\\{byte:03o}" for byte in path.encode(errors="surrogateescape")) + '"'
