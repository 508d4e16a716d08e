"""The phrases that do something, each beside its surface form, and the steps that hold them."""

from __future__ import annotations

from dataclasses import field
from typing import Literal

from webnn_generator.syntax.expressions import Error, Expr, Variable
from webnn_generator.syntax.immutable import Immutable
from webnn_generator.syntax.span import NOWHERE, Span


class Assign(Immutable):
    """Let target be value, or Set target to value. A list as target unpacks."""

    target: Expr
    value: Expr
    declares: bool = False


class Change(Immutable):
    """Append item to collection, and the other changes in place. "remove all" never names a place."""

    verb: Literal["append", "prepend", "extend", "remove", "remove all", "remove at", "write"]
    collection: Expr
    item: Expr


class Insert(Immutable):
    """Insert item into collection before index."""

    collection: Expr
    item: Expr
    index: Expr


class Sort(Immutable):
    """Sort collection in ascending order."""

    collection: Expr


class Reverse(Immutable):
    """Reverse the order of the items in collection."""

    collection: Expr


class Dequeue(Immutable):
    """Dequeue variable from queue."""

    variable: Variable
    queue: Expr


class If(Immutable):
    condition: Expr
    body: tuple[Action, ...]


class Otherwise(Immutable):
    """The other branch of the `If` before it, which may stand in an earlier step."""

    body: tuple[Action, ...]


class ForEach(Immutable):
    """For each variable of collection; with two variables, for each key → value of a map."""

    variables: tuple[Variable, ...]
    collection: Expr
    body: tuple[Action, ...]


class ForEachInstance(Immutable):
    """For each {{type}} variable where condition."""

    type: str
    variable: Variable
    condition: Expr
    body: tuple[Action, ...]


class While(Immutable):
    condition: Expr
    body: tuple[Action, ...]


class Switch(Immutable):
    """Switch on (the type of) subject. Each substep is a `Case`."""

    subject: Expr
    on_type: bool = False


class Case(Immutable):
    """One arm of a switch. A type is a `Text`, and no label stands for "otherwise"."""

    label: Expr | None


class Return(Immutable):
    value: Expr


class Throw(Immutable):
    error: Error


class Assert(Immutable):
    condition: Expr


class Jump(Immutable):
    """The actions without an operand."""

    kind: Literal["break", "continue", "abort", "rethrow", "nothing"]


class Settle(Immutable):
    """Resolve promise with value, or reject it with an error."""

    verb: Literal["resolve", "reject"]
    promise: Expr
    value: Expr


class Enqueue(Immutable):
    """Enqueue the substeps to timeline; without one, run them in parallel."""

    timeline: Expr | None


class AbortWhen(Immutable):
    """Run the substeps, but abort when condition."""

    condition: Expr


class RunMethod(Immutable):
    """Run the {{interface/method()}} method steps for target."""

    interface: str
    method: str
    target: Expr


class Perform(Immutable):
    """A call made for its effect."""

    call: Expr


class Heading(Immutable):
    """*A title over substeps:*"""

    title: str


class Substeps(Immutable):
    """The place in a clause where the step's substeps run."""


class Unparsed(Immutable):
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


class Step(Immutable):
    """`clause` is what the step itself says. `span` covers the clause, not the substeps."""

    clause: tuple[Action, ...]
    substeps: tuple[Step, ...] = ()
    number: str = field(default="", compare=False)
    span: Span = field(default=NOWHERE, compare=False)
    erratum: str = field(default="", compare=False)
