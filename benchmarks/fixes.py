"""Scores `check` on the bugs that the spec's editors have fixed: is each found in the text before its fix?

Run as `python -m benchmarks.fixes SHARED [--clone FOLDER] [--only COMMIT...]`.
"""

import argparse
import contextlib
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

from benchmarks.labels import Label, labels
from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec, open_spec
from webnn_spec.check.checker import check
from webnn_spec.check.finding import Finding
from webnn_spec.check.formats.document import facts
from webnn_spec.rendering.javascript import call_text

_MARKS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_GOAL = 0.85


def labelled_fixes(shared: Path) -> Iterator[Label]:
    for fix in labels(shared, "fixes.json"):
        sides = [shared / f"spec/fixes/{fix['commit']}-{side}.bs" for side in ("before", "after")]
        yield fix | _MARKS["labelled"][fix["commit"]] | {"sides": [side.absolute() for side in sides]}


def further_fixes() -> Iterator[Label]:
    for commit, fix in _MARKS["further"].items():
        yield fix | {"commit": commit, "sides": [f"{commit}^:index.bs", f"{commit}:index.bs"]}


def findings_before(fix: Label) -> tuple[list[str], list[str]]:
    """What is reported for the defect, and what else."""
    before, after = map(open_spec, fix["sides"])
    hits: list[str] = []
    others: list[str] = []
    for finding in check(before, base=after, only=fix["operations"]).findings:
        text = _text(before, finding)
        is_hit = finding.rule in fix["rules"].split() and re.search(fix.get("shows", ""), text)
        (hits if is_hit else others).append(text)
    return hits, others


def _text(spec: Spec, finding: Finding) -> str:
    witness = call_text(finding.witness) if finding.witness else ""
    parts = [finding.rule, finding.message, witness, facts(spec, finding).get("text", "")]
    return f"{finding.span.line}: " + " | ".join(filter(None, parts))


def score(title: str, fixes: list[Label]) -> bool:
    found = 0
    for fix in fixes:
        try:
            hits, others = findings_before(fix)
        except UnusableInput as refusal:
            hits, others = [], [f"refused: {refusal}"]
        found += bool(hits)
        print(f"{fix['commit']} {'found' if hits else 'MISSED'}: {fix['defect']}")
        print(
            *(f"  + {text}\n" for text in hits),
            *(f"    {text}\n" for text in others),
            sep="",
            end="",
            flush=True,
        )
    print(f"{title}: {found} of {len(fixes)} found")
    return found >= _GOAL * len(fixes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds spec/ and defects/")
    parser.add_argument("--clone", type=Path, help="a clone of the spec's repository, for the further fixes")
    parser.add_argument("--only", nargs="+", metavar="COMMIT")
    options = parser.parse_args()
    sets = {
        "labelled": list(labelled_fixes(options.shared)),
        "further": list(further_fixes()) * bool(options.clone),
    }
    chosen = {
        name: [f for f in fixes if not options.only or f["commit"] in options.only]
        for name, fixes in sets.items()
    }
    with contextlib.chdir(options.clone or "."):
        results = [score(name, fixes) for name, fixes in chosen.items() if fixes]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
