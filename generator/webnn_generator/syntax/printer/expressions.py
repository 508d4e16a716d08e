"""Prints values and conditions."""

from collections.abc import Sequence
from typing import assert_never

from webnn_generator.host import HOLE, primitives
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.expressions import Expr, negate

# How tightly a phrase binds. A looser phrase in a tighter place gets brackets.
VALUE, OPERAND, SUM, PRODUCT, SIGNED, POSTFIX = range(6)

_BINDING = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "%": PRODUCT}
_COMPARISONS = {
    "==": "equal to", "<": "less than", "<=": "less than or equal to",
    ">": "greater than", ">=": "greater than or equal to",
}  # fmt: skip
_AGAIN = (
    "that the method steps which created {0} calculate "
    "when each of its [=operator/inputs=] has the shape given by {1}"
)
_FUNCTIONS = {
    "clone": (OPERAND, "a [=list/clone=] of {0}"),
    "sum": (OPERAND, "the sum of the [=list/items=] in {0}"),
    "product": (OPERAND, "the product of the [=list/items=] in {0}"),
    "number_of_elements": (SIGNED, "the number of elements in {0}"),
    "number_of_dimensions": (SIGNED, "the number of dimensions of {0}"),
    "indices": (OPERAND, "all indices for {0}"),
    "reversed": (VALUE, "the reversed sequence of {0}"),
    "drop_last": (VALUE, "a [=list/clone=] of {0} with the last {1} items [=list/removed=]"),
    "concatenated": (VALUE, "a [=/list=] of {{{{any}}}}s consisting of {0} [=list/extended=] by {1}"),
    "array_buffer": (VALUE, "the result of [=ArrayBuffer/creating=] an {{{{ArrayBuffer}}}} from {0} in {1}"),
    "sorted": (VALUE, "{0} sorted in ascending order"),
    "slice": (VALUE, "the [=list/slice=] of {0} from {1} to {2}"),
    "repeated": (VALUE, "a [=/list=] of {0} copies of {1}"),
    "negative": (SIGNED, "-{0}"),
    "shape_again": (VALUE, f"the shape {_AGAIN}"),
    "shapes_again": (VALUE, f"the shapes {_AGAIN}"),
}
_COLLECTIONS = {"list_of": "[=/list=]", "set_of": "[=/set=]", "queue_of": "[=queue=]"}
_POSSESSED = {"size": "[=list/size=]", "type_max": "maximum value", "type_min": "minimum value"}
_CONDITIONS = (
    x.Compare, x.In, x.Is, x.IsType, x.InRangeOf, x.Outcome, x.Not, x.Logical, x.Relation, x.Quantified,
)  # fmt: skip


def is_condition(node: Expr) -> bool:
    return isinstance(node, _CONDITIONS) or (
        isinstance(node, x.Host) and primitives()[node.primitive].role == "test"
    )


def print_expression(node: Expr, place: int = VALUE) -> str:
    if isinstance(node, x.Call) and node.arguments and place > VALUE:
        return _applied(print_term(node.term), node.arguments)
    binding, text = _phrase(node)
    return text if binding >= place else f"({text})"


def print_term(term: x.Term) -> str:
    return f"[={term.scope}/{term.text}=]" if term.scope else f"[={term.text}=]"


def print_link(name: str, owner: str = "") -> str:
    return "{{" + (f"{owner}/{name}" if owner else name) + "}}"


def print_series(items: Sequence[Expr], last_word: str = "and", place: int = OPERAND) -> str:
    *others, last = [print_expression(item, SUM if isinstance(item, x.Range) else place) for item in items]
    return f"{', '.join(others)} {last_word} {last}" if others else last


def _owner(base: Expr) -> str:
    return "its" if base == x.IT else f"{print_expression(base, POSTFIX)}'s"


def _in_realm(realm: Expr | None) -> str:
    return f" in {print_expression(realm, OPERAND)}" if realm else ""


def _phrase(node: Expr) -> tuple[int, str]:
    show = print_expression
    match node:
        case x.Variable(name):
            return POSTFIX, f"|{name}|"
        case x.Constant(word) | x.Pronoun(word):
            return POSTFIX, "[=this=]" if word == "this" else word
        case x.Number(number):
            return POSTFIX, repr(number).replace("e+", "e")
        case x.Text(value, enum):
            escaped = value.replace("&", "&amp;").replace("<", "&lt;")
            return POSTFIX, print_link(f'"{escaped}"', enum) if enum else f'"{escaped}"'
        case x.Member(base, owner, name, is_slot):
            link = print_link(f"[[{name}]]" if is_slot else name, owner)
            return POSTFIX, f"its {link}" if base == x.IT else f"{show(base, POSTFIX)}.{link}"
        case x.Index(base, index):
            return POSTFIX, f"{show(base, POSTFIX)}[{show(index, SUM)}]"
        case x.ListOf(items):
            return POSTFIX, f"« {', '.join(map(_listed, items))} »" if items else "« »"
        case x.Range(start, stop, inclusive):
            bound = "inclusive" if inclusive else "exclusive"
            return OPERAND, f"[=the range=] {show(start, SUM)} to {show(stop, SUM)}, {bound}"
        case x.Interval(low, high, includes_low, includes_high):
            opening, closing = "[" if includes_low else "(", "]" if includes_high else ")"
            return OPERAND, f"the range {opening}{show(low, SUM)}, {show(high, SUM)}{closing}"
        case x.Arithmetic("^", base, exponent):
            return SIGNED, f"{show(base, POSTFIX)}<sup>{show(exponent, SUM)}</sup>"
        case x.Arithmetic(operator, left, right):
            binding = _BINDING[operator]
            return binding, f"{show(left, binding)} {operator} {show(right, binding + 1)}"
        case x.Apply():
            return _function(node)
        case x.New(kind, realm):
            name = print_link(kind) if kind not in ("set", "map", "queue", "promise") else kind
            return VALUE, f"a new {name}{_in_realm(realm)}"
        case x.Error(name, is_dom_exception):
            return (
                VALUE,
                f'an "{print_link(name)}" {{{{DOMException}}}}'
                if is_dom_exception
                else f"a {print_link(name)}",
            )
        case x.Rejected(error, realm):
            return VALUE, f"[=a new promise=]{_in_realm(realm)} [=rejected=] with {show(error)}"
        case x.NewOperator(name, arguments):
            given = f", given {print_series(arguments)}" if arguments else ""
            return VALUE, f"an [=operator=] for the {show(name, OPERAND)} operation{given}"
        case x.Conditional(value, condition, otherwise):
            first, second = (
                show(branch, OPERAND if isinstance(branch, x.Conditional) else VALUE)
                for branch in (value, otherwise)
            )
            return VALUE, f"{first} if {show(condition)}, or {second} otherwise"
        case x.Guarded(value, condition):
            return OPERAND, f"{show(value, POSTFIX)} (if {show(condition)})"
        case x.Series(items):
            return VALUE, print_series(items)
        case x.Closure():
            return VALUE, "these steps"
        case x.Host():
            return OPERAND if primitives()[node.primitive].role == "operand" else VALUE, _host(node)
        case x.TableLink(table):
            return VALUE, f"(according to [this table](#{table}))"
        case x.Counterpart(collection):
            return OPERAND, f"the [=list/item=] at the same index in {show(collection, POSTFIX)}"
        case x.Select(variable, collection, test, value):
            each = f"for each {show(variable)} of {show(collection, POSTFIX)}"
            such = "" if test == x.TRUE else f" for which ({show(test)})"
            return VALUE, f"the list of {show(value, POSTFIX)} {each}{such}"
        case x.Property(base, term):
            return POSTFIX, f"{_owner(base)} {print_term(term)}"
        case x.Call(term, arguments):
            given = f" given {print_series(arguments)}" if arguments else ""
            return VALUE, f"the result of {print_term(term)}{given}"
        case x.Several(quantifier, items):
            place = SUM if isinstance(items[0], x.ItemsOf) else OPERAND
            return (
                OPERAND,
                f"{quantifier} of {print_series(items, 'or' if quantifier == 'any' else 'and', place)}",
            )
        case x.ItemsOf(quantifier, collection):
            return OPERAND, f"{quantifier} [=list/item=] in {show(collection, POSTFIX)}"
        case x.Limit(column, table, of_output):
            link = f" {show(x.TableLink(table))}" if table else ""
            owner = "the output tensor's" if of_output else "its"
            return OPERAND, f"{owner} [=/{column}=]{link}"
        case x.Invoke(algorithm, arguments):
            return POSTFIX, f"[={algorithm}=]({', '.join(map(show, arguments))})"
        case x.Part(base, name):
            return POSTFIX, f"{_owner(base)} {name}"
        case x.Item():
            return POSTFIX, "the item"
        case x.Allowed(_, row, column):
            return POSTFIX, f"the {column} of {row}"
        case x.Invalid(_, message, written):
            return _phrase(written) if written else (POSTFIX, f"({message})")
        case x.Logical(operator, conditions):
            parts = (f"({show(part)})" if _is_compound(part) else show(part) for part in conditions)
            return VALUE, f", {operator} ".join(parts)
        case x.Not(x.Logical("or", (first, *others))):
            return VALUE, f"neither {show(first)}, nor {show(x.join('or', others))}"
        case x.Not(inner):
            return VALUE, _test(inner, is_negated=True)
        case (
            x.Compare()
            | x.In()
            | x.Is()
            | x.IsType()
            | x.InRangeOf()
            | x.Outcome()
            | x.Relation()
            | x.Quantified()
        ):
            return VALUE, _test(node, is_negated=False)
        case _:
            assert_never(node)


def _is_compound(condition: Expr) -> bool:
    return isinstance(condition.condition if isinstance(condition, x.Not) else condition, x.Logical)


def _function(node: x.Apply) -> tuple[int, str]:
    match node:
        case x.Apply(function, (base,)) if function in _POSSESSED:
            return POSTFIX, f"{_owner(base)} {_POSSESSED[function]}"
        case x.Apply("named_dimensions", (x.Text(first), x.Text(second), operand)):
            return (
                VALUE,
                f"the {first} and {second} dimensions of the shape of {print_expression(operand, POSTFIX)}",
            )
        case x.Apply(function, (items,)) if function in _COLLECTIONS:
            content = "the items in " * (not x.is_plural(items)) + print_expression(items, POSTFIX)
            return VALUE, f"a new {_COLLECTIONS[function]} containing {content}"
        case x.Apply("map_of" | "with_members", parts):
            name = f"{print_link(parts[0].type)} " if len(parts) % 2 and isinstance(parts[0], x.New) else ""
            entries = [_listed(part) for part in parts[len(parts) % 2 :]]
            pairs = map(" → ".join, zip(entries[::2], entries[1::2], strict=True))
            return POSTFIX, f"{name}«[ {', '.join(pairs)} ]»"
        case x.Apply("min" | "max" as function, (items,)):
            return OPERAND, f"the {function}imum of the [=list/items=] in {print_expression(items, POSTFIX)}"
        case x.Apply(function, arguments) if function in _FUNCTIONS:
            binding, form = _FUNCTIONS[function]
            return binding, form.format(*(print_expression(item, POSTFIX) for item in arguments))
    return POSTFIX, _applied(node.function, node.arguments)


def _listed(item: Expr) -> str:
    return print_expression(item, SUM if isinstance(item, x.Several | x.ItemsOf) else OPERAND)


def _applied(function: str, arguments: Sequence[Expr]) -> str:
    return f"{function}({', '.join(map(_listed, arguments))})"


def _host(node: x.Host) -> str:
    parts = HOLE.split(primitives()[node.primitive].phrases[node.wording])
    for position, argument in zip(range(1, len(parts), 2), node.arguments, strict=True):
        match parts[position], argument:
            case "values", x.ListOf(items):
                parts[position] = print_series(items)
            case hole, x.Text(value) if hole != "value":
                forms = {"term": f"[={value}=]", "name": print_link(value), "citation": f"[[{value}]]"}
                parts[position] = forms.get(hole, value)
            case hole, _:
                parts[position] = print_expression(argument, VALUE if hole == "table" else OPERAND)
    return "".join(parts)


def _test(node: Expr, is_negated: bool) -> str:
    def show(part: Expr) -> str:
        return print_expression(part, OPERAND)

    is_ = "is not" if is_negated else "is"
    match node:
        case x.Compare("!=", left, right):
            return _test(negate(node), not is_negated)
        case x.Compare("==", x.Call() | x.Pronoun("that") as call, x.Constant(word)):
            verb = "does not return" if is_negated else "returns"
            return f"{print_expression(call).removeprefix('the result of ')} {verb} {word}"
        case x.Compare(operator, left, right):
            relation = (
                "" if operator == "==" and isinstance(right, x.Constant) else f"{_COMPARISONS[operator]} "
            )
            return f"{show(left)} {is_} {relation}{show(right)}"
        case x.In(item, collection):
            among = "one of" if isinstance(collection, x.Limit) else "in"
            return f"{show(item)} {is_} {among} {show(collection)}"
        case x.Is(subject, "existing"):
            return f"{show(subject)} {'does not [=map/exist=]' if is_negated else '[=map/exists=]'}"
        case x.Is(subject, "duplicated"):
            return f"{show(subject)} {'does not contain' if is_negated else 'contains'} duplicate values"
        case x.Is(subject, quality):
            return f"{show(subject)} {is_} {quality}"
        case x.IsType(subject, "sequence", item_type):
            return f"{show(subject)} {is_} a [=sequence=]" + (
                f"&lt;{print_link(item_type)}&gt;" if item_type else ""
            )
        case x.IsType(subject, name):
            if name.endswith((" type", " of two")):
                return f"{show(subject)} {is_} {'an' if name[0] in 'iu8' else 'a'} {name}"
            return f"{show(subject)} {is_} an {name if name == 'integer' else print_link(name)}"
        case x.InRangeOf(subject, name):
            return f"{show(subject)} {is_} in the range of {print_link(name)}"
        case x.Relation(subject, term, target, True):
            words = [
                show(subject),
                "does not" if is_negated else "",
                print_term(term),
                show(target) if target else "",
            ]
            return " ".join(filter(None, words))
        case x.Relation(subject, term, target):
            return f"{show(subject)} {is_} {print_term(term)}" + (f" to {show(target)}" if target else "")
        case x.Outcome(kind) if not is_negated:
            return {"fails": "that fails", "throws": "that throws an error", "aborted": "aborted"}[kind]
        case x.Quantified(quantifier, collection, test) if not is_negated:
            return f"for {quantifier} item in {show(collection)}, {print_expression(test)}"
    return f"not ({print_expression(node)})"
