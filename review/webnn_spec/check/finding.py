"""A defect that a rule has found."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace

from webnn_generator.ratings import Rating
from webnn_generator.syntax.span import Span
from webnn_spec.engine.cases import Case


@dataclass(frozen=True)
class Location:
    span: Span
    algorithm: str | None = None
    step: str | None = None


@dataclass(frozen=True)
class Finding:
    """`span`, `algorithm` and `step` are the place of the cause; `operations` are the methods it affects.

    A `witness` whose intended outcome is known has it as `expect`. `related` are the other places where
    the same cause shows.

    `names` are the variables, members, rows or arguments that it finds unknown, missing or unused. `causes`
    are the steps on which the fault of its witness depends. `consequences` have been merged into it.
    """

    rule: str
    message: str
    span: Span
    algorithm: str | None = None
    step: str | None = None
    operations: tuple[str, ...] = ()
    expected: str = ""
    actual: str = ""
    witness: Case | None = field(default=None, compare=False)
    erratum: str | None = None
    related: tuple[Location, ...] = ()
    rating: Rating = field(kw_only=True)
    names: tuple[str, ...] = ()
    causes: tuple[Location, ...] = field(default=(), compare=False, repr=False)
    consequences: tuple["Finding", ...] = field(default=(), compare=False, repr=False)

    @property
    def location(self) -> Location:
        return Location(self.span, self.algorithm, self.step)


def by_place(finding: Finding) -> tuple[bool, int, str, str]:
    return finding.span.in_proposal, finding.span.line, finding.rule, finding.message


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.rating.rank, by_place(finding)))


def joined(findings: Iterable[Finding], key: Callable[[Finding], Hashable]) -> list[Finding]:
    """The first with a key stands for all, as where operations share steps or a table."""
    first: dict[Hashable, Finding] = {}
    for finding in findings:
        earlier = first.setdefault(key(finding), finding)
        operations = tuple(dict.fromkeys(earlier.operations + finding.operations))
        first[key(finding)] = replace(earlier, operations=operations)
    return sorted(first.values(), key=by_place)
