"""A graph's operators, each with its label and the tensors that go in and come out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np

from webnn_generator.problems import UnusableInput
from webnn_runtime.data_types import Array, plain
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program, names_in
from webnn_spec.engine.runner import Runner

Tensors = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Operator:
    """`position` is that of its `call` in the case. A tensor is as a case has it, and may have `data`."""

    position: int
    call: Mapping[str, Any]
    inputs: Tensors
    outputs: Tensors

    @property
    def method(self) -> str:
        return str(self.call["method"])

    @property
    def options(self) -> dict[str, Any]:
        last = self.call.get("arguments", [])[-1:]
        return last[0] if last and isinstance(last[0], dict) and "operand" not in last[0] else {}

    @property
    def label(self) -> str:
        return str(self.options.get("label", ""))

    def as_json(self) -> dict[str, Any]:
        return {"call": self.position, "method": self.method, "label": self.label or None}


def operators_of(runner: Runner, case: Case, *, with_values: bool) -> list[Operator]:
    """With values, all are held at once. Raises `UnusableInput` if the case does not run to its end."""
    if not Program.of(case).is_builder_only:
        raise UnusableInput(f"{case['name']}: this is no graph: it calls other objects than the builder")
    calls = {n: call for n, call in enumerate(case["calls"]) if call["method"] != runner.roles.build}
    made = {n: call.get("outputs", []) for n, call in calls.items() if call["method"] in runner.api.operators}
    wanted = [name for names in made.values() for name in names] if with_values else []
    run = runner.run(case | {"calls": list(calls.values())}, wanted)
    if run.error:
        raise UnusableInput(f"{case['name']}: {run.error or run.reason}")
    tensors = case.get("inputs", {}) | {
        name: tensor | (_with_values(tensor, run.values[name]) if name in run.values else {})
        for name, tensor in run.descriptors.items()
    }

    def described(names: Iterable[str]) -> Tensors:
        return {name: tensors[name] for name in names if name in tensors}

    return [
        Operator(n, calls[n], described(names_in(calls[n].get("arguments", []))), described(names))
        for n, names in made.items()
    ]


def _with_values(tensor: dict[str, Any], values: Array) -> dict[str, Any]:
    return {"data": values} | ({} if tensor["shape"] == list(values.shape) else {"sizes": list(values.shape)})


def was_fed(case: Case) -> bool:
    return all("data" in tensor for tensor in case.get("inputs", {}).values())


def values_labelled(operators: list[Operator], label: str) -> Array:
    """The result of the one operator with this label, or else the operand of this name."""
    found = {
        name: t for operator in operators if operator.label == label for name, t in operator.outputs.items()
    }
    named = {name: t for operator in operators for name, t in (operator.inputs | operator.outputs).items()}
    if len(found) > 1:
        raise UnusableInput(
            f"the label {label!r} has several results; name one: {', '.join(list(found)[:8])}"
        )
    if not found and label not in named:
        close = get_close_matches(label, {*named, *(operator.label for operator in operators)}, 1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise UnusableInput(f"no operator has the label {label!r}{hint}")
    return to_array(next(iter(found.values())) if found else named[label])


def first_non_finite(operators: Iterable[Operator]) -> Operator | None:
    """The first that makes a NaN or an infinity although its operands have none."""
    return next(
        (each for each in operators if not _are_finite(each.outputs) and _are_finite(each.inputs)), None
    )


def _are_finite(tensors: Tensors) -> bool:
    return all(np.isfinite(plain(to_array(tensor))).all() for tensor in tensors.values())
