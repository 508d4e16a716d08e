"""Scores `check` on the labelled defects and edits, and times it.

Run as `python -m benchmarks.defects SHARED [known] [edits] [revision] [series] [time]`.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.labels import Label, edited_spec, edited_text, labels
from webnn_generator.specs import Spec, open_spec
from webnn_spec.check.checker import check
from webnn_spec.check.finding import Finding
from webnn_spec.check.identity import identify
from webnn_spec.check.known import listed_findings
from webnn_spec.commands.options import scripts_for
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

PULL_REQUEST_805 = "spec/revisions/2025-02-26-658d493.bs", "spec/revisions/2025-03-09-80eb279.bs"
UNSCORED_KINDS = ("emulation", "example", "markup", "other")
# The rules whose findings can be for a defect of each kind. Any rule may find one of the other kinds.
RULES_FOR = {
    "arity": ("arity",),
    "dead-step": ("dead-step", "dead-check", "unused-name", "unusable-object"),
    "emulation": ("emulation-throws", "emulation-differs"),
    "example": ("example-throws", "example-differs"),
    "graph-connection": ("not-wired", "not-recorded"),
    "missing-check": ("missing-check", "missing-enforce-range", "invalid-output", "not-computable"),
    "rejects-valid": ("rejects-valid",),
    "table-mismatch": ("table-mismatch", "rejects-valid", "beyond-table"),
    "undefined-name": ("undefined-name", "unset-slot", "stuck"),
    "wrong-result": ("wrong-shape", "wrong-type", "wrong-values", "stalled-loop", "unhandled-failure"),
}
_WORKERS = os.cpu_count() or 1


def is_scored(defect: Label) -> bool:
    return defect["certainty"] == "certain" and defect["kind"] not in UNSCORED_KINDS


def matched(defects: Sequence[Label], findings: Sequence[Finding]) -> dict[str, Finding]:
    """A finding counts for one defect, the nearest. Of a kind without rules, it must be on the very line."""
    pairs = [
        (distance, defect["id"], position)
        for defect in defects
        for position, finding in enumerate(findings)
        if defect["lines"][0] <= finding.span.line <= defect["lines"][1]
        for distance in [abs(finding.span.line - defect["line"])]
        if finding.rule in RULES_FOR.get(defect["kind"], ())
        or (defect["kind"] not in RULES_FOR and not distance)
    ]
    found: dict[str, int] = {}
    for _, identifier, position in sorted(pairs):
        if identifier not in found and position not in found.values():
            found[identifier] = position
    return {identifier: findings[position] for identifier, position in found.items()}


def unproved(spec: Spec, findings: Sequence[Finding]) -> list[Finding]:
    """Those whose witness does not show the fault."""
    witnesses = [finding.witness for finding in findings if finding.witness]
    runner = Runner(compile_spec(spec).module, scripts=scripts_for(spec, None, witnesses))

    def shows_fault(finding: Finding, witness: Case) -> bool:
        if "expect" in witness or finding.rule in ("stuck", "unset-slot"):
            return bool(judge(runner, witness))
        # Where the steps and a table disagree, either may be right, so the witness expects nothing.
        return ("error" in runner.run(witness).as_json()) != (finding.rule == "beyond-table")

    return [finding for finding in findings if finding.witness and not shows_fault(finding, finding.witness)]


def score_known(shared: Path) -> bool:
    spec, defects = open_spec(shared / "spec", errata=False), labels(shared, "known.json")
    findings = check(spec, workers=_WORKERS).findings
    found = matched(defects, findings)
    for defect in defects:
        finding = found.get(defect["id"])
        outcome = f"{finding.rule} on line {finding.span.line}" if finding else "MISSED"
        print(f"{'*' if is_scored(defect) else ' '} {defect['kind']:17}{defect['id']:45}{outcome}")
    totals = Counter((d["kind"], d["certainty"]) for d in defects)
    hits = Counter((d["kind"], d["certainty"]) for d in defects if d["id"] in found)
    print(
        *(f"{kind}, {sure}: {hits[kind, sure]} of {n}" for (kind, sure), n in sorted(totals.items())),
        sep="\n",
    )
    scored = [defect["id"] in found for defect in defects if is_scored(defect)]
    print(f"scored (*): {sum(scored)} of {len(scored)}; all: {len(found)} of {len(defects)}")
    failures = unproved(spec, findings)
    witnesses = sum(finding.witness is not None for finding in findings)
    print(f"{len(findings)} findings, {witnesses} with a witness, of which {len(failures)} do not replay")
    print(
        *(f"no replay: {finding.rule} on line {finding.span.line}\n" for finding in failures), sep="", end=""
    )
    return sum(scored) >= 0.85 * len(scored) and not failures


def score_edits(shared: Path) -> bool:
    pin = open_spec(shared / "spec")
    assert pin.source
    flagged: dict[str, list[bool]] = {"faulty": [], "neutral": [], "other": []}
    for edit in labels(shared, "edits.json"):
        spec = edited_spec(pin.source.text, edit)
        findings = check(spec, base=pin, workers=_WORKERS).findings
        group = "faulty" if edit["faulty"] else "neutral" if edit["kind"] == "neutral" else "other"
        flagged[group].append(bool(findings))
        outcome = ", ".join(f"{finding.rule} {finding.span.line}" for finding in findings)
        print(f"{group:8}{edit['id']:45}{edit['line']:6}  {outcome or 'nothing'}", flush=True)
    print(*(f"{group}: {sum(flags)} of {len(flags)} flagged" for group, flags in flagged.items()), sep="\n")
    return all(flagged["faulty"]) and not any(flagged["neutral"])


def score_revision(shared: Path) -> bool:
    caught = []
    for name in PULL_REQUEST_805:
        findings = check(open_spec(shared / name), only=["slice", "tile"]).findings
        caught.append(sorted(op for f in findings if f.rule == "wrong-shape" for op in f.operations))
        print(f"{name}: wrong shapes in {caught[-1]}")
    return caught == [["slice", "tile"], []]


def score_series(shared: Path) -> bool:
    """With all errata written into the text, only what the editors must decide is left."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copyfile(shared / "spec/index.bs", Path(folder, "index.bs"))
        command = [sys.executable, "-m", "webnn_spec", "errata", "index.bs", "--patch"]
        series = subprocess.check_output(command, cwd=folder)
        subprocess.run(["git", "apply"], cwd=folder, input=series, check=True)
        spec = open_spec(folder, errata=False)
    left = Counter(identify(spec, finding) for finding in check(spec, workers=_WORKERS).findings)
    listed = Counter(known.identity for known in listed_findings() if known.is_for_editors)
    print(f"after the series: {left.total()} findings; not listed: {[*(left - listed)]}")
    return left == listed


def time_runs(shared: Path) -> bool:
    pin, edit = shared / "spec/index.bs", labels(shared, "edits.json")[0]
    with tempfile.TemporaryDirectory() as folder:
        changed = Path(folder, "index.bs")
        changed.write_text(edited_text(pin.read_text("utf-8"), edit), "utf-8")
        return all(
            [
                _timed("the pin", 60, 0, pin),
                _timed("the pin, --no-errata", 60, 1, pin, "--no-errata"),
                _timed(f"--base, {edit['id']}", 10, 1, changed, "--base", pin),
            ]
        )


def _timed(title: str, limit: int, status: int, *arguments: object) -> bool:
    """Nothing parsed earlier is reused."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, used = time.perf_counter(), cpu()
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "webnn_spec", "check", *map(str, arguments)]
        ended = subprocess.run(command, stdout=subprocess.DEVNULL, env=os.environ | {"XDG_CACHE_HOME": cache})
    seconds = time.perf_counter() - start
    print(f"{title}: {seconds:.1f} s (limit {limit}), {cpu() - used:.1f} s of CPU, exit {ended.returncode}")
    return seconds <= limit and ended.returncode == status


def main() -> int:
    parts = {
        "known": score_known,
        "edits": score_edits,
        "revision": score_revision,
        "series": score_series,
        "time": time_runs,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds spec/ and defects/")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; default: all")
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"there is no part {unknown.pop()}")
    results = [parts[name](options.shared) for name in options.parts or parts]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
