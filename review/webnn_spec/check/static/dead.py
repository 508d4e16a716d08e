"""Steps that can never take effect, by what the steps before them have established."""

from collections.abc import Iterator
from dataclasses import dataclass

from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.walk import find
from webnn_spec.check.finding import Finding
from webnn_spec.check.static.formulas import ITEM, Formulas
from webnn_spec.check.static.logic import Term, conjuncts, is_impossible, negation, substituted, subterms
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.surface import Block, Statement, statements_of, with_action
from webnn_spec.rendering.steps import phrase

_MOST_FACTS = 48


@dataclass(frozen=True)
class _Fact:
    formula: Term
    source: Statement


def dead_branches(review: Review) -> Iterator[Finding]:
    implications = _slot_implications(review)
    for algorithm, _ in review.algorithms():
        statements = statements_of(algorithm)
        prover = _Prover(review, statements, implications)
        dead: set[Block] = set()
        for block in dict.fromkeys(block for statement in statements for block in statement.blocks):
            if block.condition and dead.isdisjoint(block.head.blocks) and (why := prover.refute(block)):
                dead.add(block)
                first = next(statement for statement in statements if block in statement.blocks)
                place = block.head if block.kind == "if" else first
                yield review.at(place.location, "dead-step", f"this step can never take effect: {why}")


def _slot_implications(review: Review) -> dict[str, x.Expr]:
    """The collection that an object is always put in when it is given a slot."""
    homes: dict[str, set[x.Expr | None]] = {}
    for statements in map(statements_of, review.model.algorithms):
        for statement, assignment in with_action(statements, a.Assign):
            if isinstance(slot := assignment.target, x.Member) and slot.is_slot:
                others = (other for other in statements if other.blocks == statement.blocks)
                home = next(filter(None, (_collection_given(slot.base, o.action) for o in others)), None)
                homes.setdefault(slot.name, set()).add(home)
    return {name: home for name, found in homes.items() if len(found) == 1 and (home := found.pop())}


def _collection_given(item: x.Expr, action: a.Action) -> x.Expr | None:
    match action:
        case a.Change("append", collection, added) | a.Assign(x.Index(collection, added)) if added == item:
            return None if any(find(collection, x.Variable)) else collection
    return None


class _Prover:
    def __init__(self, review: Review, statements: list[Statement], implications: dict[str, x.Expr]) -> None:
        self._formulas = Formulas(review, statements)
        self._exits = [statement for statement in statements if statement.is_exit]
        self._implications = implications
        self._entries: dict[Block, Term] = {}

    def refute(self, block: Block) -> str | None:
        """Why the block is never entered, if that can be shown."""
        goal = self._entry(block)
        if is_impossible(goal):
            return self._why_by_itself(block)
        facts = self._with_instances(list(self._facts(block.head))[-_MOST_FACTS:], goal)
        implied = list(self._implied(block.head))

        def follows_from(start: int) -> bool:
            return is_impossible(goal, [*implied, *(fact.formula for fact in facts[start:])])

        if not follows_from(0):
            return None
        needed = next(start for start in reversed(range(len(facts) + 1)) if follows_from(start))
        return f"step {facts[needed].source.step.number} has already ruled it out" if facts[needed:] else None

    def _why_by_itself(self, block: Block) -> str:
        for test in block.head.find(x.Is):
            if self._formulas.is_always_present(test.subject):
                return f"the IDL sees to it that {phrase(test.subject)} always exists"
        if limits := block.head.find(x.Allowed):
            kind = limits[0].column.removeprefix("allowed ")
            return f"the table sets no limit on the {kind} of {limits[0].row}"
        return "its condition cannot hold"

    def _entry(self, block: Block) -> Term:
        if block not in self._entries:
            assert block.condition
            self._entries[block] = self._formulas.formula(block.condition)
        return self._entries[block]

    def _facts(self, statement: Statement) -> Iterator[_Fact]:
        """The branches that it is in were taken, and the exits before it were not."""
        deferred = [block.head.position for block in statement.blocks if block.kind == "deferred"]

        def still_holds(block: Block) -> bool:
            return (
                block.condition is not None
                and block.head.position > max(deferred, default=-1)
                and self._formulas.is_unchanged(block.condition, block.head, statement)
            )

        exits = [other for other in self._exits if other.position < statement.position][-_MOST_FACTS:]
        for other in exits:
            if (path := other.blocks_beyond(statement)) and all(map(still_holds, path)):
                yield _Fact(negation(Term("and", tuple(map(self._entry, path)))), other)
        yield from (_Fact(self._entry(block), block.head) for block in statement.blocks if still_holds(block))

    def _with_instances(self, facts: list[_Fact], goal: Term) -> list[_Fact]:
        """What is true of no item of a list is not true of the item that the goal is about."""
        items = [term for term in subterms(goal) if term.head == "Index"]
        result = []
        for fact in facts:
            result.append(fact)
            for denied in map(negation, conjuncts([fact.formula])):
                for item in items if denied.head == "any" else ():
                    collection, test = denied.parts
                    if item.parts[0] == collection:
                        result.append(_Fact(negation(substituted(test, {ITEM: item})), fact.source))
        return result

    def _implied(self, statement: Statement) -> Iterator[Term]:
        for test in statement.find(x.Is):
            if (
                isinstance(slot := test.subject, x.Member)
                and slot.is_slot
                and slot.name in self._implications
            ):
                is_at_home = x.In(slot.base, self._implications[slot.name])
                yield self._formulas.formula(x.Logical("or", (x.Not(test), is_at_home)))
