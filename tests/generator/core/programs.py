"""Draws random well-typed programs of the core, and arguments for them.

Every program takes the `PARAMETERS`, changes a few variables, and returns them all in a list, unless it
throws or gets stuck. Each is built around one of the `SUBJECTS`, which it always comes to.
"""

import math
from fractions import Fraction
from random import Random

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Effect, Op, Word
from webnn_generator.core.program import Core
from webnn_generator.core.signatures import SIGNATURES
from webnn_generator.core.types import Kind, Type
from webnn_generator.core.validation import validate
from webnn_generator.specs import open_spec

DESCRIPTOR = "MLOperandDescriptor"
# The sorts of value, by the names of the variables that hold one.
TYPES = {
    "whole": t.INTEGER,
    "ratio": t.RATIONAL,
    "real": t.NUMBER,
    "truth": t.BOOLEAN,
    "text": t.STRING,
    "list": t.holding(t.INTEGER),
    "set": t.holding(t.INTEGER, Kind.SET),
    "record": Type(Kind.RECORD, DESCRIPTOR),
}
TEXTS = ("nchw", "nhwc", "int8", "uint8", "")
# To Web IDL their sorts are long, unrestricted double, boolean, an enum of `TEXTS` and sequence<long>.
PARAMETERS = {"i": "whole", "j": "whole", "x": "real", "b": "truth", "s": "text", "p": "list", "q": "list"}
_REALS = (0.0, -0.0, 0.5, -1.5, 2.5, 3.0, 0.1, math.nan, math.inf, -math.inf)
_CONSTANTS = {
    "whole": (0, 1, 2, 3, -1, 7),
    "ratio": (Fraction(1, 2), Fraction(-5, 2), Fraction(3, 2), 2),
    "real": _REALS[:-1],
    "truth": (True, False),
    "text": TEXTS,
}
_CONSTANT_TYPES = {bool: t.BOOLEAN, int: t.INTEGER, Fraction: t.RATIONAL, float: t.FLOAT, str: t.STRING}
_ORDERS = (Op.LESS, Op.AT_MOST, Op.GREATER, Op.AT_LEAST)

# What makes a value: its sort, a primitive or the name of a method of `_Drawer`, and its arguments' sorts.
# An argument in a tuple is one of these constants.
VALUES = [
    *((sort, op, sort, sort) for sort in ("whole", "ratio") for op in (Op.ADD, Op.SUBTRACT, Op.MULTIPLY)),
    *((sort, op, sort, sort) for sort in ("whole", "real") for op in (Op.MIN, Op.MAX)),
    *((sort, op, sort) for sort in ("whole", "ratio", "real") for op in (Op.NEGATE, Op.ABS)),
    *(("whole", op, sort) for sort in ("ratio", "real") for op in (Op.FLOOR, Op.CEIL, Op.ROUND)),
    *(("whole", op, "list") for op in (Op.MIN, Op.MAX, Op.SIZE, Op.SUM, Op.PRODUCT)),
    *(("whole", op, "text") for op in (Op.TYPE_MIN, Op.TYPE_MAX, Op.SIZE)),
    ("whole", Op.MAX, "whole", "whole", "whole"),
    ("whole", Op.REMAINDER, "whole", "whole"),
    ("whole", Op.SIZE, "set"),
    ("whole", Op.INDEX_OF, "whole", "list"),
    ("whole", "index", "list", "whole"),
    ("whole", "index", "set", (0, 1)),
    ("whole", "call", "whole", "list"),
    ("whole", "expect", "truth", "whole", "text"),
    ("ratio", Op.ADD, "real", "ratio"),
    ("ratio", Op.DIVIDE, "whole", "whole"),
    ("ratio", Op.DIVIDE, "ratio", "ratio"),
    ("ratio", Op.REMAINDER, "ratio", "ratio"),
    ("ratio", Op.POWER, "ratio", (0, 2, 3, -1)),
    *(("truth", op, sort, sort) for sort in ("whole", "real") for op in _ORDERS),
    *(("truth", op, sort, sort) for sort in TYPES if sort != "set" for op in (Op.EQUAL, Op.NOT_EQUAL)),
    *(("truth", op, "real") for op in (Op.IS_NAN, Op.IS_NEGATIVE, Op.IS_NEGATIVE_ZERO)),
    *(("truth", op, "truth", "truth") for op in (Op.AND, Op.OR)),
    *(("truth", op, "text", ("n", "8", "")) for op in (Op.STARTS_WITH, Op.ENDS_WITH, Op.HAS_SUBSTRING)),
    *(("truth", Op.IN, "whole", sort) for sort in ("list", "set")),
    *(("truth", Op.IS_A, sort, ("integer", "octet", "double", "string", "list")) for sort in TYPES),
    ("truth", Op.LESS, "ratio", "real"),
    ("truth", Op.NOT, "truth"),
    ("truth", Op.BETWEEN, "ratio", "whole", "whole"),
    ("truth", Op.IN_RANGE_OF, "real", ("octet", "int8", "unsigned long")),
    ("truth", Op.HAS_DUPLICATES, "list"),
    ("truth", "exists", "list", "whole"),
    ("truth", "quantifier", "list"),
    ("truth", "allowed", "whole"),
    ("truth", "allowed", "text"),
    *(("text", op, "text") for op in (Op.LOWERCASE, Op.UPPERCASE)),
    ("text", "joined", "text", "text"),
    *(("list", op, "list") for op in (Op.CLONE, Op.REVERSED, Op.SORTED)),
    *(("list", op, (0, 1, -1), "whole") for op in (Op.RANGE, Op.RANGE_THROUGH)),
    ("list", Op.CONCATENATED, "list", "set"),
    ("list", Op.SLICE, "list", (0, 1), "whole"),
    ("list", Op.REPEATED, "whole", "whole"),
    ("list", Op.WITHOUT_LAST, "list", "whole"),
    ("list", Op.NAMED_DIMENSIONS, ("channels", "n"), ("c", "height"), "list", "text"),
    ("list", "operands", "list", "list"),
    ("list", "literal", "whole", "whole"),
    ("list", "comprehension", "list"),
    ("list", "member", "record"),
    ("set", "new_set", "list"),
    ("set", Op.CLONE, "set"),
    ("record", "new_record", "text", "list"),
    ("record", Op.CLONE, "record"),
    *((sort, "conditional", "truth", sort, sort) for sort in TYPES),
]
# The same for a statement, which has no sort.
STATEMENTS = [
    *(("", effect, sort, "whole") for sort in ("list", "set") for effect in (Effect.APPEND, Effect.PREPEND)),
    *(("", Effect.EXTEND, sort, "list") for sort in ("list", "set")),
    *(("", effect, "list", "whole") for effect in (Effect.REMOVE, Effect.REMOVE_AT)),
    *(("", effect, "list") for effect in (Effect.SORT, Effect.REVERSE)),
    ("", Effect.INSERT, "list", "whole", "whole"),
    ("", "set_item", "list", "whole", "whole"),
    ("", "set_member", "record", "list"),
    ("", "unpack", "list"),
    ("", "branch", "truth"),
    ("", "check", "truth"),
    ("", "assertion", "truth"),
    ("", "early_return", "truth"),
    ("", "for_each", "list"),
    ("", "while_below", "whole"),
    ("", "maybe_unset", "truth", "whole"),
]
SUBJECTS = VALUES + STATEMENTS


def draw_core(seed, wanted=SUBJECTS):
    """A core with a program for each subject, and the subject of each program by its name."""
    random, functions, subjects = Random(seed), {}, {}
    for position, subject in enumerate(wanted):
        name = f"program {position}"
        subjects[name] = subject
        for function in _Drawer(random, name).program(subject):
            validate(function, {f"{name} helper": 2})
            functions[function.name] = function
    pin = open_spec().core
    return Core(functions, pin.declarations, pin.roles), subjects


def draw_arguments(random):
    def whole():
        return random.choice((0, 1, 1, 2, 2, 3, 4, -1, -3, 200))

    def items():
        return [whole() for _ in range(random.choice((0, 1, 2, 2, 3, 4)))]

    plain = whole(), whole(), random.choice(_REALS), random.random() < 0.5, random.choice(TEXTS)
    return *plain, items(), items()


class _Drawer:
    def __init__(self, random, name):
        self._random, self._name = random, name
        self._variables = dict(PARAMETERS)
        self._functions, self._steps, self._depth = [], 0, 0
        self._in_loop = self._in_helper = False

    def program(self, subject):
        body = []
        for sort in TYPES:
            body.append(self._assign(sort, self.value(sort, 0)))
            self._variables[sort] = sort
        body += self._block(self._random.randint(0, 1))
        body += [self._assign(subject[0], self._made(subject, 0))] if subject[0] else self._statement(subject)
        kept = self._variable(subject[0] or "whole")
        body.append(self._assign("subject", kept))
        body += self._block(self._random.randint(0, 2))
        shown = [*map(self._variable, [*TYPES, "p", "q"]), n.Variable("subject", type=kept.type)]
        body.append(n.Return(self.literal(*shown), step=self._step()))
        return [*self._functions, self._function(self._name, PARAMETERS, body, t.LIST)]

    def _function(self, name, parameters, body, result):
        taken = tuple(n.Variable(one, type=TYPES[sort]) for one, sort in parameters.items())
        return n.Function(name, taken, tuple(body), result, title=name, section="random-programs")

    def _step(self):
        self._steps += 1
        return str(self._steps)

    def _variable(self, name):
        return n.Variable(name, type=TYPES[self._variables[name]])

    def _assign(self, target, value):
        place = n.Variable(target, type=value.type) if isinstance(target, str) else target
        return n.Assign(place, value, step=self._step())

    def _block(self, length):
        self._depth += 1
        block = []
        for _ in range(length):
            if self._depth < 3 and self._random.random() < 0.5:
                block += self._statement(self._random.choice(STATEMENTS))
            else:
                sort = self._random.choice(list(TYPES))
                block.append(self._assign(sort, self.value(sort, 2)))
        if self._in_loop and self._random.random() < 0.4:
            jump = n.Jump(self._random.choice(["break", "continue"]), step=(step := self._step()))
            block.insert(0, n.If(self.value("truth", 1), (jump,), step=step))
        self._depth -= 1
        return tuple(block)

    def _statement(self, subject):
        made = self._made(subject, 0)
        return made if isinstance(made, list) else [n.Do(made, step=self._step())]

    def value(self, sort, depth):
        if isinstance(sort, tuple):
            return self._constant(self._random.choice(sort))
        if depth and self._random.random() < 0.7:
            fitting = (one for one in VALUES if one[0] == sort and not (self._in_helper and one[1] == "call"))
            return self._made(self._random.choice(list(fitting)), depth - 1)
        names = [name for name, own in self._variables.items() if own == sort]
        if names and (sort not in _CONSTANTS or self._random.random() < 0.85):
            return self._variable(self._random.choice(names))
        if sort == "ratio" and self._random.random() < 0.7:
            return self._apply(Op.DIVIDE, self.value("whole", 0), self._constant(2))
        if sort in _CONSTANTS:
            return self.value(_CONSTANTS[sort], 0)
        return self._made(next(one for one in VALUES if one[0] == sort), 0)

    def _made(self, subject, depth):
        _, maker, *sorts = subject
        arguments = [self.value(sort, depth) for sort in sorts]
        return getattr(self, maker)(*arguments) if isinstance(maker, str) else self._apply(maker, *arguments)

    def _constant(self, value):
        return n.Constant(value, type=_CONSTANT_TYPES[type(value)])

    def _apply(self, operation, *arguments):
        gives = SIGNATURES[operation].gives
        result = gives if isinstance(gives, Type) else gives(*(one.type for one in arguments))
        return (n.Primitive if isinstance(operation, Op) else n.Intrinsic)(operation, arguments, type=result)

    def index(self, items, position):
        return n.Index(items, position, type=t.INTEGER)

    def exists(self, items, position):
        return n.Exists(self.index(items, position), type=t.BOOLEAN)

    def literal(self, *items):
        return n.ListOf(items, type=t.holding(t.union(*(one.type for one in items))))

    def joined(self, text, separator):
        return self._apply(Op.JOINED, self._apply(Op.CHARACTERS, text), separator)

    def operands(self, first, second):
        return n.Primitive(
            Op.OPERANDS, (first, n.Constant(Word.ABSENT, type=t.ABSENT), second), type=first.type
        )

    def member(self, record):
        return n.Field(record, "shape", type=TYPES["list"])

    def new_set(self, items):
        return n.Intrinsic(Effect.NEW, (items,), "set", type=TYPES["set"])

    def new_record(self, *members):
        return n.Intrinsic(Effect.NEW_WITH, members, DESCRIPTOR, ("dataType", "shape"), type=TYPES["record"])

    def conditional(self, test, then, otherwise):
        return n.Conditional(test, then, otherwise, type=t.union(then.type, otherwise.type))

    def expect(self, *choice):
        return n.Expect(self.conditional(*choice), t.NUMBER, "a test needs a number", type=t.INTEGER)

    def allowed(self, value):
        limits = (TEXTS[1:3],) if value.type == t.STRING else (None, 1, self._random.choice([None, 1, 3]))
        return n.Allowed(value, *limits, type=t.BOOLEAN)

    def _within(self, names, *sorts):
        """Values that may use more variables, which hold whole numbers."""
        outer, self._variables = self._variables, self._variables | dict.fromkeys(names, "whole")
        item = self._variable(names[-1])
        test = self._apply(
            self._random.choice((*_ORDERS, Op.EQUAL)), self._variable(names[0]), self.value("whole", 1)
        )
        values = test, *(self._apply(Op.ADD, item, self.value(sort, 0)) for sort in sorts)
        self._variables = outer
        return values

    def quantifier(self, items):
        names = f"[item{len(self._variables)}]", f"[position{len(self._variables)}]"
        return n.Quantifier(self._random.random() < 0.5, *names, items, *self._within(names), type=t.BOOLEAN)

    def comprehension(self, items):
        name = f"[each{len(self._variables)} ]"
        return n.Comprehension(name, items, *self._within([name], "whole"), type=TYPES["list"])

    def call(self, *arguments):
        """Of a helper that may throw, and that changes the list which it is given."""
        if not self._functions:
            parameters = {"whole": "whole", "list": "list"}
            outer, self._variables, self._in_helper = self._variables, dict(parameters), True
            body = self.check(self._apply(Op.LESS, self._variable("whole"), self._constant(0)))
            body += self._statement(("", Effect.APPEND, "list", "whole"))
            body.append(n.Return(self.value("whole", 1), step=self._step()))
            self._functions.append(self._function(f"{self._name} helper", parameters, body, t.INTEGER))
            self._variables, self._in_helper = outer, False
        return n.Call(self._functions[0].name, arguments, type=t.INTEGER)

    def set_item(self, items, position, item):
        return [self._assign(self.index(items, position), item)]

    def set_member(self, record, items):
        return [self._assign(self.member(record), items)]

    def unpack(self, items):
        return [self._assign(self.literal(self._variable("whole"), self._variable("j")), items)]

    def branch(self, test):
        return [n.If(test, self._block(1), self._block(self._random.randint(0, 1)), step=self._step())]

    def check(self, test):
        name = self._random.choice(["TypeError", "DataError"])
        error = n.Intrinsic(Effect.ERROR, (), name, type=t.ERROR, step=(step := self._step()))
        return [n.If(test, (n.Throw(error, step=step),), step=step)]

    def assertion(self, test):
        return [n.If(test, (n.Stuck(n.Reason.ASSERTION, "", step=(step := self._step())),), step=step)]

    def early_return(self, test):
        result = self.literal(self._variable("whole"))
        return [n.If(test, (n.Return(result, step=(step := self._step())),), step=step)]

    def _loop_body(self):
        outer, self._in_loop = self._in_loop, True
        body = self._block(2 if self._depth == 0 else 1)
        self._in_loop = outer
        return body

    def for_each(self, items):
        return [n.For((self._variable("i"),), items, self._loop_body(), step=self._step())]

    def while_below(self, limit):
        counter = n.Variable(f"count{self._depth}", type=t.INTEGER)
        start = self._assign(counter, self._constant(0))
        step = self._assign(counter, self._apply(Op.ADD, counter, self._constant(1)))
        test = self._apply(Op.LESS, counter, self._apply(Op.MIN, limit, self._constant(3)))
        return [start, n.While(test, (step, *self._loop_body()), step=self._step())]

    def maybe_unset(self, test, value):
        setting = n.If(test, (self._assign("rare", value),), step=self._step())
        return [setting, self._assign("whole", n.Variable("rare", True, type=t.INTEGER))]
