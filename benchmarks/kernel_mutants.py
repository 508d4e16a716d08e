"""Scores a suite by mutating the kernels, which `tests` never looks at.

Run as `python -m benchmarks.kernel_mutants CASES [--rival CASES] [--sample N]`.

Many mutants compute the same as the kernel, or differ only where the spec leaves the result open. So a
survivor counts as missed if a rival suite or a random call kills it, and the others are counted apart.
"""

import argparse
import gc
import importlib
import multiprocessing
import resource
import signal
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.machinery import SourceFileLoader
from itertools import chain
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
from webnn_spec.engine.values import Options
from webnn_spec.engine.verdicts import judge, outputs_with_values, tolerance_of, within
from webnn_spec.search.calls import Call
from webnn_spec.search.data import edge_values
from webnn_spec.search.explorer import Search
from webnn_spec.search.signature import Signature
from webnn_spec.suite.data import Data, Style, draw
from webnn_spec.suite.numerics import Numerics
from webnn_spec.suite.options import values_to_try
from webnn_spec.suite.results import Computer

LEAST_SHARE = 0.95
DRAWS_PER_MEMBER = 20
_SECONDS, _MEMORY = 20, 2**32
SAME, WRONG, CRASH = "same", "a wrong value", "a crash"
MISSED, UNKILLED = "missed", "killed by nothing"


@dataclass(frozen=True)
class Sample:
    """The kernel call that a value case makes."""

    kernel: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]
    results: list[Array]
    tolerances: list[dict[str, Any] | None]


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
                self._tolerances = [tolerance_of(case["expect"], name) for name in case["expect"]["outputs"]]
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
        sample = Sample(name, arguments, options, _listed(result), self._tolerances)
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
            pairs = zip(results, sample.results, strict=True)
            for (actual, expected), tolerance in zip(pairs, sample.tolerances, strict=False):
                assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
                if actual.tobytes() != expected.tobytes() and not within(actual, expected, tolerance).all():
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


def random_cases(reference: Reference, cases: Sequence[Case]) -> Iterator[Case]:
    """One operator's accepted calls with other numbers and other data, where the result is settled."""
    operator = cases[0]["calls"][-1]["method"]
    search = Search(reference, operator)
    signature, computer = search.domain, Computer(search)
    left_out = (Options(),) * len(signature.arguments)
    calls = [
        Call(operator, (*call.arguments, *left_out)[: len(left_out)]) for call in map(Call.from_case, cases)
    ]
    calls = [call for call in calls if call.is_small]
    random = Random(1)
    for turn in range(DRAWS_PER_MEMBER * len(signature.members)):
        trial = search.attempt(random.choice(calls))
        for _ in range(4):
            places = [(path, range(7)) for path in trial.call.values_of(int)]
            places += [
                (path, values) for path, m in signature.members.items() if (values := values_to_try(m))
            ]
            path, values = random.choice(places or [((), [trial.call.arguments])])
            changed = search.attempt(trial.call.with_value(path, random.choice(values)))
            trial = changed if changed.is_accepted and computer.can_compute(changed) else trial
        if trial.is_accepted and computer.can_compute(trial):
            data = _random_data(trial.call, signature, computer.numerics, turn)
            if found := computer.settled(trial, data):
                yield found.case()


def _random_data(call: Call, signature: Signature, numerics: Numerics, seed: int) -> Data:
    random = np.random.default_rng(seed)
    data, scale = draw(call, signature, numerics, Style(seed=100 + seed)), random.choice([2**-5, 1, 1, 6, 40])
    for position, (name, tensor) in enumerate(signature.operands(call)):
        if name != numerics.indices:
            known = type_of(data[tensor])
            values = random.standard_normal(tensor.shape) * (scale if known.is_float else 1 + scale)
            values = np.abs(values) + 2**-6 if name in numerics.positive or known.kind == "u" else values
            data[tensor] = known.stored(np.array(values if known.is_float else np.rint(values).astype(int)))
            edges = edge_values(known, numerics.edges) * (numerics.every_operand or not position)
            if edges and seed % 3 == 0:
                data[tensor].flat[random.integers(data[tensor].size)] = edges[random.integers(len(edges))]
    return data


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="the suite to score")
    parser.add_argument(
        "--rival", type=Path, action="append", default=[], help="another suite, such as WPT's"
    )
    parser.add_argument("--modules", help="mutate only these modules of the kernels, with commas")
    parser.add_argument("--sample", metavar="N", type=int, help="try only N mutants")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    options = parser.parse_args()
    cases = [
        case
        for _, case in read_cases(options.cases)
        if "outputs" in case["expect"] and len(case["calls"]) == 1
    ]
    by_operator: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        by_operator[case["calls"][-1]["method"]].append(case)
    reference = compile_spec(open_spec(), instrumented=True)
    drawn = (case for alike in by_operator.values() for case in random_cases(reference, alike))
    suite = Samples(cases)
    rivals = Samples(chain(drawn, (case for folder in options.rival for _, case in read_cases(folder))))
    gc.freeze()  # or each child would copy every page
    edits = [edit for edit in all_edits() if not options.modules or edit.module in options.modules.split(",")]
    if options.sample:
        edits = Random(options.seed).sample(edits, min(options.sample, len(edits)))
    fates: Counter[str] = Counter()
    for edit in edits:
        if (fate := verdict(edit, suite)) == SAME:
            fate = UNKILLED if verdict(edit, rivals) == SAME else MISSED
            print(f"{fate}: {edit}", flush=True)
        fates[fate] += 1
    killed = fates[WRONG] + fates[CRASH]
    share = killed / (killed + fates[MISSED])
    print(f"{suite.count} value cases, beside {rivals.count} others; {len(edits)} mutants: {dict(fates)}")
    print(f"killed: {share:.1%} of those that any case kills, and {killed / len(edits):.1%} of all")
    return int(share < LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
