"""Puts one phrase of an algorithm in the place of another: `python -m benchmarks.misfits [FIRST LAST]`.

Whatever that does to the kinds of values, a call must end in an outcome of the text, and never in one of
Python's own exceptions. It prints each seed for which one does.
"""

import random
import sys
import traceback
from dataclasses import replace
from functools import cache
from typing import Any

from webnn_generator.core.lowering import lower
from webnn_generator.core.resolve.variables import bound_by
from webnn_generator.python.package import emit_package
from webnn_generator.specs import Spec, open_spec
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.actions import Assign
from webnn_generator.syntax.printer.expressions import print_expression
from webnn_generator.syntax.walk import rewrite, walk
from webnn_runtime.budget import iteration_limit
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import import_files
from webnn_spec.engine.runner import Runner, output_names

_VALUES = (x.Variable, x.Member, x.Index, x.ListOf, x.Number, x.Text, x.Invoke, x.Constant, x.Part)
_LIFE_CYCLE = ("createTensor", "writeTensor", "readTensor", "dispatch", "build", "input", "constant")


@cache
def _pin() -> tuple[Spec, list[Case]]:
    spec = open_spec()
    return spec, [case for erratum in spec.errata for case in erratum.witnesses]


def exercise(seed: int) -> str:
    """Runs a witness of the errata on steps that it reaches, one of them changed. Says what was changed."""
    chance, (spec, cases) = random.Random(seed), _pin()
    model, case = spec.resolved, chance.choice(cases)
    methods = {call.get("method") for call in case["calls"]} | set(_LIFE_CYCLE if seed % 3 == 0 else ())
    entries = [one.name for one in model.algorithms if one.kind != "helper" and one.title in methods]
    reached = sorted({name for entry in entries for name in spec.core.reachable(entry)})
    algorithm = (
        model.by_name[chance.choice(entries if seed % 2 else reached)] if entries else model.algorithms[0]
    )
    phrases = [node for node in walk(algorithm.steps) if isinstance(node, _VALUES)]
    bound = {one for node in walk(algorithm.steps) if not isinstance(node, Assign) for one in bound_by(node)}
    old, new = (
        chance.choice([one for one in phrases if one not in bound and not isinstance(one, x.ListOf)]),
        chance.choice(phrases),
    )

    def changed(node: Any) -> Any:
        return new if node is old else node

    algorithms = tuple(rewrite(one, changed) if one is algorithm else one for one in model.algorithms)
    change = f"{algorithm.name}: {print_expression(new)} for {print_expression(old)}"
    try:
        runner = Runner(import_files(emit_package(lower(replace(model, algorithms=algorithms))).files))
        with iteration_limit(10_000):
            str(runner.run(case, output_names(case) if "data" in str(case) else ()).error)
    except Exception as error:
        error.add_note(change)
        raise
    return change


def main(first: int = 0, last: int = 500) -> None:
    for seed in range(first, last):
        try:
            exercise(seed)
        except Exception as error:
            print(seed, *traceback.format_exception(error)[-3:], flush=True)
    print(f"{last - first} changes")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
