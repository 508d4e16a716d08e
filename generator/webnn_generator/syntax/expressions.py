"""The phrases that stand for a value or a condition, each beside its surface form."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal

from webnn_generator.syntax.immutable import Immutable

if TYPE_CHECKING:
    from webnn_generator.syntax.actions import Action
    from webnn_generator.syntax.tables import Cell

Quantifier = Literal["any", "each"]
Column = Literal["allowed data types", "required data types", "allowed ranks", "required ranks"]


class Term(Immutable):
    """[=scope/text=]"""

    scope: str
    text: str


class Variable(Immutable):
    """|name|"""

    name: str


class Constant(Immutable):
    """A word that stands for itself. `missing` is an optional argument that was left out."""

    word: Literal["this", "true", "false", "failure", "undefined", "NaN", "Infinity", "missing"]


class Number(Immutable):
    """2, 1.0"""

    value: int | float


class Text(Immutable):
    """ "value", or {{enum/"value"}}"""

    value: str
    enum: str = ""


class Member(Immutable):
    """base.{{owner/name}}, or base.{{owner/[[name]]}} for an internal slot"""

    base: Expr
    owner: str
    name: str
    is_slot: bool = False


class Index(Immutable):
    """base[index]"""

    base: Expr
    index: Expr


class ListOf(Immutable):
    """« items »"""

    items: tuple[Expr, ...]


class Range(Immutable):
    """the range start to stop, exclusive"""

    start: Expr
    stop: Expr
    inclusive: bool = False


class Interval(Immutable):
    """the range (low, high]; between low and high. Unlike a `Range`, it holds fractions too."""

    low: Expr
    high: Expr
    includes_low: bool = True
    includes_high: bool = True


class Arithmetic(Immutable):
    """left + right; `^` is a superscript"""

    operator: Literal["+", "-", "*", "/", "%", "^"]
    left: Expr
    right: Expr


class Apply(Immutable):
    """A function of mathematics, Infra or Web IDL: floor(x), a clone of x, x's size."""

    function: str
    arguments: tuple[Expr, ...]


class New(Immutable):
    """a new {{type}} in realm; `type` may also be list, set, map, queue or promise"""

    type: str
    realm: Expr | None = None


class Error(Immutable):
    """a {{TypeError}}, or a "{{name}}" {{DOMException}}"""

    name: str
    is_dom_exception: bool = False


class Rejected(Immutable):
    """a new promise in realm rejected with error"""

    error: Error
    realm: Expr | None = None


class NewOperator(Immutable):
    """an operator for the name operation, given arguments"""

    name: Expr
    arguments: tuple[Expr, ...]


class Conditional(Immutable):
    """value if condition, or otherwise otherwise"""

    value: Expr
    condition: Expr
    otherwise: Expr


class Guarded(Immutable):
    """value (if condition): an item of a series that may be absent"""

    value: Expr
    condition: Expr


class Series(Immutable):
    """a, b and c: the operands that an operator is connected to"""

    items: tuple[Expr, ...]


class Closure(Immutable):
    """to run these steps"""

    body: tuple[Action, ...]


class Host(Immutable):
    """A phrase about the platform, listed in `spec/host.toml`. `wording` picks among its phrases."""

    primitive: str
    arguments: tuple[Expr, ...]
    wording: int = 0


class TableLink(Immutable):
    """according to [this table](#id)"""

    id: str


class Counterpart(Immutable):
    """the item at the same index in collection"""

    collection: Expr


class Select(Immutable):
    """the list of value for each variable of collection for which test. Only it knows its variable."""

    variable: Variable
    collection: Expr
    test: Expr
    value: Expr


class Compare(Immutable):
    """left is greater than right"""

    operator: Literal["==", "!=", "<", "<=", ">", ">="]
    left: Expr
    right: Expr


class In(Immutable):
    """item is in collection; collection contains item"""

    item: Expr
    collection: Expr


class Is(Immutable):
    """subject exists, is given, is empty, contains duplicate values. Resolving replaces "set"."""

    subject: Expr
    quality: Literal["existing", "given", "set", "empty", "negative", "detached", "settled", "duplicated"]


class IsType(Immutable):
    """subject is a {{type}}; `type` may also be sequence or integer"""

    subject: Expr
    type: str
    item_type: str = ""


class InRangeOf(Immutable):
    """subject is in the range of {{type}}"""

    subject: Expr
    type: str


class Outcome(Immutable):
    """How the step before ended: that fails, that throws an error, aborted."""

    kind: Literal["fails", "throws", "aborted"]


class Not(Immutable):
    condition: Expr


class Logical(Immutable):
    """a, b and c; a, b or c"""

    operator: Literal["and", "or"]
    conditions: tuple[Expr, ...]


# The nodes below stand only in a model as written. Resolving replaces them.


class Pronoun(Immutable):
    """it and its point at the topic; that points at the last result"""

    word: Literal["it", "that"]


class Property(Immutable):
    """base's [=term=]"""

    base: Expr
    term: Term


class Call(Immutable):
    """the result of [=term=] given arguments"""

    term: Term
    arguments: tuple[Expr, ...]


class Relation(Immutable):
    """subject is [=term=] to object. A verb term needs no "is": subject [=term=] object."""

    subject: Expr
    term: Term
    object: Expr | None = None
    is_verb: bool = False


class Several(Immutable):
    """any of a, b or c; each of a, b and c"""

    quantifier: Quantifier
    items: tuple[Expr, ...]


class ItemsOf(Immutable):
    """any item in collection; each item in collection"""

    quantifier: Quantifier
    collection: Expr


class Limit(Immutable):
    """its allowed ranks (according to this table); with `of_output`, the output tensor's"""

    column: Column
    table: str = ""
    of_output: bool = False


# The nodes below stand only in a resolved model.


class Invoke(Immutable):
    """A call of the named algorithm, with one argument for each of its parameters."""

    algorithm: str
    arguments: tuple[Expr, ...]


class Part(Immutable):
    """A part of the programming model that the runtime provides, such as an operator's inputs."""

    base: Expr
    name: str


class Item(Immutable):
    """The item that the enclosing `Quantified` is testing."""


class Quantified(Immutable):
    quantifier: Quantifier
    collection: Expr
    test: Expr


class Allowed(Immutable):
    """The values that one cell of a limits table allows."""

    table: str
    row: str
    column: Column
    cell: Cell


class Invalid(Immutable):
    """A phrase that parses but refers to nothing. Evaluating it is `Stuck`."""

    kind: Literal[
        "undefined-name", "unknown-term", "arity", "no-antecedent", "no-limit", "structure", "misfit"
    ]
    message: str
    written: Expr | None = None


Expr = (
    Variable | Constant | Number | Text | Member | Index | ListOf | Range | Interval | Arithmetic | Apply
    | New | Error | Rejected | NewOperator | Conditional | Guarded | Series | Closure | Host | TableLink
    | Counterpart | Select | Compare | In | Is | IsType | InRangeOf | Outcome | Not | Logical
    | Pronoun | Property | Call | Relation | Several | ItemsOf | Limit
    | Invoke | Part | Item | Quantified | Allowed | Invalid
)  # fmt: skip

THIS = Constant("this")
TRUE = Constant("true")
FALSE = Constant("false")
FAILURE = Constant("failure")
MISSING = Constant("missing")
IT = Pronoun("it")
EACH = Variable("each item")  # where a phrase goes through items without naming them


def negate(condition: Expr) -> Expr:
    match condition:
        case Compare("==", left, right):
            return Compare("!=", left, right)
        case Compare("!=", left, right):
            return Compare("==", left, right)
        case Not(inner):
            return inner
    return Not(condition)


def is_plural(node: Expr) -> bool:
    """Whether it is a property such as a map's values."""
    return isinstance(node, Property) and bool(re.search("[^aisu]s$", node.term.text))


def join(operator: Literal["and", "or"], conditions: list[Expr]) -> Expr:
    """One flat `Logical`, or the condition itself when there is only one."""
    flat: list[Expr] = []
    for condition in conditions:
        if isinstance(condition, Logical) and condition.operator == operator:
            flat.extend(condition.conditions)
        else:
            flat.append(condition)
    return flat[0] if len(flat) == 1 else Logical(operator, tuple(flat))
