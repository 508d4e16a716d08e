"""Builds a node for each rule of `conditions.lark`."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

from webnn_generator.parse.predicates import Predicate, Predicates, spreads_in
from webnn_generator.parse.readings import NoReading, TwoReadings
from webnn_generator.parse.tokens import Token
from webnn_generator.parse.values import denial_of, term_of
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.expressions import Expr, join, negate

Connective = Literal["and", "or"]
Group = tuple[Expr, ...]


@dataclass(frozen=True)
class _Joint:
    connective: Connective
    has_comma: bool


class Conditions(Predicates):
    def condition(self, *parts: Any) -> Expr:
        groups: list[list[Expr]] = [[parts[0]]]
        tight: list[set[Connective]] = [set()]
        loose: list[Connective] = []
        for joint, test in zip(parts[1::2], parts[2::2], strict=True):
            if joint.has_comma:
                groups.append([test])
                tight.append(set())
                loose.append(joint.connective)
            else:
                groups[-1].append(test)
                tight[-1].add(joint.connective)
        if any(len(connectives) > 1 for connectives in tight) or sum(a != b for a, b in pairwise(loose)) > 1:
            raise TwoReadings('"and" and "or" are mixed with nothing to group them; add a comma or brackets')
        clauses = [join(min(used, default="and"), group) for used, group in zip(tight, groups, strict=True)]
        # "A, and if B, or if C" reads as "A and (B or C)": each comma opens the rest of the sentence.
        result = clauses.pop()
        while clauses:
            result = join(loose.pop(), [clauses.pop(), result])
        return result

    def joint(self, *tokens: Token) -> _Joint:
        words = [token.value for token in tokens]
        return _Joint("or" if "or" in words else "and", has_comma="," in words)

    def listed_tests(self, *parts: Any) -> Expr:
        *tests, joint, last = parts
        return join(joint.connective, [*tests, last])

    def not_(self, condition: Expr) -> Expr:
        return denial_of(condition)

    def neither(self, first: Expr, second: Expr) -> Expr:
        return x.Not(join("or", [first, second]))

    def test(self, subject: Expr, predicate: Predicate | None = None) -> Expr:
        return predicate.of(subject) if predicate else subject

    def shared_subject(self, subject: Expr, *parts: Any) -> Expr:
        predicates: tuple[Predicate, ...] = parts[::2]
        connective, *others = {joint.connective for joint in parts[1::2]}
        if others:
            raise TwoReadings('"and" and "or" are mixed with nothing to group them; repeat the subject')
        if any(first.is_negated and second.is_elided for first, second in pairwise(predicates)):
            raise TwoReadings('"not" may or may not reach the second comparison; repeat "is"')
        # "Any item is A and B" is not "any item is A, and any item is B".
        if any((spread.quantifier == "any") != (connective == "or") for spread in spreads_in(subject)):
            raise NoReading(f'two tests joined by "{connective}" cannot share this subject; use a loop')
        return join(connective, [predicate.of(subject) for predicate in predicates])

    def chained(self, left: Expr, first: str, middle: Expr, second: str, right: Expr) -> Expr:
        return join("and", [self.symbolic(first, middle).of(left), self.symbolic(second, right).of(middle)])

    def not_all(self, collection: Expr, predicate: Predicate) -> Expr:
        return denial_of(predicate.of(x.ItemsOf("each", collection)))

    def no_item(self, collection: Expr, predicate: Predicate) -> Expr:
        return denial_of(predicate.of(x.ItemsOf("any", collection)))

    def are_distinct(self, collection: Expr, negation: object) -> Expr:
        return Predicate(self.duplicates(), is_negated=not negation).of(collection)

    def there_are_duplicates(self, collection: Expr) -> Expr:
        return x.Is(collection, "duplicated")

    def plural_test(self, collection: Expr, predicate: Predicate) -> Expr:
        if predicate.is_about_items:
            return predicate.of(collection)
        # "Its items are not smaller" denies that all of them are.
        return predicate.of(x.ItemsOf("any" if predicate.is_negated else "each", collection))

    def all_test(self, collection: Expr, predicate: Predicate) -> Expr:
        if predicate.is_negated:
            raise TwoReadings('"all ... are not" may deny one or all; write "not all", or "no item"')
        return self.plural_test(collection, predicate)

    def but_not(self, subject: Expr, predicate: Predicate, joint: _Joint, other: Expr) -> Expr:
        if predicate.is_negated:
            raise NoReading('"is not" repeats a test that has no "not" of its own')
        return join(joint.connective, [predicate.of(subject), denial_of(predicate.of(other))])

    def all_exist(self, group: Group) -> Expr:
        return self.all_of_group(group, None, self.exists())

    def none_exist(self, group: Group) -> Expr:
        return self.both_are_not(group, self.exists())

    def both_with_same(self, first: Expr, second: Expr, names: tuple[str, ...], member: Token) -> Expr:
        same = x.Compare("==", self.member(first, member), self.member(second, member))
        return join("and", [x.IsType(first, *names), x.IsType(second, *names), same])

    def all_of_group(self, group: Group, negation: object, complement: Expr) -> Expr:
        return self.is_(negation, complement).of(x.Several("any" if negation else "each", group))

    def group_compares(self, group: Group, operator: str | None, right: Expr) -> Expr:
        return self.symbolic(operator or "==", right).of(x.Several("each", group))

    def group_is_not(self, group: Group, number: Expr) -> Expr:
        # "Are not 0" is a way to say "are non-zero". "Are not 2" is as often said for "are not both 2".
        if number != x.Number(0):
            raise TwoReadings('"are not" may deny one or all; write "are not both" or "neither"')
        return self.both_are_not(group, self.equals(number))

    def both_are_not(self, group: Group, complement: Expr) -> Expr:
        return self.is_(True, complement).of(x.Several("each", group))

    def each_of_two(self, first: Expr, second: Expr, predicate: Predicate) -> Expr:
        self._refuse_shared((first, second))
        return predicate.of(x.Several("each", (first, second)))

    def none_of(self, *parts: Any) -> Expr:
        *subjects, predicate = parts
        self._refuse_shared(subjects)
        return denial_of(predicate.of(x.Several("any", tuple(subjects))))

    def group(self, *members: Expr) -> Group:
        if self._is_open_plural(members[0]):
            return tuple(self._each_with_plural(members))
        self._refuse_shared(members)
        return members

    def end_pair(self, end: int, items: Expr) -> Group:
        if end not in (0, -1):
            raise NoReading("only the first or the last two items make a pair")
        return self.end_item(end, items), self.end_item(-2 if end else 1, items)

    def end_of_each(self, end: int, *lists: Expr) -> Group:
        return tuple(self.end_item(end, items) for items in lists)

    def end_dimensions(self, end: int, *wholes: Expr) -> Group:
        return self.end_of_each(end, *map(self.dimensions_of, wholes))

    def folded(self, function: str, items: Expr, predicate: Predicate) -> Expr:
        return predicate.of(self.fold_of(function, items))

    def differ_in(self, group: Group, term: Token) -> Expr:
        return self.have_alike(group, self.differ(), term)

    def group_of_sizes(self, *lists: Expr) -> Group:
        return tuple(map(self.size, lists))

    def group_of_properties(self, term: Token, *owners: Expr) -> Group:
        return tuple(self.property_of(term, owner) for owner in owners)

    def likeness(self, negation: object, term: Token | None = None) -> tuple[bool, Token | None]:
        return bool(negation), term

    def differ(self) -> tuple[bool, Token | None]:
        return True, None

    def related(self, group: Group, likeness: tuple[bool, Token | None]) -> Expr:
        (first, *others), (is_negated, term) = group, likeness
        if term and len(others) > 1:
            raise NoReading(f"{term.written!r} relates two things at a time")
        tests = [
            x.Relation(first, term_of(term), o) if term else self.symbolic("==", o).of(first) for o in others
        ]
        return join("or", list(map(negate, tests))) if is_negated else join("and", list(tests))

    def having(self, *tokens: Token) -> tuple[bool, Token | None]:
        return any(token.value in ("not", "different", "differ") for token in tokens), None

    sameness = having

    def have_alike(self, group: Group, having: tuple[bool, Token | None], term: Token) -> Expr:
        return self.related(self.group_of_properties(term, *group), having)

    def have_alike_sizes(self, group: Group, having: tuple[bool, Token | None]) -> Expr:
        return self.related(self.group_of_sizes(*group), having)

    def any_have(self, collection: Expr, name: Token, operator: str, value: Expr) -> Expr:
        return self.symbolic(operator, value).of(self.member(x.ItemsOf("any", collection), name))

    def this_returns(self, value: Expr) -> Expr:
        return self.returns(self.that(), value)

    def returns(self, result: Expr, value: Expr) -> Expr:
        return x.Compare("==", result, value)

    def does_not_return(self, result: Expr, value: Expr) -> Expr:
        return x.Compare("!=", result, value)

    def fails(self) -> Expr:
        return x.Outcome("fails")

    def throws(self) -> Expr:
        return x.Outcome("throws")

    def aborted(self) -> Expr:
        return x.Outcome("aborted")

    def that(self) -> Expr:
        return x.Pronoun("that")

    def shared_property(self, first: Expr, second: Expr, term: Token) -> Expr:
        return x.Property(x.Several("any", (first, second)), term_of(term))

    def any_subject(self, *items: Expr) -> Expr:
        # In "the size of options.a or options.b", the two members are plainly of one sort.
        if isinstance(first := items[0], x.Apply) and first.function == "size" and id(first) in self._open:
            lists = (*first.arguments, *items[1:])
            if all(
                isinstance(one, x.Member) and one.base == getattr(lists[0], "base", None) for one in lists
            ):
                return self.size(x.Several("any", lists))
        self._refuse_shared(items)
        return x.Several("any", items)

    def any_of(self, *items: Expr) -> Expr:
        self._refuse_shared_of(items)
        return x.Several("any", items)

    def each_of(self, *items: Expr) -> Expr:
        self._refuse_shared_of(items)
        return x.Several("each", items)

    def any_item(self, *collections: Expr) -> Expr:
        spreads = tuple(x.ItemsOf("any", collection) for collection in collections)
        return spreads[0] if len(spreads) == 1 else x.Several("any", spreads)

    def each_item(self, collection: Expr) -> Expr:
        return x.ItemsOf("each", collection)
