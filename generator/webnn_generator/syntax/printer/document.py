"""Prints a section of a model, or all of it."""

from webnn_generator.syntax.document import Model, Slot
from webnn_generator.syntax.printer.expressions import print_expression, print_link
from webnn_generator.syntax.printer.idl import print_idl_block
from webnn_generator.syntax.printer.steps import print_algorithm
from webnn_generator.syntax.printer.tables import print_limits_table, print_pair_table


def print_document(model: Model) -> str:
    """Everything but the JavaScript."""
    titles = {"": ""} | {section.id: section.title for section in model.sections}
    parts = [_slot(slot) for slot in model.slots]
    for section, title in titles.items():
        if body := print_section(model, section):
            parts += [f"## {title} ## {{#{section}}}" * bool(section), body]
    return "\n\n".join(filter(None, parts)) + "\n"


def print_section(model: Model, section: str) -> str:
    """The IDL, tables and algorithms under one heading. By itself it is a proposal."""
    parts = [print_idl_block(block) for block in model.idl if block.section == section]
    parts += [print_limits_table(table) for table in model.tables if table.section == section]
    parts += [print_pair_table(table) for table in model.pair_tables if table.section == section]
    parts += [print_algorithm(algorithm) for algorithm in model.algorithms if algorithm.section == section]
    return "\n\n".join(parts)


def _slot(slot: Slot) -> str:
    description = ""
    if slot.type:
        name = f"[={slot.type.name}=]" if slot.type.name[0].islower() else print_link(slot.type.name)
        description = " ".join([" of type", name, *(print_link(item.name) for item in slot.type.parameters)])
    if slot.initial:
        description += f"\n    :: It is initially {print_expression(slot.initial)}."
    return f'<dl dfn-for="{slot.interface}">\n    : <dfn>\\[[{slot.name}]]</dfn>{description}\n</dl>'
