"""The phrases that do something, each beside its surface form, and the steps that hold them."""

from __future__ import annotations

from dataclasses import field
from typing import Literal

from webnn_generator.syntax.expressions import Error, Expr, Variable
from webnn_generator.syntax.node_class import node_class
from webnn_generator.syntax.span import NOWHERE, Span


@node_class
class Assign:
    """Let target be value, or Set target to value. A list as target unpacks."""

    target: Expr
    value: Expr
    declares: bool = False


@node_class
class Change:
    """Append item to collection, and the other changes in place. "remove all" never names a place."""

    verb: Literal["append", "prepend", "extend", "remove", "remove all", "remove at", "write"]
    collection: Expr
    item: Expr


@node_class
class Insert:
    """Insert item into collection before index."""

    collection: Expr
    item: Expr
    index: Expr


@node_class
class Sort:
    """Sort collection in ascending order."""

    collection: Expr


@node_class
class Reverse:
    """Reverse the order of the items in collection."""

    collection: Expr


@node_class
class Dequeue:
    """Dequeue variable from queue."""

    variable: Variable
    queue: Expr


@node_class
class If:
    condition: Expr
    body: tuple[Action, ...]


@node_class
class Otherwise:
    """The other branch of the `If` before it, which may stand in an earlier step."""

    body: tuple[Action, ...]


@node_class
class ForEach:
    """For each variable of collection; with two variables, for each key → value of a map."""

    variables: tuple[Variable, ...]
    collection: Expr
    body: tuple[Action, ...]


@node_class
class ForEachInstance:
    """For each {{type}} variable where condition."""

    type: str
    variable: Variable
    condition: Expr
    body: tuple[Action, ...]


@node_class
class While:
    condition: Expr
    body: tuple[Action, ...]


@node_class
class Switch:
    """Switch on (the type of) subject. Each substep is a `Case`."""

    subject: Expr
    on_type: bool = False


@node_class
class Case:
    """One arm of a switch. A type is a `Text`, and no label stands for "otherwise"."""

    label: Expr | None


@node_class
class Return:
    value: Expr


@node_class
class Throw:
    error: Error


@node_class
class Assert:
    condition: Expr


@node_class
class Jump:
    """The actions without an operand."""

    kind: Literal["break", "continue", "abort", "rethrow", "nothing"]


@node_class
class Settle:
    """Resolve promise with value, or reject it with an error."""

    verb: Literal["resolve", "reject"]
    promise: Expr
    value: Expr


@node_class
class Enqueue:
    """Enqueue the substeps to timeline; without one, run them in parallel."""

    timeline: Expr | None


@node_class
class AbortWhen:
    """Run the substeps, but abort when condition."""

    condition: Expr


@node_class
class RunMethod:
    """Run the {{interface/method()}} method steps for target."""

    interface: str
    method: str
    target: Expr


@node_class
class Perform:
    """A call made for its effect."""

    call: Expr


@node_class
class Heading:
    """*A title over substeps:*"""

    title: str


@node_class
class Substeps:
    """The place in a clause where the step's substeps run."""


@node_class
class Unparsed:
    """A clause with no reading, or with two. Reaching it is `Stuck`."""

    digest: str
    problem: str = field(default="", compare=False)
    is_ambiguous: bool = field(default=False, compare=False)
    binds: tuple[str, ...] = field(default=(), compare=False)
    form: tuple[str, ...] = field(default=(), compare=False)  # a digest without the variables, then those
    # The word at fault as it is written, and how often it stands earlier in the step.
    fault: tuple[str, int] | None = field(default=None, compare=False)
    is_check: bool = field(default=False, compare=False)  # it is "If ..., then" a refusal that can be read


REPETITION = Variable("unnamed repetition")  # the variable of "Repeat n times"

Action = (
    Assign | Change | Reverse | Dequeue | If | Otherwise | ForEach | ForEachInstance | While | Switch
    | Case | Return | Throw | Assert | Jump | Settle | Enqueue | AbortWhen | RunMethod | Perform
    | Insert | Sort | Heading | Substeps | Unparsed
)  # fmt: skip


@node_class
class Step:
    """`clause` is what the step itself says. `span` covers the clause, not the substeps."""

    clause: tuple[Action, ...]
    substeps: tuple[Step, ...] = ()
    number: str = field(default="", compare=False)
    span: Span = field(default=NOWHERE, compare=False)
    erratum: str = field(default="", compare=False)
