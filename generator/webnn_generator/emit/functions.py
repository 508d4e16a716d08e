"""One Python function for one algorithm."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from webnn_generator.emit.layout import Layout
from webnn_generator.emit.naming import string
from webnn_generator.emit.outside import Outside
from webnn_generator.emit.scope import SITE_MARK, Imports, Scope
from webnn_generator.emit.sites import Site
from webnn_generator.emit.statements import Context, StatementEmitter, flatten, indented
from webnn_generator.model import actions as a
from webnn_generator.model import expressions as x
from webnn_generator.model.document import Algorithm, Parameter
from webnn_generator.model.walk import find
from webnn_generator.resolve.variables import bindings
from webnn_generator.reuse import Answers, Recent, identity_of

_PLAIN_TYPES = {"string": "str", "DOMString": "str", "USVString": "str", "boolean": "bool", "integer": "int"}


@dataclass(frozen=True)
class _Function:
    """Every second piece of the code is the number of a site, counted from the function's first."""

    algorithm: Algorithm
    answers: Answers
    pieces: list[str]
    imports: Imports
    sites: list[Site]


_functions: Recent[_Function] = Recent()


def emit_function(algorithm: Algorithm, layout: Layout, imports: Imports, sites: list[Site] | None) -> str:
    """Adds what the code uses to `imports`. With `sites`, it is instrumented, and its own are added."""
    key = identity_of(algorithm), sites is None
    function = _functions.take(key)
    if function is None or not Outside(layout).agrees_with(function.answers):
        scope = Scope(layout, algorithm, Imports(), None if sites is None else [])
        pieces = _code(algorithm, scope).split(SITE_MARK)
        function = _Function(algorithm, scope.outside.asked, pieces, scope.imports, scope.sites or [])
    _functions.put(key, function)
    imports.add(function.imports)
    pieces = function.pieces.copy()
    if sites is not None:
        pieces[1::2] = [str(len(sites) + int(number)) for number in pieces[1::2]]
        sites += _placed_like(algorithm, function.sites)
    return "".join(pieces)


def _placed_like(algorithm: Algorithm, sites: list[Site]) -> list[Site]:
    """A reused algorithm may stand on other lines now."""
    nodes = {"": algorithm} | {step.number: step for step in algorithm.all_steps()}
    return [
        Site(site.kind, site.algorithm, site.step, nodes[site.step], site.text)
        if site.kind in ("algorithm", "step")
        else site
        for site in sites
    ]


def _code(algorithm: Algorithm, scope: Scope) -> str:
    scope.unread = _never_read(algorithm)
    site = scope.site("algorithm", algorithm)
    parameters = [f"{name}: {_annotation(p, scope)}" for name, p in _named(algorithm.parameters, scope)]
    result = _result_annotation(scope)
    body = [scope.call("spend")] if scope.outside.is_metered(algorithm.name) else []
    body += StatementEmitter(scope).block(flatten(algorithm.steps), Context())
    if result != "None" and not _always_ends(body):
        last = algorithm.steps[-1].number
        body.append(f"raise {scope.call('Stuck', string('the steps end without a result'))}  # {last}")
    header = f"def {scope.function(algorithm.name)}({', '.join(parameters)}) -> {result}:"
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
    kind = scope.outside.kind_of(parameter.type)
    if not parameter.optional:
        if kind in ("interface", "dictionary"):
            return scope.idl_class(parameter.type)
        if parameter.type == "list":
            return scope.use("List")
        if kind == "enum" or parameter.type in _PLAIN_TYPES:
            return _PLAIN_TYPES.get(parameter.type, "str")
    scope.imports.any = True
    return "Any"


def _result_annotation(scope: Scope) -> str:
    result, idl_name = scope.outside.result_of(scope.algorithm.name)
    scope.imports.any |= result == "Any"
    if idl_name:
        return scope.idl_class(idl_name)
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
