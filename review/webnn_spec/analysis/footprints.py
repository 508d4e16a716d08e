"""All that an operation's behaviour depends on. Where two footprints are equal, no call can differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property, lru_cache, partial
from typing import Any

from webnn_generator.cache import remembered
from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Effect
from webnn_generator.core.program import Core
from webnn_generator.errata.targets import without_articles
from webnn_generator.specs import Spec
from webnn_generator.syntax import actions as a
from webnn_generator.syntax.document import Model, Slot
from webnn_generator.syntax.printer.expressions import print_expression
from webnn_generator.syntax.printer.idl import print_type
from webnn_generator.syntax.tables import AnyType
from webnn_generator.syntax.walk import find, rewrite
from webnn_spec.analysis.declarations import Line, idl_lines, types_used
from webnn_spec.analysis.repairs import Repaired
from webnn_spec.engine.reference import core_of

StepName = tuple[str, str]


@dataclass(frozen=True)
class Footprint:
    algorithms: dict[str, n.Function]
    idl: dict[str, Line]


class Footprints:
    """Algorithms go by their names without articles, which editors add and drop."""

    def __init__(self, core: Core, model: Model) -> None:
        self.model = model
        self._core = core
        self.algorithms = {without_articles(algorithm.name): algorithm for algorithm in model.algorithms}
        tables = tuple((table.section, table.pairs) for table in model.pair_tables)
        self.outlines: dict[str, n.Function] = {}
        for name, function in core.functions.items():
            heading = tuple(
                (parameter.name, core.declarations.named(parameter.type))
                for parameter in model.by_name[name].parameters
            )
            self.outlines[without_articles(name)] = remembered(
                ("outline", function.identity, heading, tables), partial(_outline, function, heading, tables)
            )
        self._slots = {
            f"{slot.interface}.[[{slot.name}]]": (slot.name, _slot_line(slot)) for slot in model.slots
        }
        self._idl: dict[str, dict[str, Line]] = {}
        for key, line in idl_lines(model.index).items():
            self._idl.setdefault(key.partition(".")[0], {})[key] = line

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
        used = {*types_used(members, index)}
        table, roles = self.model.table_for(name), self.model.roles
        if (
            interface == roles.builder
            and name in index.operators
            and (not table or any(find(table, AnyType)))
        ):
            used.add(roles.data_type_enum)
        own = f"{interface}.{name}"
        idl = {
            key: line
            for owner, lines in self._idl.items()
            if owner in used or owner == interface
            for key, line in lines.items()
            if owner in used or key == own
        }
        reached = (
            without_articles(callee)
            for algorithm in self.algorithms.values()
            if (algorithm.scope, algorithm.title) == (interface, name) and algorithm.kind != "helper"
            if algorithm.name in self._core.functions
            for callee in self._core.reachable(algorithm.name)
        )
        outlines = {key: self.outlines[key] for key in reached}
        # A slot's definition decides what it holds before any step has set it.
        named = {field.name for outline in outlines.values() for field in outline.all(n.Field)}
        return Footprint(
            outlines, idl | {key: line for key, (slot, line) in self._slots.items() if slot in named}
        )


def _slot_line(slot: Slot) -> Line:
    initial = f", initially {print_expression(slot.initial)}" if slot.initial else ""
    return Line((f"of type {print_type(slot.type)}" if slot.type else "of no type") + initial, slot.span)


@lru_cache(maxsize=6)
def footprints_of(spec: Spec) -> Footprints:
    if isinstance(spec, Repaired) and not spec.repairs:
        return footprints_of(spec.base)
    return Footprints(spec.core, spec.resolved)


def edited_operations(old: Spec, new: Spec) -> list[str]:
    """Those in which a call can differ, and those that only one side has."""
    before, after = footprints_of(old).of, footprints_of(new).of
    edited = [name for name in after | before if before.get(name) != after.get(name)]
    retyped = {name for name in edited if _differs_only_in_types(before.get(name), after.get(name))}
    if retyped:
        # A helper has the types that all its callers give it, so one caller's edit shows in the others.
        others = [name.partition(".")[2] for name in after if name in retyped or name not in edited]
        before, after = (Footprints(core_of(side, others), side.resolved).of for side in (old, new))
    return [name for name in edited if name not in retyped or before[name] != after[name]]


def _differs_only_in_types(old: Footprint | None, new: Footprint | None) -> bool:
    if not (old and new and old.idl == new.idl and old.algorithms.keys() == new.algorithms.keys()):
        return False
    return not any(is_reworded(old.algorithms[name], new.algorithms[name]) for name in old.algorithms)


def _outline(
    function: n.Function, heading: tuple[tuple[str, t.Type], ...], tables: tuple[tuple[str, Any], ...]
) -> n.Function:
    """The function with the content of what it only names, and without the names' articles."""
    declared = dict(heading)

    def essential(node: Any) -> Any:
        match node:
            case n.Function(name):
                return replace(node, name=without_articles(name))
            case n.Call(name):
                return replace(node, function=without_articles(name))
            case n.Expect(n.Variable(name), wanted) if t.fits(declared.get(name, t.UNKNOWN), wanted):
                return node.value  # only a caller that breaks the heading needs it, and that caller differs
            case n.Intrinsic(Effect.PAIR_TABLE, _, section):
                return replace(node, name=repr(dict(tables)[section]))
            case n.Constant(bool() | float() as value):  # which Python would take for an integer
                return replace(node, value=f"[{value!r}]")
            case n.Stuck(reason):  # what was written decides which fix is guessed
                return replace(
                    node, message=repr((reason, getattr(node.source, "written", None) or node.source))
                )
        return node

    return rewrite(function, essential)


def is_reworded(old: n.Function | None, new: n.Function | None) -> bool:
    """Two outlines also differ if the same steps now meet other kinds of values."""

    def unchecked(node: Any) -> Any:
        return node.value if isinstance(node, n.Expect) else node

    return old != new and rewrite(old, unchecked) != rewrite(new, unchecked)


def _by_step(block: Sequence[Any], depth: int, steps: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """Each step's depth, and then its own statements without their bodies."""
    for node in block:
        own = steps.setdefault(node.step, [depth])
        bodies = {name: vars(node)[name] for name in ("then", "otherwise", "body") if name in vars(node)}
        tasks = list(find(head := replace(node, **dict.fromkeys(bodies, ())), n.Task))
        own.append(
            rewrite(head, lambda part: n.Task(()) if isinstance(part, n.Task) else part) if tasks else head
        )
        for body in (*bodies.values(), *(task.body for task in tasks[:1])):
            _by_step(body, depth + 1, steps)
    return steps


def with_depths(steps: Sequence[a.Step], depth: int = 0) -> Iterator[tuple[int, a.Step]]:
    for step in steps:
        yield depth, step
        yield from with_depths(step.substeps, depth + 1)


def edited_steps(old: Footprints, new: Footprints, operation: str) -> tuple[set[StepName], set[StepName]]:
    """The steps of each side that the operation can reach, and that the other side does not have."""
    edited: tuple[set[StepName], set[StepName]] = set(), set()
    reached = [side.of[operation].algorithms if operation in side.of else {} for side in (old, new)]
    for name in reached[0] | reached[1]:
        outlines = [side.outlines.get(name) for side in (old, new)]
        if outlines[0] == outlines[1]:
            continue
        steps = [_by_step(outline.body, 0, {}) if outline else {} for outline in outlines]
        # Depths count only if nothing else differs, or all that is indented anew would seem edited.
        before, after = ([tuple(own[1:]) for own in side.values()] for side in steps)
        if before == after:
            before, after = ([tuple(own) for own in side.values()] for side in steps)
        blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
        for position, side in enumerate((old, new)):
            kept = {block[position] + offset for block in blocks for offset in range(block.size)}
            numbers = (number for at, number in enumerate(steps[position]) if at not in kept)
            edited[position].update((side.algorithms[name].name, number) for number in numbers)
    return edited
