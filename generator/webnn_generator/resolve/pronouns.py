"""Replaces "it", "its" and "that" with what they stand for.

"It" is the subject of the latest test, or the variable that a sentence or a loop has just given a value.
Under an "If" that has a subject, every step starts again from that subject. "That" is the variable set last.
"""

from dataclasses import replace
from typing import Any

from webnn_generator.model import actions as a
from webnn_generator.model import expressions as x
from webnn_generator.model.actions import Step
from webnn_generator.model.document import Algorithm
from webnn_generator.model.expressions import Expr
from webnn_generator.model.walk import find, holds, map_children, walk

_LARGEST_TOPIC = 100  # nodes; each "it" makes another copy


def resolve_pronouns(algorithm: Algorithm) -> Algorithm:
    if not any(find(algorithm.steps, x.Pronoun)):
        return algorithm
    is_definition = algorithm.kind == "helper" and len(algorithm.parameters) == 1
    topic = x.Variable(algorithm.parameters[0].name) if is_definition else None
    return replace(algorithm, steps=_Reader().steps(algorithm.steps, topic, is_held=is_definition))


class _Reader:
    def __init__(self) -> None:
        self._topic: Expr | None = None
        self._result: Expr | None = None
        self._folded: Expr | None = None

    def steps(self, steps: tuple[Step, ...], given: Expr | None, *, is_held: bool) -> tuple[Step, ...]:
        """With `is_held`, each step starts from the `given` topic, not from where the one before ended."""
        resolved = []
        previous = given
        for step in steps:
            self._topic = given if is_held and not isinstance(step.clause[0], a.Otherwise) else previous
            self._folded = None
            clause = tuple(map(self._sentence, step.clause))
            previous = self._topic
            holds_topic = holds(clause, a.If, a.Otherwise) or (is_held and not holds(clause, a.ForEach))
            substeps = self.steps(step.substeps, self._topic, is_held=holds_topic)
            resolved.append(replace(step, clause=clause, substeps=substeps))
        return tuple(resolved)

    def _sentence(self, action: a.Action) -> a.Action:
        resolved: a.Action = self._visit(action)
        if isinstance(resolved, a.Assign) and isinstance(resolved.target, x.Variable):
            self._topic = resolved.target
        return resolved

    def _visit(self, node: Any) -> Any:
        match node:
            case x.Pronoun(word):
                meant = self._topic if word == "it" else self._result
                return meant or x.Invalid("no-antecedent", f'"{word}" refers to nothing', node)
            case x.Property(x.Pronoun("it"), term):
                return x.Property(self._owner_of(term.scope), term)
            case x.Apply("size", (x.Pronoun("it"),)):
                return x.Apply("size", (self._owner_of("list"),))
            case x.ItemsOf(quantifier, x.Pronoun("it")):
                return x.ItemsOf(quantifier, self._owner_of("list"))
            case x.Is(x.Pronoun("it"), "empty") if isinstance(self._topic, x.Index):
                return x.Is(self._topic.base, "empty")  # of list[index], only the list can be empty
            case x.Is(x.Pronoun("it"), "empty") if self._folded:
                return x.Is(self._folded, "empty")  # a sum cannot be empty, but its list can
            case x.Guarded() | x.Conditional():
                return self._about_own_value(node)
            case x.Compare(left=subject) | x.Is(subject) | x.IsType(subject) | x.Relation(subject):
                self._take_topic(subject)
            case x.In(item, collection) if collection != x.IT:
                self._take_topic(item)
            case a.ForEach(variables, collection, body):
                collection = self._visit(collection)
                self._topic = variables[-1]
                return a.ForEach(variables, collection, tuple(map(self._visit, body)))
            case a.Assign():
                node = map_children(node, self._visit)
                self._result = node.target
                if isinstance(node.value, x.Apply) and node.value.function in ("sum", "product"):
                    self._folded = node.value.arguments[0]
                return node
        return map_children(node, self._visit)

    def _about_own_value(self, node: x.Guarded | x.Conditional) -> Expr:
        outer, value = self._topic, self._visit(node.value)
        self._topic = value if len(list(walk(value))) <= _LARGEST_TOPIC else None
        node = replace(node, value=value, condition=self._visit(node.condition))
        self._topic = outer
        return (
            replace(node, otherwise=self._visit(node.otherwise)) if isinstance(node, x.Conditional) else node
        )

    def _take_topic(self, subject: Expr) -> None:
        if not any(find(subject, x.Pronoun)) and not any(find(subject, x.Several)):
            items = next(find(subject, x.ItemsOf), None)
            self._topic = items.collection if items else subject

    def _owner_of(self, scope: str) -> Expr:
        """After "x's rank", "its shape" is the shape of x."""
        match self._topic:
            case None:
                return x.Invalid("no-antecedent", '"its" refers to nothing', x.IT)
            case x.Apply("size", (base,)) | x.Index(base) if scope == "list":
                return base
            case x.Property(base, term) | x.Index(x.Property(base, term)) if term.scope == scope:
                return base
        return self._topic
