"""Scores the prover: its claims on the pin, needles and rewrites, and whether it ever proves too much.

Run as `python -m benchmarks.prove SHARED [--parts claims rewrites own edits mutants] [--cases DIR]`.
"""

import argparse
import sys
import time
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.labels import Label, edited_spec, labels
from webnn_generator.specs import open_spec
from webnn_spec.analysis.mutation.mutants import Mutant, mutants_of
from webnn_spec.analysis.mutation.proofs import MutantProver
from webnn_spec.analysis.mutation.recompiled import Patch
from webnn_spec.analysis.proofs import operators_alone_in, store
from webnn_spec.diff.comparison import compare
from webnn_spec.diff.report import Comparison
from webnn_spec.engine.case_files import read_cases
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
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


def score_mutants(folder: Path, every: int) -> bool:
    cases = [case for _, case in read_cases(folder) if "skip" not in case]
    reference = compile_spec(open_spec())
    marks = Counter[str]()
    for mutant, mark in marked_mutants(reference, list(operators_alone_in(reference.spec)), cases, every):
        marks[mark] += 1
        if mark != "not proved":
            print(f"  {mark}: {mutant.original.name}, step {mutant.step}: {mutant.change}", flush=True)
    print(f"mutants: {dict(marks)}")
    return not marks["WRONG"]


def marked_mutants(
    reference: Reference, algorithms: Sequence[str], cases: Sequence[Case], every: int = 1
) -> Iterator[tuple[Mutant, str]]:
    """A mutant that is proved the same must pass every case of the operators that run it."""
    prover, runner, functions = (
        MutantProver(reference),
        Runner(reference.module),
        reference.spec.core.functions,
    )
    mutants = [one for name in algorithms for one in mutants_of(functions[name], reference.package.layout)]
    for mutant in mutants[::every]:
        if not prover.reason(mutant.function):
            yield mutant, "not proved"
            continue
        users = operators_alone_in(reference.spec)[mutant.original.name]
        own = [case for case in cases if any(call.get("method") in users for call in case["calls"])]
        with Patch(reference, mutant.function).applied():
            failing = [case for case in own if judge(runner, case)]
        yield mutant, "WRONG" if any(not judge(runner, case) for case in failing) else "proved"


def main() -> int:
    parts = ["claims", "rewrites", "own", "edits", "mutants"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, nargs="?")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--cases", type=Path, help="a suite from `webnn-spec tests`, for the mutants")
    parser.add_argument("--every", type=int, default=1, help="try only every Nth mutant")
    parser.add_argument("--store", action="store_true", help="renew the stored results of the pin, and stop")
    options = parser.parse_args()
    if options.store:
        store(open_spec())
        return 0
    source = (options.shared / "spec/index.bs").read_text("utf-8")
    edits = [edit for edit in labels(options.shared, "edits.json") if edit["kind"] != "new-operator"]
    scores = {
        "claims": score_claims,
        "rewrites": lambda: score_edits("rewrites.json", source, labels(options.shared, "rewrites.json")),
        "own": lambda: score_edits("rewrites.toml", source, own_rewrites(source)),
        "edits": lambda: score_edits("edits.json", source, edits),
        "mutants": lambda: not options.cases or score_mutants(options.cases, options.every),
    }
    results = [scores[part]() for part in options.parts]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
