"""Variables that have no value where they are read, no use, or two declarations."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from webnn_generator.core.resolve.model import THIS_PARAMETER
from webnn_generator.core.resolve.variables import bound_by
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.idl_index import BUILDER
from webnn_spec.check.finding import Finding
from webnn_spec.check.static.review import Review, has_gaps, heading_of
from webnn_spec.check.static.statements import Statement, with_action


def undefined(review: Review) -> Iterator[Finding]:
    """All such names of an algorithm are one finding, since one slip usually causes them."""
    for algorithm, statements in review.algorithms():
        parameters = {parameter.name for parameter in algorithm.parameters}
        bindings = _bindings(statements)
        missing = [
            (name, statement)
            for statement in statements
            for name in _reads(statement)
            if name not in parameters
            if not any(b.can_precede(statement) or _tests_own(b, statement) for b in bindings[name])
        ]
        if missing:
            names = list(dict.fromkeys(name for name, _ in missing))
            verb = "is read, but has" if len(names) == 1 else "are read, but have"
            message = f"{', '.join(names)} {verb} no value{_hint(review, algorithm, names)}"
            yield review.at(missing[0][1], "undefined-name", message, related=(s for _, s in missing))


def without_this(review: Review) -> Iterator[Finding]:
    """A helper of the builder shares the this of its method. Any other has only its parameters."""
    for algorithm, statements in review.algorithms():
        users = [statement for statement in statements if x.THIS in statement.find(x.Constant)]
        own = [p.name for p in algorithm.parameters if p.type in review.index.interfaces]
        is_free = algorithm.kind == "helper" and algorithm.scope != BUILDER
        if is_free and own and (written := [user for user in users if _says_this(review, user)]):
            message = f'"this" has no value outside the steps of a method; the algorithm is given {own[0]}'
            yield review.at(written[0], "undefined-name", message, related=written)


def unused(review: Review) -> Iterator[Finding]:
    for algorithm, statements in review.algorithms():
        if has_gaps(statements):
            continue
        read = {name for statement in statements for name in _reads(statement)}
        for name, places in _bindings(statements).items():
            # A loop or a pattern needs a name for each of its parts.
            is_plain = all(
                isinstance(p.action, a.Assign) and p.action.target == x.Variable(name) for p in places
            )
            if name not in read and is_plain:
                message = f"{name} is given a value that no step reads"
                yield review.at(places[0], "unused-name", message, related=places)
        for parameter in algorithm.parameters if algorithm.kind == "helper" else ():
            if parameter.name not in read | {THIS_PARAMETER}:
                message = f"no step reads the parameter {parameter.name}"
                yield review.at(heading_of(algorithm), "unused-name", message)


def redeclared(review: Review) -> Iterator[Finding]:
    for _, statements in review.algorithms():
        declarations: dict[str, list[Statement]] = defaultdict(list)
        repeats: dict[str, list[Statement]] = defaultdict(list)
        for statement, assignment in with_action(statements, a.Assign):
            for name in (variable.name for variable in bound_by(assignment) if assignment.declares):
                if any(not earlier.blocks_beyond(statement) for earlier in declarations[name]):
                    repeats[name].append(statement)
                declarations[name].append(statement)
        for name, places in repeats.items():
            message = f'step {declarations[name][0].step.number} has already declared {name}; "Set" is meant'
            yield review.at(places[0], "redeclared-name", message, related=places)


def _bindings(statements: list[Statement]) -> dict[str, list[Statement]]:
    bindings: dict[str, list[Statement]] = defaultdict(list)
    for statement in statements:
        for variable in bound_by(statement.action):
            bindings[variable.name].append(statement)
    return bindings


def _tests_own(binding: Statement, reader: Statement) -> bool:
    return binding is reader and isinstance(reader.action, a.ForEachInstance)


def _reads(statement: Statement) -> list[str]:
    return [
        variable.name
        for variable in Counter(statement.find(x.Variable)) - Counter(bound_by(statement.action))
    ]


def _says_this(review: Review, statement: Statement) -> bool:
    """As against only handing it on to another helper."""
    by_name = review.model.by_name
    handed = sum(
        by_name[call.algorithm].kind == "helper"
        and [parameter.name for parameter in by_name[call.algorithm].parameters[:1]] == [THIS_PARAMETER]
        for call in statement.find(x.Invoke)
    )
    return statement.find(x.Constant).count(x.THIS) > handed


def _hint(review: Review, algorithm: Algorithm, names: list[str]) -> str:
    for parameter in algorithm.parameters:
        if set(names) <= {field.name for field in review.index.fields(parameter.type)}:
            return f"; {parameter.name} has {'a member' if len(names) == 1 else 'members'} so named"
    return ""
