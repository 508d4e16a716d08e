"""Ready-made edits of the spec. They are written as errata are, so they fit printed and real source."""

import tomllib
from functools import partial
from importlib.resources import files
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
            make = partial(_with_proposal, story.pop("proposal")) if "proposal" in story else _scene
            scenes = [
                {"label": scene["label"], "text": " ".join(scene["text"].split()), **make(document, scene)}
                for scene in story.pop("scene")
            ]
        except Mismatch:
            continue
        first_line = next(scene["line"] for scene in scenes if scene["line"])
        scenes = [scene | {"line": scene["line"] or first_line} for scene in scenes]
        code = story.pop("code", "") or call_code(story["call"])
        fitting.append({**story, "call": code, "scenes": scenes})
    return fitting


def _with_proposal(name: str, document: Document, scene: dict[str, Any]) -> Json:
    """A scene shows the line with the words `at`. From there to `cut_until`, the text is left out."""
    if document.sections[PROPOSAL].strip() or "MLTensor" not in document.without_proposal.index.interfaces:
        raise Mismatch("the story's proposal does not fit")
    text = files("webnn_generator.spec").joinpath(f"proposals/{name}.bs").read_text("utf-8")
    start = text.rindex("\n", 0, text.index(scene["at"]))
    end = text.rindex("\n", 0, text.index(scene["cut_until"], start)) if "cut_until" in scene else start
    return {"edits": {PROPOSAL: text[:start] + text[end:]}, "off": [], "line": text.count("\n", 0, start) + 2}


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
        "edits": edits,
        "off": switched_off,
        "line": next((document.place(match.target.span)["line"] for match in matches + uncorrected), None),
    }
