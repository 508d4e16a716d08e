"""An example's code, with the values that the reference computes for it."""

from dataclasses import dataclass

import numpy as np

from webnn_runtime.kernels.arguments import Array
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.cases import Case
from webnn_spec.engine.runner import Runner, output_names
from webnn_spec.playground.examples import call_code
from webnn_spec.rendering.numbers import shown_numbers


@dataclass(frozen=True)
class Tensor:
    """`matrices` are the last two axes, each with its index along the others."""

    name: str
    description: str
    matrices: list[tuple[tuple[int, ...], list[list[str]]]]
    is_output: bool


@dataclass(frozen=True)
class Example:
    code: str
    tensors: list[Tensor]
    problem: str


def computed_example(runner: Runner, case: Case) -> Example:
    run = runner.run(case, output_names(case))
    tensors = [
        Tensor(name, f"{tensor['dataType']} {tensor['shape']}", _matrices(values), is_output)
        for name, tensor, values, is_output in [
            *((name, given, to_array(given), False) for name, given in case.get("inputs", {}).items()),
            *((name, output, run.values.get(name), True) for name, output in run.descriptors.items()),
        ]
    ]
    return Example(call_code(case), tensors, str(run.error or ""))


def _matrices(values: Array | None) -> list[tuple[tuple[int, ...], list[list[str]]]]:
    if values is None:
        return []
    stack = np.atleast_2d(values)
    return [(index, [shown_numbers(row) for row in stack[index]]) for index in np.ndindex(stack.shape[:-2])]
