"""Variables that have no value where they are read, no use, or two declarations."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from webnn_generator.core import nodes as n
from webnn_generator.core.types import NEVER
from webnn_generator.ratings import Severity, Theme
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.walk import find, nodes_in
from webnn_spec.check.finding import Finding
from webnn_spec.check.rule import Rule
from webnn_spec.check.static.review import Review, heading_of
from webnn_spec.check.static.statements import Statement, has_gaps

UNDEFINED_NAME = Rule(
    "undefined-name",
    Severity.MAJOR,
    Theme.UNDEFINED,
    "A variable or a pronoun has no value where it is read.",
    """So has "this" in an algorithm that is no method and does not belong to the builder. A variable that
    has a value on some paths only is left to `stuck`, which can show the path.""",
)
UNUSED_NAME = Rule(
    "unused-name", Severity.EDITORIAL, Theme.DEAD_STEPS, "No step reads a variable, or a helper's parameter."
)
REDECLARED_NAME = Rule(
    "redeclared-name",
    Severity.EDITORIAL,
    Theme.WORDING,
    "A variable is declared twice.",
    'It is a second "Let" of a variable that is always declared by then.',
)


def undefined(review: Review) -> Iterator[Finding]:
    """All such names of an algorithm are one finding, since one mistake usually causes them."""
    for algorithm, statements in review.algorithms():
        # A variable that is set to something stuck has no type either, and the fault lies there.
        spoiled = {one.name for statement in statements for one in statement.bound if one.type == NEVER}
        missing = [
            (name, statement)
            for statement in statements
            for name in dict.fromkeys(_without_value(statement))
            if name not in spoiled
        ]
        if missing:
            names = list(dict.fromkeys(name for name, _ in missing))
            verb = "is read, but has" if len(names) == 1 else "are read, but have"
            message = f"{', '.join(names)} {verb} no value{_hint(review, algorithm, names)}"
            yield review.at(
                missing[0][1], UNDEFINED_NAME, message, related=(s for _, s in missing), names=tuple(names)
            )


def without_this(review: Review) -> Iterator[Finding]:
    """A helper of the builder shares the this of its method. Any other has only its parameters."""
    for algorithm, statements in review.algorithms():
        if algorithm.kind == "helper" and algorithm.scope != review.model.roles.builder:
            steps = review.spec.corrected.model.by_name[algorithm.name].all_steps()
            numbers = {step.number for step in steps if x.THIS in nodes_in(step)}
            if written := [statement for statement in statements if statement.step in numbers]:
                message = '"this" has no value outside the steps of a method; use a parameter'
                yield review.at(written[0], UNDEFINED_NAME, message, related=written)


def unused(review: Review) -> Iterator[Finding]:
    for algorithm, statements in review.algorithms():
        if has_gaps(statements):
            continue
        read = {name for statement in statements for name in _reads(statement)}
        for name, places in _bindings(statements).items():
            # A loop or a pattern needs a name for each of its parts.
            is_plain = all(isinstance(p.node, n.Assign) and p.node.target == n.Variable(name) for p in places)
            if name not in read and is_plain:
                message = f"{name} is given a value that no step reads"
                yield review.at(places[0], UNUSED_NAME, message, related=places, names=(name,))
        for parameter in algorithm.parameters if algorithm.kind == "helper" else ():
            if parameter.name not in read | {n.THIS}:
                message = f"no step reads the parameter {parameter.name}"
                yield review.at(heading_of(algorithm), UNUSED_NAME, message, names=(parameter.name,))


def redeclared(review: Review) -> Iterator[Finding]:
    for _, statements in review.algorithms():
        for name, places in _bindings(statements).items():
            lets = [place for place in places if _says_let(review, place, name)] if places[1:] else []
            repeats = [s for at, s in enumerate(lets) if any(_is_in_force(let, s) for let in lets[:at])]
            if repeats:
                message = f'step {lets[0].step} has already declared {name}; "Set" is meant'
                yield review.at(repeats[0], REDECLARED_NAME, message, related=repeats)


def _bindings(statements: list[Statement]) -> dict[str, list[Statement]]:
    bindings: dict[str, list[Statement]] = defaultdict(list)
    for statement in statements:
        for variable in statement.bound:
            bindings[variable.name].append(statement)
    return bindings


def _without_value(statement: Statement) -> Iterator[str]:
    for node in statement.nodes:
        match node:
            case n.Variable(name, may_be_unset=True) if node.type == NEVER:
                yield name
            case n.Stuck():
                invalid = (one for one in find(node.source, x.Invalid) if one.kind == "undefined-name")
                yield from (variable.name for one in invalid for variable in find(one, x.Variable))


def _reads(statement: Statement) -> list[str]:
    """Also those in a phrase that has no meaning."""
    stuck = tuple(node.source for node in statement.find(n.Stuck))
    variables = Counter(statement.find(n.Variable)) - Counter(statement.bound)
    return [one.name for one in variables] + [one.name for one in find(stuck, x.Variable)]


def _says_let(review: Review, statement: Statement, name: str) -> bool:
    lets = (one for one in find(review.step_of(statement).clause, a.Assign) if one.declares)
    return any(x.Variable(name) in find(let.target, x.Variable) for let in lets)


def _is_in_force(declaration: Statement, statement: Statement) -> bool:
    return declaration.step != statement.step and not declaration.blocks_beyond(statement)


def _hint(review: Review, algorithm: Algorithm, names: list[str]) -> str:
    for parameter in algorithm.parameters:
        if set(names) <= {field.name for field in review.index.fields(parameter.type)}:
            return f"; {parameter.name} has {'a member' if len(names) == 1 else 'members'} so named"
    return ""
