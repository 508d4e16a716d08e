"""Seeded edits of one word in the algorithms, IDL, tables and slots of a spec."""

import random
import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from webnn_generator.parse.section import parse_section
from webnn_generator.read.markup import scan
from webnn_generator.read.sections import SectionText, split_sections
from webnn_generator.syntax.actions import Step, Unparsed
from webnn_generator.syntax.document import Algorithm, Slot
from webnn_generator.syntax.idl import IdlBlock
from webnn_generator.syntax.tables import LimitsTable, PairTable
from webnn_generator.syntax.walk import find, holds

_PARTS = (Algorithm, IdlBlock, LimitsTable, PairTable, Slot)
_HTML = r"</?(?:d(?:fn|iv|l|etails)|summary|script|t(?:able|head|body|[dhr])|caption|p|sup|a)\b[^<>]*>"
_WORD = re.compile(rf"{_HTML}|&\w+;|^ *\d+\. |(?P<word>\w+)", re.MULTILINE)
_NEW_WORDS = ("zzz", "not", "7", "only", "|other|", "{{MLOther}}", "[=other=]", "twice", "unless |x| is 0")


class Edit(NamedTuple):
    section: SectionText
    start: int
    end: int
    new: str

    @property
    def old(self):
        return self.section.text[self.start : self.end]

    @property
    def text(self):
        return self.section.text[: self.start] + self.new + self.section.text[self.end :]

    def __repr__(self):
        text = self.section.text
        return f"{text[self.start - 40 : self.start]}«{self.old}→{self.new}»{text[self.end : self.end + 30]}"


@lru_cache(maxsize=256)
def reading(section, text):
    """Nodes, passages and mistakes, which compare without their places."""
    return parse_section(replace(section, text=scan(text).text), in_proposal=False)


def edits(source, count, seed):
    """Each pair of neighbouring words is as likely as any other, however often the spec has it."""
    places = defaultdict(list)
    for section in split_sections(scan(source).text):
        spans = [node.span for node in reading(section, section.text) if isinstance(node, _PARTS)]
        lines = {line - section.line for span in spans for line in range(span.line, span.end_line + 1)}
        before = ""
        for word in (found for found in _WORD.finditer(section.text) if found["word"]):
            if section.text.count("\n", 0, word.start()) in lines:
                kind = word[0] if word[0].islower() else "name"
                places[before, kind].append((section, *word.span()))
                before = kind
    chance, groups = random.Random(seed), list(places.values())
    for _ in range(count):
        section, start, end = chance.choice(chance.choice(groups))
        new = chance.choice(_NEW_WORDS)
        yield chance.choice(
            [
                Edit(section, start, end, ""),
                Edit(section, start, end, chance.choice(_NEW_WORDS[:3])),
                Edit(section, start, start, f"{new} "),
                Edit(section, end, end, f" {new}"),
            ]
        )


def is_in_unparsed_step(edit):
    line = edit.section.line + edit.section.text.count("\n", 0, edit.start)
    steps = find(tuple(reading(edit.section, edit.section.text)), Step)
    return any(holds(step, Unparsed) and step.span.line <= line <= step.span.end_line for step in steps)


def is_noticed(edit):
    return reading(edit.section, edit.text) != reading(edit.section, edit.section.text)
