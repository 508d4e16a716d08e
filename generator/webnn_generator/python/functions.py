"""Python for one function of the core. Each line ends in its step's number, which places its errors."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import assert_never

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import CHANGES, Effect, Op, Reason, Word
from webnn_generator.core.statements import always_ends
from webnn_generator.core.types import Kind, Type
from webnn_generator.python.expressions import ATOM, NOT, emit, probed, stuck
from webnn_generator.python.guards import is_metered
from webnn_generator.python.layout import Layout
from webnn_generator.python.reasons import Fact, Reasons
from webnn_generator.python.scope import Imports, Scope
from webnn_generator.python.sites import Site
from webnn_generator.syntax.printer.expressions import is_condition
from webnn_generator.syntax.walk import find

_BUILT_IN = {
    Kind.INTEGER: "int", Kind.FLOAT: "float", Kind.BOOLEAN: "bool", Kind.STRING: "str", Kind.ENUM: "str",
    Kind.UNDEFINED: "None",
}  # fmt: skip
_IN_VOCABULARY = {
    Kind.RATIONAL: "Number", Kind.LIST: "List", Kind.SET: "OrderedSet", Kind.QUEUE: "Queue", Kind.MAP: "Map",
    Kind.OPERATOR: "Operator", Kind.PROMISE: "Promise", Kind.BUFFER: "Buffer", Kind.TASK: "Task",
    Kind.FAILURE: "Failure", Kind.ABSENT: "Missing",
}  # fmt: skip
_MOST_FACTS = 3


def emit_function(
    function: n.Function,
    layout: Layout,
    imports: Imports | None = None,
    sites: list[Site] | None = None,
    reasons: Reasons | None = None,
) -> str:
    """What it uses is added to `imports`. Without `reasons` to add to, its errors say nothing."""
    return _Writer(Scope(layout, function, imports, sites), reasons).function()


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" if line else line for line in lines]


def _line(code: str, node: n.Node) -> str:
    return f"{code}  # {node.step}"


class _Writer:
    def __init__(self, scope: Scope, reasons: Reasons | None) -> None:
        self._scope, self._reasons = scope, reasons
        self._is_helper = scope.layout.model.by_name[scope.function.name].kind == "helper"
        self._shared: set[str] = set()

    def function(self) -> str:
        scope, function, guards = self._scope, self._scope.function, self._scope.layout.guards
        scope.bounded = guards.growing(function)
        site = scope.site("algorithm", n.Node())
        parameters: dict[str, str] = {}
        for parameter in function.parameters:  # of two with one name, the steps mean the first
            name = scope.variable(parameter.name)
            parameters[scope.names.fresh(name) if name in parameters else name] = self._annotation(
                parameter.type
            )
        body = [scope.call("spend")] if function.name in guards.metered else []
        body += self._block(function.body, ())
        # Or Python would look for a variable that no step here sets among its own built-in names.
        doubtful = {variable.name for variable in function.all(n.Variable) if variable.may_be_unset}
        doubtful -= {name for task in function.all(n.Task) for name in _assigned(task.body)}
        if unset := self._shared | doubtful:
            unset -= {*_assigned(function.body), *(one.name for one in function.parameters)}
        body[:0] = (f"{scope.variable(name)}: object" for name in sorted(unset))
        listed = ", ".join(f"{name}: {annotation}" for name, annotation in parameters.items())
        header = (
            f"def {scope.layout.function_of[function.name]}({listed}) -> {self._annotation(function.result)}:"
        )
        return "\n".join(
            [*[f"@probe.algorithm({site})"] * (site is not None), header, *_indented(body or ["pass"])]
        )

    def _annotation(self, type_: Type) -> str:
        scope, names = self._scope, []
        alternatives = type_.without(Kind.FLOAT) if type_.may_be(Kind.RATIONAL) else type_
        for one in sorted(alternatives.alternatives, key=lambda one: one.kind in (Kind.FAILURE, Kind.ABSENT)):
            if one.kind in _IN_VOCABULARY:
                has_items = one.kind in (Kind.LIST, Kind.MAP) and one.item not in (t.NEVER, t.UNKNOWN)
                names.append(
                    scope.use(_IN_VOCABULARY[one.kind])
                    + (f"[{self._annotation(one.item)}]" if has_items else "")
                )
            elif one.kind not in (Kind.RECORD, Kind.REFERENCE) or not one.name:
                names.append(_BUILT_IN.get(one.kind, "object"))
            elif not any(
                Type(Kind.RECORD, parent.name) in type_.parts
                for parent in scope.layout.model.index.ancestry(one.name)[:-1]
            ):
                names.append(scope.idl_class(one.name))
        return " | ".join(dict.fromkeys(names)) if names and "object" not in names else "object"

    def _block(self, block: n.Block, facts: tuple[Fact, ...]) -> list[str]:
        """`facts` have led here. Within the block, so have the checks that have just been passed."""
        lines: list[str] = []
        passed: tuple[Fact, ...] = ()
        for statement in block:
            if isinstance(statement, n.Begin):
                if (site := self._scope.site("step", statement)) is not None:
                    lines.append(_line(f"probe.step({site})", statement))
                continue
            lines += self._statement(statement, passed[-_MOST_FACTS:] or facts, passed)
            is_exit = isinstance(statement, n.If) and not statement.otherwise and always_ends(statement.then)
            passed = (*passed, Fact(statement.test, False)) if isinstance(statement, n.If) and is_exit else ()
        return lines

    def _body(self, block: n.Block, owner: n.Node, facts: tuple[Fact, ...]) -> list[str]:
        return _indented(self._block(block, facts) or [_line("pass", block[0] if block else owner)])

    def _loop(self, header: str, loop: n.For | n.While, facts: tuple[Fact, ...]) -> list[str]:
        reports = (
            [line for variable in loop.variables for line in self._report(variable)]
            if isinstance(loop, n.For)
            else []
        )
        self._scope.loops += 1
        body = self._body(loop.body, loop, facts)
        self._scope.loops -= 1
        return [_line(header, loop), *_indented(reports), *body]

    def _if(self, branch: n.If, before: tuple[Fact, ...]) -> list[str]:
        """`before` are the earlier tests of its chain."""
        lines = [_line(f"if {probed('branch', branch.test, self._scope)}:", branch)]
        lines += self._body(branch.then, branch, (Fact(branch.test, True),))
        if not branch.otherwise:
            return lines
        otherwise = self._block(branch.otherwise, (*before, Fact(branch.test, False))[-_MOST_FACTS:])
        is_one_if = all(line.startswith((" ", "elif ", "else:")) for line in otherwise[1:])
        if otherwise and otherwise[0].startswith("if ") and is_one_if:
            return [*lines, f"el{otherwise[0]}", *otherwise[1:]]
        first = branch.otherwise[0]
        return [*lines, _line("else:", first), *_indented(otherwise or [_line("pass", first)])]

    def _statement(self, node: n.Statement, facts: tuple[Fact, ...], passed: tuple[Fact, ...]) -> list[str]:
        scope = self._scope
        tasks = (
            self._tasks(node, facts)
            if scope.function.all(n.Task) and isinstance(node, n.Do | n.Assign | n.Return)
            else []
        )
        if self._reasons:
            scope.reason = partial(self._reasons.add, scope, node.step, facts)
        match node:
            case n.Stuck(Reason.ASSERTION):
                return [_line(f"raise {scope.call('failed_assertion', scope.reason())}", node)]
            case n.If(n.Stuck() as unread) | (n.Stuck() as unread):
                return [_line(f"raise {stuck(unread, scope)}", node)]
            case n.If(test, (n.Stuck(Reason.ASSERTION),) as then):
                return [_line(f"if {emit(test, scope)}:", node), *self._body(then, node, (Fact(test, True),))]
            case n.If():
                return self._if(node, tuple(fact for fact in facts if not fact.holds and not passed))
            case n.Assign(n.ListOf(items), value):
                names = ", ".join(emit(item, scope) for item in items) + "," * (len(items) == 1)
                unpacked = scope.call("unpacked", emit(value, scope), str(len(items)))
                return [
                    _line(f"{names} = {unpacked}", node),
                    *(line for item in items for line in self._report(item)),
                ]
            case n.Assign(n.Variable("[aborted]") as target, value):
                return [_line(f"{emit(target, scope)} = {probed('branch', value, scope)}", node)]
            case n.Assign(target, value):
                code, site = emit(value, scope), scope.site("assign", target, lambda: emit(target, scope))
                code = code if site is None else f"probe.assign({site}, {code})"
                return [*tasks, _line(f"{emit(target, scope)} = {code}", node)]
            case n.Do(value):
                is_change = isinstance(value, n.Intrinsic) and value.effect in (*CHANGES, Effect.WRITE)
                line = _line(emit(value, scope), node)
                return [
                    *tasks,
                    line,
                    *(
                        self._report(value.arguments[0])
                        if isinstance(value, n.Intrinsic) and is_change
                        else ()
                    ),
                ]
            case n.Throw(error):
                return [_line(f"raise {emit(error, scope)}", node)]
            case n.Return(value):
                return [*tasks, _line("return" if value is None else f"return {self._result(value)}", node)]
            case n.For(variables, collection):
                items_ = emit(collection, scope, ATOM) + ".items()" * (len(variables) == 2)
                is_range = isinstance(collection, n.Primitive) and collection.op in (
                    Op.RANGE,
                    Op.RANGE_THROUGH,
                )
                if not is_range and (
                    scope.loops or scope.layout.guards.may_change_its_collection(node, scope.function)
                ):
                    items_ = scope.call("each", items_)
                return self._loop(
                    f"for {', '.join(emit(one, scope) for one in variables)} in {items_}:", node, facts
                )
            case n.While(test):
                scope.loops += 1
                decision = probed("branch", test, scope, NOT)
                scope.loops -= 1
                return self._loop(
                    f"while {decision if is_metered(node) else scope.call('spend') + ' and ' + decision}:",
                    node,
                    facts,
                )
            case n.Attempt(body, of_platform):
                attempt = scope.call("Attempt", *["MemoryError"] * of_platform)
                return [
                    _line(f"with {attempt} as {scope.variable('[attempt]')}:", node),
                    *self._body(body, node, facts),
                ]
            case n.Jump(word):
                return [_line(word, node)]
            case n.Begin():
                return []
            case _:
                assert_never(node)

    def _result(self, value: n.Expr) -> str:
        """A helper that says no also says why."""
        scope = self._scope
        if (
            self._is_helper
            and isinstance(value, n.Constant)
            and (value.value is False or value.value is Word.FAILURE)
        ):
            return scope.call("failure" if value.value else "false", scope.reason())
        return (
            probed("branch", value, scope)
            if value.source and is_condition(value.source)
            else emit(value, scope)
        )

    def _report(self, changed: n.Expr) -> list[str]:
        site = self._scope.site("assign", changed, lambda: emit(changed, self._scope))
        return [] if site is None else [_line(f"probe.assign({site}, {emit(changed, self._scope)})", changed)]

    def _tasks(self, statement: n.Statement, facts: tuple[Fact, ...]) -> list[str]:
        """Defines each task of a statement as a function, which the statement then names."""
        scope, lines = self._scope, []
        tasks = list(find(statement, n.Task))
        inner = {id(found) for task in tasks for found in find(task.body, n.Task)}
        for task in (task for task in tasks if id(task) not in inner):
            name = scope.names(f"[task {task.step} {id(task)}]", f"task_{task.step.replace('.', '_')}")
            mentions = Counter(one.name for one in scope.function.all(n.Variable))
            shared = sorted(
                _assigned(task.body) & (mentions - Counter(one.name for one in find(task, n.Variable))).keys()
            )
            self._shared.update(shared)
            declared = [_line(f"    nonlocal {', '.join(map(scope.variable, shared))}", task)] * bool(shared)
            lines += [
                "",
                _line(f"def {name}() -> None:", task),
                *declared,
                *self._body(task.body, task, facts),
                "",
            ]
        return lines


def _assigned(block: n.Block) -> set[str]:
    """The variables that it sets itself, and not in a task."""
    names = set()
    for statement in block:
        match statement:
            case n.Assign():
                names |= {place.name for place in statement.places if isinstance(place, n.Variable)}
            case n.If(test, then, otherwise) if not isinstance(test, n.Stuck):
                names |= _assigned(then + otherwise)
            case n.For(variables, _, body):
                names |= {variable.name for variable in variables} | _assigned(body)
            case n.While(body=body) | n.Attempt(body):
                names |= _assigned(body)
    return names
