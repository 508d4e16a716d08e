"""Branches that a declaration or a repeat rules out. Those that take reasoning are left to the prover."""

from collections.abc import Iterator
from itertools import pairwise

from webnn_generator.core import nodes as n
from webnn_spec.check.finding import Finding
from webnn_spec.check.static.conditions import value_of
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import Block, Statement, with_node
from webnn_spec.rendering.steps import phrase

NEVER = "this step can never take effect"


def dead_branches(review: Review) -> Iterator[Finding]:
    for algorithm, statements in review.algorithms():
        rebound = {variable.name for statement in statements for variable in statement.bound}
        given = {parameter.name for parameter in review.functions[algorithm.name].parameters} - rebound
        for statement, branch in with_node(statements, n.If):
            facts = dict(_facts(review, statement, given))
            if facts and (outcome := value_of(branch.test, dict.fromkeys(facts, True))) is not None:
                blocks = ((other, block) for other in statements for block in other.blocks[-1:])
                otherwise = [
                    other for other, block in blocks if block.head is statement and block.kind == "else"
                ]
                for place in otherwise[:1] if outcome else [statement]:
                    yield review.at(place, "dead-step", f"{NEVER}: {next(iter(facts.values()))}")


def repeated_checks(review: Review) -> Iterator[Finding]:
    """Unlike the prover, this sees them behind a step that stops every call."""
    for _, statements in review.algorithms():
        passed: dict[n.Expr, Statement] = {}
        for statement, following in pairwise(statements):
            if _may_change_objects(review, statement):
                passed.clear()
            elif statement.bound:
                passed = {test: at for test, at in passed.items() if {*statement.bound}.isdisjoint(at.nodes)}
            elif isinstance(branch := statement.node, n.If) and not statement.blocks:
                if following.blocks != (Block("if", statement),):
                    continue
                if earlier := passed.get(branch.test):
                    why = f"step {earlier.step} has already ruled it out"
                    yield review.at(statement, "dead-step", f"{NEVER}: {why}")
                elif isinstance(following.node, n.Throw):
                    passed[branch.test] = statement


def _may_change_objects(review: Review, statement: Statement) -> bool:
    called = {name for call in statement.find(n.Call) for name in review.spec.core.reachable(call.function)}
    return any(
        one.find(n.Stuck)
        or any(found.effect is not n.Effect.ERROR for found in one.find(n.Intrinsic))
        or any(len(assignment.places) > len(one.bound) for assignment in one.find(n.Assign))
        for one in (statement, *(inner for name in called for inner in review.statements[name]))
    )


def _facts(review: Review, statement: Statement, given: set[str]) -> Iterator[tuple[n.Expr, str]]:
    """The tests in a step that always hold, and why."""
    for test in statement.nodes:
        match test:
            case n.Exists(n.Field(n.Variable(owner) as base, name, "member") as field) if owner in given:
                members = review.index.fields(base.type.name)
                if any(member.name == name and member.default is not None for member in members):
                    yield test, f"the IDL sees to it that {phrase(field.source)} always exists"
            case n.Allowed(_, names, low, high, (_, row, column)):
                is_any_rank = names is None and (low, high) == (0, None)
                if is_any_rank or (names and set(names) >= set(review.model.roles.data_types)):
                    yield test, f"the table sets no limit on the {column.removeprefix('allowed ')} of {row}"
