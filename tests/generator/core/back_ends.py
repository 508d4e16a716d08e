"""Runs the programs of `programs.py` through each back end.

A back end takes a core and a list of calls, each a function's name and its arguments. For each call it gives
a `Result`, or None if the call meets something that it does not model. Those that need other programs
installed are in `tests/generator/targets/test_programs.py`.
"""

import math
from fractions import Fraction
from functools import cache
from random import Random
from typing import Any, NamedTuple

from tests.generator.core.programs import PARAMETERS, SUBJECTS, TEXTS, draw_arguments, draw_core
from tests.review.prover.support import unknowns_for
from webnn_generator.python.package import emit_package
from webnn_runtime.boundary import run_steps
from webnn_runtime.errors import DOMException, Stuck, ValidationError
from webnn_runtime.infra import List, OrderedSet
from webnn_runtime.objects import Dictionary
from webnn_runtime.webidl import types
from webnn_spec.engine.reference import import_files
from webnn_spec.prover.arguments import Arguments
from webnn_spec.prover.evaluator import Evaluator
from webnn_spec.prover.terms import Term, Valuation
from webnn_spec.prover.values import Items, Number, Reference, Special, chosen

CALLS_EACH = 16


class Result(NamedTuple):
    """`ending` is "returns", "stuck" or an error's name. A back end without messages leaves out `words`.

    `value` is what is returned, as `plain` gives it, or the algorithm and step that throw.
    `words` are an error's code and message.
    """

    ending: str
    value: Any = None
    words: tuple[str, str] | None = None


def plain(value):
    """A number becomes ("number", its exact spelling), since to Python -0.0 is 0, and true is 1."""
    match value:
        case bool() | str():
            return value
        case list() | OrderedSet():
            return list(map(plain, value))
        case Dictionary():
            return {"dataType": value.data_type, "shape": plain(value.shape)}
        case float() if not math.isfinite(value) or repr(value) == "-0.0":
            return "number", {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity", "-0.0": "-0"}[repr(value)]
    return "number", str(Fraction(value))


def python(core, calls):
    package = emit_package(core)
    module, layout = import_files(package.files), package.layout
    for name, arguments in calls:
        function = getattr(getattr(module.steps, layout.module_of[name]), layout.function_of[name])
        given = (List(one) if isinstance(one, list) else one for one in arguments)
        try:
            yield Result("returns", plain(run_steps(function, *given)))
        except (ValidationError, DOMException) as error:
            yield Result(error.name, (error.algorithm, error.step), (error.code, error.reason))
        except Stuck:
            yield Result("stuck")


_LONGEST = 4
_IDL = {
    "whole": types.Integer("long"),
    "real": types.Floating("unrestricted double"),
    "truth": types.Boolean(),
    "text": types.Enum("Text", TEXTS),
    "list": types.Sequence(types.Integer("long")),
}


def prover(core, calls):
    """Evaluates each function once, on symbols, and then puts each call's values into the formulas."""

    @cache
    def evaluated(name):
        # Within the bounds, the loose evaluator must do as the strict one.
        evaluator = Evaluator(core, _LONGEST, (), is_loose=name[-1] in "02468")
        unknowns = [Arguments(evaluator).of_type(_IDL[sort], one).value for one, sort in PARAMETERS.items()]
        return evaluator, evaluator.run(name, unknowns)[1]

    for name, arguments in calls:
        evaluator, result = evaluated(name)
        values = {}
        for (parameter, sort), argument in zip(PARAMETERS.items(), arguments, strict=True):
            values |= unknowns_for(_IDL[sort], parameter, argument)
        at = Valuation(values)
        ending = next((ending for ending in evaluator.endings if at(ending.when)), None)
        if any(map(at, evaluator.overruns)) or (ending and ending.kind == "gap"):
            yield None
        elif ending and ending.kind == "throw":
            yield Result(ending.detail, (ending.place.algorithm, ending.place.step))
        else:
            yield Result("stuck") if ending else Result("returns", _at(at, evaluator.heap, result))


def _at(at, heap, value):
    match one := chosen(at, value):
        case Reference():
            return _at(at, heap, heap[one])
        case Items(size, items):
            return [_at(at, heap, item) for item in items[: at(size)]]
        case dict():
            return {key: _at(at, heap, item) for key, item in one.items()}
        case Number(numerator, denominator):
            return plain(Fraction(at(numerator), at(denominator)))
        case Special():
            return "number", one.value
    return at(one) if isinstance(one, Term) else one


# Each is held to `python`.
BACK_ENDS = {"prover": prover}


def compared(back_end, seed, subjects=SUBJECTS, rounds=1):
    """The calls on which it differs from Python, and the subjects of programs that both ran to the end."""
    random, (core, subject_of) = Random(seed), draw_core(seed, subjects * rounds)
    calls = [(name, draw_arguments(random)) for name in subject_of for _ in range(CALLS_EACH)]
    differences, agreed = [], set()
    for call, ours, theirs in zip(calls, python(core, calls), back_end(core, calls), strict=True):
        if theirs and theirs != (ours if theirs.words else ours._replace(words=None)):
            differences.append((call, subject_of[call[0]], ours, theirs))
        elif theirs and theirs.ending == "returns":
            agreed.add(subject_of[call[0]])
    return differences, agreed
