"""The rules that read a spec's model without running it."""

from collections.abc import Collection

from webnn_generator.specs import Spec
from webnn_spec.check.finding import Finding
from webnn_spec.check.rule import rules_in
from webnn_spec.check.static import (
    dead,
    declarations,
    flow,
    links,
    members,
    mismatches,
    names,
    results,
    siblings,
    tables,
    unread,
    wiring,
)
from webnn_spec.check.static.operators import methods_of
from webnn_spec.check.static.review import Review

RULES = rules_in(
    dead, declarations, flow, links, members, mismatches, names, results, siblings, tables, unread, wiring
)
_ON_ALGORITHMS = (
    unread.unparsed, unread.mistakes, unread.unresolved, unread.misindented,
    names.undefined, names.without_this, names.unused, names.redeclared,
    members.unknown_members, members.unset_slots,
    mismatches.type_mismatches, mismatches.strings_beyond_enums, mismatches.indices_past_the_end,
    results.unhandled_failures, results.ignored_results, results.missing_returns,
    dead.dead_branches, dead.repeated_steps, flow.unreachable_steps,
    flow.stalled_loops, flow.faulty_switches,
    tables.inconsistent_cells, tables.foreign_links,
    declarations.steps_against_idl, declarations.misspelt_types, declarations.data_types_against_tables,
    declarations.defaults_beyond_enums, links.stale_links, links.misdescribed_arguments,
    links.unknown_exceptions,
)  # fmt: skip
_ON_EACH_METHOD = (wiring.unwired, tables.limits_against_steps, declarations.tables_against_idl)
_ON_ALL_METHODS = (siblings.missing_checks, siblings.missing_range_checks)


def check_statically(spec: Spec, operations: Collection[str] | None = None) -> list[Finding]:
    """With `operations`, findings that affect none of them may be left out."""
    review = Review(spec, operations)
    methods = methods_of(review)
    findings = [finding for rule in _ON_ALGORITHMS for finding in rule(review)]
    covered = [method for method in methods if review.covers(method.algorithm)]
    findings += [finding for rule in _ON_EACH_METHOD for finding in rule(review, covered)]
    return findings + [finding for rule in _ON_ALL_METHODS for finding in rule(review, methods)]
