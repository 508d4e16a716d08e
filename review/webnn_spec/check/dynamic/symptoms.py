"""What is wrong with one call that the steps accept."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from webnn_runtime.data_types import DATA_TYPES, plain
from webnn_runtime.errors import Cause, Place, Stuck
from webnn_runtime.numbers import is_number
from webnn_runtime.wiring import KernelCall, recorded_call
from webnn_spec.check.blame.suspects import Suspects
from webnn_spec.check.dynamic.meaning import Meaning, Oracle
from webnn_spec.engine.case_values import encode_data
from webnn_spec.engine.cases import Expectation
from webnn_spec.engine.values import Tensor
from webnn_spec.search.trials import Caller, Stage, Trial, outcome_of

DEFAULT = "default"
TYPE_ERROR: Expectation = {"error": "TypeError"}


@dataclass(frozen=True)
class Symptom:
    """Symptoms are equal if they are taken to have one cause. `intended` is the outcome to expect."""

    rule: str
    detail: Hashable
    message: str = field(compare=False)
    expected: str = field(compare=False)
    actual: str = field(compare=False)
    intended: Expectation | None = field(compare=False)
    cause: Callable[[Suspects], list[Place]] = field(compare=False)
    needs_edge_data: bool = field(default=False, compare=False)


def symptoms_of(trial: Trial, caller: Caller, oracle: Oracle) -> Iterator[Symptom]:
    call, actual = trial.call, listed(trial.outputs)
    if trial.changed:
        before, after = trial.changed[0]
        message = f"the call changes its argument {before.name}"
        intended = outcome_of(outputs) if (outputs := oracle.meaning(call).outputs) else None
        yield Symptom(
            "changes-argument", "", message, str(before), str(after), intended, Suspects.changed_argument
        )
    elif not trial.is_accepted:
        return
    elif call.builder != "open":
        state = "has built its graph" if call.builder == "built" else "has lost its context"
        message, error = f"a builder that {state} accepts the call", "InvalidStateError"
        yield Symptom("closed-builder", "", message, f"an {error}", actual, {"error": error}, Suspects.start)
    elif foreign := [tensor.name for tensor in call.tensors() if tensor.foreign]:
        message = f"{foreign[0]} may come from another builder"
        yield Symptom("foreign-operand", "", message, "a TypeError", actual, TYPE_ERROR, Suspects.start)
    else:
        meaning = oracle.meaning(call)
        wiring = [] if call.is_dynamic else list(_wiring_symptoms(trial, meaning, caller, oracle))
        yield from wiring
        if not any(symptom.rule == "wrong-values" for symptom in wiring):
            yield from _output_symptoms(trial, meaning, caller)


def listed(tensors: tuple[Tensor, ...]) -> str:
    return " and ".join(map(str, tensors[:3])) + " and more" * (len(tensors) > 3) or "no output"


def _output_symptoms(trial: Trial, meaning: Meaning, caller: Caller) -> Iterator[Symptom]:
    actual = listed(trial.outputs)
    if meaning.arrays:
        yield from _disagreements(trial.outputs, meaning.outputs)
    elif invalid := [n for n, output in enumerate(trial.outputs[:3]) if not _is_valid(output, caller)]:
        message = "the output is an operand that input() would refuse"
        yield Symptom(
            "invalid-output", "", message, "a TypeError", actual, TYPE_ERROR, lambda b: b.creation(invalid[0])
        )
    elif meaning.refusal:
        message = f"the steps accept a call that has no result: {meaning.refusal}"
        yield Symptom(
            "not-computable", meaning.complaint, message, "a TypeError", actual, TYPE_ERROR, Suspects.creation
        )


def _is_valid(output: Tensor, caller: Caller) -> bool:
    return (output.is_small and all(output.sizes) and not output.is_dynamic) or caller.can_make(output)


def _disagreements(promised: tuple[Tensor, ...], computed: tuple[Tensor, ...]) -> Iterator[Symptom]:
    sides = listed(computed), listed(promised), outcome_of(computed)
    if len(promised) != len(computed):
        message = "the steps return another number of outputs than the operation has"
        yield Symptom("wrong-shape", "count", message, *sides, Suspects.ending)
        return
    pairs = list(enumerate(zip(promised, computed, strict=True)))
    if shapes := [(n, said.shape, made.shape) for n, (said, made) in pairs if _differ(said, made)]:
        message = "the steps give the output another shape than the operation does"
        yield Symptom("wrong-shape", "", message, *sides, lambda blame: blame.shape(*shapes[0]))
    if types := [n for n, (said, made) in pairs if said.data_type != made.data_type]:
        message = "the steps give the output another data type than the operation does"
        yield Symptom("wrong-type", "", message, *sides, lambda blame: blame.data_type(types[0]))


def _differ(said: Tensor, made: Tensor) -> bool:
    """The kernel cannot tell what a dynamic dimension of the output should be called, or its bound."""
    sizes = (size for size in zip(said.shape, made.shape, strict=False) if type(size[0]) is int)
    return len(said.shape) != len(made.shape) or any(first != second for first, second in sizes)


def _wiring_symptoms(trial: Trial, meaning: Meaning, caller: Caller, oracle: Oracle) -> Iterator[Symptom]:
    """Sets what the steps record on the operator against what the caller passed."""
    if not (meaning.arrays or meaning.refusal):
        return
    stage = caller.stage(trial.call)
    direct = oracle.direct(trial.call, stage)
    results = caller.perform(trial.call, stage)
    if direct is None or not results:
        return
    try:
        operator = results[0]._operator if all(hasattr(result, "_operator") for result in results) else None
        if operator is None or list(operator.outputs) != results:
            raise Stuck("the steps do not connect the operator and its outputs")
        recorded = recorded_call(caller.api, operator)
    except Stuck as error:
        if meaning.arrays:
            cause = Suspects.inputs if error.cause is Cause.NOT_CONNECTED else Suspects.operator
            yield Symptom(
                "not-recorded", "", error.reason, "a result", "no answer", _with_values(meaning), cause
            )
        return
    if recorded != direct:
        yield from _other_values(direct, recorded, stage, oracle, meaning)


def _other_values(
    direct: KernelCall, recorded: KernelCall, stage: Stage, oracle: Oracle, meaning: Meaning
) -> Iterator[Symptom]:
    given, direct = direct, _rounded_alike(direct, recorded, stage)
    if direct == recorded:
        return
    # A bound or a fill value may matter only at the limits of a type.
    edges = any(is_number(v) and direct.keywords.get(name) != v for name, v in recorded.keywords.items())
    meant = meaning if direct is given and not edges else oracle.run(direct, stage, edges=edges)
    made = oracle.run(recorded, stage, edges=edges)
    if not made.arrays or not (meant.arrays or meant.refusal) or _is_same(meant, made):
        return

    def matters(name: str) -> bool:
        changed = replace(direct, keywords=direct.keywords | {name: recorded.keywords[name]})
        return not _is_same(meant, oracle.run(changed, stage, edges=edges))

    changed = (name for name, value in recorded.keywords.items() if direct.keywords.get(name) != value)
    name = next(filter(matters, changed), "")
    is_default = bool(name) and name not in direct.keywords
    what = f"{name} = {recorded.keywords[name]}" if name else "other operands or another operation"
    yield Symptom(
        "wrong-values",
        DEFAULT if is_default else "result" if meant.arrays else "refusal",
        f"the operator is given {what}, and so it does not compute what the call asks for",
        _shown(meant) if meant.arrays else "a TypeError",
        _shown(made),
        _with_values(meant) if meant.arrays else TYPE_ERROR,
        lambda blame: blame.option(name, is_given=not is_default),
        needs_edge_data=edges,
    )


def _rounded_alike(direct: KernelCall, recorded: KernelCall, stage: Stage) -> KernelCall:
    """The steps are free to round a number to the floating-point type of an operand."""
    types = [
        known for tensor in stage.operands if (known := DATA_TYPES.get(tensor.data_type)) and known.is_float
    ]
    rounded = {
        name: recorded.keywords[name]
        for name, value in direct.keywords.items()
        if is_number(value) and is_number(recorded.keywords.get(name))
        for known in types
        if plain(known.nearest(float(value))).item() == recorded.keywords[name]
    }
    return replace(direct, keywords=direct.keywords | rounded) if rounded else direct


def _is_same(first: Meaning, second: Meaning) -> bool:
    pairs = zip(first.arrays, second.arrays, strict=False)
    return first.outputs == second.outputs and all(
        np.array_equal(plain(a), plain(b), equal_nan=True) for a, b in pairs
    )


def _shown(meaning: Meaning) -> str:
    values = plain(meaning.arrays[0]).ravel()
    return f"{listed(meaning.outputs)} holding {values[:6].tolist()}" + " and more" * (values.size > 6)


def _with_values(meaning: Meaning) -> Expectation:
    outcome = outcome_of(meaning.outputs)
    for output, array in zip(outcome["outputs"].values(), meaning.arrays, strict=True):
        output["data"] = encode_data(array)
    return outcome
