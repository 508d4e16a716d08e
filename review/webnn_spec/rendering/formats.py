"""The formats of a document, by the names that `--format` takes."""

from webnn_spec.rendering.document import Document
from webnn_spec.rendering.github import as_annotations
from webnn_spec.rendering.markdown import as_markdown
from webnn_spec.rendering.text import as_text

_FORMATS = {"text": as_text, "markdown": as_markdown, "github": as_annotations}


def render(document: Document, format_: str) -> str:
    return _FORMATS[format_](document)
