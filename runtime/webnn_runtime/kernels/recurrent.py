"""GRU and LSTM. States stay in the wide type from one time step to the next."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from .activation import logistic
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
from .constants import kept_wide
from .extremes import positive_part
from .matrices import wide_product
from .memory import blocks
from .precision import as_type, kernel, store, widen

_Activation: TypeAlias = Callable[[Array], Array]

_ACTIVATIONS: dict[str, _Activation] = {"relu": positive_part, "sigmoid": logistic, "tanh": np.tanh}
_FED_ELEMENTS = 2**18
_TIME_ORDERS = {"forward": (1,), "backward": (-1,), "both": (1, -1)}
# A layout's name spells the order of its gates.
_GRU_LAYOUTS = {layout: layout for layout in ("zrn", "rzn")}
_LSTM_LAYOUTS = {layout: layout for layout in ("iofg", "ifgo")}


@dataclass(frozen=True)
class _Gates:
    """The affine maps that feed the gates. The arrays are [direction, ..., gate × hidden]."""

    hidden: int
    weight: Array
    bias: Array | None

    def feed(self, direction: int, rows: Array, first: int = 0, last: int = 4) -> Array:
        """From [row, width] to [gate, row, hidden], for the gates from `first` up to `last`."""
        columns = slice(first * self.hidden, last * self.hidden)
        sums = wide_product(rows, self.weight[direction, :, columns])
        if self.bias is not None:
            sums += self.bias[direction, columns]
        return sums.reshape(len(rows), -1, self.hidden).swapaxes(0, 1)


@dataclass(frozen=True)
class _Cell:
    """`step` goes from a direction, what one input feeds the gates and the states to the next states.

    The hidden state comes first.
    """

    from_input: _Gates
    step: Callable[[int, Array, Sequence[Array]], list[Array]]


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

    def wide(self, name: str, operand: Array | None, *shape: int) -> Array | None:
        return None if operand is None else widen(self.directed(name, operand, *shape))

    def gates(self, count: int, prefix: str, weight: Array, bias: Array | None, width: int) -> _Gates:
        weights = self.directed(f"{prefix}weight", kept_wide(weight), count * self.hidden, width)
        if prefix and self.directions:  # only recurrent weights are used again and again
            weights = as_type(weights, np.float64)
        return _Gates(self.hidden, weights.mT, self.wide(f"{prefix}bias", bias, count * self.hidden))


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


def _gru_cell(
    sizes: _Sizes,
    weight: Array,
    recurrent_weight: Array,
    bias: Array | None,
    recurrent_bias: Array | None,
    reset_after: bool,
    layout: str,
    activations: Sequence[str] | None,
) -> _Cell:
    letters = choose("layout", layout, _GRU_LAYOUTS)
    gate, candidate = _activations(activations, ("sigmoid", "tanh"))
    from_input = sizes.gates(len(letters), "", weight, bias, sizes.input)
    from_hidden = sizes.gates(len(letters), "recurrent_", recurrent_weight, recurrent_bias, sizes.hidden)

    def step(direction: int, fed: Array, states: Sequence[Array]) -> list[Array]:
        """In both layouts, the new gate comes last."""
        (hidden,) = states
        recalled = from_hidden.feed(direction, hidden, 0, 3 if reset_after else 2)
        opened = gate(np.add(fed[:2], recalled[:2], order="C"))
        update, reset = opened[letters.index("z")], opened[letters.index("r")]
        if reset_after:
            new = candidate(fed[2] + reset * recalled[2])
        else:
            new = candidate(fed[2] + from_hidden.feed(direction, reset * hidden, 2)[0])
        return [update * hidden + (1 - update) * new]

    return _Cell(from_input, step)


def _lstm_cell(
    sizes: _Sizes,
    weight: Array,
    recurrent_weight: Array,
    bias: Array | None,
    recurrent_bias: Array | None,
    peephole_weight: Array | None,
    layout: str,
    activations: Sequence[str] | None,
) -> _Cell:
    letters = choose("layout", layout, _LSTM_LAYOUTS)
    gate, candidate, squash = _activations(activations, ("sigmoid", "tanh", "tanh"))
    from_input = sizes.gates(len(letters), "", weight, bias, sizes.input)
    from_hidden = sizes.gates(len(letters), "recurrent_", recurrent_weight, recurrent_bias, sizes.hidden)
    peepholes = sizes.wide("peephole_weight", peephole_weight, 3 * sizes.hidden)
    i, o, f, g = map(letters.index, "iofg")

    def step(direction: int, fed: Array, states: Sequence[Array]) -> list[Array]:
        hidden, cell = states
        sums = np.add(fed, from_hidden.feed(direction, hidden), order="C")
        if peepholes is not None:
            # All three peepholes see the old cell state; ONNX shows the new one to the output gate.
            sums[[i, o, f]] += peepholes[direction].reshape(3, 1, -1) * cell
        opened = gate(sums)
        cell = opened[f] * cell + opened[i] * candidate(sums[g])
        return [opened[o] * squash(cell), cell]

    return _Cell(from_input, step)


def _step_once(cell: _Cell, input: Array, states: Sequence[Array]) -> list[Array]:
    return [state[0] for state in _unroll(cell, input[None], (1,), states, return_sequence=False)]


def _unroll(
    cell: _Cell, input: Array, time_orders: Shape, states: Sequence[Array], return_sequence: bool
) -> list[Array]:
    """The final states and, on request, every hidden state, filed under the time step that made it."""
    _, batch, hidden = shape = states[0].shape
    finals = [np.empty(shape, input.dtype) for _ in states]
    history = np.empty(result_shape((len(input) if return_sequence else 0, *shape)), input.dtype)
    for direction, order in enumerate(time_orders if hidden else ()):
        width = max(4 * hidden, input.shape[2])
        for (rows,) in blocks([batch], _FED_ELEMENTS // width):
            current = [widen(state[direction, rows]) for state in states]
            inputs, outputs = input[::order, rows], history[::order, direction, rows]
            # The inputs do not depend on the states, so those of many steps are fed at once.
            for (times,) in blocks([len(input)], _FED_ELEMENTS // (width * inputs.shape[1])):
                some = inputs[times]
                feeds = cell.from_input.feed(
                    direction, some.reshape(len(some) * some.shape[1], some.shape[2])
                )
                by_step = feeds.reshape(len(feeds), *some.shape[:2], hidden).swapaxes(0, 1)
                for time, fed in enumerate(by_step, times.start):
                    current = cell.step(direction, fed, current)
                    if return_sequence:
                        store(outputs[time], current[0])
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
    cell = _gru_cell(sizes, weight, recurrent_weight, bias, recurrent_bias, reset_after, layout, activations)
    states = [sizes.state("initial_hidden_state", initial_hidden_state)]
    return _unroll(cell, input, time_orders, states, return_sequence)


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
    cell = _gru_cell(sizes, weight, recurrent_weight, bias, recurrent_bias, reset_after, layout, activations)
    return _step_once(cell, input, [sizes.state("hidden_state", hidden_state)])[0]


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
    cell = _lstm_cell(
        sizes, weight, recurrent_weight, bias, recurrent_bias, peephole_weight, layout, activations
    )
    states = [
        sizes.state("initial_hidden_state", initial_hidden_state),
        sizes.state("initial_cell_state", initial_cell_state),
    ]
    return _unroll(cell, input, time_orders, states, return_sequence)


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
    cell = _lstm_cell(
        sizes, weight, recurrent_weight, bias, recurrent_bias, peephole_weight, layout, activations
    )
    states = [sizes.state("hidden_state", hidden_state), sizes.state("cell_state", cell_state)]
    return _step_once(cell, input, states)
