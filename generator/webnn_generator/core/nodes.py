"""The nodes of the core. `syntax.walk`'s `walk`, `find` and `rewrite` work on them too.

Operands are evaluated from left to right, and an assignment's value before its target. A variable's
scope is its whole function. Collections, dictionaries and objects are shared, not copied. An operand is
always of the kind that its node needs: where the types do not show that, it is wrapped in `Expect`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, field, replace
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, TypeVar

from webnn_generator.core.types import BOOLEAN, FLOAT, INTEGER, RATIONAL, STRING, UNDEFINED, Kind, Type
from webnn_generator.syntax.idl import Operation
from webnn_generator.syntax.immutable import Immutable
from webnn_generator.syntax.walk import find, walk

_Node = TypeVar("_Node", bound="Node")
_TYPES_OF_CONSTANTS = {bool: BOOLEAN, int: INTEGER, Fraction: RATIONAL, float: FLOAT, str: STRING}

THIS = "[=this=]"  # a parameter like any other


class Node(Immutable):
    """`step` is its step's number. `source` is the resolved phrase, if the node stands for a whole one."""

    _: KW_ONLY
    type: Type = field(default=UNDEFINED, compare=False, repr=False)
    step: str = field(default="", compare=False, repr=False)
    source: Any = field(default=None, compare=False, repr=False)


class Word(Enum):
    FAILURE = auto()
    ABSENT = auto()
    UNDEFINED = auto()


class Op(Enum):
    """What has no effect. Arithmetic is exact, also on floats, and stuck on NaN and the infinities."""

    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"  # obligation: the divisor is not 0
    REMAINDER = "%"  # the same; the result has the divisor's sign
    POWER = "^"  # obligation: it has a real value. Only with an integer exponent is it exact
    NEGATE = "negative"
    ABS = "abs"
    FLOOR = "floor"  # obligation, as for the next two: the number is finite
    CEIL = "ceil"
    ROUND = "round"  # ties go to even
    MIN = "min"  # of two or more numbers, or of one collection, which must not be empty
    MAX = "max"
    EQUAL = "=="  # any two values; lists and dictionaries by content, objects by identity
    NOT_EQUAL = "!="
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="
    NOT = "not"
    AND = "and"  # two or more, each evaluated only while the answer is open
    OR = "or"
    IN = "in"  # (item, collection); a map holds its keys
    BETWEEN = "between"  # (value, low, high): it is an integer from low to high, inclusive
    IS_A = "is a"  # (value, a type's name[, its items' type]); "integer" and "long" go by the value
    IN_RANGE_OF = "in the range of"  # (number, an integer type's name)
    TYPE_MIN = "type_min"  # obligation, as for the one before and after: it names an integer type
    TYPE_MAX = "type_max"
    IS_NAN = "is NaN"
    IS_NEGATIVE = "is negative"  # -0 is
    IS_NEGATIVE_ZERO = "is -0"
    SIZE = "size"
    SUM = "sum"
    PRODUCT = "product"
    HAS_DUPLICATES = "has duplicates"
    INDEX_OF = "index_of"  # (item, collection), the first. Obligation: there is one
    STARTS_WITH = "starts_with"
    ENDS_WITH = "ends_with"
    HAS_SUBSTRING = "has substring"
    LOWERCASE = "lowercase"  # of ASCII letters only
    UPPERCASE = "uppercase"
    JOINED = "joined"  # (strings, separator)
    # Each of the rest makes a new collection.
    CLONE = "clone"  # shallow; also of a dictionary
    RANGE = "range"  # (start, stop), without stop. Obligation: integers, and start <= stop
    RANGE_THROUGH = "range through"  # the same, with stop
    CONCATENATED = "concatenated"  # the items of one or more collections; of a map, its keys
    CHARACTERS = "characters"
    VALUES = "map_values"
    REVERSED = "reversed"
    SORTED = "sorted"
    SLICE = "slice"  # (list, start, stop): list[i] for each i of RANGE(start, stop)
    REPEATED = "repeated"  # (count, item). Obligation: that of RANGE(0, count)
    WITHOUT_LAST = "drop_last"  # (list, count). Obligation: an integer from 0 to the size
    NAMED_DIMENSIONS = "named_dimensions"  # (name, name, list, layout): the items at the names' initials
    OPERANDS = "operands"  # its arguments in one flat list, without those that are absent


class Effect(Enum):
    """What makes or changes an object, or deals with the platform. The object comes first."""

    NEW = auto()  # of the node's type; a set or a queue may be given its items, an object its realm
    # The dictionary `name`, with a label for each value; or a map of keys and values in turn.
    NEW_WITH = auto()
    NEW_OPERATOR = auto()  # (operation's name, *values), with a label of its own for each value
    APPEND = auto()  # a set that has the item stays as it is
    PREPEND = auto()
    EXTEND = auto()
    INSERT = auto()  # (list, index, item). Obligation: an integer from 0 to the size
    REMOVE = auto()  # every equal item, if any
    REMOVE_AT = auto()  # obligation: that of `Index`
    SORT = auto()
    REVERSE = auto()
    DEQUEUE = auto()  # undefined if the queue is empty
    ERROR = auto()  # `name` is "TypeError" or a DOMException's
    REJECTED = auto()  # (error[, realm]): a new promise
    RESOLVE = auto()
    REJECT = auto()
    IS_SETTLED = auto()
    ENQUEUE = auto()  # (task[, timeline])
    HAS_FAILED = auto()  # whether the latest `Attempt` held an error back
    RETHROW = auto()
    INSTANCES = auto()  # all that are alive of the interface `name`
    REALM = auto()
    BYTE_LENGTH = auto()
    IS_DETACHED = auto()
    COPY_OF_BYTES = auto()
    WRITE = auto()
    ARRAY_BUFFER = auto()
    PAIR_TABLE = auto()  # the map in the section `name`
    MAP_FROM = auto()  # (keys, values). Obligation: there are as many of both
    GRAPH_PART = auto()  # a built graph's "inputs", "operators" in topological order, or "named outputs"
    # (operator, a map from operands to shapes): the shape of each output, when the steps that made the
    # operator run again on these shapes. A named dimension among its arguments becomes its size there.
    SHAPES_AGAIN = auto()
    SHAPE_AGAIN = auto()  # obligation: it has one output
    HOST = auto()  # the primitive `name` of `spec/host.toml`


ARITHMETIC = (Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.REMAINDER, Op.POWER)
COMPARISONS = (Op.EQUAL, Op.NOT_EQUAL, Op.LESS, Op.AT_MOST, Op.GREATER, Op.AT_LEAST)
CHANGES = (
    Effect.APPEND, Effect.PREPEND, Effect.EXTEND, Effect.INSERT, Effect.REMOVE, Effect.REMOVE_AT, Effect.SORT,
    Effect.REVERSE, Effect.DEQUEUE,
)  # fmt: skip


class Reason(Enum):
    """Why a phrase has no meaning."""

    UNPARSED = "unparsed"
    UNDEFINED_NAME = "undefined-name"
    UNKNOWN_TERM = "unknown-term"
    ARITY = "arity"
    NO_ANTECEDENT = "no-antecedent"
    NO_LIMIT = "no-limit"
    STRUCTURE = "structure"
    MISFIT = "misfit"
    ASSERTION = "assertion"  # stands in an `If` that tests the opposite
    NO_RESULT = "no-result"  # the end of steps that return a value elsewhere


class Constant(Node):
    """To Python, -0.0 equals 0 and true equals 1, so constants are compared by their `spelling`."""

    value: bool | int | Fraction | float | str | Word = field(compare=False)
    spelling: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "spelling", repr(self.value))


class Variable(Node):
    """Obligation, if it `may_be_unset`: it has a value. Names of our own are in [brackets]."""

    name: str
    may_be_unset: bool = field(default=False, compare=False, repr=False)


class Field(Node):
    """Obligation, if it `may_be_absent`: it has a value.

    A part is one of the programming model: a builder's graph, a graph's inputs and constants, and an
    operator's inputs, outputs, activations and label.
    """

    base: Expr
    name: str
    role: Literal["member", "slot", "part"] = "member"
    may_be_absent: bool = field(default=False, compare=False, repr=False)


class Index(Node):
    """Obligation: it `Exists`, unless a map's entry is being set."""

    base: Expr
    index: Expr


class Exists(Node):
    """Whether a `Field` or an `Index` has a value. The place itself is not read."""

    place: Field | Index


class ListOf(Node):
    """As a target it unpacks. Obligation: the value has as many items."""

    items: tuple[Expr, ...]


class Primitive(Node):
    op: Op
    arguments: tuple[Expr, ...]


class Intrinsic(Node):
    effect: Effect
    arguments: tuple[Expr, ...] = ()
    name: str = ""
    labels: tuple[str, ...] = ()


class Call(Node):
    function: str
    arguments: tuple[Expr, ...]


class Conditional(Node):
    test: Expr
    then: Expr
    otherwise: Expr


class Quantifier(Node):
    """Whether any, or else each, item passes. `item` and `position` name variables of `test`."""

    is_any: bool
    item: str
    position: str
    collection: Expr
    test: Expr


class Comprehension(Node):
    """A new list, of `value` for each item that passes."""

    item: str
    collection: Expr
    test: Expr
    value: Expr


class Allowed(Node):
    """Whether a table's cell allows a value: one of `names` or, without them, a rank within the bounds."""

    value: Expr
    names: tuple[str, ...] | None
    low: int = 0
    high: int | None = None
    cell: tuple[str, str, str] = field(default=("", "", ""), compare=False)  # table, row, column


class Expect(Node):
    """Obligation: the value is of a kind in `wanted`, and so are its items. `problem` says what needs it."""

    value: Expr
    wanted: Type
    problem: str = field(default="", compare=False)


class Task(Node):
    """Steps that run later. They share the function's variables."""

    body: Block


class Stuck(Node):
    """Both an expression and a statement."""

    reason: Reason
    message: str


class Begin(Node):
    """Its step starts here. It does nothing."""


class Assign(Node):
    target: Expr
    value: Expr

    @property
    def places(self) -> tuple[Expr, ...]:
        return self.target.items if isinstance(self.target, ListOf) else (self.target,)


class Do(Node):
    value: Expr


class If(Node):
    test: Expr
    then: Block
    otherwise: Block = ()


class For(Node):
    """Through the items as they are at the start; with two variables, a map's keys and values."""

    variables: tuple[Variable, ...]
    collection: Expr
    body: Block


class While(Node):
    test: Expr
    body: Block


class Jump(Node):
    word: Literal["break", "continue"]


class Return(Node):
    value: Expr | None = None


class Throw(Node):
    error: Expr


class Attempt(Node):
    """Holds back what the body throws or, if `of_platform`, a failure of the platform."""

    body: Block
    of_platform: bool


Expr = (
    Constant | Variable | Field | Index | Exists | ListOf | Primitive | Intrinsic | Call | Conditional
    | Quantifier | Comprehension | Allowed | Expect | Task | Stuck
)  # fmt: skip
Statement = Begin | Assign | Do | If | For | While | Jump | Return | Throw | Attempt | Stuck
Block = tuple[Statement, ...]


class Misfit(Immutable):
    """A value that is never of the type that `purpose` needs, whether or not that stops the steps."""

    value: Expr
    wanted: Type
    purpose: str


class Function(Immutable):
    """An algorithm of the same name. A method's parameters have the IDL's types, a helper's its callers'.

    `kind`, `scope`, `title` and `section` are the algorithm's. `operation` is a method's overload in the IDL.
    """

    name: str
    parameters: tuple[Variable, ...]
    body: Block
    result: Type = field(default=UNDEFINED, compare=False)
    misfits: tuple[Misfit, ...] = field(default=(), compare=False)
    _: KW_ONLY
    kind: str = "helper"
    scope: str = ""
    title: str = ""
    section: str = field(default="", compare=False)
    operation: Operation | None = field(default=None, compare=False)

    def all(self, kind: type[_Node]) -> list[_Node]:
        """Its nodes of one class, parents first."""
        return self._by_class.get(kind, [])

    @cached_property
    def nodes(self) -> list[Node]:
        return list(walk((self.parameters, self.body)))

    @cached_property
    def _by_class(self) -> dict[type, list[Any]]:
        found = defaultdict(list)
        for node in self.nodes:
            found[type(node)].append(node)
        return found

    @cached_property
    def callees(self) -> list[str]:
        return sorted({call.function for call in self.all(Call)})

    @cached_property
    def identity(self) -> object:
        """For a cache's key. `==` is slow, and ignores types and steps."""
        return object()

    @cached_property
    def says_no(self) -> bool:
        return any(isinstance(one.value, Constant) and one.value.value is False for one in self.all(Return))

    @cached_property
    def flows(self) -> list[tuple[str, Expr]]:
        return list(flows_in((*self.all(Assign), *self.all(For), *self.all(Intrinsic))))

    @cached_property
    def sources(self) -> dict[str, set[str]]:
        """For each variable, those that its values are made from."""
        found: dict[str, set[str]] = defaultdict(set)
        for name, value in self.flows:
            found[name].update(variable.name for variable in find(value, Variable))
        return found

    @cached_property
    def unread(self) -> set[str]:
        """The variables that are only ever set."""
        places = [variable for loop in self.all(For) for variable in loop.variables]
        targets = {*map(id, places), *(id(place) for one in self.all(Assign) for place in one.places)}
        variables = self.all(Variable)
        return {one.name for one in variables} - {one.name for one in variables if id(one) not in targets}


def constant(value: Any, step: str = "") -> Constant:
    type_ = Type(Kind[value.name]) if isinstance(value, Word) else _TYPES_OF_CONSTANTS[type(value)]
    return Constant(value, type=type_, step=step)


def negated(test: Expr) -> Expr:
    if isinstance(test, Primitive) and test.op in (Op.EQUAL, Op.NOT_EQUAL):
        return replace(test, op=Op.EQUAL if test.op is Op.NOT_EQUAL else Op.NOT_EQUAL, source=None)
    return Primitive(Op.NOT, (test,), type=BOOLEAN, step=test.step)


def is_identity_test(test: Primitive) -> bool:
    """Whether it compares a value with true, false, a `Word` or [=this=]."""
    left, right = test.arguments
    is_word = isinstance(right, Constant) and isinstance(right.value, bool | Word)
    is_equality = test.op in (Op.EQUAL, Op.NOT_EQUAL) and not isinstance(left, Constant)
    return is_equality and (is_word or right == Variable(THIS))


def always_ends(block: Block, *, or_jumps: bool = False) -> bool:
    match block[-1:]:
        case (If(Stuck()) | Return() | Throw() | Stuck(),):
            return True
        case (If(_, then, otherwise),):
            return all(always_ends(branch, or_jumps=or_jumps) for branch in (then, otherwise))
        case (Jump(),):
            return or_jumps
    return False


def flows_in(nodes: Iterable[Node]) -> Iterator[tuple[str, Expr]]:
    """Each variable that one of the nodes puts a value into, or into a part of."""
    for node in nodes:
        match node:
            case Assign(_, value):
                yield from ((root_of(place), value) for place in node.places)
            case For(variables, collection):
                yield from ((variable.name, collection) for variable in variables)
            case Intrinsic(effect, (collection, *_, item)) if effect in CHANGES:
                yield root_of(collection), item


def root_of(place: Expr) -> str:
    return next((variable.name for variable in find(place, Variable)), "")
