"""Scores `compare` on faults that are planted in Chromium's builder.

Run as `python -m benchmarks.faults [NAME...]`, after `npm ci && npm run chromium`.

A fault of faults.js is found if the report has a witness that does not differ without it. It gets its
operators' cases, and then either those graphs of a whole run that have one of its operators, or the graphs
of a run with `--only`.
"""

import argparse
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import chain
from pathlib import Path

from webnn_generator.specs import open_spec
from webnn_spec.commands.compare import default_count_of_graphs
from webnn_spec.compare.browser import opened
from webnn_spec.compare.calls import questions_for
from webnn_spec.compare.causes import Finding
from webnn_spec.compare.comparison import Comparison, graph_questions
from webnn_spec.compare.questions import Question
from webnn_spec.compare.tabs import DrivenTab
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference, compile_spec
from webnn_spec.suite.graphs import seed_batches

SCRIPT, INDEX = (Path(__file__).with_suffix(suffix) for suffix in (".js", ".toml"))
LEAST_SHARE, BATCH = 0.9, 100
RUNS = ("a whole run", "--only")


@contextmanager
def comparing(reference: Reference, fault: str | None) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        planting = f'faults["{fault}"]();' if fault else ""
        (script := Path(folder, "fault.mjs")).write_text(SCRIPT.read_text("utf-8") + planting, "utf-8")
        with opened(DrivenTab(".tools/chromium/chromium"), script=script, device=None, seconds=10) as browser:
            yield Comparison(reference, browser)


def default_graphs(reference: Reference, operators: Sequence[str]) -> Iterator[list[Question]]:
    batches = seed_batches(default_count_of_graphs(len(operators)))
    return map(partial(graph_questions, operators, reference), batches)


class Scorer:
    """Chromium's own disagreements are carried from one fault to the next, so they can hide a fault."""

    def __init__(self, faulty: Comparison, is_own: Callable[[Case], bool]) -> None:
        self._faulty, self._is_own = faulty, is_own

    def finds(self, batches: Iterable[list[Question]]) -> bool:
        """It stops at the first witness of the fault."""
        findings = self._faulty.findings
        for questions in batches:
            known = len(findings)
            self._faulty.add_questions(questions)
            new = [finding for finding in findings[known:] if not finding.shrunk.answer.is_overdue]
            findings[known:] = own = [finding for finding in new if self._is_own(finding.shrunk.case)]
            if own != new:
                return True
        return False


def in_batches(questions: list[Question]) -> Iterator[list[Question]]:
    return (questions[start : start + BATCH] for start in range(0, len(questions), BATCH))


def scores(
    reference: Reference,
    faults: dict[str, list[str]],
    singles: Callable[[str], list[Question]],
    graphs: list[Question],
) -> Iterator[tuple[str, list[bool]]]:
    """Whether each of the `RUNS` finds each fault. Playwright drives one browser from one thread."""
    own: list[Finding] = []
    with ThreadPoolExecutor(1) as thread, ExitStack() as stack:
        sound = thread.submit((opening := comparing(reference, None)).__enter__).result()
        stack.callback(lambda: thread.submit(opening.__exit__, None, None, None).result())

        def is_own(case: Case) -> bool:
            again = thread.submit(sound.recheck, case).result()
            return again is None or again.answer.differs

        for fault, needed in faults.items():
            operators = [name for name in reference.api.operators if name in needed]
            having = [one for one in graphs if count_of(operators, one)]
            having.sort(key=partial(count_of, operators), reverse=True)
            with comparing(reference, fault) as faulty:
                faulty.findings, finds = own, Scorer(faulty, is_own).finds
                in_singles = cache(
                    partial(finds, (b for name in operators for b in in_batches(singles(name))))
                )
                runs = in_batches(having), default_graphs(reference, operators)
                found = [(len(operators) == 1 and in_singles()) or finds(run) or in_singles() for run in runs]
            yield fault, found


def count_of(operators: Sequence[str], question: Question) -> int:
    return min(2, sum(call["method"] in operators for call in question["case"]["calls"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", metavar="NAME", nargs="*", help="only these faults")
    listed = tomllib.loads(INDEX.read_text("utf-8"))
    faults = {name: listed[name] for name in parser.parse_args().names or listed}
    reference = compile_spec(open_spec(), instrumented=True)
    graphs = list(chain.from_iterable(default_graphs(reference, list(reference.api.operators))))
    totals: Counter[str] = Counter()
    for fault, found in scores(
        reference, faults, cache(lambda name: questions_for(reference, name)[0]), graphs
    ):
        totals.update(dict(zip(RUNS, found, strict=True)))
        missed = [run for run, is_found in zip(RUNS, found, strict=True) if not is_found]
        print(f"{fault}: {'missed by ' + ' and '.join(missed) if missed else 'found'}", flush=True)
    for run in RUNS:
        print(f"{run} finds {totals[run]:d} of {len(faults)}")
    return int(min(totals[run] for run in RUNS) < LEAST_SHARE * len(faults))


if __name__ == "__main__":
    sys.exit(main())
