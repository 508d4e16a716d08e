"""Scores the prover: its claims on the pin, needles and rewrites, and whether it ever proves too much.

Run as `python -m benchmarks.prove SHARED [--parts claims rewrites edits mutants] [--cases DIR]`.
"""

import argparse
import sys
import time
import tomllib
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from benchmarks.labels import Label, edited_spec, labels
from webnn_generator.specs import open_spec
from webnn_spec.diff.comparison import compare
from webnn_spec.diff.report import Comparison
from webnn_spec.engine.reference import compile_spec
from webnn_spec.prover.summaries import summary_of
from webnn_spec.search.parallel import spread

LEAST_CLAIMS, MOST_SECONDS, LEAST_REWRITES = 0.95, 90, 0.9
THROW = "then [=exception/throw=] a {{TypeError}}."


def score_claims() -> bool:
    spec, start = open_spec(), time.perf_counter()
    summaries = spread(
        partial(compile_spec, spec), summary_of, list(spec.resolved.index.operators), "proving"
    )
    results = Counter(claim.decision.result for summary in summaries for claim in summary.claims)
    seconds = time.perf_counter() - start
    print(f"claims: {dict(results)} in {seconds:.0f} s")
    return results["unknown"] <= (1 - LEAST_CLAIMS) * results.total() and seconds <= MOST_SECONDS


def own_rewrites(source: str) -> list[Label]:
    """In the form of the shared ones."""
    listed = tomllib.loads(Path(__file__).with_name("rewrites.toml").read_text("utf-8"))
    needles = []
    for needle in listed["needle"]:
        step = source.split("\n")[needle["line"] - 1]
        indent = step[: step.index("1.")]
        added = f"{indent}1. If {needle['condition']}, {THROW}\n{step}"
        needles.append(needle | {"find": step, "replace": added, "neutral": False})
    return needles + [rewrite | {"neutral": True} for rewrite in listed["rewrite"]]


def compared(source: str, edit: Label) -> Comparison:
    (comparison,) = compare(open_spec(), edited_spec(source, edit), only=[edit["operation"]]).comparisons
    return comparison


def score_edits(title: str, source: str, edits: Iterable[Label]) -> bool:
    marks = Counter[str]()
    for edit in edits:
        start = time.process_time()
        proof = compared(source, edit).proof
        is_neutral = edit.get("neutral") or edit.get("kind") == "neutral"
        mark = (
            proof.result
            if proof.result == "unknown"
            else "right"
            if (proof.result == "same") == is_neutral
            else "WRONG"
        )
        marks[mark] += 1
        seconds = time.process_time() - start
        print(
            f"  {mark:8}{edit['operation']}:{edit['line']} {proof.result} {proof.reason} ({seconds:.1f} s)",
            flush=True,
        )
    print(f"{title}: {dict(marks)}")
    return not marks["WRONG"] and marks["right"] >= LEAST_REWRITES * marks.total()


def main() -> int:
    parts = ["claims", "rewrites", "own", "edits"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    source = (options.shared / "spec/index.bs").read_text("utf-8")
    edits = [edit for edit in labels(options.shared, "edits.json") if edit["kind"] != "new-operator"]
    scores = {
        "claims": score_claims,
        "rewrites": lambda: score_edits("rewrites.json", source, labels(options.shared, "rewrites.json")),
        "own": lambda: score_edits("rewrites.toml", source, own_rewrites(source)),
        "edits": lambda: score_edits("edits.json", source, edits),
    }
    results = [scores[part]() for part in options.parts]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
