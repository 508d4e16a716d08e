"""A spec's errata as a patch that `git apply` accepts."""

import re
import textwrap
from dataclasses import replace
from difflib import unified_diff
from typing import Any

from webnn_generator.parse.document import parse_document
from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.expressions import Limit
from webnn_generator.syntax.walk import rewrite
from webnn_spec.patching.edits import corrected_text

_GIT_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NO_NEWLINE = "\n\\ No newline at end of file\n"


def errata_patch(spec: Spec) -> str:
    """The reasons, then a unified diff for the folder that holds the file. Empty if no erratum matches."""
    if spec.source is None or spec.is_proposal:
        raise UnusableInput("a patch needs the text of a whole spec: name it as SPEC")
    if not spec.corrected.applied:
        return ""
    old = spec.source.exact_text
    new = corrected_text(old, spec.written, spec.corrected.matches)
    if _meaning(parse_document(new)) != _meaning(spec.corrected.model):
        raise UnusableInput(f"{spec.source.name}: these errata cannot be written into the file's markup")
    before, after = (_quoted(f"{side}/{spec.source.file_name}") for side in "ab")
    lines = unified_diff(_GIT_LINE.findall(old), _GIT_LINE.findall(new), before, after)
    reasons = (
        textwrap.fill(f"* {erratum.id}: {erratum.reason}", 100, subsequent_indent="  ") + "\n"
        for erratum in spec.corrected.applied
    )
    return "".join([*reasons, "\n", *(line if line.endswith("\n") else line + _NO_NEWLINE for line in lines)])


def _meaning(model: Model) -> object:
    def unlinked(node: Any) -> Any:
        return replace(node, table="") if isinstance(node, Limit) else node

    return model.idl, model.tables, [rewrite(algorithm, unlinked) for algorithm in model.algorithms]


def _quoted(path: str) -> str:
    """As git writes a path with unusual characters."""
    if re.fullmatch(r"[\w./+-]+", path, re.ASCII):
        return path
    return '"' + "".join(f"\\{byte:03o}" for byte in path.encode(errors="surrogateescape")) + '"'
