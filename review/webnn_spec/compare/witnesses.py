"""Shrinks a disagreement, asking the implementation at each step."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import numpy as np

from webnn_runtime.data_types import data_type_named, plain, why_not_computable
from webnn_spec.compare.answers import Answer
from webnn_spec.compare.causes import ODD_VALUES, Departure
from webnn_spec.compare.graphs import simpler_graphs
from webnn_spec.compare.questions import NoOutcome, Question, specified, without_data
from webnn_spec.engine.case_files import as_data
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program, names_in
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import output_names
from webnn_spec.engine.values import Options
from webnn_spec.engine.verdicts import outputs_with_values
from webnn_spec.search.calls import Call
from webnn_spec.search.explorer import Search
from webnn_spec.search.shrinker import shrink
from webnn_spec.search.trials import Trial
from webnn_spec.suite.results import Computer
from webnn_spec.suite.tolerances import Tolerances

_MOST_OPERATORS, _MOST_ELEMENTS = 32, 2**20


def is_one_call(case: Case) -> bool:
    """Whether it is an operator's call on the case's inputs, on a builder that may have built."""
    program = Program.of(case)
    *earlier, last = program.statements
    is_call = program.is_builder_only and last.subject != "build"
    is_first = not earlier or earlier[-1].subject == "build"
    return is_call and is_first and set(names_in(list(last.arguments))) <= program.inputs.keys()


def is_small_graph(departure: Departure) -> bool:
    """Whether it is cheap enough to shrink one step at a time."""
    tensors = departure.case.get("inputs", {}).values()
    is_small = departure.is_graph and len(departure.operations) <= _MOST_OPERATORS
    return is_small and sum(math.prod(tensor["shape"]) for tensor in tensors) <= _MOST_ELEMENTS


class _Known(Exception):
    """The case is small enough to tell that its cause has a witness already."""


class Shrinker:
    """`ask` gives None once the implementation is to be asked no more. It stops at a case that `is_known`."""

    def __init__(
        self,
        reference: Reference,
        tolerances: Tolerances,
        ask: Callable[[Question], Answer | None],
        is_known: Callable[[Departure], object],
    ) -> None:
        self._reference, self._ask, self._is_known = reference, ask, is_known
        self._tolerances, self._search = tolerances, lru_cache(1)(partial(Search, reference))

    def shrunk(self, departure: Departure) -> Departure:
        """A result that the suite holds to be settled does not shrink to one that is open."""
        self._best = departure
        with suppress(_Known):
            if is_small_graph(departure):
                self._shrink_graph()
            if self._is_operator(self._best):
                self._shrink_call()
        return self._best

    def _shrink_call(self) -> None:
        self._must_be_settled = not self.is_open(self._best)
        self._simplify_inputs()
        # By the names in `call`. A case gives an input another if an output has its name.
        call, self._inputs = Call.from_case(self._best.case), self._best.case.get("inputs", {})
        attempt = self._search(self._best.operation).attempt
        # The spec must go on accepting the call, or refusing it at the same step.
        shrink(
            call, lambda other: attempt(other).stack == attempt(call).stack and self._holds(attempt(other))
        )
        self._simplify_inputs()

    def is_open(self, departure: Departure) -> bool:
        """Whether the values that differ are only our kernel's choice."""
        operator, case = departure.operation, departure.case
        if departure.answer.kind != "value" or not self._is_operator(departure):
            return False
        search, call = self._search(operator), Call.from_case(case)
        left_out = (Options(),) * (len(search.domain.arguments) - len(call.arguments))
        data = {tensor: to_array(case["inputs"][tensor.name]) for tensor in call.tensors()}
        return not Computer(search).settled(search.attempt(Call(operator, call.arguments + left_out)), data)

    def _shrink_graph(self) -> None:
        """It may end as one operator. After a step that holds, the search goes on from the same place."""
        self._must_be_settled, start = False, 0
        while self._best.is_graph:
            simpler = list(enumerate(simpler_graphs(self._tolerances.runner, self._best.case)))
            held = next((n for n, case in simpler[start:] + simpler[:start] if self._try(case)), None)
            if held is None:
                break
            start = held

    def _is_operator(self, departure: Departure) -> bool:
        return departure.operation in self._reference.api.operators and is_one_call(departure.case)

    def _simplify_inputs(self) -> None:
        if outputs_with_values(case := self._best.case):
            inputs = {name: without_data(tensor) for name, tensor in case["inputs"].items()}
            self._try(case | {"inputs": inputs, "expect": {"outputs": {}}})
        for name in self._best.case.get("inputs", {}):
            for is_odd in ODD_VALUES.values() if outputs_with_values(self._best.case) else ():
                values = plain(to_array(self._best.case["inputs"][name]))
                if is_odd(values).any():
                    case, data = self._best.case, as_data(np.where(is_odd(values), 1, values))
                    self._try(
                        case | {"inputs": case["inputs"] | {name: case["inputs"][name] | {"data": data}}}
                    )

    def _holds(self, trial: Trial) -> bool:
        call, old = trial.call, self._best.case
        case = trial.case() | {"name": old.get("name", "")}
        named = call.operand_names(trial.names)
        sources = {name: self._inputs.get(tensor.name, {}) for tensor, name in named.items()}
        if not outputs_with_values(old):
            return self._try(case | {"expect": {"outputs": {}}})
        if any(why_not_computable(case["inputs"][name]["dataType"]) for name in sources):
            return False
        if holds := any(map(self._try, self._with_data(case, sources))):
            self._inputs = {tensor.name: self._best.case["inputs"][name] for tensor, name in named.items()}
        return holds

    def _with_data(self, case: Case, sources: dict[str, dict[str, Any]]) -> Iterator[Case]:
        """The old data, cut to the new shapes: from the start, and then around the first wrong element."""
        old = self._best.case["expect"]
        count = math.prod(next(iter(old["outputs"].values()))["shape"])
        has_same_types = all(case["inputs"][n]["dataType"] == s["dataType"] for n, s in sources.items())
        expected = {"outputs": {name: {"data": 0} for name in output_names(case)}}
        # One in units holds for any data, and may be the case's own. An absolute one is worked out again.
        is_kept = has_same_types and old.get("tolerance", {}).get("metric") == "ULP"
        tolerance = {"tolerance": old["tolerance"]} if is_kept else {}
        for share in dict.fromkeys([0, self._best.answer.position / count]):
            inputs = {
                name: case["inputs"][name] | {"data": _cut(source, case["inputs"][name], share)}
                for name, source in sources.items()
            }
            yield case | {"inputs": inputs, "expect": expected | tolerance}

    def _try(self, case: Case) -> bool:
        with suppress(NoOutcome):
            question = specified(self._tolerances, case)
            is_refused = "error" in question["case"]["expect"]
            if (self._best.is_graph and is_refused) or (answer := self._ask(question)) is None:
                return False
            departure = Departure(question["case"], answer)
            # What a graph makes of a wrong value depends on the operators that follow.
            is_value = self._best.is_graph and answer.kind == self._best.answer.kind == "value"
            is_value &= not departure.is_graph
            is_alike = is_value or departure.symptom == self._best.symptom
            if is_alike and not (self._must_be_settled and self.is_open(departure)):
                self._best = departure
                if self._is_known(departure):
                    raise _Known
                return True
        return False


def _cut(source: dict[str, Any], target: dict[str, Any], share: float) -> Any:
    """`share` says how far into the data the part that is kept should lie."""
    values, shape = plain(to_array(source)), target["shape"]
    start = min(round(share * values.size), values.size - 1)
    if values.ndim == len(shape) and all(new <= old for new, old in zip(shape, values.shape, strict=True)):
        corner = np.unravel_index(start, values.shape) if shape else ()
        starts = (min(at, old - new) for at, old, new in zip(corner, values.shape, shape, strict=True))
        values = values[tuple(slice(at, at + new) for at, new in zip(starts, shape, strict=True))]
    else:
        values = np.resize(np.roll(values.ravel(), -start), shape)
    return as_data(data_type_named(target["dataType"]).stored(np.asarray(values)))
