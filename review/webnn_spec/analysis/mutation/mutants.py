"""Lists the mutants of an algorithm."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

from webnn_generator.core.nodes import Quantifier
from webnn_generator.python.expressions import described
from webnn_generator.python.layout import Layout
from webnn_generator.python.scope import Scope
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm
from webnn_spec.analysis.mutation.changes import Changer


@dataclass(frozen=True)
class Mutant:
    """`mutated` is the algorithm with one change in `step`. `change` is unique within the step."""

    mutated: Algorithm
    step: a.Step
    change: str


def mutants_of(algorithm: Algorithm, layout: Layout) -> Iterator[Mutant]:
    changer = Changer(layout.model, algorithm)
    scope = Scope(layout, layout.core.functions[algorithm.name])
    for step in algorithm.all_steps():
        seen: Counter[str] = Counter()
        for clause, old, new in _variants(step.clause, changer):
            change = _describe(old, new, scope)
            seen[change] += 1
            numbered = change if seen[change] == 1 else f"{change} #{seen[change]}"
            yield Mutant(with_clause(algorithm, step, clause), step, numbered)


def with_clause(algorithm: Algorithm, step: a.Step, clause: tuple[a.Action, ...]) -> Algorithm:
    def changed(steps: tuple[a.Step, ...]) -> tuple[a.Step, ...]:
        return tuple(
            replace(other, clause=clause)
            if other is step
            else replace(other, substeps=changed(other.substeps))
            if other.substeps
            else other
            for other in steps
        )

    return replace(algorithm, steps=changed(algorithm.steps))


def _variants(node: Any, changer: Changer) -> Iterator[tuple[Any, Any, Any]]:
    """The node with one change in it, each with the part that was there and the part that now is."""
    yield from ((new, node, new) for new in changer.changes(node))
    if not changer.is_whole(node):
        for key, part in _parts(node):
            for changed, old, new in _variants(part, changer):
                if isinstance(node, x.In) and old is node.collection and _is_reordered(old, new):
                    continue  # membership does not depend on the order
                yield _with_part(node, key, changed), old, new


def _is_reordered(old: Any, new: Any) -> bool:
    return isinstance(old, x.ListOf) and set(old.items) == set(new.items)


def _parts(node: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(node, tuple):
        yield from enumerate(node)
    elif is_dataclass(node):
        yield from ((field.name, getattr(node, field.name)) for field in fields(node) if field.compare)


def _with_part(node: Any, key: Any, part: Any) -> Any:
    return (*node[:key], part, *node[key + 1 :]) if isinstance(node, tuple) else replace(node, **{key: part})


def _describe(old: Any, new: Any, scope: Scope) -> str:
    match old, new:
        case a.If(), _:
            return "the check is removed"
        case a.Change(verb), a.Change(other):
            return f"{verb} → {other}"
        case a.Jump(kind), a.Jump(other_kind):
            return f"{kind} → {other_kind}"
        case x.Logical(operator, conditions), _:
            kept = new.conditions if isinstance(new, x.Logical) and new not in conditions else (new,)
            dropped = [_python(condition, scope) for condition in conditions if condition not in kept]
            return (
                f"without {dropped[0]}" if dropped else f"{operator} → {getattr(new, 'operator', operator)}"
            )
    return f"{_python(old, scope)} → {_python(new, scope)}"


def _python(phrase: x.Expr, scope: Scope) -> str:
    lowering = scope.layout.core.lowering(scope.layout.model.by_name[scope.function.name])
    quantifier = lowering.value(x.Quantified("any", x.ListOf(()), phrase))  # so that it can speak of an item
    assert isinstance(quantifier, Quantifier)
    return described(quantifier.test, scope)
