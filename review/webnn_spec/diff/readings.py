"""Readings that let calls get past what would hide a change. Both sides are always read the same way."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from webnn_generator.core.resolve.terms import Terms
from webnn_generator.errata.corrections import Corrected
from webnn_generator.errata.targets import without_articles
from webnn_generator.specs import Spec
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.idl_index import BUILDER
from webnn_generator.syntax.walk import find, rewrite, walk

SIZE_LIMIT = "is_byte_length_unsupported"


@dataclass(frozen=True)
class Reading:
    meant: x.Expr
    assumption: str


@dataclass(frozen=True, eq=False)
class ReadSpec(Spec):
    """`readings` replace phrases of `literal`, the resolved model of `base`, by algorithm."""

    base: Spec = field(kw_only=True)
    readings: dict[str, dict[x.Expr, Reading]] = field(default_factory=dict)

    @cached_property
    def corrected(self) -> Corrected:
        return self.base.corrected

    @cached_property
    def resolved(self) -> Model:
        def read(algorithm: Algorithm) -> Algorithm:
            readings = self.readings.get(algorithm.name)

            def meant(node: Any) -> Any:
                return readings[node].meant if readings and node in readings else node

            return rewrite(algorithm, meant) if readings else algorithm

        return replace(self.literal, algorithms=tuple(map(read, self.literal.algorithms)))

    @property
    def literal(self) -> Model:
        return self.base.resolved

    def assumptions_at(self, algorithm: str, number: str) -> list[str]:
        readings = self.readings.get(algorithm, {})
        step = self.literal.by_name[algorithm].step(number) if readings else None
        return [readings[node].assumption for node in walk(step.clause if step else ()) if node in readings]


def read_alike(old: Spec, new: Spec, *, mends: bool) -> tuple[ReadSpec, ReadSpec]:
    """With `mends`, a slip that both sides have is read as it was plainly meant."""
    slips = [list(_slips(spec.resolved)) if mends else [] for spec in (old, new)]
    before, after = ({(without_articles(name), how.assumption) for name, _, how in side} for side in slips)
    specs = [
        ReadSpec(spec.written, spec.errata, spec.source, spec.is_proposal, base=spec) for spec in (old, new)
    ]
    for spec, found in zip(specs, slips, strict=True):
        for name, slip, reading in found:
            if (without_articles(name), reading.assumption) in before & after:
                spec.readings.setdefault(name, {})[slip] = reading
    return specs[0], specs[1]


def without_size_limit(spec: ReadSpec) -> ReadSpec:
    """The reference's own limit on a tensor's bytes is lower than some limits that the text can state."""
    reading = Reading(x.FALSE, "the implementation supports tensors of any size")
    readings = {
        algorithm.name: spec.readings.get(algorithm.name, {})
        | {host: reading for host in find(algorithm.steps, x.Host) if host.primitive == SIZE_LIMIT}
        for algorithm in spec.literal.algorithms
    }
    return replace(spec, readings=readings)


def _slips(model: Model) -> Iterator[tuple[str, x.Invalid, Reading]]:
    for algorithm in model.algorithms:
        for slip in find(algorithm.steps, x.Invalid):
            if reading := _reading(slip, algorithm, model):
                yield algorithm.name, slip, reading


def _reading(slip: x.Invalid, algorithm: Algorithm, model: Model) -> Reading | None:
    match slip.kind, slip.written:
        case "undefined-name", x.Variable(name):
            for parameter in algorithm.parameters:
                if any(member.name == name for member in model.index.fields(parameter.type)):
                    member = x.Member(x.Variable(parameter.name), parameter.type, name)
                    return Reading(member, f"{name} means {parameter.name}.{name}")
        case "arity", x.Call(term, arguments) if algorithm.scope == BUILDER and algorithm.kind == "method":
            link = Terms(model.algorithms).link(term)
            parameters = model.by_name[link.algorithm].parameters if link else ()
            if link and len(parameters) == len(arguments) + 1 and parameters[0].type == BUILDER:
                call = x.Invoke(link.algorithm, (x.THIS, *arguments))
                return Reading(call, f'"{link.title}" is also given the builder')
        case "no-limit", tested if tested:
            return Reading(x.TRUE, "a limit that its table does not give allows everything")
    return None
