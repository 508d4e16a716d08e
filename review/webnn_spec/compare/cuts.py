"""Cuts a graph into small cases, each fed with the values that the reference has there."""

from collections.abc import Iterator
from typing import Any

from webnn_spec.compare.questions import as_data
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import names_in
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import outputs_with_values


class Cutter:
    def __init__(self, runner: Runner, case: Case) -> None:
        self._calls = case["calls"]
        self._makers = {name: n for n, call in enumerate(self._calls) for name in call.get("outputs", [])}
        self._has_values = bool(outputs_with_values(case))
        run = runner.run(case, self._makers if self._has_values else ())
        self._tensors = case.get("inputs", {}) | {
            name: tensor | ({"data": as_data(run.values[name])} if name in run.values else {})
            for name, tensor in run.descriptors.items()
        }
        self._name = case.get("name", "")
        self._positions = [n for n, call in enumerate(self._calls) if call["method"] in runner.api.operators]

    def cuts(self, depth: int) -> Iterator[tuple[Case, dict[str, Any]]]:
        """Each operator with those up to `depth` - 1 calls before it, and where that is in the graph."""
        for position in self._positions:
            kept = {position}
            for _ in range(depth - 1):
                kept |= {self._makers[name] for name in self._operands(kept) if name in self._makers}
            calls = [self._calls[n] for n in sorted(kept)]
            names = (name for name in self._operands(kept) if self._makers.get(name) not in kept)
            case = {
                "name": self._name,
                "inputs": {name: self._tensors[name] for name in names},
                "calls": calls,
            }
            if not self._has_values:
                case["expect"] = {"outputs": {}}
            yield case, {"case": self._name, "call": position, "label": _label(calls[-1])}

    def _operands(self, positions: set[int]) -> list[str]:
        return [name for n in sorted(positions) for name in names_in(self._calls[n].get("arguments", []))]


def _label(call: dict[str, Any]) -> str | None:
    labels = (value.get("label") for value in call.get("arguments", []) if isinstance(value, dict))
    return next((label for label in labels if isinstance(label, str)), None)
