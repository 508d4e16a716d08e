"""Makes random small edits anywhere in the pin, and looks for a line with no status or a false `same`.

Run as `python -m benchmarks.edits SPEC [--count 1000] [--first SEED]`, where SPEC is the pin's source.
"""

import argparse
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from io import StringIO
from pathlib import Path
from random import Random

from webnn_generator.problems import UnusableInput
from webnn_generator.sources import Source
from webnn_generator.specs import Spec, parse_spec
from webnn_spec import cli
from webnn_spec.analysis.change import change_of
from webnn_spec.analysis.errata import runner_for, settled
from webnn_spec.analysis.footprints import edited_operations
from webnn_spec.diff.comparison import compare
from webnn_spec.diff.report import STATUSES, Comparison, LineStatus, member_of
from webnn_spec.diff.statuses import statuses
from webnn_spec.engine.case_files import read_cases
from webnn_spec.engine.cases import Case
from webnn_spec.engine.verdicts import judge
from webnn_spec.search.haste import searching_with

_OPPOSITES = [
    ("greater", "less"), ("true", "false"), ("and", "or"), ("any", "all"), ("exclusive", "inclusive"),
    ("first", "last"), ("is", "is not"), ("floor", "ceil"), ("Append", "Prepend"), ("Let", "Set"),
    ("optional", "required"), ("float32", "int32"), ("allowed", "required"), ("long", "short"),
    ("TypeError", "RangeError"), ("+", "-"), ("*", "/"), ("rank", "shape"), ("input", "output"),
]  # fmt: skip
_SWAPS = dict(_OPPOSITES) | {second: first for first, second in _OPPOSITES}
# Words whose loss cannot change what a step, a heading or a cell says.
_FILLERS = {"a", "an", "the", "The", "then", "be", "of", "result", "its", "s"}
_MODEL_LINE = re.compile(r"\s*(\d+\. |<td>)|.*;$")
_SEARCH = 0.02  # of a search's budget; a short search can only turn `different` into `searched`
_MOST_SUITES = 3


@dataclass(frozen=True)
class Trial:
    """The `old` lines from `line` on have become the `new` ones."""

    line: int
    old: list[str]
    new: list[str]
    status: str = "refused"
    problems: tuple[str, ...] = ()


def _variants(line: str, following: str, chance: Random) -> Iterator[tuple[int, list[str]]]:
    """How many lines to take out, and what to put in."""

    def with_one(pattern: str, replacements: Sequence[str] = ()) -> Iterator[tuple[int, list[str]]]:
        if found := list(re.finditer(pattern, line)):
            at = chance.choice(found)
            new = chance.choice(replacements) if replacements else _SWAPS[at[0]]
            yield 1, [line[: at.start()] + new + line[at.end() :]]

    opposites = "|".join(rf"\b{word}\b" if word[0].isalpha() else rf"(?<= )\{word}(?= )" for word in _SWAPS)
    for _ in range(2):
        yield from with_one(opposites)
        yield from with_one(r"(?<![\w.])\d+(?![\w.])", ["0", "1", "2", "7"])
        yield from with_one(r"\|\w+\|", re.findall(r"\|\w+\|", f"{line} {following}") or ["|x|"])
    yield from with_one(r"(?<= )\S+ ", [""])
    yield from with_one(r"[A-Za-z]{3,}", ["other"])
    yield from with_one(r"(?<=\S) ", [" not ", " only ", "  "])
    yield from with_one(r"[.;]$", [", unless it is empty.", ". Otherwise, do nothing.", ""])
    yield from [(1, []), (1, [line, line]), (2, [following, line])]
    yield 1, [chance.choice([f"    {line}", line.removeprefix("    "), f"<!-- {line} -->"])]


class Trials:
    def __init__(self, source: str) -> None:
        self._lines = source.split("\n")
        self._base = parse_spec(Source("old.bs", source))
        self._written = [n for n, line in enumerate(self._lines[:-1]) if line.strip()]
        self._modelled = [n for n in self._written if _MODEL_LINE.match(self._lines[n])]

    def run(self, seed: int) -> Trial:
        """Half of the edits are anywhere, and half in steps, cells and IDL."""
        chance = Random(seed)
        at = chance.choice(chance.choice([self._written, self._modelled]))
        variants = _variants(self._lines[at], self._lines[at + 1], chance)
        count, new = chance.choice([(n, own) for n, own in variants if own != self._lines[at : at + n]])
        old = self._lines[at : at + count]
        try:
            edits = self.statuses("\n".join([*self._lines[:at], *new, *self._lines[at + count :]]))
        except UnusableInput:
            return Trial(at + 1, old, new)
        # A line that is doubled, swapped or deleted beside its like may be found a line or two away.
        near = [edit for edit in edits if edit.span.line <= at + len(new) + 2 and edit.span.end_line >= at]
        is_exact = count != 1 or len(new) != 1 or any(e.span.line <= at + 1 <= e.span.end_line for e in edits)
        worst = next((s for s in STATUSES if any(edit.status == s for edit in near)), "none")
        problems = ["it has no status"] * (not near or not is_exact)
        if worst == "same":
            problems += self._objections(old, new, edits)
        return Trial(
            at + 1,
            old,
            new,
            worst,
            tuple(f"seed {seed}, line {at + 1}: {p}: {old} -> {new}" for p in problems),
        )

    def statuses(self, text: str) -> Sequence[LineStatus]:
        """As `diff` gives them, but the first operation that is not proved the same ends the comparing."""
        self._head = parse_spec(Source("new.bs", text))
        change = change_of(self._base, self._head)
        edited = edited_operations(change.base, change.head)
        comparisons: list[Comparison] = []
        with searching_with(_SEARCH):
            for name in dict.fromkeys(map(member_of, edited)):
                comparisons += compare(self._base, self._head, only=[name]).comparisons
                if any(comparison.proof.result != "same" for comparison in comparisons):
                    break
        return statuses(
            change, comparisons if edited else compare(self._base, self._head).comparisons, edited
        )

    def _objections(self, old: list[str], new: list[str], edits: Sequence[LineStatus]) -> Iterator[str]:
        before, after = (Counter(re.findall(r"\w+|[-+*/=<>](?= )", "\n".join(lines))) for lines in (old, new))
        words = {*(before - after), *(after - before)} - _FILLERS
        if words and not any(edit.reason.startswith(("proved", "it compiles")) for edit in edits):
            yield f"it is called a rewording, though {', '.join(sorted(words))} came or went"
        operators = self._base.written.index.operators
        names = [
            member_of(name) for edit in edits for name in edit.operations if member_of(name) in operators
        ]
        is_as_written = self._head.written == self._base.written
        for name in [] if is_as_written else list(dict.fromkeys(names))[:_MOST_SUITES]:
            yield from _failures(settled(self._head), _suite(name))


@cache
def _suite(operator: str) -> list[Case]:
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        cli.main(["tests", "--only", operator, "--out", f"{folder}/suite"])
        return [case for _, case in read_cases(Path(folder, "suite")) if "skip" not in case]


def _failures(spec: Spec, cases: list[Case]) -> Iterator[str]:
    runner = runner_for(spec, cases)
    if failed := next((case for case in cases if judge(runner, case)), None):
        yield f"it is called the same, and fails the case {failed['name']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="also print each edit that is called the same")
    options = parser.parse_args()
    trials, totals, problems = Trials(options.spec.read_text("utf-8")), Counter[str](), 0
    for seed in range(options.first, options.first + options.count):
        trial = trials.run(seed)
        totals[trial.status] += 1
        problems += bool(trial.problems)
        shown = [f"same: seed {seed}: {trial.old} -> {trial.new}"] * (
            options.verbose and trial.status == "same"
        )
        for line in trial.problems or shown:
            print(line, flush=True)
    print(dict(totals.most_common()), f"{problems} with a problem, in {time.process_time():.0f} s of CPU")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
