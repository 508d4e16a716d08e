"""Holds each line of site/shapes.toml against the reference.

A formula stands under the very words that the page shows, so that neither can change without the other.
It takes the call's arguments, with each operand as its shape, and gives the shape of each output.
"""

import math
import tomllib
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from tests.support import ROOT
from webnn_generator.specs import open_spec, pinned_model
from webnn_spec.engine.reference import compile_spec
from webnn_spec.suite.pool import Pool

LINES = tomllib.loads((ROOT / "site/shapes.toml").read_text("utf-8"))
FORMULAS = {}


def says(*lines):
    return lambda formula: FORMULAS.update(dict.fromkeys(lines, formula))


def broadcast(*shapes):
    return list(np.broadcast_shapes(*shapes))


def reduced(shape, axes, keeps):
    return [1 if at in axes else size for at, size in enumerate(shape) if keeps or at not in axes]


def sides(sizes, window, options):
    """The size, filter, padding, stride and dilation along the height, and along the width."""
    padding = options.get("padding", [0] * 4)
    paddings = [sum(padding[:2]), sum(padding[2:])]
    return zip(
        sizes, window, paddings, options.get("strides", [1, 1]), options.get("dilations", [1, 1]), strict=True
    )


def in_order(shape, layout, wanted):
    return [shape[layout.index(letter)] for letter in wanted]


@says("the shape of input", "the shape of a")
def _(first, *_, **options):
    return [first]


@says(
    "the shapes of a and b, broadcast together",
    "the shapes of input and slope, broadcast together",
    "the shapes of condition, trueValue and falseValue, broadcast together",
)
def _(*shapes, **options):
    return [broadcast(*shapes)]


@says("the shape of input without axis, or with 1 there if keepDimensions is set")
def _(shape, axis, **options):
    return [reduced(shape, [axis], options.get("keepDimensions"))]


@says("the shape of input without axes, or with 1 there if keepDimensions is set")
def _(shape, **options):
    return [reduced(shape, options.get("axes", range(len(shape))), options.get("keepDimensions"))]


@says("the shape of the inputs, with their sizes along axis added up")
def _(shapes, axis, **options):
    return [[sum(sizes) if at == axis else sizes[0] for at, sizes in enumerate(zip(*shapes, strict=True))]]


@says(
    "[batches, outputChannels, height, width] for nchw; "
    "a side is floor((size + padding − (filter − 1) × dilation − 1) / stride) + 1"
)
def _(shape, weights, **options):
    layout = options.get("inputLayout", "nchw")
    batches, *sizes = in_order(shape, layout, "nhw")
    channels, *window = in_order(weights, options.get("filterLayout", "oihw"), "ohw")
    sizes = [(size + pad - (f - 1) * d - 1) // s + 1 for size, f, pad, s, d in sides(sizes, window, options)]
    return [in_order([batches, channels, *sizes], "nchw", layout)]


@says(
    "[batches, outputChannels, height, width] for nchw; a side is "
    "(size − 1) × stride + (filter − 1) × dilation + 1 − padding + outputPadding, or as outputSizes says"
)
def _(shape, weights, **options):
    layout = options.get("inputLayout", "nchw")
    batches, *sizes = in_order(shape, layout, "nhw")
    channels, *window = in_order(weights, options.get("filterLayout", "iohw"), "ohw")
    sizes = [(size - 1) * s + (f - 1) * d + 1 - pad for size, f, pad, s, d in sides(sizes, window, options)]
    sizes = options.get("outputSizes") or np.add(sizes, options.get("outputPadding", 0))
    return [in_order([batches, channels * options.get("groups", 1), *sizes], "nchw", layout)]


@says(
    "[batches, channels, height, width] for nchw; a side is "
    "(size + padding − (window − 1) × dilation − 1) / stride + 1, rounded, or as outputSizes says"
)
def _(shape, **options):
    layout, rounded = (
        options.get("layout", "nchw"),
        getattr(math, options.get("outputShapeRounding", "floor")),
    )
    batches, channels, *sizes = in_order(shape, layout, "nchw")
    both = sides(sizes, options.get("windowDimensions", sizes), options)
    sizes = [rounded(Fraction(size + pad - (f - 1) * d - 1, s) + 1) for size, f, pad, s, d in both]
    return [in_order([batches, channels, *options.get("outputSizes", sizes)], "nchw", layout)]


@says("newShape", "the shape of indices")
def _(_, second, **options):
    return [second]


@says("the shape of input, with the shape of indices in the place of axis")
def _(shape, indices, axis=0, **options):
    return [[*shape[:axis], *indices, *shape[axis + 1 :]]]


@says("the shape of indices without its last size k, then the shape of input without its first k sizes")
def _(shape, indices, **options):
    return [[*indices[:-1], *shape[indices[-1] :]]]


@says("[M, N], where a is [M, K] and b is [K, N] once transposed as the options say")
def _(a, b, **options):
    return [[a[1 if options.get("aTranspose") else 0], b[0 if options.get("bTranspose") else 1]]]


@says("[…, M, N], where a is […, M, K], b is […, K, N], and the leading sizes are broadcast together")
def _(a, b, **options):
    return [[*broadcast(a[:-2], b[:-2]), a[-2], b[-1]]]


def recurrent(states):
    def formula(shape, _weight, _recurrent_weight, steps, hidden_size, **options):
        state = [2 if options.get("direction") == "both" else 1, shape[1], hidden_size]
        return [state] * states + [[steps, *state]] * bool(options.get("returnSequence"))

    return formula


STATE = (
    "[directions, batchSize, hiddenSize], "
    "and with returnSequence also [steps, directions, batchSize, hiddenSize]"
)
says(STATE)(recurrent(1))
says(f"twice {STATE}")(recurrent(2))


@says("[batchSize, hiddenSize]")
def _(shape, *others, **options):
    return [[shape[0], others[-1]]]


@says("twice [batchSize, hiddenSize]")
def _(shape, *others, **options):
    return [[shape[0], others[-1]]] * 2


@says("each size of input, plus its beginningPadding and endingPadding")
def _(shape, beginning, ending, **options):
    return [list(map(sum, zip(shape, beginning, ending, strict=True)))]


@says(
    "the shape of input, with sizes along axes, "
    "or else with each of those sizes times its scale, rounded down"
)
def _(shape, axes=(2, 3), scales=(1, 1), sizes=None, **options):
    sizes = sizes or [math.floor(shape[a] * float(np.float32(s))) for a, s in zip(axes, scales, strict=True)]
    return [[dict(zip(axes, sizes, strict=True)).get(at, size) for at, size in enumerate(shape)]]


@says("each of sizes divided by its stride, rounded up")
def _(shape, _starts, sizes, strides=None, **options):
    return [[math.ceil(Fraction(*pair)) for pair in zip(sizes, strides or [1] * len(sizes), strict=True)]]


@says("for each part, the shape of input with that part's size along axis")
def _(shape, splits, axis=0, **options):
    parts = splits if isinstance(splits, list) else [shape[axis] // splits] * splits
    return [[*shape[:axis], part, *shape[axis + 1 :]] for part in parts]


@says("each size of input times its repetitions")
def _(shape, repetitions, **options):
    return [list(map(math.prod, zip(shape, repetitions, strict=True)))]


@says("the sizes of input, in the order of permutation")
def _(shape, **options):
    return [[shape[axis] for axis in options.get("permutation", reversed(range(len(shape))))]]


@cache
def reference():
    return compile_spec(open_spec(), instrumented=True)


def plain_calls(operator):
    """The arguments, options and output shapes of the accepted calls that Web IDL does not have to wrap."""
    pool = Pool(reference(), operator)
    pool.search.explore()
    for trial in pool.ordinary():
        case = trial.case()

        def value_of(argument, inputs=case["inputs"]):
            if isinstance(argument, list):
                return list(map(value_of, argument))
            is_operand = isinstance(argument, dict) and "operand" in argument
            return inputs[argument["operand"]]["shape"] if is_operand else argument

        arguments = list(map(value_of, case["calls"][0]["arguments"]))
        options = arguments.pop() if isinstance(arguments[-1], dict) else {}
        if len(case["calls"]) == 1:
            yield arguments, options, [list(output.shape) for output in trial.outputs]


def test_each_operator_has_one_line_and_each_line_a_formula():
    assert sorted(" ".join(LINES.values()).split()) == sorted(pinned_model().index.operators)
    assert FORMULAS.keys() == LINES.keys()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("operator", "line"),
    [pytest.param(name, line, id=name) for line in LINES for name in LINES[line].split()],
)
def test_a_line_gives_the_shapes_that_the_steps_give(operator, line):
    calls = list(plain_calls(operator))
    assert len({repr(shapes) for *_, shapes in calls}) > 2
    for arguments, options, shapes in calls:
        assert FORMULAS[line](*arguments, **options) == shapes, (arguments, options)
