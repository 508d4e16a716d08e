"""One Python function for one algorithm."""

from collections import Counter
from collections.abc import Sequence

from webnn_generator.core.resolve.variables import bindings
from webnn_generator.python.layout import Layout
from webnn_generator.python.names import class_name, string
from webnn_generator.python.scope import Imports, Scope
from webnn_generator.python.sites import Site
from webnn_generator.python.statements import Context, StatementEmitter, flatten, indented
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm, Parameter
from webnn_generator.syntax.walk import find

_PLAIN_TYPES = {"string": "str", "DOMString": "str", "USVString": "str", "boolean": "bool", "integer": "int"}


def emit_function(algorithm: Algorithm, layout: Layout, imports: Imports, sites: list[Site] | None) -> str:
    scope = Scope(layout, algorithm, imports, sites)
    scope.unread = _never_read(algorithm)
    site = scope.site("algorithm", algorithm)
    parameters = [f"{name}: {_annotation(p, scope)}" for name, p in _named(algorithm.parameters, scope)]
    result = _result_annotation(scope)
    body = [scope.call("spend")] if algorithm.name in layout.metered else []
    body += StatementEmitter(scope).block(flatten(algorithm.steps), Context())
    if result != "None" and not _always_ends(body):
        last = algorithm.steps[-1].number
        body.append(f"raise {scope.call('Stuck', string('the steps end without a result'))}  # {last}")
    header = f"def {layout.function_of[algorithm.name]}({', '.join(parameters)}) -> {result}:"
    decorators = [] if site is None else [f"@probe.algorithm({site})"]
    return "\n".join([*decorators, header, *indented(body or ["pass"])])


def _named(parameters: Sequence[Parameter], scope: Scope) -> list[tuple[str, Parameter]]:
    """A heading may name two parameters alike; the steps then mean the first."""
    named: dict[str, Parameter] = {}
    for parameter in parameters:
        name = scope.variable(parameter.name)
        named[scope.names.fresh(name) if name in named else name] = parameter
    return list(named.items())


def _never_read(algorithm: Algorithm) -> set[str]:
    bound = bindings(algorithm.steps)
    mentions = Counter(variable.name for variable in find(algorithm.steps, x.Variable))
    parameters = {parameter.name for parameter in algorithm.parameters}
    unparsed = {name for action in find(algorithm.steps, a.Unparsed) for name in action.binds}
    return {name for name, count in bound.items() if mentions[name] <= count} - parameters - unparsed


def _annotation(parameter: Parameter, scope: Scope) -> str:
    index = scope.layout.model.index
    if not parameter.optional:
        if parameter.type in index.interfaces or parameter.type in index.dictionaries:
            return scope.idl_class(parameter.type)
        if parameter.type == "list":
            return scope.use("List")
        if parameter.type in index.enums or parameter.type in _PLAIN_TYPES:
            return _PLAIN_TYPES.get(parameter.type, "str")
    scope.imports.any = True
    return "Any"


def _result_annotation(scope: Scope) -> str:
    index = scope.layout.model.index
    result = scope.layout.result_type(scope.algorithm)
    scope.imports.any |= result == "Any"
    for name in (*index.interfaces, *index.dictionaries):
        if class_name(name) == result:
            return scope.idl_class(name)
    return scope.use(result) if result == "Promise" else result


def _always_ends(lines: Sequence[str]) -> bool:
    """Whether a block's last statement returns or raises on every path."""
    starts = [position for position, line in enumerate(lines) if line and not line.startswith(" ")]
    if not starts or not lines[starts[-1]].startswith("else:"):
        return bool(starts) and lines[starts[-1]].startswith(("return", "raise "))
    end = len(lines)
    for start in reversed(starts):
        if not _always_ends([line[4:] for line in lines[start + 1 : end]]):
            return False
        if lines[start].startswith("if "):
            break
        end = start
    return True
