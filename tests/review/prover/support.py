"""What the prover's tests share."""

from fractions import Fraction
from functools import cache

from webnn_generator.specs import open_spec
from webnn_runtime.webidl import types
from webnn_spec.engine.case_values import decode
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.values import Options, Tensor, encoded
from webnn_spec.prover.primitives import code_of
from webnn_spec.prover.terms import Valuation
from webnn_spec.prover.values import Special


@cache
def pinned(*, instrumented=False, errata=True):
    return compile_spec(open_spec(errata=errata), instrumented=instrumented)


class OutOfBounds(Exception):
    """Web IDL refuses the call, or it has too long a list."""


def fixed_to(behaviour, call):
    """The values of the unknowns for which they stand for this call."""
    values = {}
    states = {name: name.count(".") for name in behaviour.states}
    for name, depth in states.items():
        is_promise = depth > 1 and name.endswith(".lost")
        values[name] = call.builder == ("built" if depth == 1 else "lost" if is_promise else None)
    described = behaviour.compiled.api.methods[behaviour.roles.builder, behaviour.roles.input][0].arguments[1]

    def member(declared, name, value):
        if value is None and declared.default == {}:
            value = Options()
        if value is None and declared.required:
            raise OutOfBounds
        values[f"{name}?"] = value is not None
        if value is not None:
            fix(declared.type, name, value)

    def fix(type_, name, value):
        plain = None if isinstance(value, Tensor | tuple | Options) else decode(encoded(value, {}), {})
        match type_, value:
            case types.Interface(), Tensor():
                values[f"{name} is foreign"] = value.foreign
                fix(
                    described.type,
                    name,
                    Options.of(
                        behaviour.roles.describing(value.data_type, ()) | {behaviour.roles.shape: value.shape}
                    ),
                )
            case types.Sequence(item), tuple() if len(value) <= behaviour.longest:
                values[f"{name}#"] = len(value)
                for position, one in enumerate(value):
                    fix(item, f"{name}[{position}]", one)
            case types.Dictionary(kind), Options(entries):
                for one in kind.__members__:
                    member(one, f"{name}.{one.name}", dict(entries).get(one.name))
            case types.Union(), _:
                sample = [] if isinstance(value, tuple) else {} if isinstance(value, Options) else plain
                chosen = types.distinguish(sample, type_.alternatives())
                if chosen is None:
                    raise OutOfBounds
                values[f"{name}|"] = position = type_.alternatives().index(chosen)
                fix(chosen, f"{name}|{position}", value)
            case types.Interface() | types.Sequence() | types.Dictionary(), _:
                raise OutOfBounds
            case _:
                try:
                    converted = type_.convert(plain)
                except TypeError:
                    raise OutOfBounds from None
                if plain is None:
                    raise OutOfBounds
                values.update(unknowns_for(type_, name, converted))

    for position, declared in enumerate(behaviour.signature.arguments):
        member(declared, str(position), call.arguments[position] if position < len(call.arguments) else None)
    return Valuation(values)


def unknowns_for(type_, name, value):
    match type_:
        case types.Sequence():
            return {f"{name}#": len(value)} | {f"{name}[{n}]": item for n, item in enumerate(value)}
        case types.Enum(_, options):
            return {name: options.index(value)}
        case types.String():
            return {name: code_of(value), f"{name}#": len(value)}
        case types.Floating(kind):
            specials = list(Special) if kind.startswith("unrestricted") else [Special.NEGATIVE_ZERO]
            spelled = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity", "-0.0": "-0"}.get(repr(value))
            if spelled:
                return {f"{name}!": 1 + specials.index(Special(spelled))}
            return {name: int(Fraction(value) * 2 ** (149 if kind.endswith("float") else 1074))}
    return {name: value}
