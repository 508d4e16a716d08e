"""The checks that calls pass again and again, and that none of them fails."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Place
from webnn_spec.check.blame.places import algorithms_of, finding_at, is_check
from webnn_spec.check.finding import Finding
from webnn_spec.engine.reference import Reference
from webnn_spec.search.corpus import Exploration


@dataclass(frozen=True)
class Checks:
    """`idle` are the checks that some call has reached and none has failed."""

    idle: frozenset[Place] = frozenset()


def checks_of(reference: Reference, method: str, found: Exploration) -> Checks:
    # Without accepted calls the search has been shallow, and a stuck call might have gone on to fail a check.
    is_thorough = bool(found.accepted) and method in reference.api.operators
    stacks = (trial.stack for trial in found.trials if trial.error)
    fired = {(place.algorithm, place.step) for stack in stacks for place in stack}
    passed = {site for trial in found.accepted for site in trial.record.steps} if is_thorough else set()
    sites = (reference.sites[site] for site in passed)
    return Checks(
        frozenset(
            Place(site.algorithm, site.step)
            for site in sites
            if _throws(site.node) and (site.algorithm, site.step) not in fired
        )
    )


def dead_checks(resolved: Model, checks: Mapping[str, Checks]) -> Iterator[Finding]:
    """A check that operators share is dead only if all of them have been examined, and it is idle in all."""
    idle = {place for found in checks.values() for place in found.idle}
    runs = {method: algorithms_of(resolved, method) for method in resolved.index.operators} if idle else {}
    for place in sorted(idle, key=str):
        users = tuple(method for method, algorithms in runs.items() if place.algorithm in algorithms)
        step = resolved.by_name[place.algorithm].step(place.step)
        if step and _throws(step) and all(user in checks and place in checks[user].idle for user in users):
            message = "this check never throws: every call that the search brings to it passes"
            yield finding_at(resolved, place, "dead-check", message, operations=users)


def _throws(step: a.Step) -> bool:
    is_disarmed = any(test.condition == x.FALSE for test in find(step.clause, a.If))
    return is_check(step) and not step.erratum and not is_disarmed and any(find(step.clause, a.Throw))
