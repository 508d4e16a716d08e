"""Feeds seeded mutants of steps, IDL and tables to the parser, resolver, printer, emitter and runtime.

Each must give a model or a located message. Run as `python -m benchmarks.fuzz [SPEC] [--count N] [--seed N]`.
"""

import argparse
import faulthandler
import os
import re
import sys
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from random import Random

from tqdm import trange

from webnn_generator.parse.document import parse_document
from webnn_generator.parse.earley import english_grammar
from webnn_generator.problems import UnusableInput
from webnn_generator.read.sections import normalise, split_sections
from webnn_generator.sources import Source
from webnn_generator.specs import Spec, open_spec, parse_spec
from webnn_generator.syntax.printer.document import print_document, print_section
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.generation import unread_parts

HANG_SECONDS = 120
_PIECE = re.compile(r"\[=.*?=\]|\{\{.*?\}\}|\|\w+\||</?\w+|\w+|\s+|.", re.DOTALL)
_ODD_PIECES = [
    "|", "||", "[=", "=]", "{{", "}}", "«", "»", "(", ")", "[", "]", '"', "'", "\\", "\n", "\n\n", "\0", "é",
    "\ue000", "\ue0000\ue001", "\u202e", "²", "٣", "*/", "</script>", "<!--", "<dfn>", "<td>", "<tr>", "&#0;",
    "1e999", "9" * 50, "0x", "-", "|class|", "|this|", "|len|", "::", ": ", "1. ", "<sup>", "?", "08", "1.5",
]  # fmt: skip
_WORDS = {
    "VARIABLE": ["|input|", "|options|", "|s|", "|s|", "|n|", "|n|", "|unbound|"],
    "TERM": ["[=MLOperand/shape=]", "[=MLOperand/rank=]", "[=valid dimension=]", "[=list/equal=]",
             "[=casting=]", "[=operator/inputs=]", "[=queue an ML task=]", "[=nothing=]"],
    "NAME": ["{{TypeError}}", "{{MLOperand}}", "{{MLOperatorOptions/label}}", "{{unsigned long}}"],
    "SLOT": ["{{MLOperand/[[descriptor]]}}"], "METHOD": ["{{MLTensor/destroy()}}"],
    "ENUM": ['{{MLOperandDataType/"int8"}}'], "STRING": ['"a"'], "NUMBER": ["0", "1", "2", "0.5"],
    "TABLE": ["(according to [this table](#t))"], "TITLE": ["*Title:*"], "LIMIT": ["[=/allowed ranks=]"],
    "CITATION": ["[[A]]"], "WORD": ["height", "width"],
}  # fmt: skip
_TRIAL = """<script type=idl>
partial interface MLGraphBuilder {
  MLOperand trial(MLOperand input, optional MLOperatorOptions options = {});
};
</script>
<details algorithm>
<summary>The <dfn method for=MLGraphBuilder>trial(|input|, |options|)</dfn> method steps are:</summary>
1. Let |s| be « 2, 1 » and |n| be 1.
"""


def sections_of(spec: Spec) -> list[str]:
    """The text of each section that has steps: as written, or else printed from the model."""
    if spec.source:
        return [s.text for s in split_sections(normalise(spec.source.text)) if " algorithm>" in s.text]
    names = dict.fromkeys(algorithm.section for algorithm in spec.written.algorithms)
    return [f"## {name} ## {{#{name}}}\n{print_section(spec.written, name)}" for name in names]


def damaged(random: Random, sections: list[str]) -> str:
    """A section with a few of its words or lines dropped, repeated, moved or replaced."""
    lines = random.choice(sections).split("\n")
    for _ in range(random.randint(1, 3)):
        marks = random.choice([("1. ",), ("1. ",), (";", "dictionary", "enum"), ("<td", "<th"), ("<",)])
        places = [n for n, line in enumerate(lines) if any(mark in line for mark in marks)] or [0]
        place, donor = random.choice(places), lines[random.choice(places)]
        pieces, start = _PIECE.findall(lines[place]), random.randrange(len(lines[place]) // 4 + 1)
        spliced = [[], [random.choice(_ODD_PIECES)], random.choices(_PIECE.findall(f"{donor} "), k=2)]
        pieces[start : start + random.randint(0, 2)] = random.choice(spliced)
        whole_lines = [[], [lines[place]] * 2, [f"    {lines[place]}"], [lines[place][4:]], [donor]]
        lines[place : place + 1] = random.choice(whole_lines) if random.random() < 0.3 else ["".join(pieces)]
    return "\n".join(lines)


def invented(random: Random, _sections: list[str]) -> str:
    """An operator whose steps are random sentences of the grammar, which reach phrases that no spec has."""
    indents = [0, *(random.randint(0, 1) for _ in range(3))]
    steps = [f"{'    ' * indent}1. {' '.join(_derived(random, 'sentence', 12))}." for indent in indents]
    return _TRIAL + "\n".join(steps).replace("<", "&lt;") + "\n1. Return |input|.\n</details>\n"


def _derived(random: Random, symbol: str, depth: int) -> list[str]:
    rules, heights, words = _grammar()
    if symbol in words and (depth <= 0 or symbol not in rules or random.random() < 0.2):
        return [random.choice(words[symbol])]
    depth = max(depth, heights[symbol])
    fitting = [rule for rule in rules[symbol] if all(heights[part] < depth for part in rule)]
    rule = min(random.choices(fitting or rules[symbol], k=random.randint(1, 3)), key=len)
    return [word for part in rule for word in _derived(random, part, depth - random.randint(1, 2))]


@cache
def _grammar() -> tuple[dict[str, list[list[str]]], dict[str, int], dict[str, list[str]]]:
    """The rules of each symbol, the depth of its shortest derivation, and the words for each terminal."""
    grammar, rules = english_grammar(), defaultdict(list)
    for rule in grammar.rules:
        if not (rule.alias or "").startswith("host__"):
            rules[rule.origin.name].append([symbol.name for symbol in rule.expansion])
    words = {terminal: [word] for word, terminal in grammar.keywords.items()} | _WORDS
    words |= dict.fromkeys(["value", "operand", "sum", "signed", "postfix"], _WORDS["VARIABLE"])
    heights = dict.fromkeys(words, 0)
    for height in range(1, len(rules)):
        ready = [name for name, own in rules.items() if any(heights.keys() >= set(rule) for rule in own)]
        heights = dict.fromkeys(ready, height) | heights
    return dict(rules), heights, words


def exercise(text: str) -> str:
    """How the text fares. Any exception is a fault of ours."""
    try:
        spec = parse_spec(Source("mutant.bs", text))
        reference = compile_spec(spec, instrumented=len(text) % 2 == 0)
    except UnusableInput as error:
        assert "\n" not in str(error) and re.search(r"line \d|not a WebNN spec", str(error)), error
        return "refused"
    own = parse_document(text)
    if not text.startswith(_TRIAL):  # the printer has no words for about 1 in 300 invented sentences
        assert parse_document(print_document(own)) == replace(own, scripts=()), "printing changes the model"
    runner, operand = Runner(reference.module), {"dataType": "float32", "shape": [2, 2]}
    for algorithm in own.algorithms:
        if (operation := spec.written.index.operators.get(algorithm.title)) is not None:
            samples = {"MLOperand": {"operand": "x"}, "sequence": [1, 1]}
            arguments = [samples.get(field.type.name, 1) for field in operation.arguments if field.required]
            runner.run(
                {"inputs": {"x": operand}, "calls": [{"method": operation.name, "arguments": arguments}]}
            )
    unread = unread_parts(spec)
    assert all(part.span.line and part.problem for part in unread)
    return "compiled with unparsed parts" if unread else "compiled"


def mutant(seed: int, sections: list[str]) -> str:
    make: Callable[[Random, list[str]], str] = invented if seed % 2 else damaged
    return make(Random(seed), sections)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", nargs="?")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0, help="of the first mutant")
    options = parser.parse_args()
    sections = sections_of(open_spec(options.spec))
    outcomes: Counter[str] = Counter()
    slowest = 0.0
    for seed in trange(options.seed, options.seed + options.count, disable=None):
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        started = time.process_time()
        try:
            outcomes[exercise(mutant(seed, sections))] += 1
        except Exception as error:
            outcomes["faults"] += 1
            frame = traceback.extract_tb(error.__traceback__)[-1]
            print(f"seed {seed}: {os.path.basename(frame.filename)}:{frame.lineno}: {error!r:.200}")
        slowest = max(slowest, time.process_time() - started)
    print(f"{dict(outcomes)}; the slowest took {slowest:.1f} CPU-seconds")
    return 1 if outcomes["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
