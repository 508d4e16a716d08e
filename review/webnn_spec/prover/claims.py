"""What should be true of every call of an operator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from webnn_generator.core.tables import Limit, Table
from webnn_generator.core.types import Kind
from webnn_runtime.numbers import INTEGER_RANGES
from webnn_runtime.webidl import types
from webnn_spec.engine.programs import Program
from webnn_spec.engine.values import Tensor
from webnn_spec.prover import arithmetic as ar
from webnn_spec.prover import terms as t
from webnn_spec.prover.agreement import agreement
from webnn_spec.prover.behaviours import Behaviour, Output, Unmodelled, each_case, each_item, when_ending
from webnn_spec.prover.decisions import (
    NOT_REPLAYED,
    Decision,
    Effort,
    Witness,
    decide,
    is_as_predicted,
    is_fault_of_text,
    replay,
    why_doubted,
)
from webnn_spec.prover.paths import Ending
from webnn_spec.prover.terms import Bool, Int, Valuation
from webnn_spec.prover.values import Items, Number, Reference, Value, cases, first_of

ANSWERS, VALID_OUTPUTS, AS_IN_TABLE = "always-answers", "valid-outputs", "outputs-as-in-table"
AGREES = "agrees-with-static"
STATEMENTS = {
    ANSWERS: "the steps always give an answer",
    VALID_OUTPUTS: "every output is an operand that input() would take",
    AS_IN_TABLE: "every output has the data type and rank that its table promises",
    AGREES: "at every size of its dynamic dimensions, it does what the static call does",
}
TYPES, RANKS = "allowed data types", "allowed ranks"


@dataclass(frozen=True)
class Claim:
    """`name` is a key of `STATEMENTS`."""

    operation: str
    name: str
    decision: Decision


def claims_about(behaviour: Behaviour, names: Sequence[str], effort: Effort = Effort.FULL) -> list[Claim]:
    deciders = {
        ANSWERS: partial(_answers, behaviour),
        VALID_OUTPUTS: partial(_valid_outputs, behaviour, effort),
        AS_IN_TABLE: partial(_as_in_table, behaviour),
        AGREES: partial(agreement, behaviour, effort),
    }
    decisions = {name: deciders[name]() for name in names}
    doubt = Decision("unknown", reason=why_doubted(behaviour))
    return [
        Claim(behaviour.operation, name, doubt if doubt.reason and decision.result == "proved" else decision)
        for name, decision in decisions.items()
    ]


def _answers(behaviour: Behaviour) -> Decision:
    def confirmed(program: Program, _at: Valuation) -> Witness | None:
        outcome = replay(behaviour, program)
        place = next((place for place in reversed(outcome.stack) if place.step), None)
        return Witness(program, outcome.reason, place) if is_fault_of_text(outcome) else None

    return decide([behaviour], {behaviour.when("stuck"): NOT_REPLAYED}, confirmed)


def _valid_outputs(behaviour: Behaviour, effort: Effort) -> Decision:
    def confirmed(program: Program, _at: Valuation) -> Witness | None:
        outcome = replay(behaviour, program)
        for output in outcome.outputs[-len(program.results) :] if outcome.is_accepted else ():
            if replay(behaviour, Program([], {"x": output.descriptor()})).is_rejected:
                return Witness(program, f"the output is {output}, which {behaviour.roles.input}() refuses")
        return None

    gaps: list[Ending] = []
    violations = {}
    for output in behaviour.outputs:
        is_there = t.both(behaviour.returns, output.when)
        is_taken, endings = _is_taken(behaviour, output.operand)
        gaps += (replace(ending, when=t.both(is_there, ending.when)) for ending in endings)
        violations[t.both(is_there, t.negation(is_taken))] = NOT_REPLAYED
    return decide([behaviour], violations, confirmed, more_gaps=gaps, effort=effort, most_witnesses=1)


def _is_taken(behaviour: Behaviour, operand: Value) -> tuple[Bool, list[Ending]]:
    """Whether Web IDL and then the steps of `input()` take an operand's data type and shape."""
    evaluator, roles = behaviour.evaluator, behaviour.roles
    data_type, shape = behaviour.descriptor(operand)
    lists = [(when, one) for when, one in cases(shape) if isinstance(one, Items)]
    if not lists:
        return False, []
    items: Items = first_of(lists)
    dimension = behaviour.dimension_type.alternatives()

    def is_converted(size: Value) -> Bool:
        if isinstance(size, Number):
            ranges = (INTEGER_RANGES[one.name] for one in dimension if isinstance(one, types.Integer))
            return t.either(*(t.within(ar.floor(size), *ends) for ends in ranges))
        names = [one.kind.__name__ for one in dimension if isinstance(one, types.Dictionary)]
        return (
            size.name in names
            if isinstance(size, Reference)
            else any(isinstance(one, types.String) for one in dimension)
        )

    def exported(size: Value) -> Value:
        return first_of(
            [(w, Number(ar.floor(one)) if isinstance(one, Number) else one) for w, one in cases(size)]
        )

    members = {
        roles.data_type: data_type,
        roles.shape: evaluator.list_of(Items(items.size, tuple(map(exported, items.items)))),
    }
    is_not_thrown, _, endings = behaviour.run_input(
        evaluator.new(Kind.RECORD, members, roles.input_descriptor)
    )
    is_listed = each_case(data_type, lambda one: one in roles.data_types)
    is_answered = t.negation(when_ending(endings, "stuck"))
    return t.both(is_listed, each_item(items, is_converted), is_not_thrown, is_answered), endings


def _as_in_table(behaviour: Behaviour) -> Decision:
    table = behaviour.core.tables.get(behaviour.operation)
    try:
        if table is None:
            raise Unmodelled("it has no table")
        breaches = [
            (output, row, column, t.both(behaviour.returns, output.when, t.negation(is_kept)))
            for output in behaviour.outputs
            for row in [_row_of(table, output)]
            for column, limit in ((TYPES, table.rows[row].data_types), (RANKS, table.rows[row].ranks))
            for is_kept in [_keeps(behaviour, limit, column, output.operand)]
        ]
    except Unmodelled as reason:
        return Decision("unknown", reason=str(reason))

    def confirmed(program: Program, at: Valuation) -> Witness | None:
        if not is_as_predicted(behaviour, at):
            return None
        for output, row, column, _ in (breach for breach in breaches if at(breach[-1])):
            data_type, shape = behaviour.tensor_at(at, output.operand)
            fault = f"{row} is {Tensor(data_type, tuple(shape))}, which is outside the table's {column}"
            return Witness(program, fault)
        return None

    return decide([behaviour], {t.either(*(breach[-1] for breach in breaches)): NOT_REPLAYED}, confirmed)


def _row_of(table: Table, output: Output) -> str:
    names = [output.key] if isinstance(output.key, str) else [f"output{output.key}", "outputs", "output"]
    if (row := next((name for name in names if name in table.rows), None)) is None:
        raise Unmodelled("its table has no row for an output")
    return row


def _keeps(behaviour: Behaviour, limit: Limit, column: str, operand: Value) -> Bool:
    def facts(of: Value) -> tuple[Value, Int]:
        data_type, shape = behaviour.descriptor(of)
        sizes = [(when, Number(one.size)) for when, one in cases(shape) if isinstance(one, Items)]
        return data_type, first_of(sizes).numerator if sizes else -1

    data_type, rank = facts(operand)
    if limit.is_exact and column == RANKS:
        return t.both(t.at_most(limit.low, rank), limit.high is None or t.at_most(rank, limit.high))
    if limit.is_exact:
        return each_case(data_type, lambda name: name in limit.names)
    if not (others := behaviour.operands_named(limit.same_as)):
        raise Unmodelled(f"the table gives an output's {column} as prose or a formula")
    alike = (
        t.implies(
            when,
            t.equal(rank, its_rank) if column == RANKS else behaviour.evaluator.equal(data_type, its_type),
        )
        for when, other in others
        for its_type, its_rank in [facts(other)]
    )
    return t.either(each_case(data_type, lambda name: name in limit.own_names), t.both(*alike))
