"""Scores suites by mutation, and by kinds of change that the making of our suite never looks at.

Run as `python -m benchmarks.mutants CASES... [--parts mutants unseen]`, with a folder for each suite.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Effect, Op
from webnn_generator.specs import open_spec
from webnn_generator.syntax.walk import find
from webnn_runtime.webidl import types
from webnn_spec.analysis.coverage.points import own_algorithms
from webnn_spec.analysis.mutation.mutants import with_node
from webnn_spec.analysis.mutation.recompiled import Patch
from webnn_spec.analysis.mutation.report import as_lines, score
from webnn_spec.analysis.mutation.scores import try_mutants
from webnn_spec.engine.case_files import read_cases
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.search.explorer import Search
from webnn_spec.search.signature import choices
from webnn_spec.suite.pool import Pool

LEAST_SCORE = 0.95
SAMPLE, MOST_WITNESSES = 12, 300
Change = tuple[str, str, AbstractContextManager[None]]


def score_mutants(reference: Reference, title: str, cases: Sequence[Case]) -> bool:
    verdicts = try_mutants(reference, cases, list(reference.api.operators))
    *survivors, summary = as_lines(verdicts, reference.spec)
    print(f"{title}: {summary}", *survivors[:20], sep="\n  ")
    wrongly_listed = [verdict for verdict in verdicts if verdict.reason and verdict.killer]
    for verdict in wrongly_listed:
        print(
            f"  listed, but killed: {verdict.algorithm}, {verdict.step}: {verdict.change}: {verdict.killer}"
        )
    tally = score(verdicts)
    return tally.covered >= LEAST_SCORE * tally.total and not wrongly_listed


def changed_steps(function: n.Function, random: Random) -> Iterator[tuple[str, str, n.Function]]:
    """One variable mistaken for another of its type, and a new check on the numbers that are set by then."""
    known: list[n.Variable] = []
    refusal = n.Throw(n.Intrinsic(Effect.ERROR, (), "TypeError", type=t.ERROR))
    for assignment in function.all(n.Assign):
        for old in (one for one in dict.fromkeys(find(assignment.value, n.Variable)) if one in known):
            new = random.choice([one for one in known if one.type == old.type] or [old])
            yield "mistaken variable", f"{old.step}: {old.name} → {new.name}", with_node(function, old, new)
        for target in (place for place in assignment.places if isinstance(place, n.Variable)):
            numbers = [one for one in known if one.type.kind in t.NUMBERS] or [target]
            others = n.Constant(random.choice((1, 2)), type=t.INTEGER), random.choice(numbers)
            for other in others if target.type.kind in t.NUMBERS else ():
                test = n.Primitive(random.choice((Op.LESS, Op.GREATER, Op.EQUAL)), (target, other))
                both = n.If(n.Constant(True), (assignment, n.If(test, (refusal,))))
                yield "added check", f"{target.step}: {test}", with_node(function, assignment, both)
            known.append(target)


@contextmanager
def with_member(dictionary: Any, old: types.Member, new: types.Member) -> Iterator[None]:
    members = dictionary.__members__
    dictionary.__members__ = tuple(new if member is old else member for member in members)
    try:
        yield
    finally:
        dictionary.__members__ = members


def changed_options(reference: Reference, operator: str) -> Iterator[Change]:
    """Another default, and an integer that wraps where it was refused."""
    options = reference.api.operators[operator].signature.arguments[-1].type
    assert isinstance(options, types.Dictionary)
    for member in options.kind.__members__:
        others = [other for other in choices(member.type) if other != member.default]
        if type(member.default) in (int, float):
            others = [member.default * 2 or 1]
        for other in others:
            change = with_member(options.kind, member, replace(member, default=other))
            yield "other default", f"{member.name} = {other}", change
        item = member.type.item if isinstance(member.type, types.Sequence) else member.type
        if isinstance(item, types.Integer):
            wrapping = types.Integer(item.name)
            type_ = wrapping if item is member.type else types.Sequence(wrapping)
            yield (
                "no EnforceRange",
                member.name,
                with_member(options.kind, member, replace(member, type=type_)),
            )


def score_unseen(reference: Reference, suites: dict[str, list[Case]]) -> None:
    """A change of the steps counts if a search with another seed finds a call that shows it."""
    runner, model = Runner(reference.module), reference.spec.resolved
    totals: Counter[str] = Counter()
    caught: Counter[tuple[str, str]] = Counter()
    for operator in reference.api.operators:
        random, search = Random(operator), Search(reference, operator, seed=1)
        names = sorted(own_algorithms(model, [operator]))
        found = [
            change for name in names for change in changed_steps(reference.spec.core.functions[name], random)
        ]
        can_assert = Pool(reference, operator).can_assert
        accepted = [one for one in search.explore().accepted if one.is_small and can_assert(one)]
        witnesses = random.sample(accepted, min(len(accepted), MOST_WITNESSES))
        changes = list(changed_options(reference, operator))
        for kind, text, function in random.sample(found, min(len(found), SAMPLE)):
            patch = Patch(reference, function)
            with patch.applied():
                again = ((trial, search.caller.attempt(trial.call)) for trial in witnesses)
                differing = next((new for old, new in again if new.as_json() != old.as_json()), None)
            if differing and (differing.is_accepted or differing.is_rejected):
                changes.append((kind, text, patch.applied()))
        own = {t: [c for c in cases if c["calls"][-1]["method"] == operator] for t, cases in suites.items()}
        for kind, text, applied in changes:
            totals[kind] += 1
            with applied:
                for position, (title, cases) in enumerate(own.items()):
                    is_caught = any(judge(runner, case) for case in cases)
                    caught[title, kind] += is_caught
                    if not (is_caught or position):
                        print(f"  missed: {operator}: {kind}: {text}", flush=True)
    for title in suites:
        print(f"{title}:", ", ".join(f"{kind} {caught[title, kind]} of {n}" for kind, n in totals.items()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", metavar="CASES", nargs="+", type=Path, help="the first is held to the goal")
    parser.add_argument("--parts", nargs="+", choices=["mutants", "unseen"], default=["mutants", "unseen"])
    options = parser.parse_args()
    reference = compile_spec(open_spec(), instrumented=True)
    suites = {str(path): [c for _, c in read_cases(path) if "skip" not in c] for path in options.suites}
    scored = suites.items() if "mutants" in options.parts else ()
    results = [score_mutants(reference, title, cases) for title, cases in scored]
    if "unseen" in options.parts:
        score_unseen(reference, suites)
    return 0 if all(results[:1]) else 1


if __name__ == "__main__":
    sys.exit(main())
