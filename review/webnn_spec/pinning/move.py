"""Works out all that a move of the pin changes, before anything is written."""

import hashlib
from dataclasses import dataclass, replace

from webnn_generator.pin import UNKNOWN_COMMIT, Pin
from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec
from webnn_spec.diff.comparison import compare
from webnn_spec.diff.report import Report
from webnn_spec.engine.reference import compile_spec
from webnn_spec.generation import package_files, unread_parts
from webnn_spec.pinning.kernels import kernel_problems
from webnn_spec.pinning.project import RETIRED, Project

TITLES = {
    "stale_errata": f"Stale errata, set aside in {RETIRED}",
    "unneeded_errata": "Errata that still match, but are no longer needed",
    "unparsed": "Steps and cells with no reading",
    "kernels": "Kernels to write",
}


@dataclass(frozen=True)
class Move:
    """`work` lists what is left to do by hand, under the keys of `TITLES`."""

    old: Pin
    new: Pin
    files: dict[str, str]
    retired: tuple[str, ...]
    work: dict[str, list[str]]
    report: Report


def plan_move(project: Project, spec: Spec, commit: str | None) -> Move:
    assert spec.source
    if spec.is_proposal:
        raise UnusableInput(f"{spec.source.name} is a proposal, and only a whole spec can be the pin")
    old_pin, old = project.pin(), project.spec()
    new = spec.with_errata(old.errata)
    checksum = hashlib.sha256(spec.source.exact_text.encode()).hexdigest()
    is_same = checksum == old_pin.sha256 and old_pin.commit != UNKNOWN_COMMIT
    new_pin = old_pin if is_same else replace(old_pin, commit=commit or UNKNOWN_COMMIT, sha256=checksum)
    report, stale = compare(old, new, parallel=True), dict(new.corrected.stale)
    for match in new.corrected.matches:
        if match.change not in match.erratum.changes:  # only the old pin says what the old names were
            stale[match.erratum.id] = f"{match.algorithm} has renamed its variables"
    work = {
        "stale_errata": [
            f"{name}: {'fixed by this revision' if name in report.errata.fixed else reason}"
            for name, reason in stale.items()
        ],
        "unneeded_errata": [e.id for e in new.errata if e.id in report.errata.fixed and e.id not in stale],
        "unparsed": [
            f"line {part.span.line}: {part.algorithm}: {part.problem}" for part in unread_parts(new)
        ],
        "kernels": list(kernel_problems(compile_spec(new).api)),
    }
    return Move(old_pin, new_pin, package_files(new), tuple(stale), work, report)
