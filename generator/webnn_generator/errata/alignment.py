"""Pairs the steps of two versions of an algorithm, and finds the variables that were renamed."""

from collections import defaultdict
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from typing import Any

from webnn_generator.syntax.actions import Step, Unparsed
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.expressions import Variable
from webnn_generator.syntax.printer.steps import print_clause
from webnn_generator.syntax.walk import find, rewrite

_LEAST_LIKENESS = 0.6


class Alignment:
    """`renamed` has each variable that has another name in every step that is otherwise the same."""

    def __init__(self, old: Algorithm, new: Algorithm) -> None:
        before, after = list(old.all_steps()), list(new.all_steps())
        self._near: dict[str, Step] = {}
        self._edited: dict[str, Step] = {}
        self._blocks: dict[str, list[Step]] = {}
        pairs: list[tuple[str, str]] = []
        if len(old.parameters) == len(new.parameters):
            pairs += [(a.name, b.name) for a, b in zip(old.parameters, new.parameters, strict=True)]
        matcher = SequenceMatcher(None, list(map(_form, before)), list(map(_form, after)), autojunk=False)
        for change, start, end, new_start, new_end in matcher.get_opcodes():
            for position, step in enumerate(before[start:end] if after else (), new_start):
                self._near[step.number] = after[min(position, max(new_end - 1, new_start), len(after) - 1)]
                self._blocks[step.number] = (
                    [after[position]] if change == "equal" else after[new_start:new_end]
                )
                if end - start == new_end - new_start:
                    self._edited[step.number] = after[position]
                elif alike := _most_alike(step, after[new_start:new_end], before[start:end]):
                    self._edited[step.number] = self._near[step.number] = alike
                if change == "equal":
                    pairs += zip(_names(step), _names(after[position]), strict=False)
        images, origins = defaultdict(set), defaultdict(set)
        for name, image in pairs:
            images[name].add(image)
            origins[image].add(name)
        self.renamed = {a: b for a, b in pairs if a != b and len(images[a]) == len(origins[b]) == 1}

    def counterpart(self, step: Step) -> Step | None:
        """The step that stands in its place, edited or not."""
        return self._edited.get(step.number)

    def successors(self, number: str) -> list[str]:
        """The numbers of the steps that were written in its place, and that of its edited neighbours."""
        return [step.number for step in self._blocks.get(number, ())]

    def nearest(self, step: Step) -> Step | None:
        return self._near.get(step.number)

    def is_only_renamed(self, step: Step) -> bool:
        new = self.counterpart(step)
        names = [self.renamed.get(name, name) for name in _names(step)]
        return new is not None and (_form(step), names) == (_form(new), _names(new))


def with_names(node: Any, names: dict[str, str]) -> Any:
    return rewrite(node, lambda v: Variable(names.get(v.name, v.name)) if isinstance(v, Variable) else v)


def _most_alike(step: Step, new: list[Step], old: list[Step]) -> Step | None:
    """Among steps that were edited, added and deleted together, the one that `step` has become."""

    def likeness(one: Step, other: Step) -> float:
        return SequenceMatcher(
            None, print_clause(one.clause).split(), print_clause(other.clause).split()
        ).ratio()

    best = max(new, key=partial(likeness, step), default=None)
    is_mutual = best and max(old, key=partial(likeness, best)) is step
    return best if best and is_mutual and likeness(step, best) >= _LEAST_LIKENESS else None


def _form(step: Step) -> object:
    """A step's own clause, whatever its variables are called."""
    if isinstance(first := step.clause[0], Unparsed):
        return first.form[:1] or first.digest
    return with_names(replace(step, substeps=()), dict.fromkeys(_names(step), ""))


def _names(step: Step) -> list[str]:
    if isinstance(first := step.clause[0], Unparsed):
        return list(first.form[1:])
    return [variable.name for variable in find(step.clause, Variable)]
