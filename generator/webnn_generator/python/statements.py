"""Python for steps. Every line ends in the number of its step, which is how errors find their place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, assert_never

from webnn_generator.core.resolve.variables import bindings, is_place
from webnn_generator.host import primitives
from webnn_generator.python.expressions import (
    ATOM,
    NOT,
    decision,
    described,
    emit,
    error,
    is_condition,
    rejection,
)
from webnn_generator.python.names import long_string, string
from webnn_generator.python.scope import Scope
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.walk import find, holds, map_children, walk

_PLAIN_RETHROW = (a.If(x.Outcome("throws"), (a.Jump("rethrow"),)),)
_METHODS = {"remove at": "remove_at", "remove all": "remove"}


@dataclass(frozen=True)
class Placed:
    """An action and its step. `starts` holds the steps that begin with this action."""

    action: a.Action
    step: a.Step
    starts: tuple[a.Step, ...] = ()


@dataclass(frozen=True)
class Context:
    """`condition` is what has led here, for the message of an error."""

    condition: str = ""
    in_loop: bool = False


def indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" if line else line for line in lines]


def flatten(steps: Sequence[a.Step]) -> list[Placed]:
    """The actions of sibling steps in order. Passing an error on is what Python does anyway."""
    return [
        placed
        for step in steps
        if step.clause != _PLAIN_RETHROW
        for placed in _placed(step.clause, step, starts=True)
    ]


def _placed(actions: Sequence[a.Action], step: a.Step, *, starts: bool = False) -> list[Placed]:
    result: list[Placed] = []
    for action in actions:
        result += flatten(step.substeps) if isinstance(action, a.Substeps) else [Placed(action, step)]
    if starts and result:
        result[0] = replace(result[0], starts=(step, *result[0].starts))
    return result


class StatementEmitter:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def block(self, actions: Sequence[Placed], context: Context) -> list[str]:
        lines: list[str] = []
        position = 0
        while position < len(actions):
            placed = actions[position]
            position += 1
            lines += self._starts(placed)
            if isinstance(placed.action, a.If):
                first = position
                while position < len(actions) and isinstance(actions[position].action, a.Otherwise):
                    position += 1
                emitted = self._if(placed.action, placed.step, actions[first:position], context)
            else:
                emitted = self._action(placed.action, placed.step, context)
            asked = _asks_about(actions[position].action) if position < len(actions) else None
            lines += self._attempted(emitted, asked, placed.step) if asked else emitted
        return lines

    def _body(self, actions: Sequence[Placed], step: a.Step, context: Context) -> list[str]:
        return indented(self.block(actions, context) or [_line("pass", step)])

    def _starts(self, placed: Placed) -> list[str]:
        lines = []
        for step in placed.starts:
            self._scope.step = step.number
            if (site := self._scope.site("step", step)) is not None:
                lines.append(_line(f"probe.step({site})", step))
        self._scope.step = placed.step.number
        return lines

    def _attempted(self, lines: list[str], outcome: str, step: a.Step) -> list[str]:
        attempt = self._scope.call("Attempt", *["MemoryError"] * (outcome == "fails"))
        header = _line(f"with {attempt} as {self._scope.own('attempt')}:", step)
        return [header, *indented(lines or [_line("pass", step)])]

    def _if(self, action: a.If, step: a.Step, others: Sequence[Placed], context: Context) -> list[str]:
        condition = described(action.condition, self._scope)
        lines = [_line(f"if {decision(action.condition, self._scope)}:", step)]
        lines += self._body(_placed(action.body, step), step, replace(context, condition=condition))
        if not others:
            return lines
        other = others[0]
        assert isinstance(other.action, a.Otherwise)
        actions = [*_placed(other.action.body, other.step), *others[1:]]
        otherwise = self._starts(other) + self.block(
            actions, replace(context, condition=f"not ({condition})")
        )
        is_one_if = all(line.startswith((" ", "elif ", "else:")) for line in otherwise[1:])
        if otherwise and otherwise[0].startswith("if ") and is_one_if:
            return [*lines, f"el{otherwise[0]}", *otherwise[1:]]
        return [*lines, _line("else:", other.step), *indented(otherwise or [_line("pass", other.step)])]

    def _action(self, action: a.Action, step: a.Step, context: Context) -> list[str]:
        scope = self._scope
        inner = replace(context, in_loop=True)
        match action:
            case a.ForEach(variables, collection, body):
                source = emit(collection, scope, ATOM)
                source = f"{source}.items()" if len(variables) == 2 else source
                source = source if isinstance(collection, x.Range) else scope.call("each", source)
                header = _line(f"for {', '.join(emit(v, scope) for v in variables)} in {source}:", step)
                reports = [line for variable in variables for line in self._report(variable, step)]
                return [header, *indented(reports), *self._body(_placed(body, step), step, inner)]
            case a.ForEachInstance(name, variable, condition, body):
                header = (
                    f"for {emit(variable, scope)} in {scope.call('instances_of', scope.idl_class(name))}:"
                )
                return [_line(header, step), *indented(self._if(a.If(condition, body), step, (), inner))]
            case a.While(condition, body):
                header = f"while {scope.call('spend')} and {decision(condition, scope, NOT)}:"
                return [_line(header, step), *self._body(_placed(body, step), step, inner)]
            case a.AbortWhen(condition):
                aborted = scope.own("aborted")
                lines = [
                    _line(f"{aborted} = {decision(condition, scope)}", step),
                    _line(f"if not {aborted}:", step),
                ]
                return lines + self._body(flatten(step.substeps), step, context)
            case a.Enqueue(timeline):
                where = [emit(timeline, scope)] if timeline else []
                name, lines = self._closure(flatten(step.substeps), step, context)
                return [*lines, _line(scope.call("enqueue", name, *where), step)]
            case a.Assert(condition):
                failure = scope.call("failed_assertion", long_string(described(condition, scope)))
                return [
                    _line(f"if {emit(x.negate(condition), scope)}:", step),
                    _line(f"    raise {failure}", step),
                ]
            case a.If():
                return self._if(action, step, (), context)
        definitions: list[str] = []
        if holds(step.clause, x.Closure):
            action = self._without_closures(action, step, context, definitions)
        return definitions + [_line(line, step) for line in self._simple(action, step, context)]

    def _without_closures(self, node: Any, step: a.Step, context: Context, definitions: list[str]) -> Any:
        """Defines each closure as a function before the statement, which then uses its name."""
        if not isinstance(node, x.Closure):
            return map_children(node, lambda child: self._without_closures(child, step, context, definitions))
        name, lines = self._closure(_placed(node.body, step), step, context)
        definitions += lines
        self._scope.names.bind(f"[closure {name}]", name)
        return x.Variable(f"[closure {name}]")

    def _closure(self, actions: Sequence[Placed], step: a.Step, context: Context) -> tuple[str, list[str]]:
        scope = self._scope
        name = scope.names.fresh(f"task_{step.number.replace('.', '_')}")
        inside = bindings(tuple(map(_reach, actions)))
        shared = sorted((bindings(scope.algorithm) - inside).keys() & inside.keys())
        declarations = (
            [_line(f"    nonlocal {', '.join(map(scope.variable, shared))}", step)] if shared else []
        )
        body = self._body(actions, step, Context(context.condition))
        scope.step = step.number
        return name, ["", _line(f"def {name}() -> None:", step), *declarations, *body, ""]

    def _simple(self, action: a.Action, step: a.Step, context: Context) -> list[str]:
        scope = self._scope
        match action:
            case a.Assign(target, value):
                return self._assign(target, value, step)
            case a.Change(verb, collection, item):
                call = f"{emit(collection, scope, ATOM)}.{_METHODS.get(verb, verb)}({emit(item, scope)})"
                return [call, *self._reported(collection)]
            case a.Insert(collection, item, index):
                call = f"{emit(collection, scope, ATOM)}.insert({emit(index, scope)}, {emit(item, scope)})"
                return [call, *self._reported(collection)]
            case a.Reverse(collection) | a.Sort(collection):
                method = "sort" if isinstance(action, a.Sort) else "reverse"
                return [f"{emit(collection, scope, ATOM)}.{method}()", *self._reported(collection)]
            case a.Dequeue(variable, queue):
                return [
                    f"{emit(variable, scope)} = {emit(queue, scope, ATOM)}.dequeue()",
                    *self._reported(variable),
                ]
            case a.Return(x.Rejected(thrown, realm)):
                return [f"return {rejection(thrown, realm, scope, context.condition)}"]
            case a.Return(value):
                return [f"return {decision(value, scope) if is_condition(value) else emit(value, scope)}"]
            case a.Throw(thrown):
                return [f"raise {error(thrown, scope, context.condition)}"]
            case a.Settle(verb, promise, value):
                result = (
                    error(value, scope, context.condition)
                    if isinstance(value, x.Error)
                    else emit(value, scope)
                )
                return [f"{emit(promise, scope, ATOM)}.{verb}({result})"]
            case a.Perform(x.Host(name, (target, *arguments))) if primitives()[name].role == "store":
                return self._assign(target, x.Host(name, tuple(arguments)), step)
            case a.Perform(call):
                return [emit(call, scope)]
            case a.Jump("break" | "continue" as kind):
                return [kind] if context.in_loop else [self._raise(f"there is no loop to {kind}")]
            case a.Jump("abort"):
                return ["return"]
            case a.Jump("rethrow"):
                return [f"{scope.own('attempt')}.rethrow()"]
            case a.Jump() | a.Heading() | a.Switch():
                return []
            case a.Unparsed():
                return [self._raise("this step could not be parsed")]
            case (
                a.Otherwise() | a.Case() | a.RunMethod() | a.Substeps() | a.If() | a.ForEach()
                | a.ForEachInstance() | a.While() | a.AbortWhen() | a.Enqueue() | a.Assert()
            ):  # fmt: skip
                return [self._raise("this step has no meaning in this place")]
            case _:
                assert_never(action)

    def _assign(self, target: x.Expr, value: x.Expr, step: a.Step) -> list[str]:
        scope = self._scope
        match target:
            case x.ListOf(items):
                names = ", ".join(emit(item, scope) for item in items) + "," * (len(items) == 1)
                unpacked = scope.call("unpacked", emit(value, scope), str(len(items)))
                return [f"{names} = {unpacked}", *(line for item in items for line in self._reported(item))]
            case x.Part(_, "inputs" | "outputs") if not isinstance(value, x.Series):
                value = x.Series((value,))
            case x.Invalid():
                return [emit(target, scope)]
        if not is_place(target):
            return [self._raise("this is nothing that can be set")]
        code = emit(value, scope)
        site = scope.site("assign", target, lambda: emit(target, scope))
        return [f"{emit(target, scope)} = {code if site is None else f'probe.assign({site}, {code})'}"]

    def _reported(self, changed: x.Expr) -> list[str]:
        site = self._scope.site("assign", changed, lambda: emit(changed, self._scope))
        return [] if site is None else [f"probe.assign({site}, {emit(changed, self._scope)})"]

    def _report(self, changed: x.Expr, step: a.Step) -> list[str]:
        return [_line(line, step) for line in self._reported(changed)]

    def _raise(self, reason: str) -> str:
        return f"raise {self._scope.call('Stuck', string(reason))}"


def _line(code: str, step: a.Step) -> str:
    return f"{code}  # {step.number}"


def _asks_about(action: a.Action) -> str | None:
    """Whether an action asks if the one before it failed or threw."""
    outcomes = find(action.condition, x.Outcome) if isinstance(action, a.If) else ()
    return next((outcome.kind for outcome in outcomes if outcome.kind != "aborted"), None)


def _reach(placed: Placed) -> tuple[object, ...]:
    """An action, with the substeps that it runs."""
    runs_substeps = any(
        isinstance(node, a.Substeps | a.Enqueue | a.AbortWhen) for node in walk(placed.action)
    )
    return (placed.action, *(placed.step.substeps if runs_substeps else ()))
