"""Gives a call's dynamic dimensions sizes, and sets it against the static call that it then stands for."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from webnn_runtime.boundary import run_steps
from webnn_runtime.deferred import shapes_again
from webnn_runtime.dimensions import bound_of, is_static, name_of_dimension
from webnn_runtime.errors import Cause, SpecError, Stuck
from webnn_runtime.roles import shape_of
from webnn_spec.engine.programs import Program
from webnn_spec.engine.runner import Runner, Session

_MOST_DISPATCHED = 2**16  # elements of an input
_UNBOUNDED_SIZE = 5


def with_sizes(runner: Runner, program: Program) -> Iterator[Program]:
    """The dimensions all at 1, all at their bounds and all just below, and each apart from the rest."""
    session = Session(runner)
    if session.run(Program(inputs=program.inputs)).error:
        return
    bounds: dict[Any, int] = {}
    shapes: dict[str, list[Any]] = {}
    for name in program.inputs:
        for axis, dimension in enumerate(shape := list(shape_of(session.objects[name]))):
            if not is_static([dimension]):
                shape[axis] = key = name_of_dimension(dimension) or (name, axis)
                bounds[key] = min(bound_of(dimension) or _UNBOUNDED_SIZE, bounds.get(key, _MOST_DISPATCHED))
                shapes[name] = shape
    least = dict.fromkeys(bounds, 1)
    choices = [least, bounds, {key: max(bound - 1, 1) for key, bound in bounds.items()}]
    choices += (
        others | {key: own[key]} for key in bounds for own, others in ((least, bounds), (bounds, least))
    )
    for sizes in {tuple(choice.values()): choice for choice in choices}.values():
        sized = {
            name: program.inputs[name] | {"sizes": [sizes.get(key, key) for key in shape]}
            for name, shape in shapes.items()
        }
        yield replace(program, inputs={**program.inputs, **sized})


def dispatch_error(runner: Runner, program: Program) -> Exception | None:
    """A large call is not tried."""
    if any(math.prod(one.get("sizes", one["shape"])) > _MOST_DISPATCHED for one in program.inputs.values()):
        return None
    return runner.run(program, program.results).error


def sized_fault(runner: Runner, program: Program) -> str:
    """How an accepted call differs from the static one at the `sizes` of its inputs, if it does."""
    session = Session(runner)
    outcome = session.run(program)
    operator = None if outcome.error else getattr(session.objects[program.results[0]], "_operator", None)
    if operator is None:
        return ""
    sizes = {name: tensor["sizes"] for name, tensor in program.inputs.items() if "sizes" in tensor}
    given = " and ".join(f"{name} is {shape}" for name, shape in sizes.items())
    inputs = {session.objects[name]: shape for name, shape in sizes.items()}
    try:
        made = run_steps(shapes_again, operator, inputs)
    except SpecError as refusal:
        error = dispatch_error(runner, program)
        is_let_through = isinstance(error, Stuck) and error.cause is Cause.NOT_VALIDATED
        return f"dispatch() accepts it where {given}, though {refusal.reason}" * is_let_through
    operands = [*inputs.items(), *zip(operator.outputs, made, strict=True)]
    if not all(map(is_static, made)) or _fit([(shape_of(operand), own) for operand, own in operands]):
        return ""
    promised = " and ".join(map(str, outcome.outputs[-len(made) :]))
    return f"the output is {promised}, but has the sizes {' and '.join(map(str, made))} where {given}"


def _fit(shapes: Sequence[tuple[Sequence[Any], Sequence[int]]]) -> bool:
    """Equal static sizes, one size for each name, and no size above its bound."""
    named: dict[str, int] = {}

    def holds(dimension: Any, size: int) -> bool:
        if is_static([dimension]):
            return bool(dimension == size)
        name, bound = name_of_dimension(dimension), bound_of(dimension)
        return (bound is None or size <= bound) and (not name or named.setdefault(name, size) == size)

    return all(len(shape) == len(sizes) and all(map(holds, shape, sizes)) for shape, sizes in shapes)
