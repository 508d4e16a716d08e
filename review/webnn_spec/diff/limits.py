"""Compares what the tables show a caller: the result of opSupportLimits(), and what it must at least hold."""

from collections.abc import Iterator, Sequence
from itertools import chain

from webnn_runtime.limits import MAX_RANK
from webnn_spec.analysis.declarations import Line, cell_lines
from webnn_spec.diff.outcomes import kind_of_difference
from webnn_spec.diff.report import Cause, Difference
from webnn_spec.diff.sides import Side
from webnn_spec.engine.programs import CONTEXT, Program, Statement
from webnn_spec.engine.runner import Runner
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.search.explorer import HASTY, Search
from webnn_spec.search.mutators import other_ranks

_METHOD = "opSupportLimits"
_ONLY_REQUIRED = "the context supports only what is required, as with --limits required"
_REPORTED = f"{_METHOD}() now gives other limits for {{}}"
_HIGHEST_RANK = min(9, MAX_RANK)

Sides = tuple[Side, Side]


def differences_of_limits(sides: Sides, only: Sequence[str] = ()) -> list[Difference]:
    """One for each set of edited cells, of the operators that both sides have."""
    old, new = (side.spec.resolved for side in sides)
    if (cell_lines(old), old.roles.data_types) == (cell_lines(new), new.roles.data_types):
        return []
    shared = [name for name in new.index.operators if name in old.index.operators]
    wanted = [name for name in shared if not only or {name, _METHOD} & {*only}]
    found: dict[tuple[Cause, ...], Difference] = {}
    for difference in chain(_of_allowed(sides, wanted), _of_required(sides, wanted)):
        found.setdefault(difference.causes, difference)
    return list(found.values())


def _of_allowed(sides: Sides, operators: list[str]) -> Iterator[Difference]:
    runners = [Runner(side.reference.module) for side in sides]
    for operator in operators:
        before, after = (runner.api.allowed_limits.get(operator, {}) for runner in runners)
        for row in [row for row in after if row in before and before[row] != after[row]][:1]:
            statements = [
                Statement(_METHOD, (), ["limits"], CONTEXT),
                Statement(operator, (), ["operator"], "limits", "get"),
                Statement(row, (), ["result"], "operator", "get"),
            ]
            case = Program(statements).case(_METHOD)
            old, new = (runner.observe(case) for runner in runners)
            operation, text = (
                f"{runners[1].roles.context}.{_METHOD}",
                f"{CONTEXT}.{_METHOD}().{operator}.{row}",
            )
            if old != new:
                causes = _causes(sides, operator, "allowed")
                shown = text, as_javascript(case), case, old, new, causes
                yield Difference(operation, "result", *shown, topic=_REPORTED, about=operator)


def _of_required(sides: Sides, operators: list[str]) -> Iterator[Difference]:
    """A call that both texts allow, and that only one of them makes every implementation support."""
    before, after = (side.reference.api.required_limits for side in sides)
    edited = [
        name for name in operators if before.get(name) != after.get(name) and _causes(sides, name, "required")
    ]
    references = [side.reference.recompiled(side.spec, edited) for side in sides if edited]
    for operator in edited:
        searches = [Search(reference, operator) for reference in references]
        if not (plain := searches[1].plainest()):
            continue
        for typed in searches[1].with_each_type(plain):
            searches[1].try_each(other_ranks(typed.call, _HIGHEST_RANK), HASTY, effort=1 / 4)
        runners = [Runner(reference.module, "required") for reference in references]
        for trial in sorted(searches[1].found.accepted, key=lambda trial: trial.call.size):
            is_required = {search.domain.is_required(trial.call, trial.outputs) for search in searches}
            if len(is_required) == 2 and searches[0].attempt(trial.call).is_accepted:
                old, new = (runner.run(case := trial.case()) for runner in runners)
                if kind := kind_of_difference(old, new):
                    shown = call_text(case), as_javascript(case), case, old.as_json(), new.as_json()
                    why = _causes(sides, operator, "required"), (_ONLY_REQUIRED,)
                    name, topic = (
                        f"{runners[1].roles.builder}.{operator}",
                        _required_topic(sides, operator, kind),
                    )
                    yield Difference(name, kind, *shown, *why, topic=topic, about=operator)
                    break


def _required_topic(sides: Sides, operator: str, kind: str) -> str:
    cells = cell_lines(sides[0].spec.resolved)
    if not any(name == operator and column.startswith("required") for name, _, column in cells):
        return "what every implementation must support is now stated for {}"
    demand = "need no longer" if kind == "rejected" else "must now"
    return f"an implementation {demand} support a call of {{}}"


def _causes(sides: Sides, operator: str, column: str) -> tuple[Cause, ...]:
    """The operator's edited cells in the "allowed" or the "required" columns, or else the data types."""
    cells = [cell_lines(side.spec.resolved) for side in sides]
    causes = [
        side.line_cause(f"{cell[2]} of {cell[1]}", line)
        for side, own, other in zip(sides, cells, cells[::-1], strict=True)
        for cell, line in own.items()
        if cell[0] == operator and cell[2].startswith(column) and line != other.get(cell)
    ]
    if causes or column == "required":
        return tuple(causes)
    enums = (
        (side, side.spec.resolved.index.enums[side.spec.resolved.roles.data_type_enum]) for side in sides
    )
    return tuple(side.line_cause(enum.name, Line(", ".join(enum.values), enum.span)) for side, enum in enums)
