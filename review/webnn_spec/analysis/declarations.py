"""The IDL and the limits tables as flat lists of named lines, which can be compared one by one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from webnn_generator.syntax.document import Model
from webnn_generator.syntax.expressions import Column
from webnn_generator.syntax.idl import Type
from webnn_generator.syntax.idl_index import IdlIndex
from webnn_generator.syntax.printer.idl import print_definition, print_member
from webnn_generator.syntax.printer.tables import print_cell
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.tables import Cell
from webnn_generator.syntax.walk import find
from webnn_spec.rendering.steps import plain

_DEEPEST_MEMBER = 6

CellName = tuple[str, str, str]


@dataclass(frozen=True)
class Line:
    text: str
    span: Span = field(compare=False)


@dataclass(frozen=True)
class Declaration:
    """A piece of IDL, or a table cell with the operators that share it. None is absent."""

    name: str
    old: str | None
    new: str | None
    operators: tuple[str, ...] = ()


def idl_lines(index: IdlIndex) -> dict[str, Line]:
    """Each definition without its members, and each member as `Owner.member`."""
    lines = {name: Line(print_definition(typedef), typedef.span) for name, typedef in index.typedefs.items()}
    for name, enum in index.enums.items():
        lines |= {f"{name}.{value}": Line(f'"{value}"', enum.span) for value in enum.values}
    for name, container in (index.interfaces | index.dictionaries).items():
        lines[name] = Line(
            print_definition(replace(container, members=())).partition(" {")[0], container.span
        )
        overloads = defaultdict(list)
        for member in container.members:
            overloads[member.name].append(member)
        for member_name, members in overloads.items():
            lines[f"{name}.{member_name}"] = Line(
                " ".join(sorted(map(print_member, members))), members[0].span
            )
    return lines


def types_used(nodes: object, index: IdlIndex) -> set[str]:
    """The dictionaries, enums and typedefs that some IDL nodes use, directly or not."""
    names: set[str] = set()
    pending = [type_.name for type_ in find(nodes, Type)]
    while pending:
        name = pending.pop()
        definition = index.dictionaries.get(name) or index.typedefs.get(name) or index.enums.get(name)
        if definition and name not in names:
            names.add(name)
            pending += [getattr(definition, "parent", ""), *(type_.name for type_ in find(definition, Type))]
    return names


def member_paths(type_: Type, index: IdlIndex, depth: int = 0) -> Iterator[str]:
    """Such as `abs`, `abs.input` and `abs.input.dataTypes`, for a dictionary."""
    for member in index.fields(index.expand(type_).name) if depth < _DEEPEST_MEMBER else ():
        yield member.name
        yield from (f"{member.name}.{path}" for path in member_paths(member.type, index, depth + 1))


def cell_lines(model: Model) -> dict[CellName, Line]:
    """By operator, row and column."""
    return {
        (operator, row.name, entry.column): Line(_cell_text(entry.cell, entry.column), entry.span)
        for operator in model.index.operators
        if (table := model.table_for(operator))
        for row in table.rows
        for entry in row.entries
    }


@lru_cache(maxsize=256)
def _cell_text(cell: Cell, column: Column) -> str:
    return plain(print_cell(cell, column))


def changed_declarations(old: Model, new: Model) -> tuple[Declaration, ...]:
    old_idl, new_idl = idl_lines(old.index), idl_lines(new.index)
    idl = [Declaration(name, *_texts(old_idl.get(name), new_idl.get(name))) for name in old_idl | new_idl]
    old_cells, new_cells = cell_lines(old), cell_lines(new)
    sharing: dict[Declaration, list[str]] = defaultdict(list)
    for operator, row, column in old_cells | new_cells:
        texts = _texts(old_cells.get((operator, row, column)), new_cells.get((operator, row, column)))
        sharing[Declaration(f"{column} of {row}", *texts)].append(operator)
    cells = [replace(cell, operators=tuple(operators)) for cell, operators in sharing.items()]
    return tuple(declaration for declaration in idl + cells if declaration.old != declaration.new)


def outermost(paths: Iterable[str]) -> list[str]:
    listed = dict.fromkeys(paths)
    return [path for path in listed if path.rpartition(".")[0] not in listed]


def _texts(old: Line | None, new: Line | None) -> tuple[str | None, str | None]:
    return old.text if old else None, new.text if new else None
