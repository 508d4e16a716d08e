"""Which of the values that an operator records is which argument of its kernel.

The rule is under "What an operator records" in the manual's page on the grammar.
"""

from typing import NamedTuple

from webnn_generator.core import nodes as n
from webnn_generator.core.types import Kind
from webnn_generator.syntax.idl import Operation
from webnn_generator.syntax.idl_index import OPERAND, IdlIndex


class Input(NamedTuple):
    """The operator's input at this position or, `with_rest`, the list of those from there on."""

    position: int
    with_rest: bool = False


class Binding(NamedTuple):
    """A string is the label of a recorded value. None is what the steps do not record.

    `arguments` are those of the IDL, in order, without the dictionary of options.
    """

    arguments: tuple[str | Input | None, ...]
    options: str | None


def binding_of(making: n.Intrinsic, operation: Operation, index: IdlIndex) -> Binding:
    wanted = list(operation.arguments)
    if wanted and index.expand(wanted[-1].type).name in index.dictionaries:
        wanted.pop()
    types = (value.type.without(Kind.ABSENT) for value in making.arguments[1:])
    given = dict(zip(making.labels, types, strict=True))
    by_name = {label.lower(): label for label in given}
    named = {one.name: by_name[one.name.lower()] for one in wanted if one.name.lower() in by_name}
    others = [label for label in given if label not in (*named.values(), "label")]
    dictionaries = [label for label in others if given[label].kind is Kind.RECORD]
    operands = [label for label in others if Kind.REFERENCE in (given[label].kind, given[label].item.kind)]
    spare = [label for label in others if label not in dictionaries + operands and given[label].alternatives]
    unnamed = [one.name for one in wanted if one.name not in named and not index.holds_operands(one.type)]
    if len(unnamed) == len(spare):
        named |= zip(unnamed, spare, strict=True)
    arguments: list[str | Input | None] = []
    position = 0
    for argument in wanted:
        is_operand = index.expand(argument.type).name == OPERAND
        as_input = Input(position, not is_operand) if index.holds_operands(argument.type) else None
        arguments.append(named.get(argument.name, as_input))
        position += is_operand
    return Binding(tuple(arguments), dictionaries[-1] if dictionaries else None)
