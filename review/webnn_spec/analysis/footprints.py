"""All that an operation's behaviour depends on. Where two footprints are equal, no call can differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from webnn_generator.core.resolve.model import callees
from webnn_generator.errata.targets import without_articles
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.walk import rewrite
from webnn_spec.analysis.declarations import Line, idl_lines, types_used

StepName = tuple[str, str]


@dataclass(frozen=True)
class Outline:
    """An algorithm without the wording that has no effect. `steps` are depths and clauses."""

    parameters: tuple[bool | str, ...]
    steps: tuple[tuple[int, Any], ...]


@dataclass(frozen=True)
class Footprint:
    algorithms: dict[str, Outline]
    idl: dict[str, Line]


class Footprints:
    """Of a resolved model. Algorithms go by their names without articles, which editors add and drop."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.algorithms = {without_articles(algorithm.name): algorithm for algorithm in model.algorithms}
        self.outlines = {name: self._outline(algorithm) for name, algorithm in self.algorithms.items()}
        self._callees = {
            name: sorted(map(without_articles, callees(found))) for name, found in self.algorithms.items()
        }
        self._idl = idl_lines(model.index)

    @cached_property
    def of(self) -> dict[str, Footprint]:
        """By operation: each method, constructor and attribute."""
        return {
            f"{interface}.{name}": self._footprint(interface, name)
            for interface, container in self.model.index.interfaces.items()
            for name in dict.fromkeys(member.name for member in container.members)
        }

    def _footprint(self, interface: str, name: str) -> Footprint:
        index = self.model.index
        members = tuple(member for member in index.interfaces[interface].members if member.name == name)
        used = types_used(members, index)
        idl = {
            key: line
            for key, line in self._idl.items()
            if key == f"{interface}.{name}" or key.partition(".")[0] in used
        }
        pending = [
            key
            for key, algorithm in self.algorithms.items()
            if (algorithm.scope, algorithm.title) == (interface, name) and algorithm.kind != "helper"
        ]
        reached = {}
        while pending:
            if (key := pending.pop(0)) not in reached:
                reached[key] = self.outlines[key]
                pending += self._callees[key]
        return Footprint(reached, idl)

    def _outline(self, algorithm: Algorithm) -> Outline:
        parameters = tuple(part for found in algorithm.parameters for part in (found.name, found.optional))
        steps = (
            (depth, tuple(rewrite(action, self._essential) for action in step.clause))
            for depth, step in with_depths(algorithm.steps)
        )
        return Outline(parameters, tuple(steps))

    def _essential(self, node: Any) -> Any:
        match node:
            case x.Invoke(name):
                return replace(node, algorithm=without_articles(name))
            case x.Allowed():
                return replace(node, table="")
            case x.TableLink(identifier):
                return x.TableLink(repr([t.pairs for t in self.model.pair_tables if t.section == identifier]))
            case x.Invalid(kind, _, written) if written:
                return x.Invalid(kind, "", written)
            case x.Member():
                return replace(node, owner="")
            case x.Text(value):
                return x.Text(value)
            case a.Heading():
                return a.Heading("")
        return node


def with_depths(steps: Sequence[a.Step], depth: int = 0) -> Iterator[tuple[int, a.Step]]:
    for step in steps:
        yield depth, step
        yield from with_depths(step.substeps, depth + 1)


def edited_steps(old: Footprints, new: Footprints, operation: str) -> tuple[set[StepName], set[StepName]]:
    """The steps of each side that the operation can reach, and that the other side does not have."""
    edited: tuple[set[StepName], set[StepName]] = set(), set()
    reached = [side.of[operation].algorithms if operation in side.of else {} for side in (old, new)]
    for name in reached[0] | reached[1]:
        before, after = (side.outlines[name].steps if name in side.outlines else () for side in (old, new))
        if before == after:
            continue
        # Depths count only if nothing else differs, or all that is indented anew would seem edited.
        clauses: list[Sequence[Any]] = [[clause for _, clause in steps] for steps in (before, after)]
        first, second = (before, after) if clauses[0] == clauses[1] else clauses
        blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
        for position, side in enumerate((old, new)):
            kept = {block[position] + offset for block in blocks for offset in range(block.size)}
            if algorithm := side.algorithms.get(name):
                steps = (step for n, step in enumerate(algorithm.all_steps()) if n not in kept)
                edited[position].update((algorithm.name, step.number) for step in steps)
    return edited
