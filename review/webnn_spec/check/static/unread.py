"""Text that has no reading, or that refers to nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Reason
from webnn_generator.ratings import Rating, Severity, Theme
from webnn_generator.syntax import actions as a
from webnn_generator.syntax.tables import UnparsedCell
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import Statement
from webnn_spec.rendering.steps import plain

_RULE_OF = {
    Reason.UNKNOWN_TERM: "unknown-term",
    Reason.ARITY: "arity",
    Reason.NO_ANTECEDENT: "undefined-name",
    Reason.STRUCTURE: "misplaced-step",
    Reason.MISFIT: "type-mismatch",
}
_RATING_OF = {
    "idl-error": Rating(Severity.MAJOR, Theme.DECLARATIONS),
    "repeated": Rating(Severity.MAJOR, Theme.DECLARATIONS),
    "markup": Rating(Severity.MINOR, Theme.WORDING),
    "numbering": Rating(Severity.EDITORIAL, Theme.WORDING),
}


def unparsed(review: Review) -> Iterator[Finding]:
    for statement in review.own_statements():
        for action in (one.source for one in statement.find(n.Stuck) if one.reason is Reason.UNPARSED):
            rule = "ambiguous" if action.is_ambiguous else "unparsed"
            yield review.at(statement, rule, action.problem or "this step has no reading")
    for table in review.model.tables:
        for entry in (entry for row in table.rows for entry in row.entries):
            if isinstance(entry.cell, UnparsedCell):
                problem = entry.cell.problem or "this cell has no reading"
                yield review.at(Location(entry.span), "unparsed", problem, operations=table.operators)


def slips(review: Review) -> Iterator[Finding]:
    """A slip bears on the operations of its section."""
    for slip in (slip for slip in review.model.slips if slip.kind != "unsupported"):
        operations = review.operations_in(review.model.section_at(slip.span))
        rule = {"idl-error": "unparsed"}.get(slip.kind, "markup")
        finding = review.at(Location(slip.span), rule, slip.message, operations=operations)
        yield replace(finding, rated=_RATING_OF[slip.kind])


def unresolved(review: Review) -> Iterator[Finding]:
    for _, statements in review.algorithms():
        places: dict[tuple[str, str], list[Statement]] = defaultdict(list)
        for statement in statements:
            for node in statement.find(n.Stuck):
                if node.reason in _RULE_OF:
                    places[_RULE_OF[node.reason], plain(node.message)].append(statement)
        for (rule, message), (first, *others) in places.items():
            yield review.at(first, rule, message, related=others)


def misindented(review: Review) -> Iterator[Finding]:
    for algorithm in review.spec.corrected.model.algorithms:
        for steps in (algorithm.steps, *(step.substeps for step in algorithm.all_steps())):
            for step, usual in _out_of_line(steps):
                yield review.at(
                    Location(step.span, algorithm.name, step.number),
                    "misindented-step",
                    "this step is out of line with its siblings, so its place in the outline is in doubt",
                    expected=f"an indent of {usual}",
                    actual=f"an indent of {step.span.column}",
                )


def _out_of_line(steps: Sequence[a.Step]) -> Iterator[tuple[a.Step, int]]:
    written = [step for step in steps if not step.erratum]
    for usual, _ in Counter(step.span.column for step in written).most_common(1):
        yield from ((step, usual) for step in written if step.span.column != usual)
