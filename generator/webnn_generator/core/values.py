"""Lowers resolved phrases to expressions, and infers their types as it goes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, assert_never

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.declarations import Declarations
from webnn_generator.core.flow import Flow
from webnn_generator.core.nodes import Effect, Op, Reason, Word
from webnn_generator.core.signatures import INDEXED, OPERATIONS, SIGNATURES, takes
from webnn_generator.core.types import Kind, Type
from webnn_generator.host import primitives
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax import tables
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.printer.expressions import print_expression
from webnn_generator.syntax.walk import find

_WORDS: dict[str, Any] = {
    "true": True, "false": False, "NaN": math.nan, "Infinity": math.inf,
    "failure": Word.FAILURE, "missing": Word.ABSENT, "undefined": Word.UNDEFINED,
}  # fmt: skip
_NEGATIVE_ZERO = x.Apply("negative", (x.Number(0),))
_LARGEST_POWER = 2**128
_NOTHING = (Kind.FAILURE, Kind.ABSENT, Kind.UNDEFINED)
_ADVICE = {
    Kind.REFERENCE: "is an operand, not a {}; name its rank, its data type or its shape",
    Kind.LIST: "is a list, not a {}; name its size or an item, or append to it",
}
_COMPARED = {Kind.LIST: "list", Kind.BOOLEAN: "boolean", Kind.RATIONAL: "number", Kind.STRING: "string"}


class Callee(NamedTuple):
    """All that a caller knows of an algorithm. `takes` is what it declares, not what it is given."""

    title: str
    takes: tuple[Type, ...]
    result: Type


class Values:
    """`shape` names the algorithm that gives an operand's shape. `given` are the parameters' types."""

    def __init__(
        self,
        declarations: Declarations,
        callees: Mapping[str, Callee],
        shape: str,
        given: Sequence[Type],
        algorithm: Algorithm,
    ) -> None:
        self.algorithm, self.declarations, self.callees, self.shape = algorithm, declarations, callees, shape
        self.given = given
        self.flow = Flow()
        self.step = ""
        self.misfits: list[n.Misfit] = []
        self._selected: list[x.Expr] = []  # the variables that only their phrase knows
        self._quantifiers: list[tuple[n.Variable, n.Variable]] = []  # each one's item and position

    def task(self, closure: x.Closure) -> n.Task:
        raise NotImplementedError

    def constant(self, value: Any) -> n.Constant:
        return n.constant(value, self.step)

    def variable(self, name: str) -> n.Variable:
        type_, may_be_unset = self.flow.read(name)
        return n.Variable(name, may_be_unset, type=type_, step=self.step)

    def stuck(self, reason: Reason, message: str, source: Any = None) -> n.Stuck:
        return n.Stuck(reason, message, type=t.NEVER, step=self.step, source=source)

    def misfit(self, value: x.Expr, problem: str, written: x.Expr) -> n.Stuck:
        message = f"{print_expression(value)} {problem}"
        return self.stuck(Reason.MISFIT, message, x.Invalid("misfit", message, written))

    def note(self, value: n.Expr, wanted: Type, purpose: str) -> None:
        """Where the steps go on whatever the value is."""
        if value.type != wanted and not self.declarations.overlaps(value.type.without(*_NOTHING), wanted):
            self.misfits.append(n.Misfit(value, wanted, purpose))

    def need(self, value: n.Expr, wanted: Type, purpose: str) -> n.Expr:
        """Where they cannot."""
        if wanted in (t.UNKNOWN, t.NEVER, value.type):
            return value
        self.note(value, wanted, purpose)
        if t.fits(value.type, wanted):
            return value
        problem = f"{purpose} needs {t.described(wanted)}"
        narrowed = t.narrowed(value.type, wanted)
        return n.Expect(value, wanted, problem, type=narrowed, step=self.step, source=value.source)

    def apply(self, operation: Op | Effect, *arguments: n.Expr, **named: Any) -> n.Expr:
        _, gives, purpose = SIGNATURES[operation]
        if operation in n.ARITHMETIC:
            arguments = tuple(map(self._as_written, arguments))
        pairs = zip(arguments, takes(operation, len(arguments)), strict=True)
        given = tuple(self.need(one, wanted, purpose) for one, wanted in pairs)
        result = gives if isinstance(gives, Type) else gives(*(one.type for one in given))
        if isinstance(operation, Op):
            return n.Primitive(operation, given, type=result, step=self.step)
        return n.Intrinsic(operation, given, **named, type=result, step=self.step)

    def _as_written(self, number: n.Expr) -> n.Expr:
        """In arithmetic, 0.1 is a tenth and not the nearest double."""
        if isinstance(number, n.Constant) and isinstance(number.value, float) and math.isfinite(number.value):
            return replace(number, value=Fraction(repr(number.value)), type=t.RATIONAL)
        return number

    def of_attempt(self, effect: Effect) -> n.Expr:
        if self.flow.read("[attempt]")[1]:
            return self.stuck(Reason.NO_ANTECEDENT, "no step before this one may have failed")
        return self.apply(effect)

    def test(self, node: x.Expr) -> n.Expr:
        return self.need(self.value(node), t.BOOLEAN, "a condition")

    def assume(self, test: n.Expr, holds: bool) -> None:
        """Narrows the variables that a test is about."""
        match test:
            case n.Primitive(Op.NOT, (inner,)):
                self.assume(inner, not holds)
            case n.Primitive(Op.AND | Op.OR as op, parts) if holds == (op is Op.AND):
                for part in parts:
                    self.assume(part, holds)
            case n.Primitive(Op.EQUAL | Op.NOT_EQUAL as op, (n.Variable(name), n.Constant(Word()) as word)):
                type_, is_word = self.flow.read(name)[0], holds == (op is Op.EQUAL)
                self.flow.narrow(name, word.type if is_word else type_.without(word.type.kind))
            case n.Primitive(Op.IS_A, (n.Variable(name), *names)):
                texts = (str(one.value) for one in names if isinstance(one, n.Constant))
                self.flow.narrow(name, self.declarations.split(self.flow.read(name)[0], *texts)[not holds])

    def values(self, nodes: Sequence[x.Expr | None]) -> tuple[n.Expr, ...]:
        return tuple(self.value(node) for node in nodes if node is not None)

    def value(self, node: x.Expr) -> n.Expr:
        lowered = self._value(node)
        object.__setattr__(lowered, "source", lowered.source or node)  # it is new, and not shared yet
        return lowered

    def _value(self, node: x.Expr) -> n.Expr:
        step, declarations = self.step, self.declarations
        match node:
            case x.Variable(name):
                return self.variable(f"[{name} ]" if node in self._selected else name)
            case x.Invoke(name, arguments):
                return self._call(name, self.values(arguments))
            case x.Constant(word):
                return self.variable(n.THIS) if word == "this" else self.constant(_WORDS[word])
            case x.Member():
                return self._member(node)
            case x.Number(number):
                return self.constant(number)
            case x.Compare():
                return self._comparison(node)
            case x.Text(text, enum):
                is_enum = enum in declarations.index.enums
                return n.Constant(text, type=Type(Kind.ENUM, enum) if is_enum else t.STRING, step=step)
            case x.Part(base, name):
                return self._part(self.value(base), name)
            case x.Index(base, index):
                return self._index(self.value(base), self.value(index))
            case x.Not(x.Is(subject, "empty")):
                return self.apply(Op.GREATER, self.apply(Op.SIZE, self.value(subject)), self.constant(0))
            case x.Not(condition):
                is_equality = isinstance(condition, x.Compare) and condition.right != x.TRUE
                return (
                    self.apply(Op.NOT, self.test(condition))
                    if is_equality
                    else n.negated(self.test(condition))
                )
            case x.Logical(operator, conditions):
                before, parts = self.flow.state, []
                for condition in conditions:
                    parts.append(self.test(condition))
                    self.assume(parts[-1], operator == "and")
                self.flow.state = before
                return self.apply(Op(operator), *parts)
            case x.Is(subject, quality):
                return self._quality(subject, quality)
            case x.Apply(function, arguments):
                return self.constant(-0.0) if node == _NEGATIVE_ZERO else self._function(function, arguments)
            case x.Arithmetic(operator, left, right):
                return self.apply(Op(operator), self.value(left), self.value(right))
            case x.In(item, collection):
                return self._membership(item, collection)
            case x.ListOf(items):
                listed = self.values(items)
                return n.ListOf(listed, type=t.holding(t.union(*(one.type for one in listed))), step=step)
            case x.Range(start, stop, inclusive):
                return self.apply(Op.RANGE_THROUGH if inclusive else Op.RANGE, *self.values((start, stop)))
            case x.Interval(low, high, includes_low, includes_high):
                first = low if includes_low else x.Arithmetic("+", low, x.Number(1))
                return self._value(x.Range(first, high, includes_high))
            case x.New(name, realm):
                type_ = declarations.named(name)
                realms = self.values([realm] * (type_.kind in (Kind.PROMISE, Kind.REFERENCE)))
                empty = t.holding(t.NEVER, type_.kind) if type_.parts else type_
                return n.Intrinsic(Effect.NEW, realms, name, type=empty, step=step)
            case x.Error(name, is_dom_exception):
                return n.Intrinsic(
                    Effect.ERROR, (), name if is_dom_exception else "TypeError", type=t.ERROR, step=step
                )
            case x.Rejected(error, realm):
                return self.apply(Effect.REJECTED, *self.values((error, realm)))
            case x.NewOperator(name, arguments):
                wanted = list(map(self._label, arguments))
                labels = tuple(f"{one} {at}" if one in wanted[:at] else one for at, one in enumerate(wanted))
                return self.apply(Effect.NEW_OPERATOR, *self.values((name, *arguments)), labels=labels)
            case x.Conditional(value, condition, otherwise):
                return self._conditional(condition, value, otherwise)
            case x.Guarded(value, condition):
                return self._conditional(condition, value, x.MISSING)
            case x.Series(items):
                return self.operands(self.values(items))
            case x.Host(name, arguments):
                primitive = primitives()[name]
                result = declarations.named("boolean" if primitive.role == "test" else primitive.gives)
                return n.Intrinsic(Effect.HOST, self.values(arguments), name, type=result, step=step)
            case x.TableLink(section):
                if section not in declarations.pair_tables:
                    return self.stuck(Reason.UNKNOWN_TERM, f"there is no table at #{section}")
                return n.Intrinsic(Effect.PAIR_TABLE, (), section, type=t.PLATFORM, step=step)
            case x.Item() if self._quantifiers:
                return self.variable(self._quantifiers[-1][0].name)
            case x.Counterpart(collection) if self._quantifiers:
                return self._index(self.value(collection), self._quantifiers[-1][1])
            case x.Quantified():
                return self._quantifier(node)
            case x.Select():
                return self._comprehension(node)
            case x.IsType(subject, "power of two"):
                divides = x.Compare("==", x.Arithmetic("%", x.Number(_LARGEST_POWER), subject), x.Number(0))
                return self._value(
                    x.join(
                        "and", [x.IsType(subject, "integer"), x.Compare(">", subject, x.Number(0)), divides]
                    )
                )
            case x.IsType(subject, name) if name.endswith(" type"):
                names = (x.Text(one, declarations.data_type_enum) for one in declarations.data_types_in(name))
                return self._value(x.In(subject, x.ListOf(tuple(names))))
            case x.IsType(subject, name, item):
                return self.apply(
                    Op.IS_A, self.value(subject), *map(self.constant, filter(None, (name, item)))
                )
            case x.InRangeOf(subject, name):
                return self.apply(Op.IN_RANGE_OF, self.value(subject), self.constant(name))
            case x.Outcome("aborted"):
                return self.variable("[aborted]")
            case x.Outcome():
                return self.of_attempt(Effect.HAS_FAILED)
            case x.Closure():
                return self.task(node)
            case x.Invalid(kind, message):
                return self.stuck(Reason(kind), message)
            case (
                x.Item() | x.Counterpart() | x.Pronoun() | x.Property() | x.Call() | x.Relation()
                | x.Several() | x.ItemsOf() | x.Limit() | x.Allowed()
            ):  # fmt: skip
                return self.stuck(Reason.STRUCTURE, "this phrase has no meaning in this place")
            case _:
                assert_never(node)

    def _call(self, name: str, arguments: tuple[n.Expr, ...]) -> n.Expr:
        title, declared, result = self.callees[name]
        for argument, wanted in zip(arguments, declared, strict=False):
            self.note(argument, wanted, f'"{title}"')
            is_empty = isinstance(argument, n.Variable) and argument.type == t.holding(t.NEVER)
            if is_empty and all(x.Variable(p.name) != argument.source for p in self.algorithm.parameters):
                self.flow.write(argument.source.name, t.LIST)  # the callee may fill it
        return n.Call(name, arguments, type=result, step=self.step)

    def _member(self, member: x.Member) -> n.Expr:
        """Its type goes by what the base is, whichever owner the link names."""
        declarations, name, purpose = self.declarations, member.name, f"the link to {member.name}"
        base, owner, noted = self.value(member.base), declarations.named(member.owner), len(self.misfits)
        if base.type.kind is Kind.MAP and not (member.is_slot or member.owner):  # map["key"]
            return self._index(base, self.constant(name))
        kind = t.REFERENCE if member.is_slot else t.RECORD
        checked = self.need(base, kind, purpose)
        if owner != t.UNKNOWN:
            del self.misfits[noted:]
            self.note(base, owner, purpose)
        owners = checked.type.alternatives
        held = t.union(*(declarations.held(one, name) for one in owners))
        fields = (declarations.fields(one.name).get(name) for one in owners)
        is_there = not member.is_slot and all(f and (f.required or f.default is not None) for f in fields)
        type_ = t.UNKNOWN if owners and held == t.NEVER else held
        return n.Field(
            checked, name, "slot" if member.is_slot else "member", not is_there, type=type_, step=self.step
        )

    def _part(self, base: n.Expr, name: str) -> n.Expr:
        built, operand = self.declarations.graph, self.declarations.operand
        parts = {"operators": t.holding(t.OPERATOR), "named outputs": t.holding(operand, Kind.MAP)}
        if name in parts or (name == "inputs" and base.type == built):
            graph, type_ = self.need(base, built, f'"{name}"'), parts.get(name, t.holding(operand))
            return n.Intrinsic(Effect.GRAPH_PART, (graph,), name, type=type_, step=self.step)
        owners = {"graph": t.REFERENCE, "constants": t.GRAPH, "inputs": t.union(t.GRAPH, t.OPERATOR)}
        base = self.need(base, owners.get(name, t.OPERATOR), f'"{name}"')
        operands = t.holding(operand, Kind.SET if base.type == t.GRAPH else Kind.LIST)
        type_ = {"graph": t.GRAPH, "constants": t.MAP, "activations": t.LIST, "label": t.STRING}.get(
            name, operands
        )
        return n.Field(base, name, "part", name == "activations", type=type_, step=self.step)

    def _index(self, base: n.Expr, index: n.Expr) -> n.Expr:
        base = self.need(base, INDEXED, "an index")
        if not base.type.may_be(Kind.MAP):
            self.note(index, t.NUMBER, "an index")
        return n.Index(base, index, type=base.type.item, step=self.step)

    def operands(self, values: tuple[n.Expr, ...]) -> n.Expr:
        given = t.union(*(one.type for one in values))
        items = t.union(given.without(Kind.ABSENT, *t.COLLECTIONS), given.item)
        return n.Primitive(Op.OPERANDS, values, type=t.holding(items), step=self.step)

    def _label(self, argument: x.Expr) -> str:
        """An operator's arguments go by the IDL's names where the steps pass on their own parameters."""
        algorithm, named = self.algorithm, argument.value if isinstance(argument, x.Guarded) else argument
        if not isinstance(named, x.Variable):
            return "argument"
        operation = (
            self.declarations.index.operators.get(algorithm.title) if algorithm.kind == "method" else None
        )
        declared = zip(algorithm.parameters[1:], operation.arguments if operation else (), strict=False)
        return next((field.name for own, field in declared if own.name == named.name), named.name)

    def _conditional(self, condition: x.Expr, *choices: x.Expr) -> n.Expr:
        test, before, lowered = self.test(condition), self.flow.state, []
        for holds, choice in zip((True, False), choices, strict=True):
            self.assume(test, holds)
            lowered.append(self.value(choice))
            self.flow.state = before
        then, otherwise = lowered
        return n.Conditional(test, then, otherwise, type=t.union(then.type, otherwise.type), step=self.step)

    def _quantifier(self, node: x.Quantified) -> n.Expr:
        collection = self.need(self.value(node.collection), t.COLLECTION, "going through items")
        depth = len(self._quantifiers) or ""
        item = n.Variable(f"[item{depth}]", type=self.item_of(collection), step=self.step)
        position = n.Variable(f"[position{depth}]", type=t.INTEGER, step=self.step)
        before = self.flow.state
        self.flow.narrow(item.name, item.type)
        self._quantifiers.append((item, position))
        test = self.test(node.test)
        self._quantifiers.pop()
        self.flow.state = before
        counted = position.name if any(find(node.test, x.Counterpart)) else ""
        is_any = node.quantifier == "any"
        return n.Quantifier(is_any, item.name, counted, collection, test, type=t.BOOLEAN, step=self.step)

    def _comprehension(self, node: x.Select) -> n.Expr:
        collection = self.need(self.value(node.collection), t.COLLECTION, "going through items")
        item, before = f"[{node.variable.name} ]", self.flow.state
        self.flow.narrow(item, self.item_of(collection))
        self._selected.append(node.variable)
        test = self.test(node.test)
        self.assume(test, True)
        value = self.value(node.value)
        self._selected.pop()
        self.flow.state = before
        return n.Comprehension(item, collection, test, value, type=t.holding(value.type), step=self.step)

    def _literal(self, name: str, parts: tuple[n.Expr, ...]) -> n.Expr:
        """A map whose keys are the members of a dictionary is that dictionary."""
        keys = [str(key.value) for key in parts[::2] if isinstance(key, n.Constant)]
        if len(keys) == len(parts[::2]):
            name = name or self.declarations.dictionary_with(keys, self.declarations.result(self.algorithm))
        if not name:
            entries = t.holding(t.union(*(value.type for value in parts[1::2])), Kind.MAP)
            return n.Intrinsic(Effect.NEW_WITH, parts, type=entries, step=self.step)
        record, fields = Type(Kind.RECORD, name), self.declarations.fields(name)
        if len(keys) < len(parts[::2]) or not fields.keys() >= set(keys):
            return self.stuck(
                Reason.UNKNOWN_TERM, f"{name} is no dictionary with the members {', '.join(keys)}"
            )
        pairs = zip(keys, parts[1::2], strict=True)
        values = tuple(self.need(value, self.declarations.held(record, key), key) for key, value in pairs)
        return n.Intrinsic(Effect.NEW_WITH, values, name, tuple(keys), type=record, step=self.step)

    def item_of(self, collection: n.Expr) -> Type:
        return self.apply(Op.CONCATENATED, collection).type.item

    def _function(self, function: str, written: tuple[x.Expr, ...]) -> n.Expr:
        if function == "with_members":  # of a dictionary that may not exist
            new, *parts = written
            return self._literal(new.type, self.values(parts)) if isinstance(new, x.New) else self.value(new)
        arguments = self.values(written)
        match function, arguments:
            case "map_of", _:
                return self._literal("", arguments)
            case "dimensions", (whole,):
                return self._shape(whole) if whole.type == self.declarations.operand else whole
            case "axes", (whole,) if whole.type == self.declarations.operand:
                return self.apply(Op.RANGE, self.constant(0), self.apply(Op.SIZE, self._shape(whole)))
            case "axes", (axes,):
                return axes
            case "concatenated", _ if all(_is_text(one) for one in arguments):
                texts = n.ListOf(arguments, type=t.holding(t.STRING), step=self.step)
                return self.apply(Op.JOINED, texts, self.constant(""))
            case "index_of", (item, text) if _is_text(text):
                return self.apply(Op.INDEX_OF, item, self.apply(Op.CHARACTERS, text))
            case "number_of_elements" | "number_of_dimensions", (subject,):
                if subject.type != self.declarations.operand:
                    return self.apply(Op.SIZE, subject)
                return self.apply(
                    Op.PRODUCT if function == "number_of_elements" else Op.SIZE, self._shape(subject)
                )
            case "named_dimensions", (first, second, operand, layout):
                return self.apply(Op.NAMED_DIMENSIONS, first, second, self._shape(operand), layout)
            case "indices", (items,):
                return self.apply(Op.RANGE, self.constant(0), self.apply(Op.SIZE, items))
            case "set_of" | "queue_of", (items,):
                items, kind = self.need(items, t.COLLECTION, "going through items"), Kind(function[:-3])
                type_ = t.holding(self.item_of(items), kind)
                return n.Intrinsic(Effect.NEW, (items,), kind.value, type=type_, step=self.step)
        return self.apply(OPERATIONS[function], *arguments)

    def _shape(self, operand: n.Expr) -> n.Expr:
        if not self.shape:
            return self.stuck(Reason.UNKNOWN_TERM, "nothing defines an operand's shape")
        return self._call(self.shape, (operand,))

    def _quality(self, written: x.Expr, quality: str) -> n.Expr:
        subject = self.value(written)
        if quality == "set":  # a flag is set when it is true; anything else, when it is there
            may_be_absent = isinstance(subject, n.Index) or subject.type.only(Kind.ABSENT) == t.ABSENT
            may_be_absent |= (
                isinstance(subject, n.Field) and subject.role == "member" and subject.may_be_absent
            )
            if may_be_absent == (subject.type.without(Kind.ABSENT) == t.BOOLEAN):
                return self.misfit(
                    written, 'could be "set" in two senses; write "is true" or "exists"', written
                )
            if not may_be_absent:
                return self.apply(Op.EQUAL, subject, self.constant(True))
        elif quality == "empty":
            return self.apply(Op.EQUAL, self.apply(Op.SIZE, subject), self.constant(0))
        elif quality not in ("existing", "given"):
            return self.apply(OPERATIONS[f"is {quality}"], subject)
        if isinstance(subject, n.Index | n.Field):
            return n.Exists(subject, type=t.BOOLEAN, step=self.step)
        return self.apply(Op.NOT_EQUAL, subject, self.constant(Word.ABSENT))

    def _comparison(self, node: x.Compare) -> n.Expr:
        op, left = Op(node.operator), self.value(node.left)
        match left, op, node.right:
            case n.Primitive(
                Op.SIZE, (n.Comprehension(item, items, test),)
            ), Op.GREATER | Op.EQUAL | Op.NOT_EQUAL, x.Number(0):
                exists = n.Quantifier(True, item, "", items, test, type=t.BOOLEAN, step=self.step)
                return n.negated(exists) if op is Op.EQUAL else exists
            case n.Field(role="member"), Op.EQUAL | Op.NOT_EQUAL, x.Constant("undefined"):
                there = n.Exists(left, type=t.BOOLEAN, step=self.step)
                return n.negated(there) if op is Op.EQUAL else there
        if op not in (Op.EQUAL, Op.NOT_EQUAL):
            return self.apply(op, left, self.value(node.right))
        if node.right in (x.Constant("NaN"), _NEGATIVE_ZERO):
            test = self.apply(Op.IS_NEGATIVE_ZERO if node.right == _NEGATIVE_ZERO else Op.IS_NAN, left)
            return test if op is Op.EQUAL else n.negated(test)
        right = self.value(node.right)
        if left.type != right.type and not self.declarations.overlaps(left.type, right.type):
            for one, other in ((left, right), (right, left)):
                # Such a test would never hold, or always, and nothing would show it.
                is_whole = one.type == self.declarations.operand or one.type.kind is Kind.LIST
                kind = _COMPARED.get(t.family(other.type.alternatives[0]))
                if is_whole and kind and other.type.kind is not one.type.kind:
                    kind = "data type" if other.type.kind is Kind.ENUM else kind
                    return self.misfit(one.source, _ADVICE[one.type.kind].format(kind), node)
            self.note(right, left.type.without(*_NOTHING), f"a comparison with {print_expression(node.left)}")
        return self.apply(op, left, right)

    def _membership(self, written: x.Expr, within: x.Expr) -> n.Expr:
        item = self.value(written)
        match within:
            case x.Allowed(table, row, column, cell):
                names, low, high = None, 0, None
                if isinstance(cell, tables.Ranks):
                    low, high = cell.low, cell.high
                else:
                    names = cell.names if isinstance(cell, tables.DataTypes) else self.declarations.data_types
                return n.Allowed(item, names, low, high, (table, row, column), type=t.BOOLEAN, step=self.step)
            case x.Interval(low_end, high_end, includes_low, includes_high):
                above = self.apply(Op.AT_MOST if includes_low else Op.LESS, self.value(low_end), item)
                below = self.apply(Op.AT_MOST if includes_high else Op.LESS, item, self.value(high_end))
                return self.apply(Op.AND, above, below)
            case x.Range(start, stop, inclusive):
                self.note(item, t.NUMBER, "a range")
                last = stop if inclusive else x.Arithmetic("-", stop, x.Number(1))
                return self.apply(Op.BETWEEN, item, *self.values((start, last)))
        collection = self.value(within)
        if isinstance(written, x.Text) and not written.enum:
            if collection.type.kind is Kind.RECORD:
                return self._quality(x.Member(within, "", written.value), "existing")
            if _is_text(collection):
                return self.apply(Op.HAS_SUBSTRING, collection, item)
        if not (
            collection.type.may_be(Kind.MAP) or self.declarations.overlaps(item.type, collection.type.item)
        ):
            self.note(item, collection.type.item, f"a search of {print_expression(within)}")
        return self.apply(Op.IN, item, collection)


def _is_text(value: n.Expr) -> bool:
    return value.type != t.NEVER and t.fits(value.type, t.STRING)
