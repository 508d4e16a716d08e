"""Ready-made edits of the spec. They are written as errata are, so they fit printed and real source."""

import tomllib
from typing import Any

from webnn_generator.errata.erratum import Change, Erratum, listed_errata
from webnn_generator.errata.targets import Mismatch, match_erratum
from webnn_generator.sources import Source
from webnn_spec.patching.edits import corrected_text
from webnn_spec.playground.assets import FRONT_END
from webnn_spec.playground.document import PROPOSAL, Document
from webnn_spec.playground.examples import call_code
from webnn_spec.playground.views import Json


def stories(document: Document) -> list[Json]:
    """Those that fit the document. In another revision, a story's steps may not be there."""
    fitting = []
    for story in tomllib.loads((FRONT_END / "stories.toml").read_text("utf-8"))["story"]:
        try:
            scenes = [_scene(document, scene) for scene in story.pop("scene")]
        except Mismatch:
            continue
        first_line = next(scene["line"] for scene in scenes if scene["line"])
        scenes = [scene | {"line": scene["line"] or first_line} for scene in scenes]
        fitting.append({**story, "call": call_code(story["call"]), "scenes": scenes})
    return fitting


def _scene(document: Document, scene: dict[str, Any]) -> Json:
    switched_off = scene.get("off", [])
    errata = (erratum for erratum in listed_errata() if erratum.id in switched_off)
    uncorrected = [match for erratum in errata for match in match_erratum(erratum, document.written)]
    changes = tuple(Change("replace", change.pop("replace"), **change) for change in scene.get("change", []))
    matches = match_erratum(Erratum("story", "", changes), document.written)
    if any(match.target.span.in_proposal for match in matches):
        raise Mismatch("the proposal replaces the story's steps")
    text = corrected_text(document.text, document.written, tuple(matches))
    edited = Document.of(Source(document.name, text.removesuffix("\n"))).sections
    edits = {key: new for key, new in edited.items() if key != PROPOSAL and new != document.sections[key]}
    return {
        "label": scene["label"],
        "text": " ".join(scene["text"].split()),
        "edits": edits,
        "off": switched_off,
        "line": next((document.place(match.target.span)["line"] for match in matches + uncorrected), None),
    }
