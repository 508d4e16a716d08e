"""Steps and table cells as the places of findings."""

from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.span import NOWHERE
from webnn_runtime.errors import Place
from webnn_spec.check.finding import Location


def location_of(model: Model, place: Place) -> Location:
    node = step_at(model, place) or model.by_name.get(place.algorithm)
    return Location(node.span if node else NOWHERE, place.algorithm, place.step or None)


def cell_of(model: Model, operator: str, row: str, column: str) -> Location:
    """An item of a sequence, such as `inputs0`, has the sequence's row."""
    table = model.table_for(operator)
    found = table and (table.row(row) or table.row(row.rstrip("0123456789")))
    spans = [entry.span for entry in found.entries if entry.column == column] if found else []
    return Location(spans[0] if spans else model.index.operators[operator].span)


def step_at(model: Model, place: Place) -> a.Step | None:
    algorithm = model.by_name.get(place.algorithm)
    return algorithm.step(place.step) if algorithm else None


def is_check(step: a.Step) -> bool:
    """Whether a step does nothing but throw if its condition holds."""
    actions = step.clause
    while len(actions) == 1 and isinstance(actions[0], a.Otherwise):
        actions = actions[0].body
    match actions:
        case [a.If(_, [a.Throw() | a.Return(x.Rejected() | x.FAILURE)]) | a.Unparsed(is_check=True)]:
            return True
    return False


def is_definition(algorithm: Algorithm) -> bool:
    """One sentence that names a value, such as an operand's rank."""
    return algorithm.kind != "method" and len(algorithm.steps) == 1 and not algorithm.steps[0].substeps
