"""The phrases that stand for a value or a condition, each beside its surface form."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal

from webnn_generator.syntax.node_class import node_class

if TYPE_CHECKING:
    from webnn_generator.syntax.actions import Action
    from webnn_generator.syntax.tables import Cell

Quantifier = Literal["any", "each"]
Column = Literal["allowed data types", "required data types", "allowed ranks", "required ranks"]


@node_class
class Term:
    """[=scope/text=]"""

    scope: str
    text: str


@node_class
class Variable:
    """|name|"""

    name: str


@node_class
class Constant:
    """A word that stands for itself. `missing` is an optional argument that was left out."""

    word: Literal["this", "true", "false", "failure", "undefined", "NaN", "Infinity", "missing"]


@node_class
class Number:
    """2, 1.0"""

    value: int | float


@node_class
class Text:
    """ "value", or {{enum/"value"}}"""

    value: str
    enum: str = ""


@node_class
class Member:
    """base.{{owner/name}}, or base.{{owner/[[name]]}} for an internal slot"""

    base: Expr
    owner: str
    name: str
    is_slot: bool = False


@node_class
class Index:
    """base[index]"""

    base: Expr
    index: Expr


@node_class
class ListOf:
    """« items »"""

    items: tuple[Expr, ...]


@node_class
class Range:
    """the range start to stop, exclusive"""

    start: Expr
    stop: Expr
    inclusive: bool = False


@node_class
class Interval:
    """the range (low, high]; between low and high. Unlike a `Range`, it holds fractions too."""

    low: Expr
    high: Expr
    includes_low: bool = True
    includes_high: bool = True


@node_class
class Arithmetic:
    """left + right; `^` is a superscript"""

    operator: Literal["+", "-", "*", "/", "%", "^"]
    left: Expr
    right: Expr


@node_class
class Apply:
    """A function of mathematics, Infra or Web IDL: floor(x), a clone of x, x's size."""

    function: str
    arguments: tuple[Expr, ...]


@node_class
class New:
    """a new {{type}} in realm; `type` may also be list, set, map, queue or promise"""

    type: str
    realm: Expr | None = None


@node_class
class Error:
    """a {{TypeError}}, or a "{{name}}" {{DOMException}}"""

    name: str
    is_dom_exception: bool = False


@node_class
class Rejected:
    """a new promise in realm rejected with error"""

    error: Error
    realm: Expr | None = None


@node_class
class NewOperator:
    """an operator for the name operation, given arguments"""

    name: Expr
    arguments: tuple[Expr, ...]


@node_class
class Conditional:
    """value if condition, or otherwise otherwise"""

    value: Expr
    condition: Expr
    otherwise: Expr


@node_class
class Guarded:
    """value (if condition): an item of a series that may be absent"""

    value: Expr
    condition: Expr


@node_class
class Series:
    """a, b and c: the operands that an operator is connected to"""

    items: tuple[Expr, ...]


@node_class
class Closure:
    """to run these steps"""

    body: tuple[Action, ...]


@node_class
class Host:
    """A phrase about the platform, listed in `spec/host.toml`. `wording` picks among its phrases."""

    primitive: str
    arguments: tuple[Expr, ...]
    wording: int = 0


@node_class
class TableLink:
    """according to [this table](#id)"""

    id: str


@node_class
class Counterpart:
    """the item at the same index in collection"""

    collection: Expr


@node_class
class Select:
    """the list of value for each variable of collection for which test. Only it knows its variable."""

    variable: Variable
    collection: Expr
    test: Expr
    value: Expr


@node_class
class Compare:
    """left is greater than right"""

    operator: Literal["==", "!=", "<", "<=", ">", ">="]
    left: Expr
    right: Expr


@node_class
class In:
    """item is in collection; collection contains item"""

    item: Expr
    collection: Expr


@node_class
class Is:
    """subject exists, is given, is empty, contains duplicate values. Resolving replaces "set"."""

    subject: Expr
    quality: Literal["existing", "given", "set", "empty", "negative", "detached", "settled", "duplicated"]


@node_class
class IsType:
    """subject is a {{type}}; `type` may also be sequence or integer"""

    subject: Expr
    type: str
    item_type: str = ""


@node_class
class InRangeOf:
    """subject is in the range of {{type}}"""

    subject: Expr
    type: str


@node_class
class Outcome:
    """How the step before ended: that fails, that throws an error, aborted."""

    kind: Literal["fails", "throws", "aborted"]


@node_class
class Not:
    condition: Expr


@node_class
class Logical:
    """a, b and c; a, b or c"""

    operator: Literal["and", "or"]
    conditions: tuple[Expr, ...]


# The nodes below stand only in a model as written. Resolving replaces them.


@node_class
class Pronoun:
    """it and its point at the topic; that points at the last result"""

    word: Literal["it", "that"]


@node_class
class Property:
    """base's [=term=]"""

    base: Expr
    term: Term


@node_class
class Call:
    """the result of [=term=] given arguments"""

    term: Term
    arguments: tuple[Expr, ...]


@node_class
class Relation:
    """subject is [=term=] to object. A verb term needs no "is": subject [=term=] object."""

    subject: Expr
    term: Term
    object: Expr | None = None
    is_verb: bool = False


@node_class
class Several:
    """any of a, b or c; each of a, b and c"""

    quantifier: Quantifier
    items: tuple[Expr, ...]


@node_class
class ItemsOf:
    """any item in collection; each item in collection"""

    quantifier: Quantifier
    collection: Expr


@node_class
class Limit:
    """its allowed ranks (according to this table); with `of_output`, the output tensor's"""

    column: Column
    table: str = ""
    of_output: bool = False


# The nodes below stand only in a resolved model.


@node_class
class Invoke:
    """A call of the named algorithm, with one argument for each of its parameters."""

    algorithm: str
    arguments: tuple[Expr, ...]


@node_class
class Part:
    """A part of the programming model that the runtime provides, such as an operator's inputs."""

    base: Expr
    name: str


@node_class
class Item:
    """The item that the enclosing `Quantified` is testing."""


@node_class
class Quantified:
    quantifier: Quantifier
    collection: Expr
    test: Expr


@node_class
class Allowed:
    """The values that one cell of a limits table allows."""

    table: str
    row: str
    column: Column
    cell: Cell


@node_class
class Invalid:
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
