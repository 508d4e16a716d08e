"""Branches that a declaration or a repeat rules out. Those that take reasoning are left to the prover."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from webnn_generator.cache import remembered
from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Op
from webnn_generator.ratings import Severity, Theme
from webnn_generator.syntax.walk import find, rewrite
from webnn_spec.check.finding import Finding
from webnn_spec.check.rule import Rule
from webnn_spec.check.static.conditions import value_of
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import Block, Statement, given, with_node
from webnn_spec.rendering.steps import phrase

DEAD_STEP = Rule(
    "dead-step",
    Severity.EDITORIAL,
    Theme.DEAD_STEPS,
    "A step can never take effect.",
    """An earlier check, the limits table or an IDL default rules its condition out; it follows a step that
    always leaves; or it sets a value that is there already. Whatever takes reasoning is left to the
    [prover](../prove.md), and the finding then states its bounds. A step that operators share is
    reported only when all of them are examined.""",
)

NEVER = "this step can never take effect"


def dead_branches(review: Review) -> Iterator[Finding]:
    for algorithm, statements in review.algorithms():
        rebound = {variable.name for statement in statements for variable in statement.bound}
        fixed = {parameter.name for parameter in review.functions[algorithm.name].parameters} - rebound
        for statement, branch in with_node(statements, n.If):
            facts = dict(_facts(review, statement, fixed))
            if facts and (outcome := value_of(branch.test, dict.fromkeys(facts, True))) is not None:
                blocks = ((other, block) for other in statements for block in other.blocks[-1:])
                otherwise = [
                    other for other, block in blocks if block.head is statement and block.kind == "else"
                ]
                for place in otherwise[:1] if outcome else [statement]:
                    yield review.at(place, DEAD_STEP, f"{NEVER}: {next(iter(facts.values()))}")


def repeated_steps(review: Review) -> Iterator[Finding]:
    """A test or a value that an earlier step has settled. The prover cannot look behind a stuck step."""
    for algorithm, statements in review.algorithms():
        holding: list[Statement] = []
        unused = review.functions[algorithm.name].unread
        for statement, following in pairwise(statements):
            holding = [one for one in holding if _is_in_force(one, statement)]
            for earlier in [one for one in holding if _settles(review, one.node, statement.node)][:1]:
                why = "ruled it out" if isinstance(earlier.node, n.If) else "given this value"
                yield review.at(statement, DEAD_STEP, f"{NEVER}: step {earlier.step} has already {why}")
            if holding and _may_change_objects(review, statement):
                holding = []
            elif bound := statement.bound:
                holding = [one for one in holding if {*bound}.isdisjoint(one.find(n.Variable))]
            is_check = following.is_exit and following.blocks[-1:] == (Block("if", statement),)
            used = (variable for variable in statement.bound if variable.name not in unused)
            if is_check or any(statement.nodes.count(variable) == 1 for variable in used):
                holding.append(statement)


def _is_in_force(earlier: Statement, statement: Statement) -> bool:
    """A loop or a task may run after later steps."""
    inner = statement.blocks_beyond(earlier)
    return not earlier.blocks_beyond(statement) and all(block.kind in ("if", "else") for block in inner)


def _settles(review: Review, earlier: n.Statement, later: n.Statement) -> bool:
    match earlier, later:
        case n.If(test), n.If(again):
            return test == again and not any(find(test, n.Stuck))
        case n.Assign() as copy, n.Assign(n.Index() | n.Field() as part, value):
            return _as_copied(review, part, copy) == value
    return earlier == later and isinstance(later, n.Assign) and not any(find(later.value, n.Intrinsic))


def _as_copied(review: Review, place: n.Expr, copy: n.Assign) -> n.Expr:
    """The place in the original, if it is in a copy, or in what a helper has made of its arguments."""

    def original(node: Any) -> Any:
        match copy.value if node == copy.target else node:
            case n.Primitive(Op.CLONE, (source,)):
                return source
            case n.Call() as call:
                return call
            case n.Field(n.Call(name, arguments), member):
                for _, setting in with_node(review.statements[name], n.Assign):
                    if isinstance(setting.target, n.Field) and setting.target.name == member:
                        return original(given(setting.value, review.functions[name], arguments))
        return node

    return rewrite(place, original)


def _may_change_objects(review: Review, statement: Statement) -> bool:
    def has_effects(name: str) -> bool:
        key = "has effects", review.functions[name].identity
        return remembered(key, lambda: any(map(_has_effect, review.statements[name])))

    called = (name for call in statement.find(n.Call) for name in review.spec.core.reachable(call.function))
    return _has_effect(statement) or any(map(has_effects, called))


def _has_effect(statement: Statement) -> bool:
    if isinstance(statement.node, n.Assign) and len(statement.node.places) > len(statement.bound):
        return True
    acting = (node for node in statement.nodes if isinstance(node, (n.Stuck, n.Intrinsic)))
    return any(getattr(node, "effect", None) is not n.Effect.ERROR for node in acting)


def _facts(review: Review, statement: Statement, fixed: set[str]) -> Iterator[tuple[n.Expr, str]]:
    """The tests in a step that always hold, and why."""
    for test in statement.nodes:
        match test:
            case n.Exists(n.Field(n.Variable(owner) as base, name, "member") as field) if owner in fixed:
                members = review.index.fields(base.type.name)
                if any(member.name == name and member.default is not None for member in members):
                    yield test, f"the IDL sees to it that {phrase(field.source)} always exists"
            case n.Allowed(_, names, low, high, (_, row, column)):
                is_any_rank = names is None and (low, high) == (0, None)
                if is_any_rank or (names and set(names) >= set(review.model.roles.data_types)):
                    yield test, f"the table sets no limit on the {column.removeprefix('allowed ')} of {row}"
