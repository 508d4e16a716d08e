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
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

from webnn_generator.specs import open_spec
from webnn_spec.commands.compare import GRAPHS_FOR_AN_OPERATOR
from webnn_spec.compare.browser import opened
from webnn_spec.compare.calls import questions_for
from webnn_spec.compare.comparison import Comparison, graph_questions
from webnn_spec.compare.questions import Question
from webnn_spec.compare.tabs import DrivenTab
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference, compile_spec
from webnn_spec.suite.graphs import seed_batches

SCRIPT, INDEX = (Path(__file__).with_suffix(suffix) for suffix in (".js", ".toml"))
LEAST_SHARE = 0.9
RUNS = ("a whole run", "--only")


@contextmanager
def comparing(reference: Reference, fault: str | None) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        planting = f'faults["{fault}"]();' if fault else ""
        (script := Path(folder, "fault.mjs")).write_text(SCRIPT.read_text("utf-8") + planting, "utf-8")
        with opened(DrivenTab(".tools/chromium/chromium"), script=script, device=None, seconds=10) as browser:
            yield Comparison(reference, browser)


def default_graphs(reference: Reference, operators: Sequence[str]) -> list[Question]:
    batches = seed_batches(GRAPHS_FOR_AN_OPERATOR * len(operators))
    return list(chain.from_iterable(map(partial(graph_questions, operators, reference), batches)))


def witnesses(
    comparison: Comparison, singles: list[list[Question]], graphs: list[list[Question]]
) -> Iterator[list[Case]]:
    """Those of the report, for each list of graphs."""
    for questions in singles:
        comparison.add_questions(questions)
    before = comparison.findings
    for questions in graphs:
        comparison.findings = list(before)
        comparison.add_questions(questions)
        yield [finding.shrunk.case for finding in comparison.findings if not finding.shrunk.answer.is_overdue]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", metavar="NAME", nargs="*", help="only these faults")
    listed = tomllib.loads(INDEX.read_text("utf-8"))
    faults = {name: listed[name] for name in parser.parse_args().names or listed}
    reference = compile_spec(open_spec(), instrumented=True)
    whole = default_graphs(reference, list(reference.api.operators))
    singles: dict[str, list[Question]] = {}
    scores = dict.fromkeys(RUNS, 0)
    for fault, needed in faults.items():
        operators = [name for name in reference.api.operators if name in needed]
        singles |= {name: questions_for(reference, name)[0] for name in operators if name not in singles}
        having = [one for one in whole if any(call["method"] in operators for call in one["case"]["calls"])]
        graphs = [having, default_graphs(reference, operators)]
        with comparing(reference, fault) as faulty:
            reported = list(witnesses(faulty, [singles[name] for name in operators], graphs))
        with comparing(reference, None) as sound:
            again = ([sound.recheck(case) for case in cases] for cases in reported)
            found = [any(one and not one.answer.differs for one in each) for each in again]
        for run, is_found in zip(RUNS, found, strict=True):
            scores[run] += is_found
        missed = [run for run, is_found in zip(RUNS, found, strict=True) if not is_found]
        print(f"{fault}: {'missed by ' + ' and '.join(missed) if missed else 'found'}", flush=True)
    for run, score in scores.items():
        print(f"{run} finds {score} of {len(faults)}")
    return int(min(scores.values()) < LEAST_SHARE * len(faults))


if __name__ == "__main__":
    sys.exit(main())
