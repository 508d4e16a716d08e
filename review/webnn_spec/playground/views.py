"""What the page shows of a spec: the things to pick from, and one section beside its Python."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from webnn_generator.errata.erratum import listed_errata
from webnn_generator.errata.targets import Match, Mismatch, match_erratum
from webnn_generator.python.functions import listing
from webnn_generator.python.layout import Layout
from webnn_generator.specs import Spec
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.idl_index import BUILDER
from webnn_spec.engine.reference import core_of
from webnn_spec.playground.document import Document
from webnn_spec.playground.revision import differences

Json = dict[str, Any]


def is_operator(algorithm: Algorithm, model: Model) -> bool:
    return (algorithm.kind, algorithm.scope) == (
        "method",
        BUILDER,
    ) and algorithm.title in model.index.operators


def entry_name(algorithm: Algorithm, model: Model) -> str:
    """What the picker and links call an algorithm. Only an operator goes by an operator's name."""
    if is_operator(algorithm, model):
        return algorithm.title
    return f"{algorithm.name} (helper)" if algorithm.name in model.index.operators else algorithm.name


def entries(document: Document, model: Model) -> list[Json]:
    listed = []
    for algorithm in model.algorithms:
        kind = (
            "operator"
            if is_operator(algorithm, model)
            else "helper"
            if algorithm.kind == "helper"
            else "member"
        )
        listed.append({"name": entry_name(algorithm, model), "kind": kind, **document.place(algorithm.span)})
    return listed


def outline(document: Document) -> Json:
    return {
        "name": document.name,
        "isPrinted": document.is_printed,
        "sections": list(document.sections.items()),
        "entries": entries(document, document.written),
        "newline": document.newline,
        **revision(document),
    }


def revision(document: Document) -> Json:
    differing = list(differences(document))
    return {
        "changed": [part for part in differing if "section" in part],
        "gone": [part for part in differing if "section" not in part],
    }


def section_view(document: Document, spec: Spec, section: str) -> Json:
    """Each link ties lines of the source to lines of the Python, for a heading or for a step."""
    python: list[str] = []
    links: list[Json] = []
    model = spec.corrected.model
    shown = [found for found in model.algorithms if document.place(found.span)["section"] == section]
    # Lowering all the other operators would take longer than the first run.
    core = core_of(spec, [found.title for found in shown])
    layout = Layout(core if all(found.name in core.functions for found in shown) else spec.core)
    for algorithm in shown:
        place = document.place(algorithm.span)
        python += [""] * bool(python)
        lines = list(enumerate(listing(layout, algorithm.name), len(python) + 1))
        python += [line.code for _, line in lines]
        steps = [(step, document.place(step.span)) for step in algorithm.all_steps()]
        heading = place | {"endLine": steps[0][1]["line"] - 1 if steps else place["endLine"]}
        links.append({"algorithm": algorithm.name, "step": "", **heading, "python": [lines[0][0]]})
        for step, step_place in steps:
            own = [number for number, line in lines if line.step == step.number]
            link = {"algorithm": algorithm.name, "step": step.number, "erratum": step.erratum}
            links.append({**link, **step_place, "python": own})
    corrections = [_correction(document, match) for match in _matches(spec)]
    return {
        "section": section,
        "python": "\n".join(python),
        "links": links,
        "corrections": [correction for correction in corrections if correction["section"] == section],
    }


def _matches(spec: Spec) -> Iterator[Match]:
    """Also those of the errata that are switched off."""
    yield from spec.corrected.matches
    switched_on = {erratum.id for erratum in spec.errata}
    for erratum in listed_errata():
        if erratum.id not in switched_on:
            with suppress(Mismatch):
                yield from match_erratum(erratum, spec.written)


def _correction(document: Document, match: Match) -> Json:
    change = {"erratum": match.erratum.id, "verb": match.change.verb, "text": match.change.text.strip()}
    return change | document.place(match.target.span)
