"""Python for one function of the core.

It keeps the number of the step that it is at in `step`, and tells that to any error that passes through.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, assert_never

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.guards import is_metered
from webnn_generator.core.messages import refusals_in
from webnn_generator.core.nodes import Effect, Op
from webnn_generator.core.sites import Site, sites_of
from webnn_generator.core.types import Kind, Type
from webnn_generator.python.expressions import ATOM, NOT, described, emit, error, probed, stuck
from webnn_generator.python.layout import Layout
from webnn_generator.python.names import string
from webnn_generator.python.reasons import Reasons
from webnn_generator.python.scope import Imports, Scope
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


class Line(NamedTuple):
    """`step` is empty on a line that belongs to the whole algorithm."""

    code: str
    step: str = ""


def emit_function(
    function: n.Function,
    layout: Layout,
    imports: Imports | None = None,
    sites: list[Site] | None = None,
    reasons: Reasons | None = None,
) -> str:
    """It adds to each collection that it is given.

    With `sites` it is instrumented. Without `reasons`, its errors say nothing.
    """
    scope = Scope(layout, function, imports)
    if sites is not None:
        for site in sites_of(function):
            scope.sites[site.kind, id(site.core)] = len(sites)
            has_text = site.kind not in ("algorithm", "step")
            sites.append(site._replace(text=described(site.core, scope)) if has_text else site)
    if reasons:
        scope.refusals = {id(one.node): one for one in refusals_in(layout.core, function)}
    code = "\n".join(line.code for line in _Writer(scope, tracks_steps=True).function())
    if reasons:
        reasons.add(scope)
    return code


def listing(layout: Layout, algorithm: str) -> list[Line]:
    """A function for a page that shows each line beside its step, so without the code that tracks steps."""
    scope = Scope(layout, layout.core.functions[algorithm])
    scope.refusals = {id(one.node): one for one in refusals_in(layout.core, scope.function)}
    return _Writer(scope, tracks_steps=False).function()


def _indented(lines: Sequence[Line]) -> list[Line]:
    return [Line(code and f"    {code}", step) for code, step in lines]


class _Writer:
    def __init__(self, scope: Scope, tracks_steps: bool) -> None:
        self._scope, self._tracks_steps = scope, tracks_steps
        self._shared: set[str] = set()
        self._step = ""  # what `step` is known to hold

    def function(self) -> list[Line]:
        scope, function, guards = self._scope, self._scope.function, self._scope.layout.core.guards
        scope.bounded = guards.growing(function)
        parameters: dict[str, str] = {}
        for parameter in function.parameters:  # of two with one name, the steps mean the first
            name = scope.variable(parameter.name)
            parameters[scope.names.fresh(name) if name in parameters else name] = self._annotation(
                parameter.type
            )
        body = self._whole(function.body, spends=function.name in guards.metered)
        # Or Python would look for a variable that no step here sets among its own built-in names.
        doubtful = {variable.name for variable in function.all(n.Variable) if variable.may_be_unset}
        doubtful -= {name for task in function.all(n.Task) for name in _assigned(task.body)}
        if unset := self._shared | doubtful:
            unset -= {*_assigned(function.body), *(one.name for one in function.parameters)}
        body[:0] = (Line(f"{scope.variable(name)}: object") for name in sorted(unset))
        listed = ", ".join(f"{name}: {annotation}" for name, annotation in parameters.items())
        name, site = scope.layout.function_of[function.name], scope.site("algorithm", None)
        header = Line(f"def {name}({listed}) -> {self._annotation(function.result)}:")
        return [*[Line(f"@probe.algorithm({site})")] * (site is not None), header, *_indented(body)]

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
                for parent in scope.layout.core.index.ancestry(one.name)[:-1]
            ):
                names.append(scope.idl_class(one.name))
        return " | ".join(dict.fromkeys(names)) if names and "object" not in names else "object"

    def _whole(self, body: n.Block, spends: bool = False) -> list[Line]:
        """The body of a function or of a task."""
        self._step = ""
        lines = self._starting(next((one for one in body if not isinstance(one, n.Begin)), n.Node()))
        has_steps = bool(lines)
        lines += [Line(self._scope.call("spend"))] if spends else []
        lines += self._block(body) or [Line("pass")]
        if not has_steps:
            return lines
        noted = Line(f"section.passing(error, {string(self._scope.function.name)}, step)")
        handler = [Line("except Exception as error:"), *_indented([noted, Line("raise")])]
        return [Line("try:"), *_indented(lines), *handler]

    def _starting(self, node: n.Node) -> list[Line]:
        is_new, self._step = node.step not in ("", self._step), node.step or self._step
        return [Line(f"step = {string(node.step)}", node.step)] if is_new and self._tracks_steps else []

    def _block(self, block: n.Block) -> list[Line]:
        lines: list[Line] = []
        for statement in block:
            if not isinstance(statement, n.Begin):
                lines += self._starting(statement) + self._statement(statement)
            elif (site := self._scope.site("step", statement)) is not None:
                lines.append(Line(f"probe.listener.step({site})", statement.step))
        return lines

    def _body(self, block: n.Block, owner: n.Node, step: str = "") -> list[Line]:
        """`step` is what `step` is known to hold at its start."""
        self._step = step
        lines = self._block(block) or [Line("pass", (block[0] if block else owner).step)]
        self._step = ""
        return _indented(lines)

    def _loop(self, header: str, loop: n.For | n.While) -> list[Line]:
        reports = self._reports(*loop.variables) if isinstance(loop, n.For) else []
        self._scope.loops += 1
        body = self._body(loop.body, loop)
        self._scope.loops -= 1
        return [Line(header, loop.step), *_indented(reports), *body]

    def _returning_to(self, node: n.If | n.While, before: str = "") -> str:
        """A test that no line can precede."""
        test = before + probed("branch", node.test, self._scope, NOT)
        return f"(step := {string(node.step)}) and {test}" if self._tracks_steps else test

    def _if(self, branch: n.If, is_chained: bool = False) -> list[Line]:
        test = self._returning_to(branch) if is_chained else probed("branch", branch.test, self._scope)
        lines = [Line(f"{'elif' if is_chained else 'if'} {test}:", branch.step)]
        lines += self._body(branch.then, branch, branch.step)
        match [one for one in branch.otherwise if self._scope.sites or not isinstance(one, n.Begin)]:
            case [n.If(following) as chained] if not isinstance(following, n.Stuck):
                return lines + self._if(chained, is_chained=True)
            case [first, *_]:
                lines += Line("else:", first.step), *self._body(branch.otherwise, branch, branch.step)
        return lines

    def _statement(self, node: n.Statement) -> list[Line]:
        scope = self._scope
        has_tasks = scope.function.all(n.Task) and isinstance(node, n.Do | n.Assign | n.Return)
        tasks = self._tasks(node) if has_tasks else []
        changed: tuple[n.Expr, ...] = ()
        match node:
            case n.If(n.Stuck() as unread) | (n.Stuck() as unread):
                code = f"raise {stuck(unread, scope)}"
            case n.If():
                return self._if(node)
            case n.Assign(n.ListOf(changed), value):
                names = ", ".join(emit(item, scope) for item in changed) + "," * (len(changed) == 1)
                code = f"{names} = {scope.call('unpacked', emit(value, scope), str(len(changed)))}"
            case n.Assign(target, value):
                code, site = probed("branch", value, scope), scope.site("assign", target)
                reported = code if site is None else f"probe.listener.assign({site}, {code})"
                code = f"{emit(target, scope)} = {reported}"
            case n.Do(value):
                code, changed = emit(value, scope), getattr(value, "arguments", ())[:1]
            case n.Throw(n.Intrinsic(Effect.ERROR) as made):
                code = f"raise {error(made, scope)}"
            case n.Throw(value):
                code = f"raise {emit(value, scope)}"
            case n.Return(result):
                code = "return" if result is None else f"return {probed('branch', result, scope)}"
            case n.Jump(word):
                code = word
            case n.For(variables, collection):
                items = emit(collection, scope, ATOM) + ".items()" * (len(variables) == 2)
                is_range = getattr(collection, "op", None) in (Op.RANGE, Op.RANGE_THROUGH)
                guards = scope.layout.core.guards
                if not is_range and (scope.loops or guards.may_change_its_collection(node, scope.function)):
                    items = scope.call("each", items)
                return self._loop(f"for {', '.join(emit(one, scope) for one in variables)} in {items}:", node)
            case n.While():
                scope.loops += 1
                test = self._returning_to(node, "" if is_metered(node) else f"{scope.call('spend')} and ")
                scope.loops -= 1
                return self._loop(f"while {test}:", node)
            case n.Attempt(body, of_platform):
                attempt = scope.call("Attempt", *["MemoryError"] * of_platform)
                header = Line(f"with {attempt} as {scope.variable('[attempt]')}:", node.step)
                return [header, *self._body(body, node, node.step)]
            case n.Begin():
                return []
            case _:
                assert_never(node)
        return [*tasks, Line(code, node.step), *self._reports(*changed)]

    def _reports(self, *changed: n.Expr) -> list[Line]:
        return [
            Line(f"probe.listener.assign({site}, {emit(one, self._scope)})", one.step)
            for one in changed
            if (site := self._scope.site("assign", one)) is not None
        ]

    def _tasks(self, statement: n.Statement) -> list[Line]:
        """Defines each task of a statement as a function, which the statement then names."""
        scope, lines = self._scope, list[Line]()
        tasks = list(find(statement, n.Task))
        inner = {id(found) for task in tasks for found in find(task.body, n.Task)}
        for task in (task for task in tasks if id(task) not in inner):
            name = scope.names(f"[task {task.step} {id(task)}]", f"task_{task.step.replace('.', '_')}")
            mentions = Counter(one.name for one in scope.function.all(n.Variable))
            shared = sorted(
                _assigned(task.body) & (mentions - Counter(one.name for one in find(task, n.Variable))).keys()
            )
            self._shared.update(shared)
            declared = [Line(f"nonlocal {', '.join(map(scope.variable, shared))}", task.step)] * bool(shared)
            body = _indented(declared + self._whole(task.body))
            lines += [Line(""), Line(f"def {name}() -> None:", task.step), *body, Line("")]
        self._step = statement.step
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
