"""Tells which disagreements have one cause, from their witnesses, their steps and the browser's words."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from webnn_runtime.data_types import DATA_TYPES, Array, plain
from webnn_spec.compare.answers import Answer
from webnn_spec.compare.graphs import PLAIN_TYPE
from webnn_spec.compare.questions import operation_of
from webnn_spec.compare.steps import Decision
from webnn_spec.engine.case_values import tag_of, to_array
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import names_in
from webnn_spec.engine.verdicts import outputs_with_values

_NOT_FINITE = "the spec's value is not finite"
_LARGE = 2**31
_SLIGHTLY, _HUGE = 0.01, 10_000
# What differs between two messages for one cause: names, lists, numbers, data types and axes.
_VARIABLE = re.compile(
    rf"'\w*'|\"\w*\"|\[[^\[\]]*\]|\([^()]*\)|-?\d[\d.e+]*|\b(?:{'|'.join(DATA_TYPES)}|height|width)\b"
)
_WRONG_ELEMENT = re.compile(r"\] is (\S+), not (\S+) \(")


@dataclass(frozen=True, eq=False)
class Departure:
    """A case that expects the spec's outcome, and the browser's answer to it."""

    case: Case
    answer: Answer

    @property
    def operation(self) -> str:
        return operation_of(self.case)

    @cached_property
    def operations(self) -> list[str]:
        """All those of a graph, and otherwise the one."""
        return [call["method"] for call in self.case["calls"]] if self.is_graph else [self.operation]

    @cached_property
    def is_graph(self) -> bool:
        """Whether it computes the values of several calls, each of which makes an operand."""
        calls = self.case["calls"]
        makes_operands = all("method" in call and "on" not in call and call.get("outputs") for call in calls)
        return len(calls) > 1 and makes_operands and bool(outputs_with_values(self.case))

    @cached_property
    def symptom(self) -> tuple[str, str]:
        """The kind, and what stays the same in its message from call to call."""
        kind, message = self.answer.kind, self.answer.message
        if self.is_graph and kind == "value":
            return kind, "only zeros" if self._gives_only_zeros else "in a graph"
        if found := kind == "value" and _WRONG_ELEMENT.search(message):
            actual, expected = map(float, found.groups())
            if not math.isfinite(expected):
                return kind, _NOT_FINITE
            if not abs(actual) < _HUGE * max(1, abs(expected)):
                return kind, "out of all proportion"
            return kind, "slightly off" if abs(actual - expected) < _SLIGHTLY * abs(expected) else "off"
        if kind in ("shape", "accepts"):
            return kind, ""
        names = "|".join(map(re.escape, self.operations))
        return kind, _VARIABLE.sub("_", re.sub(rf"\b(?:{names})\b", "_", message))

    @property
    def _gives_only_zeros(self) -> bool:
        """As for an output that is never written."""
        name, outputs = self.answer.message.partition("[")[0], (self.answer.actual or {}).get("outputs", {})
        values = outputs.get(name, {}).get("data")
        return isinstance(values, list) and len(values) > 1 and all(value == 0 for value in values)

    @cached_property
    def traits(self) -> frozenset[str]:
        """All that is not plain about the case. Of a shrunk one, that is what the disagreement needs."""
        inputs = self.case.get("inputs", {}).values()
        found = {trait for tensor in inputs for trait in _tensor_traits(tensor)}
        if self.is_graph:
            return frozenset(found | set(_graph_traits(self.case)))
        *earlier, last = self.case["calls"]
        found |= {f"an earlier {call['method']}()" for call in earlier if "method" in call}
        return frozenset(found | set(_value_traits(last.get("arguments", []))))

    @cached_property
    def named_traits(self) -> frozenset[str]:
        """Those that the browser's message speaks of."""
        return frozenset(trait for trait in self.traits if trait.lower() in self.answer.message.lower())

    def explains(self, other: "Departure") -> bool:
        is_related = other.is_graph if self.is_graph else self.operations == other.operations
        has_all = set(self.operations) <= set(other.operations) and self.traits <= other.traits
        return is_related and has_all and self.symptom == other.symptom


def _graph_traits(case: Case) -> Iterator[str]:
    """How its operators are joined, and their options."""
    makers = {name: call["method"] for call in case["calls"] for name in call["outputs"]}
    uses = [(name, call["method"]) for call in case["calls"] for name in names_in(call.get("arguments", []))]
    yield from (f"{makers[name]}() into {user}()" for name, user in uses if name in makers)
    counts = Counter(name for name, _ in uses)
    yield from ("a shared operand" for count in counts.values() if count > 1)
    outputs = outputs_with_values(case)
    yield from ("an intermediate that is also an output" for name in outputs if name in counts)
    yield from ["several outputs"] * (len(outputs) > 1)
    for call in case["calls"]:
        yield from _value_traits(call.get("arguments", []))


def _tensor_traits(tensor: dict[str, Any]) -> Iterator[str]:
    yield from {tensor["dataType"]} - {PLAIN_TYPE}
    yield from (flag for flag in ("constant", "foreign") if tensor.get(flag))
    if "data" in tensor and tensor["dataType"] in DATA_TYPES:
        values = plain(to_array(tensor))
        # What overflows in float16 need not in float32, so one does not explain the other.
        noun = "float16" if tensor["dataType"] == "float16" else "value"
        odd = (name for name, is_odd in ODD_VALUES.items() if is_odd(values).any())
        yield from (f"{name.replace('value', noun)} in the data" for name in odd)


ODD_VALUES: dict[str, Callable[[Array], Array]] = {
    "NaN": np.isnan,
    "infinity": np.isinf,
    "a large value": lambda values: np.isfinite(values) & (np.abs(values.astype(float)) >= 2**15),
    # Its exponential is at the end of float32's range.
    "a value beyond ±80": lambda values: (
        (np.abs(values.astype(float)) >= 80)
        & (np.abs(values.astype(float)) < 2**15)
        & (values.dtype.kind == "f")
    ),
    "a tiny value": lambda values: (values != 0) & (np.abs(values.astype(float)) < 2**-12),
}


def _value_traits(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, str):
        yield f"{name}: {value}" if name else value
    elif isinstance(value, list):
        yield from (trait for item in value for trait in _value_traits(item, name))
    elif isinstance(value, dict) and (tag := tag_of(value)):
        yield from {"bigint": ["a bigint"], "number": [value[tag]]}.get(tag, [])
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from (key, *_value_traits(item, key))
    elif isinstance(value, int | float) and abs(value) >= _LARGE:
        yield "a large number"


@dataclass(eq=False)
class Finding:
    """A shrunk departure. `cases` counts those that it explains, and `origin` is a call in a larger case.

    `needless` are the traits of other cases that have been shrunk to this one.
    """

    shrunk: Departure
    decision: Decision | None
    is_open: bool = False
    origin: dict[str, Any] | None = None
    cases: int = 0
    needless: set[str] = field(default_factory=set)

    def shares_cause_with(self, other: "Finding") -> bool:
        one, two = self.shrunk, other.shrunk
        if _differ_only_in_degree(one, two):
            return True
        if one.symptom != two.symptom:
            return _only_adds_odd_data(one, two) or _only_adds_odd_data(two, one)
        if one.is_graph or two.is_graph:
            return _share_cause_in_graphs(one, two)
        if one.answer.kind == "accepts":
            return self.decision == other.decision
        if one.answer.is_overdue and one.operation == two.operation:
            return True  # too slow to shrink, so their traits say little
        if one.answer.kind in ("shape", "value", "no-answer"):
            # With nothing else in common, two operators that go wrong are two faults.
            has_same_traits = bool(one.traits) and one.traits == two.traits and self.is_open == other.is_open
            is_related = one.operation == two.operation or has_same_traits
            return is_related and self.decision == other.decision and _overlap(one.traits, two.traits)
        # A message that says what it is about can be trusted to have one cause.
        return bool(one.named_traits and two.named_traits) or _overlap(one.traits, two.traits)


def _are_values_of_same_calls(one: Departure, two: Departure) -> bool:
    return one.answer.kind == two.answer.kind == "value" and one.operations == two.operations


def _differ_only_in_degree(one: Departure, two: Departure) -> bool:
    """The same calls go wrong on the same kind of data, though not by as much. NaN counts as infinity."""
    traits = [{trait.replace("NaN in", "infinity in") for trait in each.traits} for each in (one, two)]
    return _are_values_of_same_calls(one, two) and bool(one.traits) and traits[0] == traits[1]


def _only_adds_odd_data(plain: Departure, odd: Departure) -> bool:
    """An option that goes wrong on plain data also does on odd data, with another symptom."""
    needs_option = bool(plain.traits - DATA_TYPES.keys()) and not any(
        "data" in trait for trait in plain.traits
    )
    has_odd_data = odd.symptom[1] == _NOT_FINITE or any("data" in trait for trait in odd.traits)
    return (
        _are_values_of_same_calls(plain, odd) and needs_option and plain.traits < odd.traits and has_odd_data
    )


def _share_cause_in_graphs(one: Departure, two: Departure) -> bool:
    """Both have one symptom. That is not enough: a back end often has one message for many faults."""
    if not (one.is_graph and two.is_graph):
        return False
    shared = [_makers_of_used_outputs(each) for each in (one, two)]
    if shared[0] and shared[0] == shared[1] and ("float16" in one.traits) == ("float16" in two.traits):
        return True
    if one.symptom in (("value", "in a graph"), ("shape", "")):
        return set(one.operations) == set(two.operations)
    return one.operation == two.operation


def _makers_of_used_outputs(departure: Departure) -> set[str]:
    """The operators whose result is an output, and is taken by another."""
    calls, outputs = departure.case["calls"], outputs_with_values(departure.case)
    both = {name for call in calls for name in names_in(call.get("arguments", [])) if name in outputs}
    return {call["method"] for call in calls if both.intersection(call["outputs"])}


def _overlap(first: frozenset[str], second: frozenset[str]) -> bool:
    return first == second or not first.isdisjoint(second)


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """In the order of their first findings."""
    places = {finding: place for place, finding in enumerate(findings)}
    groups: list[list[Finding]] = []
    for finding in sorted(places, key=lambda finding: len(finding.shrunk.traits)):
        first, *others = [group for group in groups if any(map(finding.shares_cause_with, group))] or [[]]
        # Wrong values on a case that has the traits of two causes do not make them one.
        others = [group for group in others if not any(_adds_traits(finding, member) for member in group)]
        groups = [group for group in groups if group not in others] + [first] * (not first)
        first += [*(member for group in others for member in group), finding]
    return sorted((sorted(group, key=places.__getitem__) for group in groups), key=lambda g: places[g[0]])


def _adds_traits(finding: Finding, other: Finding) -> bool:
    return finding.shrunk.answer.kind == "value" and finding.shrunk.traits > other.shrunk.traits
