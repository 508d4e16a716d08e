"""Cuts the builder and the graph's wiring out of one function, and folds what then is constant.

What is cut away leaves its checks behind: the parts of it that can get stuck.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import assert_never

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.guards import is_metered
from webnn_generator.core.messages import Either, Followed, Message, OfHost, Shown, refusals_in
from webnn_generator.core.messages import First as FirstItem
from webnn_generator.core.nodes import Effect, Op, Word, constant
from webnn_generator.core.program import Core
from webnn_generator.core.types import Kind, Type
from webnn_generator.syntax.walk import find, walk
from webnn_generator.targets import primitives
from webnn_generator.targets.nodes import (
    Failing,
    First,
    Refusing,
    after,
    builtin,
    failing,
    is_builtin,
    leaves,
    list_of,
    places_of,
    say,
    test,
)
from webnn_generator.targets.objects import Objects

# The variables that are sure to have a value, each with "", and the members of theirs that are.
Known = frozenset[tuple[str, str]]

_NOTHING = constant(Word.UNDEFINED)
_PLATFORM = "it uses the builder, the graph or the platform as a value"
_IDENTITY = "it asks whether two operands are one, which their descriptors do not tell"


class Cutter:
    """`cut` gives another function once it is cut, or None while that is under way.

    The parameter `unnamed` is cut away too, with the steps that test it.
    """

    def __init__(
        self,
        core: Core,
        objects: Objects,
        function: n.Function,
        cut: Callable[[str | n.Function], n.Function | None],
        unnamed: str = "",
    ) -> None:
        self._core, self._objects, self._function, self._cut = core, objects, function, cut
        self._unnamed = unnamed
        self._refusals = {id(one.node): one for one in refusals_in(core, function)}
        self._growing = core.guards.growing(function)
        self._known: Known = frozenset((one.name, "") for one in function.parameters)
        self._loops = 0
        self._rounds: dict[n.Expr, n.Expr] = {}  # what the variable of each unrolled loop stands for

    def function(self, body: n.Block) -> n.Function:
        function, is_platform = self._function, self._objects.is_platform
        block = self._block(body)
        if function.name in self._core.guards.metered and _constant_result(block) is None:
            block = (n.Do(builtin("spend", t.BOOLEAN)), *block)
        kept = (one for one in function.parameters if not is_platform(one.type) and one.name != self._unnamed)
        result = t.UNDEFINED if is_platform(function.result) else function.result
        return replace(function, parameters=tuple(kept), body=block, result=result)

    def _block(self, block: n.Block, excluded: tuple[n.Expr, ...] = ()) -> n.Block:
        """`excluded` are the tests that have just failed."""
        done: list[n.Statement] = []
        for statement in (one for one in block if not isinstance(one, n.Begin)):
            done += (
                replace(one, step=one.step or statement.step) for one in self._statement(statement, excluded)
            )
            excluded = ()
            if leaves(tuple(done)):
                break
        return tuple(done)

    def _statement(self, node: n.Statement, excluded: tuple[n.Expr, ...]) -> n.Block:
        match node:
            case n.If():
                return self._if(node, excluded)
            case n.Assign(n.ListOf(places), value) if not all(isinstance(one, n.Variable) for one in places):
                parts = [n.Variable(f"[part{at}]", type=value.type.item) for at in range(len(places))]
                return self._block((n.Assign(list_of(*parts), value), *map(n.Assign, places, parts)))
            case n.Assign():
                return self._assignment(node)
            case n.Do(n.Intrinsic(effect, given)) if effect in n.CHANGES and self._objects.is_wiring(
                given[0]
            ):
                return _done(self._checks(*given))
            case n.Do(n.Intrinsic(Effect.HOST, given, "treat_as_even")):  # `closest_float` does
                return _done(self._checks(*given))
            case n.Do(value):
                return _done(self._checks(value))
            case n.Return(value) if self._function.result == t.UNDEFINED or self._objects.is_platform(
                self._function.result
            ):
                return (*_done(self._checks(value or _NOTHING)), n.Return())
            case n.Return(value):
                return _unless_failing(self._value(value or _NOTHING), n.Return)
            case n.Throw(n.Intrinsic(Effect.ERROR, name=name) as error):
                refusal = self._refusals[id(error)]
                words = self._words(refusal.message)
                return (Failing(n.Reason.STRUCTURE, "", name, refusal.code, words, step=node.step),)
            case n.For((variable,), n.ListOf(items) | n.Primitive(Op.OPERANDS, items), body) if _asks_which(
                node
            ):
                return self._unrolled(variable, items, body)
            case n.For() | n.While():
                return self._loop(node)
            case n.Stuck():
                return (self._stuck(node),)
            case n.Throw() | n.Attempt():
                return (failing("unsupported", "it handles an error as a value", node.step),)
            case n.Jump() | n.Begin():
                return (node,)
            case _:
                assert_never(node)

    def _assignment(self, node: n.Assign) -> n.Block:
        target, objects = node.target, self._objects
        done: n.Block
        if isinstance(target, n.Variable) and objects.is_platform(node.value.type):
            # It stays only for a later step that may read it unset.
            done = _done(self._checks(node.value))
            is_doubted = any(one == target and one.may_be_unset for one in self._function.all(n.Variable))
            done += (n.Assign(replace(target, type=t.BOOLEAN), constant(True)),) * is_doubted
        elif isinstance(target, n.Field) and objects.is_wiring(target):
            done = _done(self._checks(node.value, target.base))
        else:
            done = _unless_failing(
                self._value(node.value), lambda value: n.Assign(self._place(target), value)
            )
        for place in node.places:
            match place:
                case n.Variable(name):
                    self._known = frozenset(one for one in self._known if one[0] != name) | {(name, "")}
                case n.Field(n.Variable(name), member):
                    self._known |= {(name, member)}
        return done

    def _place(self, place: n.Expr) -> n.Expr:
        match place:
            case n.Field(base) if self._objects.is_builder(base.type):
                return replace(place, base=after(self._checks(base), builtin("builder", t.UNKNOWN)))
            case n.Field(base):
                return replace(place, base=self._value(base))
            case n.Index():
                return self._value(place)
        return place

    def _if(self, node: n.If, excluded: tuple[n.Expr, ...]) -> n.Block:
        if n.Variable(self._unnamed) in find(node.test, n.Variable):
            return self._block(node.otherwise)
        decided = constant(True) if self._is_last_case(node.test, excluded) else self._value(node.test)
        checks, decided = _split(decided)
        if isinstance(decided, n.Constant):
            return (*_done(checks), *self._block(node.then if decided.value else node.otherwise))
        with self._assuming(node.test, True):
            then, known = self._block(node.then), self._known
        with self._assuming(node.test, False):
            otherwise, other = self._block(node.otherwise, (*excluded, node.test)), self._known
        done: n.Block = ()
        if not (then or otherwise):
            checks = self._checks(node.test)
        elif isinstance(decided, Failing):
            done = (decided,)
        elif then:
            done = (n.If(decided, then, otherwise),)
        else:
            done = (n.If(primitives.primitive(test(Op.NOT, decided), ""), otherwise),)
        self._known = other if leaves(then) else known if leaves(otherwise) else known & other
        return (*_done(checks), *done)

    def _is_last_case(self, case: n.Expr, excluded: tuple[n.Expr, ...]) -> bool:
        """Whether it tests for the one value of an enum that is left."""
        match case:
            case n.Primitive(Op.EQUAL, (subject, n.Constant(str(value)))) if excluded:
                values = self._objects.values_of(subject)
                left = {one for one in values if test(Op.EQUAL, subject, constant(one)) not in excluded}
                return left == {value}
        return False

    def _unrolled(self, variable: n.Variable, items: tuple[n.Expr, ...], body: n.Block) -> n.Block:
        """Each round then knows which of the listed operands it has."""
        done: n.Block = ()
        for item in items:
            guard, value = (
                (item.test, item.then) if isinstance(item, n.Conditional) else (constant(True), item)
            )
            self._rounds[variable] = value
            done += () if leaves(done) else self._if(n.If(guard, (n.Assign(variable, value), *body)), ())
        del self._rounds[variable]
        return done

    def _loop(self, loop: n.For | n.While) -> n.Block:
        variables = loop.variables if isinstance(loop, n.For) else ()
        if isinstance(loop, n.For):
            may_change = self._core.guards.may_change_its_collection(loop, self._function)
            items = self._items(loop.collection, may_change)
            if len(variables) == 2:
                entries = n.Variable(f"[entries{self._loops or ''}]", type=loop.collection.type)
                key, value = replace(variables[0], type=t.UNKNOWN), variables[1]  # it need not be a string
                body = (n.Assign(value, n.Index(entries, key, type=value.type), step=loop.step), *loop.body)
                copy = n.Primitive(Op.CLONE, (loop.collection,), type=entries.type)
                return self._block(
                    (n.Assign(entries, copy), replace(loop, variables=(key,), collection=entries, body=body))
                )
        places = (place for one in walk(loop) for place in places_of(one))
        changed = {place.name for place in places if isinstance(place, n.Variable)}
        before = frozenset(one for one in self._known if not (one[1] and one[0] in changed))
        self._known = before
        with self._inside(*(one.name for one in variables)):
            condition = self._value(loop.test) if isinstance(loop, n.While) else _NOTHING
            block = self._block(loop.body)
        if isinstance(loop, n.While):
            spent = (
                condition
                if is_metered(loop) and any(find(block[:1], n.Intrinsic))
                else test(Op.AND, builtin("spend", t.BOOLEAN), condition)
            )
            return (n.While(spent, block),)
        return (n.For(variables, items, block),) if block else _done(self._checks(loop.collection))

    def _items(self, collection: n.Expr, may_change: bool = False) -> n.Expr:
        """A loop in a loop spends from the budget."""
        items = self._value(collection)
        is_copied = (self._loops or may_change) and not is_builtin(items, "range", "range_through")
        return builtin("each", t.holding(_item_of(items.type)), items) if is_copied else items

    @contextmanager
    def _inside(self, *variables: str) -> Iterator[None]:
        before, self._loops = self._known, self._loops + 1
        self._known |= {(name, "") for name in variables}
        yield
        self._known, self._loops = before, self._loops - 1

    @contextmanager
    def _assuming(self, condition: n.Expr, holds: bool) -> Iterator[None]:
        before = self._known
        self._known |= _present(condition, holds)
        yield
        self._known = before

    def _is_set(self, place: n.Variable | n.Field) -> bool:
        match place:
            case n.Variable(name):
                return (name, "") in self._known
            case n.Field(n.Variable(name), member) if (name, member) in self._known:
                return True
        return self._objects.is_always_set(place)

    def _checks(self, *nodes: n.Expr) -> list[n.Expr]:
        """What must still be evaluated of values that nothing uses."""
        return [check for node in nodes for check in self._checks_of(node)]

    def _checks_of(self, node: n.Expr) -> list[n.Expr]:
        match node:
            case n.Constant() | n.Intrinsic(Effect.PAIR_TABLE):
                return []
            case n.Variable():
                return [] if self._is_set(node) else [replace(node, may_be_unset=True)]
            case n.Field(base) if self._is_set(node):
                return self._checks(base)
            case n.Exists(n.Field(base)):
                return self._checks(base)
            case (
                n.ListOf(parts)
                | n.Primitive(Op.OPERANDS | Op.NOT | Op.EQUAL | Op.NOT_EQUAL, parts)
                | n.Intrinsic(Effect.NEW_OPERATOR | Effect.REALM, parts)
            ):
                return self._checks(*parts)
            case n.Primitive(Op.AND | Op.OR as op, (first, *others)):
                rest = test(op, *others) if len(others) > 1 else others[0]
                return self._checks(n.Conditional(first, *[rest, _NOTHING][:: 1 if op is Op.AND else -1]))
            case n.Conditional(condition, then, otherwise):
                with self._assuming(condition, True):
                    first = after(self._checks(then), _NOTHING)
                with self._assuming(condition, False):
                    second = after(self._checks(otherwise), _NOTHING)
                if first == second == _NOTHING:
                    return self._checks(condition)
                return [n.Conditional(self._value(condition), first, second)]
        checks, value = _split(self._call(node) if isinstance(node, n.Call) else self._value(node))
        return checks if type(value) is n.Constant else [*checks, value]

    def _value(self, node: n.Expr) -> n.Expr:
        objects, step = self._objects, node.step
        if objects.holds_platform(node.type) or node == n.Variable(self._unnamed):
            return failing("unsupported", _PLATFORM, step)
        match node:
            case n.Constant(value) if id(node) in self._refusals:
                return Refusing(value, self._words(self._refusals[id(node)].message), type=node.type)
            case n.Constant():
                return node
            case n.Variable():
                return replace(node, may_be_unset=not self._is_set(node))
            case n.Field(base) if fixed := objects.fixed_value(node):
                return after(self._checks(base), fixed)
            case n.Field() | n.Exists(n.Field()) if objects.is_wiring(getattr(node, "place", node)):
                return failing("unsupported", "it reads what an operand's descriptor does not hold", step)
            case n.Field():
                is_set = self._is_set(node) and not objects.is_builder(node.base.type)
                return replace(self._as_field(node), may_be_absent=not is_set)
            case n.Exists(place):
                inner = self._as_field(place) if isinstance(place, n.Field) else self._index(place)
                return replace(node, place=inner)
            case n.Index():
                return self._index(node)
            case n.ListOf(parts):
                return replace(node, items=tuple(map(self._value, parts)))
            case n.Primitive():
                return self._primitive(node)
            case n.Intrinsic():
                return self._intrinsic(node)
            case n.Call():
                call = self._call(node)
                return after([call], _NOTHING) if node.type == t.UNDEFINED else call
            case n.Conditional():
                return self._conditional(node)
            case n.Quantifier(is_any, item, position, collection, condition):
                items = self._items(collection)
                with self._inside(item, position):
                    passes = self._value(condition)
                if passes == n.Constant(not is_any):
                    return after(self._checks(collection), passes)
                return replace(node, collection=items, test=passes)
            case n.Comprehension(item, collection, condition, value):
                items = self._items(collection)
                with self._inside(item):
                    passes = self._value(condition)
                    with self._assuming(condition, True):
                        return replace(node, collection=items, test=passes, value=self._value(value))
            case n.Allowed(value):
                return primitives.allowed(node, self._value(value))
            case n.Expect(value, wanted, problem):
                return primitives.expect(self._value(value), wanted, problem, step)
            case n.Stuck():
                return self._stuck(node)
            case n.Task():
                return failing("unsupported", _PLATFORM, step)
            case _:
                assert_never(node)

    def _as_field(self, field: n.Field) -> n.Field:
        place = self._place(field)
        assert isinstance(place, n.Field)
        return place

    def _index(self, node: n.Index) -> n.Index:
        return replace(node, base=self._value(node.base), index=self._value(node.index))

    def _conditional(self, node: n.Conditional) -> n.Expr:
        checks, decided = _split(self._value(node.test))
        if isinstance(decided, n.Constant):
            return after(checks, self._value(node.then if decided.value else node.otherwise))
        with self._assuming(node.test, True):
            then = self._value(node.then)
        with self._assuming(node.test, False):
            otherwise = self._value(node.otherwise)
        is_plain = then == n.Constant(True) and otherwise == n.Constant(False) and node.type == t.BOOLEAN
        return after(
            checks, decided if is_plain else replace(node, test=decided, then=then, otherwise=otherwise)
        )

    def _primitive(self, node: n.Primitive) -> n.Expr:
        if node.op in (Op.AND, Op.OR):
            return self._logical(node)
        if node.op in (Op.EQUAL, Op.NOT_EQUAL) and all(
            self._objects.is_builder(x.type) for x in node.arguments
        ):
            return after(self._checks(*node.arguments), constant(node.op is Op.EQUAL))  # there is one builder
        if node.op in (Op.EQUAL, Op.NOT_EQUAL) and node.arguments[0] in self._rounds:
            return constant((self._rounds[node.arguments[0]] == node.arguments[1]) == (node.op is Op.EQUAL))
        if _compares_operands(node):
            return failing("unsupported", _IDENTITY, node.step)
        given = replace(node, arguments=tuple(map(self._value, node.arguments)))
        value = primitives.primitive(given, self._core.roles.operand)
        return builtin("bounded", node.type, value) if id(node) in self._growing else value

    def _logical(self, node: n.Primitive) -> n.Expr:
        neutral, parts, before = node.op is Op.AND, list[n.Expr](), self._known
        for part in node.arguments:
            if (value := self._value(part)) != n.Constant(neutral):
                parts += (
                    value.arguments if isinstance(value, n.Primitive) and value.op is node.op else [value]
                )
            if value == n.Constant(not neutral):
                self._known = before
                if not self._checks(*node.arguments[: node.arguments.index(part)]):
                    return value
                break
            self._known |= _present(part, neutral)
        self._known = before
        return (
            replace(node, arguments=tuple(parts)) if parts[1:] else parts[0] if parts else constant(neutral)
        )

    def _intrinsic(self, node: n.Intrinsic) -> n.Expr:
        effect, given, kind = node.effect, node.arguments, node.type.kind
        if _compares_operands(node):
            return failing("unsupported", _IDENTITY, node.step)
        if effect in (Effect.NEW, Effect.NEW_WITH) and kind in (Kind.RECORD, Kind.REFERENCE):
            members = dict(zip(node.labels, given, strict=False))
            kept = {
                k: v
                for k, v in members.items()
                if kind is Kind.RECORD or k == self._core.roles.descriptor_slot
            }
            checks = self._checks(*(one for one in given if not any(one is other for other in kept.values())))
            values = tuple(map(self._value, kept.values()))
            return after(checks, replace(node, effect=Effect.NEW_WITH, arguments=values, labels=tuple(kept)))
        match effect, given:
            case Effect.NEW, _ if kind is Kind.LIST:
                return n.ListOf((), type=node.type)
            case Effect.NEW | Effect.NEW_WITH, _ if kind in t.COLLECTIONS:
                items = list(map(self._value, given))
                return builtin(
                    f"new_{kind}", node.type, items[0] if effect is Effect.NEW and items else list_of(*items)
                )
            case _ if effect in n.CHANGES:
                return replace(node, arguments=tuple(map(self._value, given)))
            case Effect.IS_SETTLED, (n.Field(owner),) if owner.type.name == self._core.roles.context:
                return after(self._checks(owner), constant(False))  # the context is not lost
            case Effect.HOST, (_, data_type, n.Intrinsic(Effect.PAIR_TABLE, name=table)) if (
                node.name == "element_size"
            ):
                sizes = primitives.element_size(table, self._core.pair_tables[table])
                self._cut(sizes)
                name = primitives.expect(
                    self._value(data_type), t.STRING, "an element size needs a data type"
                )
                return n.Call(sizes.name, (name,), type=t.INTEGER)
            case Effect.HOST, _ if done := primitives.host(node, list(map(self._value, given))):
                return done
        return failing("unsupported", _PLATFORM, node.step)

    def _call(self, node: n.Call) -> n.Expr:
        cut, written = self._cut(node.function), self._core.functions[node.function]
        if cut and (result := _constant_result(cut.body)) is not None:
            return after(self._checks(*node.arguments), result)
        match [one for one in written.body if not isinstance(one, n.Begin)], written.parameters:
            case [n.Return(value)], (parameter,) if value and (
                path := _path(value, parameter, node.arguments[0])
            ):
                return self._value(path)  # so that it is a place, which a step may change
        is_cut = [self._objects.is_platform(one.type) for one in written.parameters]
        checks = self._checks(*(one for one, gone in zip(node.arguments, is_cut, strict=True) if gone))
        given = (self._value(one) for one, gone in zip(node.arguments, is_cut, strict=True) if not gone)
        call = after(checks, replace(node, arguments=tuple(given)))
        return call if cut else builtin("leave", node.type, after([builtin("enter", t.BOOLEAN)], call))

    def _stuck(self, node: n.Stuck) -> Failing:
        stuck = failing("stuck", node.message, node.step)
        if refusal := self._refusals.get(id(node)):
            return replace(
                stuck, code=refusal.code, words=self._words(("the assertion fails: ", *refusal.message))
            )
        return stuck

    def _words(self, message: Message) -> n.Expr:
        parts = [part if isinstance(part, str) else self._part(part) for part in message]
        is_words = len(parts) == 1 and not isinstance(message[0], Shown)
        return parts[0] if is_words and not isinstance(parts[0], str) else say(*parts)

    def _part(self, part: Shown | Either | FirstItem | Followed | OfHost) -> n.Expr:
        match part:
            case Shown(value):
                return self._value(value)
            case Followed(value):
                return builtin("followed", t.UNKNOWN, self._value(value))
            case Either(condition, then, otherwise):
                decided = self._value(condition)
                if isinstance(decided, n.Constant):
                    return self._words(then if decided.value else otherwise)
                return n.Conditional(decided, self._words(then), self._words(otherwise), type=t.UNKNOWN)
            case FirstItem(search, message):
                items = self._value(search.collection)
                with self._inside(search.item, search.position):
                    passes, words = self._value(search.test), self._words(message)
                return First(True, search.item, search.position, items, passes, words, type=t.UNKNOWN)
            case OfHost(condition, holds):
                given = map(self._value, condition.arguments[:1] or [constant(0)])
                return builtin("host_reason", t.UNKNOWN, constant(condition.name), constant(holds), *given)
            case _:
                assert_never(part)


def _split(value: n.Expr) -> tuple[list[n.Expr], n.Expr]:
    """Undoes `after`."""
    checks = []
    while isinstance(value, n.Call) and is_builtin(value, "after"):
        check, value = value.arguments
        checks.append(check)
    return checks, value


def _done(checks: list[n.Expr]) -> n.Block:
    last = next((at for at, one in enumerate(checks) if isinstance(one, Failing)), len(checks))
    return tuple(one if isinstance(one, Failing) else n.Do(one) for one in checks[: last + 1])


def _unless_failing(value: n.Expr, statement: Callable[[n.Expr], n.Statement]) -> n.Block:
    checks, last = _split(value)
    done = _done([*checks, last] if isinstance(last, Failing) else checks)
    return done if leaves(done) else (*done, statement(last))


def _constant_result(body: n.Block) -> n.Constant | None:
    match body:
        case () | (n.Return(None),):
            return _NOTHING
        case (n.Return(n.Constant() as value),) if not isinstance(value, Refusing):
            return value
    return None


def _path(value: n.Expr, parameter: n.Variable, argument: n.Expr) -> n.Expr | None:
    """If a value is only a member or slot of the parameter, the same of the argument."""
    match value:
        case n.Field(base) if inner := _path(base, parameter, argument):
            return replace(value, base=inner, step=argument.step)
        case n.Expect(base) if inner := _path(base, parameter, argument):
            return (
                inner if t.fits(inner.type, value.wanted) else replace(value, value=inner, step=argument.step)
            )
    return argument if value == parameter else None


def _present(condition: n.Expr, holds: bool) -> Known:
    """The members that exist where a test has come out so."""
    match condition:
        case n.Exists(n.Field(n.Variable(name), member)) if holds:
            return frozenset({(name, member)})
        case n.Primitive(Op.NOT, (inner,)):
            return _present(inner, not holds)
        case n.Primitive(Op.AND | Op.OR as op, parts) if holds == (op is Op.AND):
            return frozenset().union(*(_present(part, holds) for part in parts))
    return frozenset()


def _item_of(collection: Type) -> Type:
    return t.UNKNOWN if collection.may_be(Kind.MAP) else collection.item


def _compares_operands(node: n.Expr) -> bool:
    def holds_operands(type_: Type) -> bool:
        return any(
            one.kind is Kind.REFERENCE or any(map(holds_operands, one.parts)) for one in type_.alternatives
        )

    compared = primitives.compared_by(node)
    return compared is not None and all(map(holds_operands, compared))


def _asks_which(loop: n.For) -> bool:
    """Whether it compares each of some listed operands only with those, as "its allowed ranks" does."""
    (variable,), listed = loop.variables, list(walk(loop.collection))
    tests = [
        one for one in find(loop.body, n.Primitive) if one.op in n.COMPARISONS and variable in one.arguments
    ]
    items = getattr(loop.collection, "items", None) or getattr(loop.collection, "arguments", ())
    is_single = all(
        one.otherwise == n.Constant(Word.ABSENT)
        if isinstance(one, n.Conditional)
        else one.type == variable.type
        for one in items
    )
    is_plain = not any(
        isinstance(one, n.Jump) or set(places_of(one)) & {variable, *listed} for one in walk(loop.body)
    )
    is_asked = all(one.arguments[0] == variable and one.arguments[1] in listed for one in tests)
    return variable.type.kind is Kind.REFERENCE and bool(tests) and is_asked and is_single and is_plain
