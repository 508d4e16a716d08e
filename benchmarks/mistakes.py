"""Makes one random mistake in an operator's section of the pin, and counts what `check --base` reports.

Run as `python -m benchmarks.mistakes SPEC [--count 40] [--first SEED]`, where SPEC is the pin's source.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

from webnn_generator.problems import UnusableInput
from webnn_generator.sources import Source
from webnn_generator.specs import Spec, parse_spec
from webnn_spec.check.checker import check

_MOST_FINDINGS = 2
_OPPOSITES = {"greater": "less", "is not": "is", "exclusive": "inclusive", " + ": " - ", " * ": " + "}


def _mistakes(lines: list[str], at: int, chance: Random) -> Iterator[tuple[int, list[str]]]:
    """How many lines to take out, and what to put in."""
    line = lines[at]
    if line.strip() == "<tr>":
        yield next(n for n, later in enumerate(lines[at:], 1) if "</tr>" in later), []
        return
    yield 1, []
    if names := list(re.finditer(r"(?<=[|/\"{( .])[a-z][A-Za-z]{3,}(?=[|\"};,)(]| =)", line)):
        start = chance.choice(names).start() + 1
        yield from [(1, [line[:start] + line[start + 1] + line[start] + line[start + 2 :]])] * 2
    yield from ((1, [line.replace(old, new, 1)]) for old, new in _OPPOSITES.items() if old in line)
    for old, new in [chance.sample(found, 2) for found in [re.findall(r"\|\w+\|", line)] if found[1:]]:
        yield 1, [line.replace(old, new, 1)]


def _places(pin: Spec, lines: list[str]) -> Iterator[tuple[str, int]]:
    """The steps, rows and IDL members of each operator that has a section to itself."""
    model = pin.written
    methods = [found for found in model.algorithms if found.kind == "method"]
    sharing = Counter(method.section for method in methods)
    for method in methods:
        if method.title in model.index.operators and sharing[method.section] == 1:
            span = next(section.span for section in model.sections if section.id == method.section)
            numbers = range(span.line, method.span.end_line)
            yield from (
                (method.title, n)
                for n in numbers
                if re.match(r"\s*(1\. |<tr>$|<td>\{\{\w+\}\})|  \S.*[;,]$", lines[n])
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--first", type=int, default=0)
    options = parser.parse_args()
    lines = options.spec.read_text("utf-8").split("\n")
    pin = parse_spec(Source("old.bs", "\n".join(lines)))
    places, counts = list(_places(pin, lines)), Counter[int]()
    for seed in range(options.first, options.first + options.count):
        operator, at = (chance := Random(seed)).choice(places)
        count, new = chance.choice(list(_mistakes(lines, at, chance)))
        try:
            head = parse_spec(Source("new.bs", "\n".join([*lines[:at], *new, *lines[at + count :]])))
            findings = check(head, base=pin, only=[operator]).findings
        except UnusableInput as refusal:
            print(f"{seed}: refused: {refusal}")
            continue
        counts[len(findings)] += 1
        found = ", ".join(f"{f.rule} {f.span.line} (+{len(f.consequences)})" for f in findings) or "nothing"
        made = new[0].strip() if new else f"without {lines[at].strip()}"
        print(f"{seed}: {operator}, line {at + 1}: {found}\n    {made}", flush=True)
    print(*(f"{number} findings: {times} mistakes" for number, times in sorted(counts.items())), sep="\n")
    return int(max(counts) > _MOST_FINDINGS)


if __name__ == "__main__":
    sys.exit(main())
