"""GRU and LSTM. States stay in the wide type from one time step to the next."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from .activation import logistic, rectify
from .arguments import (
    Array,
    Shape,
    choose,
    require_float,
    require_length,
    require_rank,
    require_shape,
    result_shape,
)
from .memory import blocks
from .precision import ROW_BLOCK, kernel, store, widen

_Activation: TypeAlias = Callable[[Array], Array]
# From a direction, one input of the sequence and the states (hidden first) to the next states.
_Step: TypeAlias = Callable[[int, Array, Sequence[Array]], list[Array]]

_ACTIVATIONS: dict[str, _Activation] = {"relu": rectify, "sigmoid": logistic, "tanh": np.tanh}
_TIME_ORDERS = {"forward": (1,), "backward": (-1,), "both": (1, -1)}
# A layout's name spells the order of its gates.
_GRU_LAYOUTS = {layout: layout for layout in ("zrn", "rzn")}
_LSTM_LAYOUTS = {layout: layout for layout in ("iofg", "ifgo")}


@dataclass(frozen=True)
class _Gates:
    """The affine maps that feed the gates. The first axis of each array is the direction."""

    letters: str
    weight: Array
    bias: Array

    def feed(self, direction: int, letter: str, values: Array) -> Array:
        gate = self.letters.index(letter)
        return np.asarray(values @ self.weight[direction, gate].T + self.bias[direction, gate])


@dataclass(frozen=True)
class _Sizes:
    """The sizes that the operands share. `directions` is (), for a single cell, or (count,)."""

    directions: Shape
    batch: int
    input: int
    hidden: int
    zero: Array

    def directed(self, name: str, operand: Array | None, *shape: int) -> Array:
        """An operand with an axis of directions; zeros if it is absent."""
        require_shape((*self.directions, *shape), **{name: operand})
        whole = result_shape((math.prod(self.directions), *shape))
        return np.broadcast_to(self.zero, whole) if operand is None else operand.reshape(whole)

    def state(self, name: str, operand: Array | None) -> Array:
        return self.directed(name, operand, self.batch, self.hidden)

    def by_gate(self, name: str, operand: Array | None, gates: int, *shape: int) -> Array:
        """A wide [direction, gate, hidden, ...] operand."""
        wide = widen(self.directed(name, operand, gates * self.hidden, *shape))
        return wide.reshape(len(wide), gates, self.hidden, *shape)

    def gates(self, letters: str, prefix: str, weight: Array, bias: Array | None, width: int) -> _Gates:
        return _Gates(
            letters,
            self.by_gate(f"{prefix}weight", weight, len(letters), width),
            self.by_gate(f"{prefix}bias", bias, len(letters)),
        )


def _cell_sizes(input: Array, hidden_size: int) -> _Sizes:
    require_rank("input", input, 2)
    return _Sizes((), input.shape[0], input.shape[1], hidden_size, np.zeros((), input.dtype))


def _sequence_sizes(input: Array, steps: int, hidden_size: int, time_orders: Shape) -> _Sizes:
    require_rank("input", input, 3)
    require_shape((steps, *input.shape[1:]), input=input)
    return _Sizes((len(time_orders),), input.shape[1], input.shape[2], hidden_size, np.zeros((), input.dtype))


def _activations(names: Sequence[str] | None, default: Sequence[str]) -> list[_Activation]:
    names = default if names is None else names
    require_length("activations", names, len(default))
    return [choose("activation", name, _ACTIVATIONS) for name in names]


def _gru_step(
    sizes: _Sizes,
    weight: Array,
    recurrent_weight: Array,
    bias: Array | None,
    recurrent_bias: Array | None,
    reset_after: bool,
    layout: str,
    activations: Sequence[str] | None,
) -> _Step:
    letters = choose("layout", layout, _GRU_LAYOUTS)
    gate, candidate = _activations(activations, ("sigmoid", "tanh"))
    from_input = sizes.gates(letters, "", weight, bias, sizes.input).feed
    from_hidden = sizes.gates(letters, "recurrent_", recurrent_weight, recurrent_bias, sizes.hidden).feed

    def step(direction: int, x: Array, states: Sequence[Array]) -> list[Array]:
        (hidden,) = states
        update = gate(from_input(direction, "z", x) + from_hidden(direction, "z", hidden))
        reset = gate(from_input(direction, "r", x) + from_hidden(direction, "r", hidden))
        if reset_after:
            recalled = reset * from_hidden(direction, "n", hidden)
        else:
            recalled = from_hidden(direction, "n", reset * hidden)
        new = candidate(from_input(direction, "n", x) + recalled)
        return [update * hidden + (1 - update) * new]

    return step


def _lstm_step(
    sizes: _Sizes,
    weight: Array,
    recurrent_weight: Array,
    bias: Array | None,
    recurrent_bias: Array | None,
    peephole_weight: Array | None,
    layout: str,
    activations: Sequence[str] | None,
) -> _Step:
    letters = choose("layout", layout, _LSTM_LAYOUTS)
    gate, candidate, squash = _activations(activations, ("sigmoid", "tanh", "tanh"))
    from_input = sizes.gates(letters, "", weight, bias, sizes.input).feed
    from_hidden = sizes.gates(letters, "recurrent_", recurrent_weight, recurrent_bias, sizes.hidden).feed
    peepholes = sizes.by_gate("peephole_weight", peephole_weight, 3)

    def step(direction: int, x: Array, states: Sequence[Array]) -> list[Array]:
        hidden, cell = states
        sums = {
            name: from_input(direction, name, x) + from_hidden(direction, name, hidden) for name in letters
        }
        if peephole_weight is not None:
            # All three peepholes see the old cell state; ONNX shows the new one to the output gate.
            for name, peephole in zip("iof", peepholes[direction], strict=True):
                sums[name] += peephole * cell
        cell = gate(sums["f"]) * cell + gate(sums["i"]) * candidate(sums["g"])
        return [gate(sums["o"]) * squash(cell), cell]

    return step


def _step_once(step: _Step, input: Array, states: Sequence[Array]) -> list[Array]:
    return [state[0] for state in _unroll(step, input[None], (1,), states, return_sequence=False)]


def _unroll(
    step: _Step, input: Array, time_orders: Shape, states: Sequence[Array], return_sequence: bool
) -> list[Array]:
    """The final states and, on request, every hidden state, filed under the time step that made it."""
    _, batch, hidden = shape = states[0].shape
    finals = [np.empty(shape, input.dtype) for _ in states]
    history = np.empty(result_shape((len(input) if return_sequence else 0, *shape)), input.dtype)
    for direction, order in enumerate(time_orders if hidden else ()):
        for (rows,) in blocks([batch], ROW_BLOCK // max(hidden, input.shape[2])):
            current = [widen(state[direction, rows]) for state in states]
            for time in range(len(input))[::order]:
                current = step(direction, widen(input[time, rows]), current)
                if return_sequence:
                    store(history[time, direction, rows], current[0])
            for final, state in zip(finals, current, strict=True):
                store(final[direction, rows], state)
    return [*finals, history] if return_sequence else finals


@kernel
def gru(
    input: Array,
    weight: Array,
    recurrent_weight: Array,
    steps: int,
    hidden_size: int,
    *,
    bias: Array | None = None,
    recurrent_bias: Array | None = None,
    initial_hidden_state: Array | None = None,
    reset_after: bool,
    return_sequence: bool,
    direction: str,
    layout: str,
    activations: Sequence[str] | None = None,
) -> list[Array]:
    time_orders = choose("direction", direction, _TIME_ORDERS)
    require_float(input=input, weight=weight, recurrent_weight=recurrent_weight, bias=bias)
    require_float(input=input, recurrent_bias=recurrent_bias, initial_hidden_state=initial_hidden_state)
    sizes = _sequence_sizes(input, steps, hidden_size, time_orders)
    step = _gru_step(sizes, weight, recurrent_weight, bias, recurrent_bias, reset_after, layout, activations)
    states = [sizes.state("initial_hidden_state", initial_hidden_state)]
    return _unroll(step, input, time_orders, states, return_sequence)


@kernel
def gru_cell(
    input: Array,
    weight: Array,
    recurrent_weight: Array,
    hidden_state: Array,
    hidden_size: int,
    *,
    bias: Array | None = None,
    recurrent_bias: Array | None = None,
    reset_after: bool,
    layout: str,
    activations: Sequence[str] | None = None,
) -> Array:
    require_float(input=input, weight=weight, recurrent_weight=recurrent_weight, bias=bias)
    require_float(input=input, recurrent_bias=recurrent_bias, hidden_state=hidden_state)
    sizes = _cell_sizes(input, hidden_size)
    step = _gru_step(sizes, weight, recurrent_weight, bias, recurrent_bias, reset_after, layout, activations)
    return _step_once(step, input, [sizes.state("hidden_state", hidden_state)])[0]


@kernel
def lstm(
    input: Array,
    weight: Array,
    recurrent_weight: Array,
    steps: int,
    hidden_size: int,
    *,
    bias: Array | None = None,
    recurrent_bias: Array | None = None,
    peephole_weight: Array | None = None,
    initial_hidden_state: Array | None = None,
    initial_cell_state: Array | None = None,
    return_sequence: bool,
    direction: str,
    layout: str,
    activations: Sequence[str] | None = None,
) -> list[Array]:
    time_orders = choose("direction", direction, _TIME_ORDERS)
    require_float(input=input, weight=weight, recurrent_weight=recurrent_weight, bias=bias)
    require_float(input=input, recurrent_bias=recurrent_bias, peephole_weight=peephole_weight)
    require_float(
        input=input, initial_hidden_state=initial_hidden_state, initial_cell_state=initial_cell_state
    )
    sizes = _sequence_sizes(input, steps, hidden_size, time_orders)
    step = _lstm_step(
        sizes, weight, recurrent_weight, bias, recurrent_bias, peephole_weight, layout, activations
    )
    states = [
        sizes.state("initial_hidden_state", initial_hidden_state),
        sizes.state("initial_cell_state", initial_cell_state),
    ]
    return _unroll(step, input, time_orders, states, return_sequence)


@kernel
def lstm_cell(
    input: Array,
    weight: Array,
    recurrent_weight: Array,
    hidden_state: Array,
    cell_state: Array,
    hidden_size: int,
    *,
    bias: Array | None = None,
    recurrent_bias: Array | None = None,
    peephole_weight: Array | None = None,
    layout: str,
    activations: Sequence[str] | None = None,
) -> list[Array]:
    require_float(input=input, weight=weight, recurrent_weight=recurrent_weight, bias=bias)
    require_float(input=input, recurrent_bias=recurrent_bias, peephole_weight=peephole_weight)
    require_float(input=input, hidden_state=hidden_state, cell_state=cell_state)
    sizes = _cell_sizes(input, hidden_size)
    step = _lstm_step(
        sizes, weight, recurrent_weight, bias, recurrent_bias, peephole_weight, layout, activations
    )
    states = [sizes.state("hidden_state", hidden_state), sizes.state("cell_state", cell_state)]
    return _step_once(step, input, states)
