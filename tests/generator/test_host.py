"""The host primitives are few, all in use, and stand in no operator."""

from webnn_generator.core.resolve.model import reachable
from webnn_generator.host import primitives
from webnn_generator.specs import open_spec, pinned_model
from webnn_generator.syntax.expressions import Host
from webnn_generator.syntax.walk import find
from webnn_runtime import host
from webnn_spec.generation import counts

# Creating any operand checks its size against the implementation, and an option's number may be cast.
SHARED_WITH_THE_API = {
    "MLOperandDescriptor/check dimensions", "MLOperandDescriptor/byte length", "ConvertToFloat", "cast",
}  # fmt: skip


def uses(model):
    return {
        (found.primitive, algorithm.name) for algorithm in model.algorithms for found in find(algorithm, Host)
    }


def test_there_are_at_most_25():
    assert len(primitives()) <= 25
    assert counts(open_spec())["host"] <= 25


def test_each_matches_something_on_the_pin():
    model = pinned_model()
    used = {primitive for primitive, _ in uses(model)}
    for name, primitive in primitives().items():
        if primitive.role == "method":
            interface, _, method = primitive.algorithms[0].partition(".")
            assert model.index.overloads(interface, method) and primitive.algorithms[0] not in model.by_name
        else:
            assert name in used


def test_each_is_a_function_of_the_runtime():
    assert [name for name in primitives() if not callable(getattr(host, name, None))] == []


def test_none_may_stand_in_an_operator_or_its_helpers():
    model = open_spec().resolved
    reached = {
        name for operator in model.index.operators for name in reachable(model, f"MLGraphBuilder.{operator}")
    }
    allowed_in = {name for primitive in primitives().values() for name in primitive.algorithms}
    assert reached & allowed_in == SHARED_WITH_THE_API
