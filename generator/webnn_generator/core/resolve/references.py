"""Ties each term to its definition and each variable to its binding."""

from dataclasses import replace
from typing import Any

from webnn_generator.core.resolve.pronouns import resolve_pronouns
from webnn_generator.core.resolve.structure import misplaced
from webnn_generator.core.resolve.surroundings import Surroundings
from webnn_generator.core.resolve.terms import function_for, part_for
from webnn_generator.core.resolve.variables import bound_names, is_place
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.expressions import Expr
from webnn_generator.syntax.printer.expressions import print_term
from webnn_generator.syntax.walk import map_children, rewrite

_COLLECTIONS = ("set", "map", "queue", "promise")
_MAX_INLINING = 8


def _with_one_key(node: Any) -> Any:
    """An operator has a list of outputs. As a key, its "output" is the operand."""
    match node:
        case x.Index(base, x.Property(_, x.Term("operator", "input" | "output")) as key):
            return x.Index(base, x.Index(key, x.Number(0)))
    return node


class ReferenceReader:
    def __init__(self, surroundings: Surroundings, algorithm: Algorithm) -> None:
        self._around = surroundings
        self._algorithm = algorithm
        self._bound = bound_names(algorithm)
        self._in_quantified = False

    def visit(self, node: Any) -> Any:
        outer = self._in_quantified
        self._in_quantified = outer or isinstance(node, x.Quantified)
        if not isinstance(node, x.Invalid):
            node = self._resolve(map_children(_with_one_key(node), self.visit))
        self._in_quantified = outer
        return node

    def _resolve(self, node: Any) -> Any:
        around = self._around
        match node:
            case x.Variable(name) if name not in self._bound:
                return x.Invalid("undefined-name", f"|{name}| is not bound in this algorithm", node)
            case x.Property(base, term):
                part = part_for(term)
                return x.Part(base, part) if part else self._call(term, (base,), node)
            case x.Member(base, owner, name, is_slot=False) if self._is_getter(f"{owner}.{name}"):
                return x.Invoke(f"{owner}.{name}", (base,))
            case x.Call(term, arguments):
                return self._call(term, arguments, node)
            case x.Relation(subject, term, target):
                return self._call(term, (subject, target) if target else (subject,), node)
            case x.Not(x.Not(inner)):
                return inner
            case x.New(name) if not (
                name in _COLLECTIONS or name in around.index.interfaces or name in around.index.dictionaries
            ):
                return x.Invalid("unknown-term", f"{name} is neither an interface nor a dictionary", node)
            case x.Apply("named_dimensions", arguments):
                return self._with_layout(arguments)
            case x.Apply("map_of", parts) if dictionary := self._dictionary_of(parts[::2]):
                return x.Apply("with_members", (x.New(dictionary), *parts))
            case x.Apply("topological", (x.Part(_, "operators") | x.Invalid() as operators,)):
                return operators  # they are in that order already
            case x.Apply("topological"):
                return x.Invalid("misfit", "only a graph's [=operators=] have a topological order", node)
            case x.Several() | x.ItemsOf():
                return x.Invalid("structure", '"any" or "each" stands in no test', node)
            case x.Counterpart() if not self._in_quantified:
                return x.Invalid("no-antecedent", '"the same index" refers to nothing', node)
            case a.ForEachInstance(name) if name not in around.index.interfaces:
                return a.Perform(x.Invalid("unknown-term", f"{name} is not an interface"))
            case a.RunMethod(interface, method, target):
                callee = around.algorithms.get(f"{interface}.{method}")
                if callee is None or callee.parameters:
                    return a.Perform(x.Invalid("unknown-term", f"{interface}.{method}() has no such steps"))
                return a.Perform(x.Invoke(callee.name, (target,)))
            case a.Assign():
                return self._assignment(node)
        return node

    def _dictionary_of(self, keys: tuple[Expr, ...]) -> str:
        """The one whose members the keys of a map link to. It inherits from any other that they name."""
        index = self._around.index
        owners = {key.enum for key in keys if isinstance(key, x.Text) and key.enum in index.dictionaries}
        return max(sorted(owners), key=lambda name: len(index.ancestry(name)), default="")

    def _is_getter(self, name: str) -> bool:
        found = self._around.algorithms.get(name)
        return found is not None and found.kind == "getter"

    def _call(self, term: x.Term, arguments: tuple[Expr, ...], written: Expr) -> Expr:
        link = self._around.link(term)
        if link is None:
            if function := function_for(term):
                if len(arguments) == 1:
                    return x.Apply(function, arguments)
                return x.Invalid(
                    "arity", f"{print_term(term)} takes 1 argument, not {len(arguments)}", written
                )
            return x.Invalid("unknown-term", f"{print_term(term)} is not defined", written)
        parameters = link.parameters
        spare = len(arguments) - sum(not parameter.optional for parameter in parameters)
        if spare < 0 or len(arguments) > len(parameters):
            names = ", ".join(f"|{parameter.name}|" for parameter in parameters)
            takes = f"takes {len(parameters)} arguments ({names})"
            message = f'"{link.title}" {takes} and is given {len(arguments)}'
            return x.Invalid("arity", message, written)
        given = iter(arguments)
        filled: list[Expr] = [x.THIS] if link.algorithm in self._around.users_of_this else []
        for parameter in parameters:
            is_left_out = parameter.optional and spare == 0
            spare -= parameter.optional and not is_left_out
            filled.append(x.MISSING if is_left_out else next(given))
        call = x.Invoke(link.algorithm, tuple(filled))
        return x.Not(call) if link.is_negated else call

    def _with_layout(self, arguments: tuple[Expr, ...]) -> Expr:
        """Dimensions get their names from the letters of a layout, such as "nchw"."""
        for parameter in self._algorithm.parameters:
            for member in self._around.members(parameter.type):
                if member.lower().endswith("layout"):
                    layout = x.Member(x.Variable(parameter.name), parameter.type, member)
                    return x.Apply("named_dimensions", (*arguments, layout))
        return x.Invalid("no-antecedent", "no layout says which dimensions are meant")

    def _assignment(self, assignment: a.Assign) -> a.Action:
        target = assignment.target
        for _ in range(_MAX_INLINING):
            target = self._inlined(target) if isinstance(target, x.Invoke) else target
        places = target.items if isinstance(target, x.ListOf) else (target,)
        if invalid := next((place for place in places if isinstance(place, x.Invalid)), None):
            return a.Perform(invalid)
        if places and all(map(is_place, places)):
            return replace(assignment, target=target)
        return misplaced("this step sets something that cannot hold a value")

    def _inlined(self, call: x.Invoke) -> Expr:
        if call.algorithm not in self._around.places:
            return call
        definition = resolve_pronouns(self._around.places[call.algorithm])
        place: Expr = ReferenceReader(self._around, definition).visit(definition.steps[0].clause[0]).value
        subject = x.Variable(definition.parameters[0].name)
        return rewrite(place, lambda node: call.arguments[0] if node == subject else node)
