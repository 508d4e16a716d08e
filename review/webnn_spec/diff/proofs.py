"""What the prover says of an edited operator, and what that and the calls come to."""

from webnn_generator.errata.targets import without_articles
from webnn_spec.diff.report import Comparison, Proof, member_of
from webnn_spec.diff.sides import Edit, Side
from webnn_spec.prover.behaviours import Behaviour
from webnn_spec.prover.decisions import Decision, Effort
from webnn_spec.prover.equivalence import Sides, on_other_arguments, sameness
from webnn_spec.search.calls import Call

NO_OPERATOR = Decision("unknown", reason="only operators can be proved")


def decision_on(edit: Edit, *, is_known_to_differ: bool) -> Decision:
    """If a call has shown a change, the prover only looks briefly for others."""

    def sides_up_to(longest: int) -> Sides:
        old = Behaviour(edit.sides[0].reference, member_of(edit.operation), longest)
        return old, Behaviour(edit.sides[1].reference, old.operation, longest, like=old)

    if not all(edit.operation in side.footprints.of for side in edit.sides):
        return NO_OPERATOR
    undecided = on_other_arguments(
        edit.sides[0].reference, edit.sides[1].reference, member_of(edit.operation)
    )
    return undecided or sameness(sides_up_to, Effort.QUICK if is_known_to_differ else Effort.FULL)


def leads_of(decision: Decision) -> list[Call]:
    programs = [*(witness.program for witness in decision.witnesses), *decision.leads]
    return [Call.from_case(program.case()) for program in programs]


def is_settled(edit: Edit, decision: Decision) -> bool:
    """Whether a search could add nothing. Each of several edited steps may make a change of its own."""
    is_one_step = all(len(steps) <= 1 for steps in edit.steps)
    return decision.result == "proved" or (
        decision.result == "refuted" and is_one_step and not decision.reason
    )


def proof_of(edit: Edit, decision: Decision, comparison: Comparison) -> Proof:
    """A call that differs outweighs a proof, whose bounds it must be beyond."""
    if comparison.changes:
        return Proof("different")
    if decision.result != "proved":
        return Proof("unknown", reason=decision.reason or "the solver's counterexample could not be shown")
    readings = (
        f", if {repair.kind}"
        for side in edit.sides
        for repair in side.spec.repairs
        if without_articles(repair.place.algorithm) in side.footprints.of[edit.operation].algorithms
    )
    old, new = (side.footprints.of.get(_maker(side)) for side in edit.sides)
    shared = "" if old == new else ", on operands that both texts can make"
    return Proof("same", decision.bounds + shared + "".join(dict.fromkeys(readings)))


def _maker(side: Side) -> str:
    roles = side.spec.written.roles
    return f"{roles.builder}.{roles.input}"
