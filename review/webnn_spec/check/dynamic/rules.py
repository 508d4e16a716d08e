"""Runs the dynamic rules, and reports each cause once."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from webnn_generator.specs import Spec
from webnn_runtime.errors import Cause
from webnn_spec.analysis.gaps import Gap
from webnn_spec.check.dynamic.dead import dead_checks
from webnn_spec.check.dynamic.life_cycle import examine_life_cycle
from webnn_spec.check.dynamic.operators import Examination, examine
from webnn_spec.check.finding import Finding
from webnn_spec.engine.reference import Kernels, Reference, compile_spec

RULES = {
    "stuck": "The steps give a call no outcome.",
    "wrong-shape": "The steps and the kernel disagree on an output's shape.",
    "wrong-type": "The steps and the kernel disagree on an output's data type.",
    "wrong-values": "What the steps record on an operator computes something other than the call.",
    "not-recorded": "An operator lacks an argument, an input or an output of its call.",
    "not-computable": "The steps accept a call that has no result.",
    "invalid-output": "The steps make an operand that input() would refuse.",
    "rejects-valid": "The steps always reject the plainest call, an option, or what the table allows.",
    "beyond-table": "The steps accept or make an operand whose data type or rank the table does not allow.",
    "changes-argument": "A call changes the data type or the shape of an operand that it is given.",
    "foreign-operand": "The steps accept an operand of another builder.",
    "closed-builder": "The steps accept a call after build(), or on a lost context.",
    "dead-check": "No call fails a check.",
    "invalid-descriptor": "A method accepts a descriptor that input() would refuse.",
    "unusable-object": "A method accepts an object that is destroyed, or that belongs to another context.",
    "never-settles": "A promise is neither resolved nor rejected.",
    "exponential-work": "The number of steps taken doubles with each operator in a graph.",
}

_LIFE_CYCLE = "the life cycle"

Spread = Callable[[Callable[[], Reference], Callable[[Reference, str], Examination], list[str]], list[Any]]


@dataclass(frozen=True)
class Result:
    findings: list[Finding]
    gaps: list[Gap]
    calls: int


def check_dynamically(
    spec: Spec, operations: Iterable[str] | None = None, kernels: Kernels = None, spread: Spread | None = None
) -> Result:
    """`operations` are IDL method names; one that is no operator stands for the life cycle."""
    subjects = _subjects(spec, operations)
    prepare = partial(compile_spec, spec, instrumented=True, kernels=kernels)
    examined = dict(zip(subjects, (spread or _in_process)(prepare, _examine, subjects), strict=True))
    findings = [
        *_without_echoes(examined),
        *dead_checks(spec.resolved, {subject: result.checks for subject, result in examined.items()}),
    ]
    gaps = [gap for subject in sorted(examined) for gap in examined[subject].gaps]
    return Result(_merged(findings), gaps, sum(result.calls for result in examined.values()))


def _subjects(spec: Spec, operations: Iterable[str] | None) -> list[str]:
    """Those with the most arguments come first, since they take longest."""
    index, roles = spec.resolved.index, spec.written.roles
    methods = index.operations(roles.builder)
    searched = [*index.operators, *filter(None, (roles.input, roles.constant))]
    wanted = {*searched, _LIFE_CYCLE} if operations is None else set(operations)

    def places(name: str) -> int:
        return sum(len(index.fields(argument.type.name)) or 1 for argument in methods[name][0].arguments)

    life_cycle = [_LIFE_CYCLE] if wanted - set(index.operators) else []
    return life_cycle + sorted((name for name in searched if name in wanted), key=places, reverse=True)


def _in_process(
    prepare: Callable[[], Reference], work: Callable[[Reference, str], Examination], subjects: list[str]
) -> list[Examination]:
    reference = prepare()
    return [work(reference, subject) for subject in subjects]


def _examine(reference: Reference, subject: str) -> Examination:
    return examine_life_cycle(reference) if subject == _LIFE_CYCLE else examine(reference, subject)


def _located(examined: Mapping[str, Examination]) -> Iterator[Finding]:
    """A helper is not to blame if only one of its callers goes wrong, and the others are known not to."""
    suspicions = [suspicion for result in examined.values() for suspicion in result.suspicions]
    for suspicion in suspicions:
        finding, at_caller = suspicion.finding, suspicion.at_caller
        alike = [
            s
            for s in suspicions
            if (s.finding.rule, s.finding.algorithm) == (finding.rule, finding.algorithm)
        ]
        callers = {s.at_caller.algorithm for s in alike if s.at_caller}
        affected = {operation for s in alike for operation in s.finding.operations}
        sound = [
            name for name, r in examined.items() if finding.algorithm in r.reached and name not in affected
        ]
        yield at_caller if at_caller and len(callers) == 1 and len(sound) > len(affected) else finding


def _without_echoes(examined: Mapping[str, Examination]) -> list[Finding]:
    """A loop over the wrong range gets some calls stuck and gives others a wrong answer."""
    result = list(_located(examined))
    suspicions = (suspicion for found in examined.values() for suspicion in found.suspicions)
    for stuck in (s.finding for s in suspicions if s.cause is Cause.NO_RANGE and s.finding.step):
        for position, other in enumerate(result):
            is_inside = other.algorithm == stuck.algorithm and f"{other.step}.".startswith(f"{stuck.step}.")
            is_same = other.rule in ("wrong-shape", "not-computable") and other.operations == stuck.operations
            if is_inside and is_same:
                result[position] = replace(other, span=stuck.span, step=stuck.step)
                result.remove(stuck)
                break
    return result


def _merged(findings: list[Finding]) -> list[Finding]:
    by_cause: dict[tuple[Any, ...], list[Finding]] = {}
    for finding in sorted(findings, key=_preference):
        by_cause.setdefault(
            (finding.span.line, finding.algorithm or "", finding.step or "", finding.rule), []
        ).append(finding)
    return [
        replace(
            alike[0], operations=tuple(sorted({name for finding in alike for name in finding.operations}))
        )
        for _, alike in sorted(by_cause.items())
    ]


def _preference(finding: Finding) -> tuple[Any, ...]:
    """The best witness is one that should succeed."""
    witness = finding.witness or {}
    return not witness, "outputs" not in witness.get("expect", {}), finding.operations
