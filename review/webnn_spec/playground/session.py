"""The Python side of the page. It runs in Pyodide, and takes and gives JSON."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from importlib.resources import files

from webnn_generator.errata.erratum import listed_errata
from webnn_generator.problems import UnusableInput
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec
from webnn_generator.syntax.span import Span
from webnn_spec.analysis.errata import settled
from webnn_spec.engine.reference import Reference, compile_spec
from webnn_spec.playground import views
from webnn_spec.playground.document import PROPOSAL, BrokenSection, Document
from webnn_spec.playground.problems import lapsed_errata, problems
from webnn_spec.playground.views import Json
from webnn_spec.playground.watcher import Watcher
from webnn_spec.search.haste import searching_with

EXAMPLE_KERNELS = str(files("webnn_generator.spec").joinpath("proposals/space_to_depth.py"))
_BRIEF = 0.05  # of a search's budget
_LINE = re.compile(r"(?: on )?\bline (\d+)(?:: )?")

_pin = cache(open_spec)


class _Draft:
    """The spec with one set of edits and errata."""

    def __init__(self, document: Document, switched_off: Sequence[str]) -> None:
        self.document = document
        self.spec = settled(document.spec(e for e in listed_errata() if e.id not in switched_off))
        self._references: dict[str | None, Reference] = {}

    def reference(self, operator: str | None) -> Reference:
        """With an `operator`, the others are left out."""
        if operator not in self._references:
            only = [operator] if operator else None
            self._references[operator] = compile_spec(
                self.spec, instrumented=True, kernels=EXAMPLE_KERNELS, operators=only
            )
        return self._references[operator]


class Session:
    """`built_in` is the site's own document, and `model` its model, both as JSON."""

    def __init__(self, built_in: str, model: str, progress: Callable[[int, int, str], None]) -> None:
        stored: Json = json.loads(built_in)
        self._outline = stored
        self._built_in = Document(
            stored["name"], dict(stored["sections"]), stored["isPrinted"], stored["newline"]
        )
        self._built_in.remember(model)
        self._progress = progress
        self.open(None)

    def handle(self, method: str, arguments: str) -> str:
        try:
            return json.dumps({"value": getattr(self, method)(**json.loads(arguments))})
        except UnusableInput as error:
            return json.dumps({"refusal": str(error)})

    def open(self, source: Mapping[str, str] | None) -> Json:
        """Makes another file, or the built-in one, the text that edits apply to."""
        base, described = self._built_in, self._outline
        if source:
            base = Document.of(Source(source["name"], source["text"], source["name"]))
            described = views.outline(base)
        self._base = base
        self._state: object = None
        self._is_revision = bool(source or described["changed"] or described["gone"])
        return described

    def edit(self, edits: Mapping[str, str], off: Sequence[str]) -> Json:
        """`broken` says why there is nothing to run. The other `problems` only stop a run that meets them."""
        document = self._base.edited(edits)
        if self._state != (edits, off):
            try:
                self._draft = _Draft(document, off)
                self._draft.spec.resolved  # noqa: B018  (what it refuses is refused here)
            except UnusableInput as error:
                self._state = None
                return {"broken": _placed(document, error)}
            self._state = edits, off
        spec = self._draft.spec
        return {
            "entries": views.entries(document, spec.written),
            "problems": problems(document, spec),
            "lapsed": list(lapsed_errata(document, spec)),
            "revision": views.revision(document) if self._is_revision else None,
        }

    def view(self, section: str) -> Json:
        return views.section_view(self._draft.document, self._draft.spec, section)

    def hover(self, section: str, line: int, column: int) -> Json | None:
        """`column` is in code points."""
        from webnn_spec.editing.hovers import hover_at
        from webnn_spec.editing.names import Place

        place = Place(
            self._draft.spec, self._draft.document.line_of(section, line), column, section == PROPOSAL
        )
        return asdict(hover) if (hover := hover_at(place)) else None

    def example(self, operator: str) -> str | None:
        from webnn_spec.playground.examples import call_code, example_case

        reference = self._draft.reference(operator)
        case = (
            example_case(reference, operator, may_fail=True) if operator in reference.api.operators else None
        )
        return call_code(case) if case else None

    def start_run(self, operator: str | None = None) -> Callable[[str, int | None], str]:
        """The transport for one run of the user's code. `operator` is given if it calls no other."""
        self._watcher = Watcher(self._draft.reference(operator), self._draft.document)
        return self._watcher.watched_exchange

    def end_run(self, thrown: str | None) -> Json:
        return self._watcher.summary(thrown)

    def trace(self, call: int) -> list[Json]:
        return self._watcher.trace(call)

    def check(self, entry: str) -> Json:
        from webnn_spec.playground.review import findings

        return findings(self._draft.document, self._draft.spec, entry, EXAMPLE_KERNELS)

    def diff(self, briefly: str | None = None) -> Json:
        """Of all operations, or `briefly` of one."""
        from webnn_spec.playground.review import changes

        draft, only = self._draft, [briefly] if briefly else []
        with searching_with(_BRIEF if briefly else 1):
            pin = (draft.spec.listed.printed_pin or _pin)()
            return changes(draft.document, pin, draft.spec, only, EXAMPLE_KERNELS, self._progress)

    def load_parser(self) -> None:
        """Only an edit needs it."""
        from webnn_generator.parse.clauses import parse_clause

        parse_clause("Return |result|.")


def _placed(document: Document, error: UnusableInput) -> Json:
    """A message names its line in the whole file, and the editor shows one section."""
    line = _LINE.search(str(error))
    if line is None:
        return {"message": str(error)}
    in_proposal = isinstance(error, BrokenSection) and error.in_proposal
    place = document.place(Span(int(line[1]), int(line[1]), 0, in_proposal))
    return {"message": _LINE.sub("", str(error), count=1), **place}
