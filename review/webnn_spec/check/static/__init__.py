"""The rules that read a spec's model without running it."""

from collections.abc import Collection

from webnn_generator.specs import Spec
from webnn_spec.check.finding import Finding
from webnn_spec.check.static import (
    dead,
    declarations,
    flow,
    members,
    mismatches,
    names,
    prose,
    results,
    siblings,
    tables,
    unread,
    wiring,
)
from webnn_spec.check.static.operators import methods_of
from webnn_spec.check.static.review import Review

RULES = {
    "unparsed": "A step, a table cell or IDL has no reading.",
    "ambiguous": "A step has two readings.",
    "misplaced-step": "A step stands where it has no meaning.",
    "markup": "Bikeshed publishes something else than the source means.",
    "misindented-step": "A step is not indented as its siblings are.",
    "undefined-name": "A variable or a pronoun has no value where it is read.",
    "unused-name": "No step reads a variable or a parameter.",
    "redeclared-name": "A variable is declared twice.",
    "unknown-term": "A term has no definition.",
    "unknown-member": "A member, a slot or an enum value does not exist.",
    "unset-slot": "A new object lacks a slot that steps read.",
    "arity": "An algorithm is given too few or too many arguments.",
    "type-mismatch": "A value is not of the type that a step needs.",
    "index-past-end": "A step sets an item of a list that is empty.",
    "unhandled-failure": "A failure is not tested for, or is returned to script.",
    "ignored-result": "The result of an algorithm is dropped.",
    "missing-return": "An algorithm can end without its result.",
    "dead-step": "A step can never take effect.",
    "stalled-loop": "A loop skips the step that advances its counter.",
    "incomplete-switch": "A switch has no arm for a value of its enum.",
    "copied-arm": "Two arms of a switch on an enum are the same.",
    "not-wired": "An argument, an input or an output is not put in the graph.",
    "wrong-operator-name": "The operator is made for another operation than the method's.",
    "missing-check": "A method lacks a check that its siblings make.",
    "missing-enforce-range": "An integer argument wraps around where its siblings throw.",
    "table-mismatch": "A limits table disagrees with itself, the steps or the IDL.",
    "idl-mismatch": "The IDL disagrees with the steps or the support limits.",
    "prose-mismatch": "A description or a link disagrees with the IDL.",
}
_ON_ALGORITHMS = (
    unread.unparsed, unread.slips, unread.unresolved, unread.misindented,
    names.undefined, names.without_this, names.unused, names.redeclared,
    members.unknown_members, members.unset_slots,
    mismatches.type_mismatches, mismatches.strings_beyond_enums, mismatches.indices_past_the_end,
    results.unhandled_failures, results.ignored_results, results.missing_returns,
    dead.dead_branches, dead.repeated_steps, flow.unreachable_steps,
    flow.stalled_loops, flow.faulty_switches,
    tables.inconsistent_cells, tables.foreign_links,
    declarations.steps_against_idl, declarations.misspelt_types, declarations.data_types_against_tables,
    declarations.defaults_beyond_enums, prose.prose_against_idl,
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
