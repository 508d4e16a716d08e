"""Writes the playground for one spec as static files."""

import json
import shutil
from collections.abc import Iterable, Mapping
from functools import partial
from importlib.resources import files
from pathlib import Path

from webnn_generator.core.resolve.model import reachable
from webnn_generator.errata.erratum import FORMER_IDS, Erratum, listed_errata
from webnn_generator.pin import current_pin
from webnn_generator.specs import Spec
from webnn_generator.syntax.storage import model_to_json
from webnn_spec.analysis.reuse import operator_keys, reused
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import compile_spec
from webnn_spec.playground.assets import FRONT_END
from webnn_spec.playground.document import Document
from webnn_spec.playground.examples import as_witness, call_code, example_case
from webnn_spec.playground.stories import stories
from webnn_spec.playground.views import Json, entry_name, is_operator, outline
from webnn_spec.search.parallel import spread

_DOWNLOADS = (
    "worker.js",
    "python.wasm",
    "stdlib.zip",
    "libraries.zip",
    "packages.zip",
    "document.json",
    "model.json",
)


def operator_examples(spec: Spec) -> dict[str, Case]:
    """They are found with every erratum on, since few calls get through the text as written."""
    corrected = spec.with_errata(listed_errata())
    keys, prepare = (
        operator_keys(corrected, corrected.resolved.index.operators),
        partial(compile_spec, corrected, instrumented=True),
    )
    found = reused("example", keys, partial(spread, prepare, example_case, title="finding examples"))
    return {name: case for name, case in found.items() if case}


def write_playground(
    folder: Path, assets: Iterable[Path], spec: Spec, examples: Mapping[str, Case], *, manual: str = ""
) -> None:
    """`manual` is the address of the manual, seen from `folder`, if there is one."""
    for built in assets:
        shutil.copytree(built, folder, dirs_exist_ok=True)
    document = Document.of(spec.source)
    (folder / "model.json").write_text(model_to_json(document.without_proposal), "utf-8")
    (folder / "document.json").write_text(json.dumps(outline(document)), "utf-8")
    site = {
        "pin": current_pin().commit,
        "manual": manual,
        "downloads": {name: (folder / name).stat().st_size for name in _DOWNLOADS},
        "off": [] if spec.errata else sorted(erratum.id for erratum in listed_errata()),
        "errata": [_erratum(erratum) for erratum in sorted(listed_errata(), key=lambda e: e.rating.rank)],
        "examples": {name: call_code(case) for name, case in examples.items()},
        "callers": _callers(spec),
        "program": (FRONT_END / "program.js").read_text("utf-8"),
        "proposal": files("webnn_generator.spec").joinpath("proposals/space-to-depth.bs").read_text("utf-8"),
        "stories": stories(document),
    }
    (folder / "site.json").write_text(json.dumps(site), "utf-8")


def _erratum(erratum: Erratum) -> Json:
    return {
        "id": erratum.id,
        "formerIds": [former for former, now in FORMER_IDS.items() if now == erratum.id],
        "severity": erratum.rating.severity,
        "reason": erratum.reason,
        "witness": as_witness(erratum.witness),
    }


def _callers(spec: Spec) -> Json:
    """For each helper, an operator that uses it: the one that uses the least else."""
    model = spec.resolved
    operators = [found for found in model.algorithms if is_operator(found, model)]
    reached = {found.title: reachable(model, found.name) for found in operators}
    by_reach = sorted(reached, key=lambda name: -len(reached[name]))
    return {
        entry_name(model.by_name[helper], model): name
        for name in by_reach
        for helper in sorted(reached[name])
        if model.by_name[helper].kind == "helper"
    }
