"""Replaces "it", "its" and "that" with what they stand for.

"It" is the subject of the latest test in its step, or the variable that a sentence or a loop has just given a
value. Under an "If" that has a subject, every step starts again from that subject. Otherwise only a step that
just sets one variable leaves a topic for the next. "That" is the variable set last.
Nothing is compared with itself: in the object of a test, "it" is what it was before that test.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.expressions import Expr
from webnn_generator.syntax.walk import children, find, holds, map_children, walk

_CHANGES = (a.Assign, a.Change, a.Insert, a.Return)
_LARGEST_TOPIC = 100  # nodes; each "it" makes another copy


def resolve_pronouns(algorithm: Algorithm) -> Algorithm:
    if not any(find(algorithm.steps, x.Pronoun)):
        return algorithm
    is_definition = algorithm.kind == "helper" and len(algorithm.parameters) == 1
    topic = x.Variable(algorithm.parameters[0].name) if is_definition else None
    return replace(algorithm, steps=_Reader().steps(algorithm.steps, topic, is_held=is_definition))


def _unclear(written: Expr) -> Expr:
    return x.Invalid("no-antecedent", '"it" or "its" could be more than one thing here; name it', written)


_UNSAID = x.Invalid("no-antecedent", 'this step does not say what "it" or "its" is; name it', x.IT)


def _sets_one_variable(step: Step) -> bool:
    match step.clause, step.substeps:
        case [a.Assign(x.Variable())], ():
            return True
    return False


def _uses(node: Any) -> Iterator[str]:
    """Each "it" and "its" that refers to something outside the phrase."""
    match node:
        case x.Pronoun("it"):
            yield "it"
        case x.Property(x.IT) | x.Member(x.IT) | x.Apply("size", (x.IT,)) | x.ItemsOf(_, x.IT):
            yield "its"
        case x.Guarded(value) | x.Select(_, value):
            yield from _uses(value)
        case x.Conditional(value, _, otherwise):
            yield from _uses((value, otherwise))
        case _:
            for part in children(node):
                yield from _uses(part)


def _owns_something(action: a.Action) -> bool:
    """Whether "it" is more than a value that is copied or passed on."""
    parts = (
        part.arguments[0] if getattr(part, "function", "") == "clone" else part for part in children(action)
    )
    return any(part != x.IT and any(_uses(part)) for part in parts)


def _topic_of(subject: Expr) -> Expr:
    items = next(find(subject, x.ItemsOf), None)
    return items.collection if items else subject


class _Reader:
    def __init__(self) -> None:
        self._topic: Expr | None = None
        self._inherited: Expr | None = None  # the topic with which the step began
        self._result: Expr | None = None
        self._folded: Expr | None = None
        self._set_in_branch: Expr | None = None  # by the latest "If"
        self._compared: tuple[Expr, Expr] | None = None  # the sides of the step's latest comparison

    def steps(self, steps: tuple[Step, ...], given: Expr | None, *, is_held: bool) -> tuple[Step, ...]:
        """With `is_held`, each step starts from the `given` topic, not from what the one before has set."""
        resolved = []
        previous = left = given
        for step in steps:
            self._topic = previous if isinstance(step.clause[0], a.Otherwise) else given if is_held else left
            self._inherited, self._folded, self._compared = self._topic, None, None
            clause = tuple(map(self._sentence, step.clause))
            previous = self._topic
            left = previous if _sets_one_variable(step) else _UNSAID
            holds_topic = holds(step, a.If, a.Otherwise) or (is_held and not holds(step, a.ForEach))
            substeps = self.steps(step.substeps, self._topic, is_held=holds_topic)
            is_same = not substeps and not holds(step, x.Pronoun, a.Change)
            resolved.append(step if is_same else replace(step, clause=clause, substeps=substeps))
        return tuple(resolved)

    def _owner_in(self, action: a.Action) -> Expr | None:
        """Whose "its" is in an action, if only an earlier step has given a topic: "Set x to its size"."""
        rivals = set(find(action, x.Variable)) - set(find(self._topic, x.Variable))
        if isinstance(action, a.Assign) and action.declares:
            rivals -= set(find(action.target, x.Variable))
        elif isinstance(action, a.Assign) and self._topic in (None, _UNSAID):
            is_alone = rivals == {action.target}
            return action.target if is_alone else _unclear(x.IT)
        return _unclear(x.IT) if rivals else self._topic

    def _sentence(self, action: a.Action) -> a.Action:
        resolved: a.Action = self._visit(action)
        if isinstance(resolved, a.Assign) and isinstance(resolved.target, x.Variable):
            self._topic = resolved.target
        return resolved

    def _visit(self, node: Any) -> Any:
        if self._topic is self._inherited and isinstance(node, _CHANGES) and _owns_something(node):
            self._topic = self._owner_in(node)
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
            case x.Member(x.Pronoun("it"), owner) if isinstance(self._topic, x.Member) and (
                owner and owner == self._topic.owner
            ):
                return replace(node, base=self._topic.base)
            case x.Compare("==" | "!=", x.Arithmetic("%", multiple, divisor), x.Number(0)):
                return replace(node, left=self._remainder(multiple, divisor))
            case x.Compare(operator, left, right):
                return x.Compare(operator, *self._sides(left, right))
            case x.Relation(subject, _, target) if target:
                subject, target = self._sides(subject, target)
                return replace(node, subject=subject, object=target)
            case x.In(item, collection) if collection != x.IT:
                return x.In(*self._sides(item, collection))
            case x.Is(subject) | x.IsType(subject) | x.Relation(subject):
                self._take_topic(subject)
            case x.Select(variable, collection, test, value):
                return x.Select(
                    variable,
                    self._visit(collection),
                    self._about(variable, test),
                    self._about(variable, value),
                )
            case a.If(condition, body):
                return a.If(self._visit(condition), self._branch(body))
            case a.Otherwise((a.Assign(x.IT) as setting, *rest)) if self._set_in_branch:
                return a.Otherwise(self._branch((replace(setting, target=self._set_in_branch), *rest)))
            case a.Change("remove"):
                return self._removal(node)
            case a.ForEach(variables, collection, body):
                collection = self._visit(collection)
                self._topic = self._topic if variables == (a.REPETITION,) else variables[-1]
                return a.ForEach(variables, collection, tuple(map(self._visit, body)))
            case a.Assign():
                node = map_children(node, self._visit)
                self._result = node.target
                if isinstance(node.value, x.Apply) and node.value.function in ("sum", "product"):
                    self._folded = node.value.arguments[0]
                return node
        return map_children(node, self._visit)

    def _branch(self, body: tuple[a.Action, ...]) -> tuple[a.Action, ...]:
        """After "if a is 0, set b to 1 and", "it" could be either."""
        resolved: list[a.Action] = []
        outer: Expr | None = None
        self._set_in_branch = None
        for action in body:
            resolved.append(last := self._visit(action))
            if isinstance(last, a.Assign) and last.target != self._topic:
                self._set_in_branch, outer, self._topic = last.target, outer or self._topic, _unclear(x.IT)
        self._topic = outer or self._topic
        return tuple(resolved)

    def _sides(self, subject: Expr, other: Expr) -> tuple[Expr, Expr]:
        """The subject and the object of a test."""
        if uses := set(_uses(other)):
            subject = self._visit(subject)
            return subject, self._object(subject, other, is_bare="it" in uses)
        self._take_topic(subject)
        sides = self._compared = self._visit(subject), self._visit(other)
        return sides

    def _object(self, subject: Expr, written: Expr, *, is_bare: bool) -> Expr:
        earlier = self._topic if self._topic is not _UNSAID else None
        if is_bare and self._compared and not isinstance(self._compared[1], x.Number | x.Text | x.Constant):
            # In "a is greater than b or equal to it", only b is left.
            first, second = self._compared
            return self._about(second, written) if first == subject else _unclear(written)
        if is_bare:
            return _unclear(written) if earlier == _topic_of(subject) else self._about(earlier, written)
        # "Its" may also be the owner of the subject: "x's first item is not its size".
        own, outer = self._about(_topic_of(subject), written), self._about(earlier, written)
        if subject in walk(own):
            return _unclear(written) if subject in walk(outer) else outer
        if earlier is None:
            self._take_topic(subject)
        return own if earlier is None or own == outer else _unclear(written)

    def _about(self, topic: Expr | None, node: Expr) -> Expr:
        outer, self._topic = self._topic, topic
        resolved: Expr = self._visit(node)
        self._topic = outer
        return resolved

    def _remainder(self, multiple: Expr, divisor: Expr) -> Expr:
        """ "A is a multiple of b" and "b divides a" are one node, which does not show its subject."""
        remainder = x.Arithmetic("%", *self._sides(multiple, divisor))
        if not isinstance(divisor, x.Number) and not any(_uses((multiple, divisor))):
            self._topic = _unclear(x.IT)
        return remainder

    def _removal(self, written: a.Change) -> a.Action:
        """An item that is named by its place goes from that place only."""
        change = map_children(written, self._visit)
        if isinstance(change.item, x.Index) and change.item.base == change.collection:
            return a.Change("remove at", change.collection, change.item.index)
        if isinstance(change.item, x.Index) and written.item == x.IT:
            message = '"it" is an item of another list; remove "the item at index" or "all items equal to"'
            return a.Perform(x.Invalid("no-antecedent", message))
        return change

    def _about_own_value(self, node: x.Guarded | x.Conditional) -> Expr:
        outer, value = self._topic, self._visit(node.value)
        self._topic = value if len(list(walk(value))) <= _LARGEST_TOPIC else None
        node = replace(node, value=value, condition=self._visit(node.condition))
        self._topic = outer
        return (
            replace(node, otherwise=self._visit(node.otherwise)) if isinstance(node, x.Conditional) else node
        )

    def _take_topic(self, subject: Expr) -> None:
        self._compared = None
        if isinstance(subject, x.Number):
            return
        if not any(find(subject, x.Pronoun)) and not any(find(subject, x.Several)):
            self._topic = _topic_of(subject)

    def _owner_of(self, scope: str) -> Expr:
        """After "x's rank", "its shape" is the shape of x."""
        match self._topic:
            case None:
                return x.Invalid("no-antecedent", '"its" refers to nothing', x.IT)
            case x.Apply("size", (base,)) | x.Index(base) if scope == "list":
                return base
            case x.Apply("number_of_elements" | "number_of_dimensions", (base,)):
                return base
            case x.Property(base, term) | x.Index(x.Property(base, term)) if term.scope == scope:
                return base
        return self._topic
