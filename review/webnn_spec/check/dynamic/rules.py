"""Runs the dynamic rules, and reports each cause once."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from webnn_generator.specs import Spec
from webnn_spec.analysis.gaps import Gap
from webnn_spec.check.blame.edits import Edits
from webnn_spec.check.blame.settlement import settled
from webnn_spec.check.dynamic.life_cycle import examine_life_cycle
from webnn_spec.check.dynamic.operators import Examination, examine
from webnn_spec.check.finding import Finding
from webnn_spec.engine.reference import Kernels, Reference, compile_spec
from webnn_spec.search.parallel import spread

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
    "invalid-descriptor": "A method accepts a descriptor that input() would refuse.",
    "unusable-object": "A method accepts an object that is destroyed, or that belongs to another context.",
    "never-settles": "A promise is neither resolved nor rejected.",
    "exponential-work": "The number of steps taken doubles with each operator in a graph.",
}

_LIFE_CYCLE = "the life cycle"


@dataclass(frozen=True)
class Result:
    findings: list[Finding]
    gaps: list[Gap]
    calls: int


def check_dynamically(
    spec: Spec,
    operations: Iterable[str] | None = None,
    kernels: Kernels = None,
    workers: int = 1,
    earlier: Spec | None = None,
) -> Result:
    """`operations` are IDL method names; one that is no operator stands for the life cycle.

    A finding may be blamed on what has been edited since the `earlier` text.
    """
    subjects = _subjects(spec, operations)
    prepare = partial(compile_spec, spec, instrumented=True, kernels=kernels, operators=subjects)
    examined = dict(zip(subjects, spread(prepare, _examine, subjects, workers=workers), strict=True))
    suspicions = [suspicion for result in examined.values() for suspicion in result.suspicions]
    judged = {subject: result.reached for subject, result in examined.items()}
    findings = settled(spec, suspicions, judged, Edits(earlier, spec, kernels) if earlier else None)
    lacking: dict[Gap, list[str]] = {}
    for gap in (gap for subject in sorted(examined) for gap in examined[subject].gaps):
        lacking.setdefault(replace(gap, operations=()), []).extend(gap.operations)
    gaps = [replace(gap, operations=tuple(operations)) for gap, operations in lacking.items()]
    return Result(findings, gaps, sum(result.calls for result in examined.values()))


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


def _examine(reference: Reference, subject: str) -> Examination:
    return examine_life_cycle(reference) if subject == _LIFE_CYCLE else examine(reference, subject)
