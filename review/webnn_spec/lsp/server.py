"""Answers an editor over the Language Server Protocol."""

import asyncio
import gc
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from threading import Event
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from webnn_generator.problems import UnusableInput
from webnn_generator.syntax.span import Span
from webnn_spec.analysis.regions import Region
from webnn_spec.check.report import Report
from webnn_spec.editing.fixes import fixes_at
from webnn_spec.editing.hovers import hover_at
from webnn_spec.editing.names import Place, completions, definition_at
from webnn_spec.lsp.diagnostics import SOURCE, Text, diagnostics, refusal
from webnn_spec.lsp.files import KernelsFor, OpenFile
from webnn_spec.rendering.markdown import escape, fenced

# Follows each set of diagnostics, and says whether more will come for that version.
CHECKED = "$/webnn-spec/checked"
_PAUSE_SECONDS = 0.01  # so that keystrokes which have queued up are read as one
_IDLE_SECONDS = 2
_MOST_UNTIDY_ANSWERS = 25  # each leaves about a megabyte
_KINDS = {
    "variable": lsp.CompletionItemKind.Variable,
    "term": lsp.CompletionItemKind.Function,
    "link": lsp.CompletionItemKind.Field,
}

_log = logging.getLogger(__name__)


@dataclass
class _Document:
    """`read` is done once the static rules have seen the latest text, which `is_readable` or not."""

    file: OpenFile
    is_readable: bool = False
    read: asyncio.Event = field(default_factory=asyncio.Event)
    is_outdated: Event = field(default_factory=Event)


class Server(LanguageServer):
    def __init__(self, kernels_for: KernelsFor) -> None:
        super().__init__(SOURCE, version("webnn-spec"))
        self._kernels_for = kernels_for
        self._documents: dict[str, _Document] = {}
        self._untidy_answers = 0
        self._tasks: set[asyncio.Task[None]] = set()
        triggers = lsp.CompletionOptions(trigger_characters=["|", "=", "{", "/"])
        features: list[tuple[str, Any, Callable[..., Any]]] = [
            (lsp.TEXT_DOCUMENT_DID_OPEN, None, self._changed),
            (lsp.TEXT_DOCUMENT_DID_CHANGE, None, self._changed),
            (lsp.TEXT_DOCUMENT_DID_SAVE, None, self._saved),
            (lsp.TEXT_DOCUMENT_DID_CLOSE, None, self._closed),
            (lsp.TEXT_DOCUMENT_HOVER, None, self._hover),
            (lsp.TEXT_DOCUMENT_COMPLETION, triggers, self._completion),
            (lsp.TEXT_DOCUMENT_DEFINITION, None, self._definition),
            (lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, None, self._outline),
            (
                lsp.TEXT_DOCUMENT_CODE_ACTION,
                lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]),
                self._fixes,
            ),
        ]
        for method, options, handler in features:
            self.feature(method, options)(
                partial(handler)
            )  # pygls marks a handler, which a method does not allow

    def serve(self) -> None:
        """On copies of standard input and output, so that no kernel or worker can disturb the protocol."""
        requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        try:
            self.start_io(requests, replies)
        finally:
            for document in self._documents.values():
                document.is_outdated.set()

    def _changed(self, params: Any) -> None:
        uri = params.text_document.uri
        if earlier := self._documents.get(uri):
            earlier.is_outdated.set()
            earlier.read.set()
        path = Path(self.workspace.get_text_document(uri).path)
        self._documents[uri] = _Document(earlier.file if earlier else OpenFile(path, self._kernels_for))
        self._tasks.add(task := asyncio.create_task(self._review(uri, self._documents[uri])))
        task.add_done_callback(self._tasks.discard)

    def _saved(self, params: lsp.DidSaveTextDocumentParams) -> None:
        """A commit or a change of branch may have given it another base."""
        if document := self._documents.get(params.text_document.uri):
            document.file.find_base()
            self._changed(params)

    def _closed(self, params: lsp.DidCloseTextDocumentParams) -> None:
        if document := self._documents.pop(params.text_document.uri, None):
            document.is_outdated.set()
            document.read.set()
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))

    async def _review(self, uri: str, document: _Document) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        if document.is_outdated.is_set():
            return
        written, text = self.workspace.get_text_document(uri), self._text(uri)
        number, source = written.version, written.source

        def publish(found: list[lsp.Diagnostic], *, is_final: bool = True) -> None:
            if not document.is_outdated.is_set():
                self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found, number))
                self.protocol.notify(CHECKED, {"uri": uri, "version": number, "isFinal": is_final})

        found: list[lsp.Diagnostic] = []
        try:
            publish(found := diagnostics(document.file.read(source), text), is_final=False)
            document.is_readable = True
            document.read.set()
            await asyncio.sleep(_PAUSE_SECONDS)
            if not document.is_outdated.is_set():
                report = await asyncio.to_thread(document.file.start_check(), document.is_outdated)
                if report and not document.is_outdated.is_set():
                    document.file.keep(report)
                    publish(diagnostics(report, text))
        except UnusableInput as error:
            publish([*found, refusal(str(error).removeprefix(f"{document.file.path}: "), "unreadable", text)])
        except Exception as error:
            _log.exception("no answer")
            publish(
                [*found, refusal(f"no answer, which says nothing of the spec: {error!r}", "no-answer", text)]
            )
        finally:
            document.read.set()
        await self._tidy(document)

    async def _tidy(self, document: _Document) -> None:
        """Left to itself, the collector would hold up an answer. It waits for a pause, but not for ever."""
        gc.collect(0)
        self._untidy_answers += 1
        if self._untidy_answers < _MOST_UNTIDY_ANSWERS:
            await asyncio.sleep(_IDLE_SECONDS)
            if document.is_outdated.is_set():
                return
        self._untidy_answers = 0
        gc.collect()

    def _text(self, uri: str) -> Text:
        lines = re.split(r"\r\n?|\n", self.workspace.get_text_document(uri).source)
        return Text(uri, lines, self.workspace.position_codec)

    async def _report(self, uri: str, *, may_be_stale: bool = False) -> Report | None:
        """Once the latest text has been read."""
        while (document := self._documents.get(uri)) and not document.read.is_set():
            await document.read.wait()
        return document.file.report if document and (document.is_readable or may_be_stale) else None

    async def _place(self, params: Any, *, may_be_stale: bool = False) -> tuple[Place, Text] | None:
        if (report := await self._report(params.text_document.uri, may_be_stale=may_be_stale)) is None:
            return None
        text = self._text(params.text_document.uri)
        at = text.codec.position_from_client_units([f"{line}\n" for line in text.lines], params.position)
        return Place(report.spec, at.line + 1, at.character, report.spec.is_proposal), text

    async def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        if not ((found := await self._place(params)) and (hover := hover_at(found[0]))):
            return None
        parts = [*map(escape, hover.paragraphs), *[fenced(hover.python, "python")] * bool(hover.python)]
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n".join(parts)))

    async def _completion(self, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        if (found := await self._place(params, may_be_stale=True)) is None:
            return []
        place, text = found
        return [
            lsp.CompletionItem(
                one.label,
                kind=_KINDS[one.kind],
                filter_text=one.markup,
                text_edit=lsp.TextEdit(
                    text.range_of(Region(place.line, one.start, place.line, one.end)), one.markup
                ),
            )
            for one in completions(place, text.lines[place.line - 1])
        ]

    async def _definition(self, params: lsp.DefinitionParams) -> lsp.Location | None:
        if not ((found := await self._place(params)) and (region := definition_at(found[0]))):
            return None
        return lsp.Location(params.text_document.uri, found[1].range_of(region))

    async def _outline(self, params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
        """Each section, with its IDL definitions and its algorithms."""
        if (report := await self._report(params.text_document.uri)) is None:
            return []
        model, text = report.spec.written, self._text(params.text_document.uri)

        def symbols(
            named: Iterable[tuple[str, lsp.SymbolKind, Span]],
        ) -> Iterator[tuple[Span, lsp.DocumentSymbol]]:
            for name, kind, span in sorted(named, key=lambda item: item[2].line):
                if span.in_proposal == report.spec.is_proposal:
                    last = min(max(span.end_line, span.line), len(text.lines))
                    whole = text.range_of(Region(span.line, 0, last, len(text.lines[last - 1])))
                    yield (
                        span,
                        lsp.DocumentSymbol(
                            name, kind, whole, lsp.Range(whole.start, whole.start), children=[]
                        ),
                    )

        sections = {
            model.section_at(span): symbol
            for span, symbol in symbols(
                (s.title or s.id, lsp.SymbolKind.Namespace, s.span) for s in model.sections
            )
        }
        outline = list(sections.values())
        parts = [(d.name, lsp.SymbolKind.Struct, d.span) for block in model.idl for d in block.definitions]
        for span, symbol in symbols(
            [*parts, *((a.name, lsp.SymbolKind.Function, a.span) for a in model.algorithms)]
        ):
            if section := sections.get(model.section_at(span)):
                section.children = [*(section.children or ()), symbol]
            else:
                outline.append(symbol)
        return outline

    async def _fixes(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        uri, asked = params.text_document.uri, params.range
        if (report := await self._report(uri)) is None:
            return []
        lines = Span(asked.start.line + 1, asked.end.line + 1, 0, report.spec.is_proposal)
        text, newline = (
            self._text(uri),
            "\r\n" if "\r\n" in self.workspace.get_text_document(uri).source else "\n",
        )
        return [
            lsp.CodeAction(
                fix.title,
                lsp.CodeActionKind.QuickFix,
                params.context.diagnostics,
                edit=lsp.WorkspaceEdit(
                    {uri: [lsp.TextEdit(text.range_of(fix.region), fix.text.replace("\n", newline))]}
                ),
            )
            for fix in fixes_at(report.spec, report.findings, lines)
        ]
