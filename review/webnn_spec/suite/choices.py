"""The values that the spec leaves open, and whether the failure of a case rests on one."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from webnn_generator.problems import UnusableInput
from webnn_runtime.data_types import DATA_TYPES, Array, plain, type_of
from webnn_spec.engine.case_values import encode_number, to_array
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import names_in
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import outputs_with_values, tolerance_of, within
from webnn_spec.inspection.operators import Operator, operators_of
from webnn_spec.suite.tolerances import NoValues, Tolerances

_ROUNDING = "The precision of each operator. The difference is within our tolerance."


@dataclass(frozen=True)
class Choice:
    """An entry of choices.toml."""

    id: str
    title: str
    ours: str
    call: Sequence[Any]
    then: Sequence[Any] = ()
    results: int = 1
    rounds: bool = False
    operators: Sequence[str] = ()
    when: str = ""
    options: Sequence[str] = ()
    upstream: Sequence[int] = ()

    def case(self) -> Case:
        """It asks for the values of its last call."""
        inputs: dict[str, Any] = {}

        def written(value: Any) -> Any:
            if not isinstance(value, dict):
                return value
            if not (data_type := next((key for key in value if key in DATA_TYPES), None)):
                return {key: written(item) for key, item in value.items()}
            data = list(map(encode_number, value[data_type]))
            tensor = {"dataType": data_type, "shape": [len(data)], "data": data}
            inputs[name := f"x{len(inputs)}"] = tensor | {k: v for k, v in value.items() if k != data_type}
            return {"operand": name}

        names = [f"y{position}" for position in range(self.results)]
        calls = [{"method": self.call[0], "arguments": list(map(written, self.call[1:])), "outputs": names}]
        if self.then:
            arguments, names = [{"operand": names[0]}, *map(written, self.then[1:])], ["z"]
            calls.append({"method": self.then[0], "arguments": arguments, "outputs": names})
        exact = {} if self.rounds else {"tolerance": {"metric": "ULP", "value": 0}}
        expected = {"outputs": {name: {"data": 0} for name in names}} | exact
        return {"name": self.title, "inputs": inputs, "calls": calls, "expect": expected}


@cache
def choices() -> tuple[Choice, ...]:
    stored = tomllib.loads(files(__package__).joinpath("choices.toml").read_text("utf-8"))
    return tuple(Choice(**entry) for entry in stored["choice"])


@np.errstate(all="ignore")
def why_open(runner: Runner, case: Case) -> str:
    """Words for a case whose expected values differ only where the spec leaves them open, and else none."""
    if not outputs_with_values(case):
        return ""
    with suppress(UnusableInput, NoValues, NotImplementedError):
        operators = operators_of(runner, case, with_values=True)
        made = {name: operator for operator in operators for name in operator.outputs}
        reasons = [_reason(runner, case, made, name) for name in outputs_with_values(case) if name in made]
        if None not in reasons and any(reasons):
            return f"the spec leaves this value open. {next(filter(None, reasons))}"
    return ""


def _reason(runner: Runner, case: Case, made: Mapping[str, Operator], name: str) -> str | None:
    """Empty if the output is as expected, and None if no choice explains how it differs."""
    tensors = made[name].outputs[name], case["expect"]["outputs"][name]
    if any(tensors[0][key] != tensors[1][key] for key in ("dataType", "shape")):
        return None
    ours, theirs = map(to_array, tensors)
    if not (wrong := ~within(ours, theirs, tolerance_of(case["expect"], name))).any():
        return ""
    pending, seen = [made[name]], set[int]()
    while pending:
        if (operator := pending.pop()).position in seen:
            continue
        seen.add(operator.position)
        pending += (made[source] for source in operator.inputs if source in made)
        for choice in (choice for choice in choices() if operator.method in choice.operators):
            is_open = _RULES[choice.when](_Call(runner, operator, choice))
            # An open value can reach any element of a later operator's result.
            is_own = operator is made[name]
            if np.all(np.logical_or(is_open, ~wrong)) if is_own else np.any(is_open):
                where = "" if is_own else f", in call {operator.position}"
                return f"{choice.title}{where}. Our choice: {choice.ours}"
    tolerance = Tolerances(runner).expected(case, [name])[name].tolerance
    return _ROUNDING if within(theirs, ours, tolerance).all() else None


class _Call:
    """One operator with its values, for a rule to look at."""

    def __init__(self, runner: Runner, operator: Operator, choice: Choice) -> None:
        self._runner, self._operator, self.options = runner, operator, operator.options
        self.arguments = operator.call.get("arguments", [])
        self._names = list(names_in(self.arguments))
        self.operands = [plain(to_array(operator.inputs[name])) for name in self._names]
        self.first, self.last = self.operands[0], self.operands[-1]
        self.result = plain(to_array(next(iter(operator.outputs.values()))))
        self.has_integers = self.first.dtype.kind != "f"
        self.given = [self._is_given(name) for name in choice.options]

    def _is_given(self, name: str) -> bool:
        """Whether an option has another value than its default, or than zeros."""
        entry = self._runner.api.operators[self._operator.method]
        members = getattr(getattr(entry.signature.arguments[-1].type, "kind", None), "__members__", ())
        value, default = self.options.get(name), next((m.default for m in members if m.name == name), None)
        return any(value) if isinstance(value, list) else value not in (None, default)

    def with_operands(self, operands: Sequence[Array]) -> Array:
        """The result for other values. NaN if there is none."""
        inputs = {
            name: {"dataType": type_of(values).name, "shape": list(values.shape), "data": np.asarray(values)}
            for name, values in zip(self._names, operands, strict=True)
        }
        name = next(iter(self._operator.outputs))
        run = self._runner.run({"inputs": inputs, "calls": [self._operator.call]}, [name])
        return plain(run.values.get(name, np.array(np.nan)))


def _nan(call: _Call) -> Any:
    has_nan = any(np.isnan(operand).any() for operand in call.operands)
    if has_nan and call.first.shape == call.result.shape and not np.isnan(call.result).any():
        return np.isnan(call.first)
    return has_nan and (np.isnan(call.result) if np.isnan(call.result).any() else True)


def _overflow(call: _Call) -> Any:
    if not call.has_integers:
        return False
    twin, known = (
        call.with_operands([each.astype(np.float32) for each in call.operands]),
        type_of(call.result),
    )
    return (np.abs(twin - call.result) > 2.0 ** (known.bits - 2)) & (
        (twin <= known.lowest) | (twin >= known.highest)
    )


def _out_of_range(call: _Call) -> Any:
    known, wide = type_of(call.result), call.first.astype(np.float64)
    return not (call.has_integers or known.is_float) and ~((known.lowest <= wide) & (wide <= known.highest))


def _beyond(indices: Array, sizes: Any) -> bool:
    return bool(((indices >= sizes) | (indices < -np.asarray(sizes))).any())


def _index_beyond_axis(call: _Call) -> bool:
    axis = call.options.get("axis", 0)
    return type(axis) is int and _beyond(call.operands[1], call.first.shape[axis % call.first.ndim])


def _tie(call: _Call) -> Any:
    if type(axis := call.arguments[1]) is not int:
        return False
    chosen = np.take_along_axis(
        call.first, call.result.reshape(call.first.sum(axis, keepdims=True).shape), axis
    )
    return ((call.first == chosen).sum(axis) > 1).reshape(call.result.shape)


def _repeated_update(call: _Call) -> Any:
    """Numbers the updates, and sees whether each one arrives."""
    target, indices, updates = call.operands
    numbers = np.arange(1, updates.size + 1, dtype=np.float32).reshape(updates.shape)
    arrived = call.with_operands([np.zeros(target.shape, np.float32), indices, numbers])
    return np.count_nonzero(arrived) < updates.size and arrived != 0


# Each gives the elements of the first result that are open, or one answer for all.
_RULES: dict[str, Callable[[_Call], Any]] = {
    "overflow": _overflow,
    "zero divisor": lambda call: call.has_integers and call.last == 0,
    "negative exponent": lambda call: call.has_integers and call.last < 0,
    "special base": lambda call: np.isnan(call.result) | (~(np.abs(call.first) > 0) & (call.last == 0)),
    "out of range": _out_of_range,
    "at a limit": lambda call: np.isin(
        call.result, [type_of(call.result).lowest, type_of(call.result).highest]
    ),
    "scale not positive": lambda call: bool((call.operands[1] <= 0).any()),
    "nan": _nan,
    "nan option": lambda call: {"number": "NaN"} in call.options.values(),
    "nan from infinity": lambda call: (
        any(np.isinf(each).any() for each in call.operands) and np.isnan(call.result)
    ),
    "index beyond axis": _index_beyond_axis,
    "coordinate beyond axis": lambda call: _beyond(
        call.operands[1], call.first.shape[: call.operands[1].shape[-1]]
    ),
    "repeated update": _repeated_update,
    "tie": _tie,
    "empty window": lambda call: call.with_operands([np.ones_like(call.first)]) == 0,
    "option": lambda call: any(call.given),
    "all options": lambda call: all(call.given),
    "negative with option": lambda call: any(call.given) and call.result < 0,
    "integers with option": lambda call: call.has_integers and any(call.given),
}
