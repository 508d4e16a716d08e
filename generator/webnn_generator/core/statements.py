"""Lowers the steps of one resolved algorithm to a function."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, assert_never

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Block, Effect, Op, Reason
from webnn_generator.core.resolve.model import operation_of
from webnn_generator.core.signatures import OPERATIONS
from webnn_generator.core.types import Kind, Type
from webnn_generator.core.values import Values
from webnn_generator.host import primitives
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.printer.expressions import print_expression
from webnn_generator.syntax.walk import find

# Passing an error on is what happens anyway.
_PLAIN_RETHROW = (a.If(x.Outcome("throws"), (a.Jump("rethrow"),)),)
_SHARED = (x.Variable, x.Member, x.Part, x.Index, x.Invoke, x.Conditional)


class _Placed(NamedTuple):
    """An action and its step. Without an action, the start of the step."""

    action: a.Action | None
    step: a.Step


def _flattened(steps: Sequence[a.Step]) -> Iterator[_Placed]:
    for step in steps:
        if step.clause != _PLAIN_RETHROW:
            yield _Placed(None, step)
            yield from _placed(step.clause, step)


def _placed(actions: Sequence[a.Action], step: a.Step) -> Iterator[_Placed]:
    for action in actions:
        yield from _flattened(step.substeps) if isinstance(action, a.Substeps) else [_Placed(action, step)]


class Statements(Values):
    _current: a.Step
    _filled: object = None  # the queue that a loop has just found not to be empty, and its first action

    def function(self) -> n.Function:
        algorithm, given, self._wanted = self.algorithm, self.given, self.declarations.result(self.algorithm)
        parameters = tuple(
            n.Variable(p.name, type=type_) for p, type_ in zip(algorithm.parameters, given, strict=True)
        )
        while True:
            self.flow.restart()
            self.misfits, self._results = [], list[Type | None]()
            self._in_task = self._in_loop = False
            for parameter in reversed(parameters):  # of two with one name, the steps mean the first
                self.flow.write(parameter.name, parameter.type)
            body = self._block(list(_flattened(algorithm.steps)))
            if self.flow.is_settled():
                break
        has_result = any(self._results)
        if has_result and not n.always_ends(body):
            self.step = algorithm.steps[-1].number
            body += (self.stuck(Reason.NO_RESULT, "the steps end without a result"),)
        result = t.union(*(one or t.UNDEFINED for one in self._results)) if has_result else t.UNDEFINED
        return n.Function(
            algorithm.name,
            parameters,
            body,
            result,
            tuple(self.misfits),
            kind=algorithm.kind,
            scope=algorithm.scope,
            title=algorithm.title,
            section=algorithm.section,
            operation=operation_of(algorithm, self.declarations.index),
        )

    def task(self, closure: x.Closure) -> n.Task:
        return self._task(list(_placed(closure.body, self._current)))

    def _task(self, actions: Sequence[_Placed]) -> n.Task:
        outer = self._current, self._in_task, self._in_loop
        self._in_task, self._in_loop = True, False
        with self.flow.repeating(None):
            body = self._block(actions)
        self._current, self._in_task, self._in_loop = outer
        self.step = self._current.number
        return n.Task(body, type=t.TASK, step=self.step)

    def _block(self, actions: Sequence[_Placed]) -> Block:
        block: list[n.Statement] = []
        position = 0
        while position < len(actions):
            action, step = actions[position]
            self._current, self.step, position = step, step.number, position + 1
            if action is None:
                block.append(n.Begin(step=self.step))
                continue
            first, following = position, _next_action(actions, position)
            while isinstance(action, a.If | a.Unparsed) and isinstance(following[0], a.Otherwise):
                position = following[1]
                following = _next_action(actions, position)
            before = self.flow.state
            lowered = self._action(action, step, actions[first:position])
            if outcome := _asked_about(following[0]):
                self.flow.join(before, has_left=False)
                self.flow.narrow("[attempt]", t.PLATFORM)
                lowered = (n.Attempt(lowered, outcome == "fails", step=step.number),)
            block += lowered
        return tuple(block)

    def _if(self, test: n.Expr, body: Sequence[_Placed], others: Sequence[_Placed] = ()) -> n.If:
        """`others` are the "Otherwise" actions that follow, with the starts of their steps."""
        flow, before, had_left = self.flow, self.flow.state, self.flow.has_left
        self.assume(test, True)
        then = self._block(body)
        after, has_left = flow.state, flow.has_left
        flow.state, flow.has_left = before, had_left
        self.assume(test, False)
        other, position = _next_action(others, 0)
        if isinstance(other, a.Otherwise):
            others = [
                *others[: position - 1],
                *_placed(other.body, others[position - 1].step),
                *others[position:],
            ]
        otherwise = self._block(others)
        flow.join(after, has_left)
        return n.If(test, then, otherwise, step=test.step)

    def _action(self, action: a.Action, step: a.Step, others: Sequence[_Placed]) -> Block:
        number = step.number
        match action:
            case a.If(condition, body):
                return (self._if(self.test(condition), list(_placed(body, step)), others),)
            case a.Assign(target, x.Arithmetic("+", left) as value) if (
                left == target and self.value(left).type.kind is Kind.LIST
            ):
                return (self.misfit(target, "is a list; append to it, or add to each item in a loop", value),)
            case a.Assign(target, value):
                return (self._assignment(target, self.value(value)),)
            case a.Throw(error):
                self.flow.has_left = True
                return (n.Throw(self.value(error), step=number),)
            case a.Return(value):
                return (self._return(self.value(value)),)
            case a.Change(verb, collection, item):
                return self._change(OPERATIONS[verb], *self.values((collection, item)))
            case a.Insert(collection, item, index):
                return self._change(Effect.INSERT, *self.values((collection, index, item)))
            case a.Reverse(collection) | a.Sort(collection):
                return self._change(
                    Effect.SORT if isinstance(action, a.Sort) else Effect.REVERSE, self.value(collection)
                )
            case a.Settle(verb, promise, value):
                return self._change(OPERATIONS[verb], *self.values((promise, value)))
            case a.Dequeue(variable, queue):
                first = self.apply(Effect.DEQUEUE, self.value(queue))
                is_there = self._filled == (queue, action)
                return (
                    self._assignment(
                        variable,
                        replace(first, type=first.type.without(Kind.UNDEFINED)) if is_there else first,
                    ),
                )
            case a.ForEach() | a.ForEachInstance() | a.While():
                in_loop, self._in_loop = self._in_loop, True
                loop = self._loop(action, step)
                self._in_loop = in_loop
                return (loop,)
            case a.AbortWhen(condition):
                aborted = self._assignment(x.Variable("[aborted]"), self.test(condition))
                return aborted, self._if(
                    n.negated(self.variable("[aborted]")), list(_flattened(step.substeps))
                )
            case a.Enqueue(timeline):
                where = self.values([timeline])
                return self._change(Effect.ENQUEUE, self._task(list(_flattened(step.substeps))), *where)
            case a.Assert(condition):
                test = self.value(x.negate(condition))
                failure = self.stuck(Reason.ASSERTION, "the assertion fails", condition)
                self.assume(test, False)
                return (n.If(self.need(test, t.BOOLEAN, "a condition"), (failure,), step=number),)
            case a.Perform(x.Host(name, (target, *arguments))) if primitives()[name].role == "store":
                return (self._assignment(target, self.value(x.Host(name, tuple(arguments)))),)
            case a.Perform(call):
                done = self.value(call)
                return (done if isinstance(done, n.Stuck) else n.Do(done, step=number),)
            case a.Jump("break" | "continue" as word) if self._in_loop:
                self.flow.has_left = True
                return (n.Jump(word, step=number),)
            case a.Jump("abort"):
                return (self._return(None),)
            case a.Jump("rethrow"):
                return (n.Do(self.of_attempt(Effect.RETHROW), step=number),)
            case a.Jump("nothing") | a.Heading() | a.Switch():
                return ()
            case a.Unparsed(binds=names):
                for name in names:
                    self.flow.write(name, t.UNKNOWN)
                unread = self.stuck(Reason.UNPARSED, "this step could not be parsed", action)
                return (
                    self._if(unread, list(_flattened(step.substeps)), others)
                    if step.substeps or others
                    else unread,
                )
            case a.Jump() | a.Otherwise() | a.Case() | a.RunMethod() | a.Substeps():
                return (self.stuck(Reason.STRUCTURE, "this step has no meaning in this place"),)
            case _:
                assert_never(action)

    def _loop(self, loop: a.ForEach | a.ForEachInstance | a.While, step: a.Step) -> n.Statement:
        body, key = list(_placed(loop.body, step)), (step.number, loop)
        if isinstance(loop, a.While):
            with self.flow.repeating(key):
                test = self.test(loop.condition)
                match loop.condition:
                    case x.Not(x.Is(queue, "empty")):
                        self._filled = queue, _next_action(body, 0)[0]
                self.assume(test, True)
                return n.While(test, self._block(body), step=step.number)
        if isinstance(loop, a.ForEach):
            variables, wanted = loop.variables, t.MAP if len(loop.variables) == 2 else t.COLLECTION
            source = self.need(self.value(loop.collection), wanted, "going through items")
            types = [t.STRING, source.type.item] if len(variables) == 2 else [self.item_of(source)]
        else:
            variables, types = (loop.variable,), [Type(Kind.REFERENCE, loop.type)]
            source = n.Intrinsic(Effect.INSTANCES, (), loop.type, type=t.holding(types[0]), step=step.number)
        with self.flow.repeating(key):
            targets = tuple(
                self._bound(variable, type_) for variable, type_ in zip(variables, types, strict=True)
            )
            block = (
                (self._if(self.test(loop.condition), body),)
                if isinstance(loop, a.ForEachInstance)
                else self._block(body)
            )
        return n.For(targets, source, block, step=step.number)

    def _return(self, value: n.Expr | None) -> n.Return:
        if value is not None and not self._in_task and self._wanted != t.UNDEFINED:
            value = self.need(value, self._wanted, "the IDL's result")
        if not self._in_task:
            self._results.append(None if value is None else value.type)
        self.flow.has_left = True
        return n.Return(value, step=self.step)

    def _bound(self, variable: x.Variable, type_: Type) -> n.Variable:
        self.flow.write(variable.name, type_)
        return n.Variable(variable.name, type=type_, step=self.step, source=variable)

    def _assignment(self, written: x.Expr, value: n.Expr) -> n.Statement:
        if isinstance(written, x.Variable):
            return n.Assign(self._bound(written, value.type), value, step=self.step)
        if isinstance(written, x.ListOf):
            value = self.need(value, t.union(t.LIST, t.SET), "unpacking")
            targets = []
            for item in written.items:
                place = (
                    self._bound(item, value.type.item) if isinstance(item, x.Variable) else self.value(item)
                )
                value = (
                    self.need(value, t.holding(place.type), "unpacking")
                    if place.type != value.type.item
                    else value
                )
                targets.append(place)
            return n.Assign(n.ListOf(tuple(targets), type=value.type, step=self.step), value, step=self.step)
        match target := self.value(written):
            case n.Stuck():
                return target
            case n.Index(base):
                base = self.need(base, t.union(t.LIST, t.MAP), "setting an item")
                return n.Assign(replace(target, base=base), self._stored(base, value), step=self.step)
            case n.Field(_, name, role) if name != "graph" or role != "part":
                if (
                    role == "part"
                    and name in ("inputs", "outputs")
                    and not isinstance(value.source, x.Series)
                ):
                    value = self.operands((value,))
                return n.Assign(
                    target, self.need(value, target.type, print_expression(written)), step=self.step
                )
        return self.stuck(Reason.STRUCTURE, "this is nothing that can be set")

    def _change(self, effect: Op | Effect, *arguments: n.Expr) -> Block:
        is_entry = effect is Effect.REMOVE_AT and arguments[0].type.kind is Kind.MAP
        change = self.apply(Effect.REMOVE if is_entry else effect, *arguments)
        if isinstance(change, n.Intrinsic) and effect in (
            Effect.APPEND,
            Effect.PREPEND,
            Effect.INSERT,
            Effect.EXTEND,
        ):
            *others, added = change.arguments
            change = replace(
                change, arguments=(*others, self._stored(others[0], added, effect is Effect.EXTEND))
            )
        return (n.Do(change, step=self.step),)

    def _stored(self, collection: n.Expr, added: n.Expr, are_several: bool = False) -> n.Expr:
        """A collection that only one variable holds takes any item. Others must stay of their type."""
        held, is_named = collection.type.item, isinstance(collection, n.Variable)
        if held != t.NEVER and collection.source and not (is_named and collection.source not in self._shared):
            purpose = f"{'extending' if are_several else 'an item of'} {print_expression(collection.source)}"
            several = t.union(*(t.holding(held, kind) for kind in (Kind.LIST, Kind.SET, Kind.QUEUE)))
            added = self.need(added, several if are_several else held, purpose)
        elif held != t.NEVER and collection.source and not are_several:
            self.note(added, held, f"an item of {print_expression(collection.source)}")
        if isinstance(collection, n.Variable):
            item = self.item_of(added) if are_several else added.type
            wider = (t.holding(t.union(held, item), one.kind) for one in collection.type.alternatives)
            self.flow.write(collection.name, t.union(*wider))
        return added

    @cached_property
    def _shared(self) -> set[x.Expr]:
        """The variables whose value may have another name."""
        copies = [one for one in find(self.algorithm.steps, a.Assign) if isinstance(one.value, _SHARED)]
        names = {x.Variable(parameter.name) for parameter in self.algorithm.parameters}
        return {*names, *(one.target for one in copies), *(one.value for one in copies)}


def _next_action(actions: Sequence[_Placed], start: int) -> tuple[a.Action | None, int]:
    """The first from `start` on, and the position after it."""
    for position in range(start, len(actions)):
        if actions[position].action is not None:
            return actions[position].action, position + 1
    return None, start


def _asked_about(action: a.Action | None) -> str | None:
    """Whether an action asks if the one before it failed or threw."""
    condition = action.condition if isinstance(action, a.If) else None
    parts = condition.conditions if isinstance(condition, x.Logical) else (condition,)
    tests = (part.condition if isinstance(part, x.Not) else part for part in parts)
    return next((test.kind for test in tests if isinstance(test, x.Outcome) and test.kind != "aborted"), None)
