"""The host primitives that operators reach, over symbols."""

from collections.abc import Sequence
from functools import partial

from webnn_generator.core.nodes import Op, Word
from webnn_runtime import host
from webnn_runtime.errors import Stuck
from webnn_runtime.limits import MAX_BYTE_LENGTH, MAX_RANK
from webnn_spec.prover import arithmetic as ar
from webnn_spec.prover import terms as t
from webnn_spec.prover.primitives import Primitives
from webnn_spec.prover.values import Number, Opaque, Value

# An implementation's largest rank and byte length are unknowns too, so that a proof holds whatever they are.
_NO_LIMIT = 2**80
_LIMITS = {
    "is_rank_unsupported": (t.integer("[largest rank]", 0, _NO_LIMIT, MAX_RANK), MAX_RANK),
    "is_byte_length_unsupported": (
        t.integer("[largest byte length]", 0, _NO_LIMIT, MAX_BYTE_LENGTH),
        MAX_BYTE_LENGTH,
    ),
}
OUR_LIMITS = t.both(*(t.equal(limit, ours) for limit, ours in _LIMITS.values()))


def host_primitive(paths: Primitives, name: str, arguments: Sequence[Value]) -> Value:
    if name in _LIMITS:
        return paths.primitive(Op.GREATER, [*arguments, Number(_LIMITS[name][0])])
    return paths.each(partial(_on_plain, paths, name), *arguments)


def _on_plain(paths: Primitives, name: str, *arguments: Value) -> Value:
    match name, arguments:
        case "element_size", [str(kind), str(data_type), Opaque(detail=tuple(pairs))]:
            try:
                return Number(host.element_size(kind, data_type, dict(pairs)))
            except Stuck:
                paths.stuck()
        case "float_values", [str(standard), str(format_name), _, ends]:
            items = paths.items(ends)
            bounds = [ar.constant(end) if isinstance(end, Number) else None for end in items.items]
            if bounds and None not in bounds and items.size == len(bounds):
                try:
                    return Opaque("a set of floats", host.float_values(standard, format_name, -0.0, bounds))
                except (Stuck, KeyError):
                    paths.gap(f"the format {format_name}")
        case "closest_float", [Opaque(detail=host.FloatValues() as values), number]:
            raised = paths.primitive(Op.MAX, [number, ar.number(min(values.bounds))])
            clamped = paths.primitive(Op.MIN, [raised, ar.number(max(values.bounds))])
            return paths.each(partial(_closest, paths, values), clamped)
        case "treat_as_even", _:
            return Word.UNDEFINED
    paths.gap(f"the host primitive {name}")


def _closest(paths: Primitives, values: host.FloatValues, number: ar.Numeric) -> Number:
    exact = ar.finite(number)
    if not (exact and isinstance(scale := exact.denominator, int) and scale.bit_count() == 1):
        paths.gap("the float that is closest to a fraction")
    least_spacing = max(scale >> (values.precision - values.least_exponent), 1)
    return Number(t.nearest(exact.numerator, values.precision + 1, least_spacing), scale, is_float=True)
