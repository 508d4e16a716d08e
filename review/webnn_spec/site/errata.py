"""What running the spec shows of its errata: what each witness gives, and which operators each can affect."""

from collections.abc import Mapping
from functools import partial

from webnn_generator.cache import key_of
from webnn_generator.specs import Spec
from webnn_spec.analysis.coverage.points import algorithms_of, own_algorithms
from webnn_spec.analysis.reuse import program_key, reused
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import methods_in
from webnn_spec.engine.reference import Reference, compile_spec
from webnn_spec.patching.evidence import given_by
from webnn_spec.search.explorer import Search
from webnn_spec.search.parallel import spread
from webnn_spec.search.trials import Trial


def witness_outcomes(spec: Spec) -> dict[str, list[str]]:
    """By erratum, what its witness gives without it and with it."""
    witnesses = {erratum.id: erratum.witness for erratum in spec.corrected.applied if erratum.witness}
    keys = {
        identifier: key_of(
            program_key(spec, methods_in([witness]) or spec.resolved.index.operators),
            repr(witness),
            *(repr(match.change) for match in spec.matches_of(identifier)),
        )
        for identifier, witness in witnesses.items()
    }
    prepare, work = partial(spec.with_errata, spec.errata), partial(_outcomes, witnesses)
    return reused("witness", keys, partial(spread, prepare, work, title="trying errata"))


def _outcomes(witnesses: Mapping[str, Case], spec: Spec, identifier: str) -> list[str]:
    return [given_by(side, witnesses[identifier]) for side in (spec.without_erratum(identifier), spec)]


def unreached_errata(spec: Spec) -> dict[str, list[str]]:
    """By operator, the errata in its shared helpers whose steps the search finds no call of it to take."""
    keys = {
        operator: key_of(program_key(spec, [operator]), repr(steps))
        for operator in spec.resolved.index.operators
        if (steps := _shared_steps(spec, operator))
    }
    prepare = partial(compile_spec, spec, instrumented=True)
    return reused("unreached errata", keys, partial(spread, prepare, _unreached, title="following errata"))


def _shared_steps(spec: Spec, operator: str) -> dict[tuple[str, str], str]:
    """The corrected steps that it can call, each with its erratum, unless that corrects its own steps too."""
    model, own = spec.corrected.model, own_algorithms(spec.resolved, [operator])
    steps = {
        (name, step.number): step.erratum
        for name in sorted(algorithms_of(spec.resolved, [operator]))
        for step in model.by_name[name].all_steps()
        if step.erratum
    }
    certain = {match.erratum.id for match in spec.corrected.matches if match.algorithm in own}
    return {place: erratum for place, erratum in steps.items() if erratum not in certain}


def _unreached(reference: Reference, operator: str) -> list[str]:
    steps, search = _shared_steps(reference.spec, operator), Search(reference, operator)

    def left_by(*trials: Trial) -> list[str]:
        taken = (reference.sites[site] for site in {site for trial in trials for site in trial.record.steps})
        return sorted({*steps.values()} - {steps.get((site.algorithm, site.step)) for site in taken})

    if not (plainest := search.plainest()) or not left_by(plainest):
        return []
    return left_by(*search.explore().trials)
