"""What the prover finds in each operator. The pin's results are stored, under the text and the prover.

A stored result that no longer fits is worked out again, and kept in the user's cache.
`python -m benchmarks.prove --store` renews the stored ones, and with `WEBNN_SPEC_NO_CACHE=1` all.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from webnn_generator.cache import is_turned_off, key_of, remembered
from webnn_generator.core import nodes as n
from webnn_generator.specs import Spec
from webnn_generator.syntax import idl
from webnn_generator.syntax.idl_index import IdlIndex
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Place
from webnn_spec.analysis.proof_report import as_json
from webnn_spec.analysis.reuse import program_key, reused
from webnn_spec.engine.reference import Reference, compile_spec
from webnn_spec.prover import branches
from webnn_spec.prover.branches import Branch, Reach, reach_of
from webnn_spec.prover.smt import is_available
from webnn_spec.prover.summaries import summary_of
from webnn_spec.search.parallel import spread

STORED = Path(__file__).with_name("proofs.json")

Json = dict[str, Any]


@dataclass(frozen=True)
class DeadBranch:
    """No call of `operators` takes it. `check` rules it out. If it `is_met`, some call comes to its test."""

    branch: Branch
    operators: tuple[str, ...]
    bounds: str
    check: Place | None
    is_met: bool

    @property
    def reason(self) -> str:
        why = "no call meets its condition"
        if self.check:
            where = (
                "" if self.check.algorithm == self.branch.place.algorithm else f" of {self.check.algorithm}"
            )
            why = f"step {self.check.step}{where} has already ruled it out"
        return f"{why} (proved for {self.bounds})"


def proofs_for(spec: Spec, operators: Sequence[str]) -> dict[str, Json]:
    """By operator, the `claims` and `widths` that `prove --widths` prints."""
    return _results(spec, operators, "summary", None)


def is_proved_already(spec: Spec, operator: str) -> bool:
    """Whether all of its claims are, for this very text."""
    return not stale(spec, [operator]) and all(
        claim["result"] == "proved" for claim in _stored()[operator]["summary"]["claims"]
    )


def dead_branches(spec: Spec, operators: Sequence[str], workers: int = 1) -> Iterator[DeadBranch]:
    """Those that no call of these operators takes, in the algorithms that only operators run."""
    reaches = {name: _as_reach(found) for name, found in _results(spec, operators, "reach", workers).items()}
    for branch in sorted({branch for reach in reaches.values() for branch in reach.dead}, key=repr):
        users = tuple(name for name in operators_alone_in(spec)[branch.place.algorithm] if name in operators)
        own = [reaches.get(name, Reach()) for name in users]
        if all(reach.is_complete and branch not in reach.possible for reach in own):
            first = next(reach for reach in own if branch in reach.dead)
            other = Branch(branch.place, branch.position, not branch.outcome)
            yield DeadBranch(
                branch, users, first.bounds, first.dead[branch], any(other in r.possible for r in own)
            )


@lru_cache(maxsize=2)
def operators_alone_in(spec: Spec) -> dict[str, tuple[str, ...]]:
    """For each algorithm that only operators can run, those operators."""
    model, users = spec.resolved, dict[str, list[str | None]]()
    for method in (found for found in model.algorithms if found.kind != "helper"):
        is_operator = method.scope == model.roles.builder and method.title in model.index.operators
        for name in spec.core.reachable(method.name):
            users.setdefault(name, []).append(method.title if is_operator else None)
    return {name: tuple(filter(None, found)) for name, found in users.items() if all(found)}


def store(spec: Spec) -> None:
    operators = list(spec.resolved.index.operators)
    parts = {part: _results(spec, operators, part, None) for part in ("reach", "summary")}
    entries = {name: {"key": _key(spec, name), **{p: parts[p][name] for p in parts}} for name in operators}
    lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
    STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    _stored.cache_clear()


def stale(spec: Spec, operators: Sequence[str]) -> list[str]:
    stored = {} if is_turned_off() else _stored()
    return [name for name in operators if name not in stored or stored[name]["key"] != _key(spec, name)]


def _results(spec: Spec, operators: Sequence[str], part: str, workers: int | None) -> dict[str, Json]:
    missing = stale(spec, operators)
    results = {name: _stored()[name][part] for name in operators if name not in missing}
    if missing and is_available():
        prepare, work = (
            partial(compile_spec, spec, operators=missing),
            {"reach": _reach, "summary": _summary}[part],
        )
        keys = {name: key_of(_key(spec, name), program_key(spec, [name])) for name in missing}
        results |= reused(part, keys, partial(spread, prepare, work, title="proving", workers=workers))
    return results


@cache
def _stored() -> dict[str, Json]:
    stored: dict[str, Json] = json.loads(STORED.read_text("utf-8"))
    return stored


def _key(spec: Spec, operator: str) -> str:
    """Of the prover, and of all that it reads for an operator."""
    core, roles = spec.core, spec.core.roles
    methods = [*core.methods(roles.builder, operator), *core.methods(roles.builder, roles.input)]
    names = (name for method in methods for name in core.reachable(method.name))
    functions = [(name, _spelled(core.functions[name]), name in operators_alone_in(spec)) for name in names]
    declared = [_declared(method.operation, core.index) for method in methods]
    tables = core.tables.get(operator), core.pair_tables, core.bindings.get(operator)
    return key_of(_prover(), repr((functions, declared, tables, core.declarations.slots)))


def _declared(node: object, index: IdlIndex) -> list[object]:
    """Each argument or member within a piece of IDL, and the definitions of the types that it names."""
    found: list[object] = [(one.name, one.required, one.default) for one in find(node, idl.Field)]
    for type_ in find(tuple(map(index.expand, find(node, idl.Type))), idl.Type):
        values = index.enums[type_.name].values if type_.name in index.enums else ()
        found += type_, values, _declared(tuple(index.fields(type_.name)), index)
    return found


@cache
def _prover() -> str:
    """A hash of its code, whatever the line endings."""
    paths = sorted(Path(branches.__file__).parent.glob("*.py"))
    return key_of(*(path.read_text("utf-8") for path in paths))


def _spelled(function: n.Function) -> str:
    """A function's `repr` leaves out its step numbers, and what its steps make."""
    steps, made = [one.step for one in function.all(n.Begin)], [one.type for one in function.all(n.Intrinsic)]
    parts = function.parameters, function.body, steps, made
    return remembered(("spelled", function.identity), lambda: key_of(repr(parts)))


def _summary(reference: Reference, operator: str) -> Json:
    found = as_json(reference.spec, [summary_of(reference, operator, with_widths=True)])
    return {part: [{**entry, "line": None} for entry in entries] for part, entries in found.items()}


def _reach(reference: Reference, operator: str) -> Json:
    asked = operators_alone_in(reference.spec)
    reach = reach_of(reference, operator, lambda branch: branch.place.algorithm in asked)

    def listed(branch: Branch) -> list[Any]:
        return [branch.place.algorithm, branch.place.step, branch.position, branch.outcome]

    return {
        "bounds": reach.bounds,
        "possible": sorted(map(listed, reach.possible)),
        "dead": [
            [listed(branch), check and [check.algorithm, check.step]] for branch, check in reach.dead.items()
        ],
    }


def _as_reach(stored: Json) -> Reach:
    def branch(algorithm: str, step: str, position: int, outcome: bool) -> Branch:
        return Branch(Place(algorithm, step), position, outcome)

    dead = {branch(*one): check and Place(*check) for one, check in stored["dead"]}
    return Reach(stored["bounds"], {branch(*one) for one in stored["possible"]}, dead)
