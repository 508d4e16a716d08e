"""Text that has no reading, or that refers to nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Reason
from webnn_generator.ratings import Rating, Severity, Theme
from webnn_generator.syntax import actions as a
from webnn_generator.syntax.tables import UnparsedCell
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.rule import Rule
from webnn_spec.check.static.mismatches import TYPE_MISMATCH
from webnn_spec.check.static.names import UNDEFINED_NAME
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import Statement
from webnn_spec.rendering.steps import plain

UNPARSED = Rule(
    "unparsed",
    Severity.MAJOR,
    Theme.UNDEFINED,
    "A step, a table cell or IDL has no reading.",
    """The message has the phrase at fault, and the nearest wordings that [the grammar](../grammar.md)
    reads. No other rule complains of something that the unread step might hold.""",
)
AMBIGUOUS = Rule(
    "ambiguous",
    Severity.MAJOR,
    Theme.UNDEFINED,
    "A step has two readings.",
    'An example is "a and b or c".',
)
MISPLACED_STEP = Rule(
    "misplaced-step",
    Severity.MAJOR,
    Theme.UNDEFINED,
    "A step stands where it has no meaning.",
    '"Otherwise" follows no "If", "break" stands in no loop, or a step announces substeps and has none.',
)
MARKUP = Rule(
    "markup",
    Severity.MINOR,
    Theme.WORDING,
    "Bikeshed publishes something else than the source means.",
    "See [markup](../grammar.md#markup-mistakes). It is editorial where only the steps' numbers differ.",
)
DEFINED_TWICE = Rule(
    "defined-twice",
    Severity.MAJOR,
    Theme.DECLARATIONS,
    "Something is defined twice.",
    """This covers algorithms, tables, their rows, slots, IDL definitions, members and enum values. The
    reference leaves out the second.""",
)
MISINDENTED_STEP = Rule(
    "misindented-step", Severity.EDITORIAL, Theme.WORDING, "A step is not indented as its siblings are."
)
UNKNOWN_TERM = Rule("unknown-term", Severity.MAJOR, Theme.UNDEFINED, "A term has no definition.")
ARITY = Rule("arity", Severity.MAJOR, Theme.UNDEFINED, "An algorithm is given too few or too many arguments.")

_RULE_OF = {
    Reason.UNKNOWN_TERM: UNKNOWN_TERM,
    Reason.ARITY: ARITY,
    Reason.NO_ANTECEDENT: UNDEFINED_NAME,
    Reason.STRUCTURE: MISPLACED_STEP,
    Reason.MISFIT: TYPE_MISMATCH,
}
_RULE_FOR_KIND = {
    "idl-error": (UNPARSED, Rating(Severity.MAJOR, Theme.DECLARATIONS)),
    "repeated": (DEFINED_TWICE, None),
    "numbering": (MARKUP, Rating(Severity.EDITORIAL, Theme.WORDING)),
    "markup": (MARKUP, None),
}


def unparsed(review: Review) -> Iterator[Finding]:
    for statement in review.own_statements():
        for action in (one.source for one in statement.find(n.Stuck) if one.reason is Reason.UNPARSED):
            rule = AMBIGUOUS if action.is_ambiguous else UNPARSED
            yield review.at(statement, rule, action.problem or "this step has no reading")
    for table in review.model.tables:
        for entry in (entry for row in table.rows for entry in row.entries):
            if isinstance(entry.cell, UnparsedCell):
                problem = entry.cell.problem or "this cell has no reading"
                yield review.at(Location(entry.span), UNPARSED, problem, operations=table.operators)


def mistakes(review: Review) -> Iterator[Finding]:
    for mistake in (mistake for mistake in review.model.mistakes if mistake.kind in _RULE_FOR_KIND):
        rule, rated = _RULE_FOR_KIND[mistake.kind]
        yield review.at(Location(mistake.span), rule, mistake.message, rating=rated)


def unresolved(review: Review) -> Iterator[Finding]:
    for _, statements in review.algorithms():
        places: dict[tuple[Rule, str], list[Statement]] = defaultdict(list)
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
                    MISINDENTED_STEP,
                    "this step is out of line with its siblings, so its place in the outline is in doubt",
                    expected=f"an indent of {usual}",
                    actual=f"an indent of {step.span.column}",
                )


def _out_of_line(steps: Sequence[a.Step]) -> Iterator[tuple[a.Step, int]]:
    written = [step for step in steps if not step.erratum]
    for usual, _ in Counter(step.span.column for step in written).most_common(1):
        yield from ((step, usual) for step in written if step.span.column != usual)
