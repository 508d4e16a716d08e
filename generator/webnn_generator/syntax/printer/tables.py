"""Prints tables."""

import html
import re
from typing import assert_never

from webnn_generator.syntax import tables as t
from webnn_generator.syntax.expressions import Column, Expr
from webnn_generator.syntax.idl_index import BUILDER, DATA_TYPE
from webnn_generator.syntax.printer.expressions import OPERAND, print_expression, print_link


def print_limits_table(table: t.LimitsTable) -> str:
    operators = "/".join(print_link(f"{operator}()", BUILDER) for operator in table.operators)
    columns = [entry.column for entry in table.rows[0].entries] if table.rows else []
    lines = [
        f'<table id="{html.escape(table.id)}" class=data>',
        f"  <caption>Tensor limits for {operators}</caption>",
    ]
    lines += [
        "  <tr>",
        "    <th>operand</th>",
        *(f"    <th>[=/{column}=]</th>" for column in columns),
        "  </tr>",
    ]
    for row in table.rows:
        cells = [_row_name(row), *(print_cell(entry.cell, entry.column) for entry in row.entries)]
        lines += ["  <tr>", *(f"    <td>{cell}</td>" for cell in cells), "  </tr>"]
    return "\n".join([*lines, "</table>"])


def print_pair_table(table: t.PairTable) -> str:
    rows = (
        f"  <tr><td>{print_link(left)}</td><td>{print_link(right)}</td></tr>" for left, right in table.pairs
    )
    return "\n".join(["<table class=data>", *rows, "</table>"])


def print_cell(cell: t.Cell, column: Column) -> str:
    match cell:
        case t.AnyType():
            return "[=/any data type|any=]"
        case t.DataTypes(names):
            return ", ".join(print_link(f'"{html.escape(name)}"', DATA_TYPE) for name in names)
        case t.TypesOrSameAs(names, row):
            return f"{print_cell(t.DataTypes(names), column)} or {print_cell(t.SameAs(row), column)}"
        case t.Ranks(low, None):
            return f"{f'{low} to ' * bool(low)}[=/any rank|N=]"
        case t.Ranks(low, high):
            return f"{low}" if low == high else f"{low} to {high}"
        case t.SameAs(row):
            return f"[=/same {'rank' if 'ranks' in column else 'type'} as|same as=] {print_link(row)}"
        case t.RankFormula(low, high):
            return _formula(low) if low == high else f"{_formula(low)} to {_formula(high)}"
        case t.LeftToSteps():
            return "specified as part of operation steps"
        case t.UnparsedCell(digest):
            return f"(unparsed x{digest})"
        case _:
            assert_never(cell)


def _formula(formula: Expr) -> str:
    return re.sub(r"\|(\w+)\|", r"{{\1}}", print_expression(formula, OPERAND))


def _row_name(row: t.Row) -> str:
    if not row.is_output:
        return print_link(row.name, row.owner)
    name = re.sub(r"(\d+)$", r"s[\1]", row.name)
    return f"*{name}*" + (f" if {print_link(row.only_if)} is true" if row.only_if else "")
