"""Scores a suite by mutating the kernels, which `tests` never looks at.

Run as `python -m benchmarks.kernel_mutants CASES [--rival CASES]`.

Many mutants compute the same as the kernel, or differ only where the spec leaves the result open. So a
survivor counts as missed if a rival suite or a random call kills it, and the others are counted apart.
"""

import argparse
import importlib
import multiprocessing
import resource
import signal
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from benchmarks.kernel_edits import FOLDER, Edit, all_edits
from webnn_generator.specs import open_spec
from webnn_runtime import kernels
from webnn_runtime.data_types import Array, type_of
from webnn_spec.engine.case_files import read_cases
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge, outputs_with_values, within
from webnn_spec.search.parallel import spread
from webnn_spec.suite.calls import gather
from webnn_spec.suite.data import Style, draw, edge_values
from webnn_spec.suite.pool import Pool
from webnn_spec.suite.results import Computer
from webnn_spec.suite.signature import Signature

LEAST_SHARE = 0.95
DRAWS_PER_MEMBER = 40
_SECONDS, _MEMORY = 60, 2**32
SAME, WRONG, CRASH = "same", "a wrong value", "a crash"


@dataclass(frozen=True)
class Sample:
    """The kernel call that a value case makes."""

    kernel: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]
    results: list[Array]
    tolerance: dict[str, Any] | None


class Samples:
    """Those of some cases, with the lines of the kernels that each runs."""

    def __init__(self, cases: Iterable[Case]) -> None:
        self._by_line: dict[tuple[str, int], list[Sample]] = defaultdict(list)
        self._by_module: dict[str, list[Sample]] = defaultdict(list)
        self.count = 0
        runner = Runner(compile_spec(open_spec()).module)
        runner.api.kernels = {name: partial(self._record, name) for name in runner.api.kernels}
        for case in cases:
            if outputs_with_values(case) and len(case["calls"]) == 1 and "skip" not in case:
                self._tolerance = case["expect"].get("tolerance")
                assert not judge(runner, case), case["name"]

    def _record(self, name: str, *arguments: Any, **options: Any) -> Any:
        lines = set()

        def trace(frame: Any, _event: str, _argument: Any) -> Callable[..., Any] | None:
            if not frame.f_code.co_filename.startswith(str(FOLDER)):
                return None
            lines.add((frame.f_globals["__name__"].rpartition(".")[2], frame.f_lineno))
            return trace

        sys.settrace(trace)
        try:
            result = getattr(kernels, name)(*arguments, **options)
        finally:
            sys.settrace(None)
        sample = Sample(name, arguments, options, _listed(result), self._tolerance)
        self.count += 1
        for line in lines:
            self._by_line[line].append(sample)
        for module in {module for module, _ in lines}:
            self._by_module[module].append(sample)
        return result

    def reaching(self, edit: Edit) -> list[Sample]:
        """In an order that soon comes to each kernel."""
        # What a constant or a cached table does shows in other lines than its own.
        is_cached = not edit.function or edit.function == "_table"
        lists = (
            [self._by_module[edit.module]]
            if is_cached
            else [self._by_line[edit.module, n] for n in edit.lines]
        )
        found = list({id(sample): sample for samples in lists for sample in samples}.values())
        return Random(0).sample(found, len(found))


def _listed(result: Any) -> list[Array]:
    return list(map(np.asarray, result if isinstance(result, list) else [result]))


def verdict(edit: Edit, samples: Samples) -> str:
    """A mutant may hang or corrupt memory, so it gets a process of its own."""
    if not (reaching := samples.reaching(edit)):
        return SAME
    child = multiprocessing.get_context("fork").Process(target=_try, args=(edit, reaching))
    child.start()
    child.join()
    return {0: SAME, 3: WRONG}.get(child.exitcode or 0, CRASH)


def _try(edit: Edit, samples: list[Sample]) -> None:
    signal.setitimer(signal.ITIMER_PROF, _SECONDS)
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    try:
        mutated = _imported(edit)
        for sample in samples:
            results = _listed(getattr(mutated, sample.kernel)(*sample.arguments, **sample.options))
            for actual, expected in zip(results, sample.results, strict=True):
                assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
                if (
                    actual.tobytes() != expected.tobytes()
                    and not within(actual, expected, sample.tolerance).all()
                ):
                    sys.exit(3)
    except Exception:
        sys.exit(4)


def _imported(edit: Edit) -> Any:
    get_code = SourceFileLoader.get_code

    def mutated_code(loader: SourceFileLoader, name: str) -> Any:
        is_edited = name == f"{kernels.__name__}.{edit.module}"
        return compile(edit.source(), name, "exec") if is_edited else get_code(loader, name)

    SourceFileLoader.get_code = mutated_code
    for name in [name for name in sys.modules if name.startswith(kernels.__name__)]:
        del sys.modules[name]
    return importlib.import_module(kernels.__name__)


def random_cases(reference: Reference, operator: str) -> list[Case]:
    """Any calls that the suite could choose, with data that it does not use, if the result is settled."""
    pool = Pool(reference, Signature(reference, operator))
    computer = Computer(Runner(reference.module), pool, *gather(pool).bases)
    calls = list(filter(computer.can_compute, pool.ordinary()))
    random, numbers = Random(1), np.random.default_rng(1)
    cases = []
    for turn in range(DRAWS_PER_MEMBER * len(pool.signature.members)):
        trial, scale = random.choice(calls), random.choice([2**-5, 1, 1, 6, 40])
        data = draw(trial.call, pool.signature, computer.numerics, Style(seed=100 + turn))
        for name, tensor in pool.signature.operands(trial.call):
            if name != computer.numerics.indices:
                known = type_of(data[tensor])
                values = numbers.standard_normal(tensor.shape) * (scale if known.is_float else 1 + scale)
                values = (
                    np.abs(values) + 2**-6
                    if name in computer.numerics.positive or known.kind == "u"
                    else values
                )
                data[tensor] = known.stored(
                    np.array(values if known.is_float else np.rint(values).astype(int))
                )
                has_edges = computer.numerics.every_operand or tensor is next(iter(data))
                if (edges := edge_values(known, computer.numerics.edges)) and has_edges and turn % 3 == 0:
                    data[tensor].flat[random.randrange(data[tensor].size)] = random.choice(edges)
        if found := computer.settled(trial, data):
            cases.append(found.case())
    return cases


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="the suite to score")
    parser.add_argument(
        "--rival", type=Path, action="append", default=[], help="another suite, such as WPT's"
    )
    parser.add_argument("--list-others", action="store_true", help="also list the mutants that nothing kills")
    options = parser.parse_args()
    prepare = partial(compile_spec, open_spec(), instrumented=True)
    drawn = spread(prepare, random_cases, list(open_spec().resolved.index.operators), "drawing calls")
    suites = {
        str(folder): Samples(case for _, case in read_cases(folder))
        for folder in (options.cases, *options.rival)
    }
    at_random = Samples(case for cases in drawn for case in cases)
    killed: dict[str, Counter[str]] = {name: Counter() for name in suites}
    edits, others = all_edits(), 0
    for edit in edits:
        verdicts = {name: verdict(edit, samples) for name, samples in suites.items()}
        is_other = set(verdicts.values()) == {SAME} and verdict(edit, at_random) == SAME
        others += is_other
        for name, found in verdicts.items():
            killed[name][found] += 1
        if verdicts[str(options.cases)] == SAME and (options.list_others or not is_other):
            print(f"{'killed by nothing' if is_other else 'missed'}: {edit}", flush=True)
    print(
        f"{len(edits)} mutants; {others} are killed by no suite and by none of {at_random.count} random calls"
    )
    shares = []
    for name, counts in killed.items():
        total = counts[WRONG] + counts[CRASH]
        shares.append(total / (len(edits) - others))
        print(
            f"{name}: {suites[name].count} value cases kill {total}, {counts[WRONG]} of them by {WRONG}. "
            f"That is {shares[-1]:.1%} of the rest, and {total / len(edits):.1%} of all"
        )
    return int(shares[0] < LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
