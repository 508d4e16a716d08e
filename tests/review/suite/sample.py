"""One instrumented reference and the cases of its operators, each made once for all the tests."""

from functools import cache

from webnn_generator.specs import open_spec
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.reference import compile_spec
from webnn_spec.suite.synthesis import synthesise


@cache
def reference():
    return compile_spec(open_spec(), instrumented=True)


@cache
def made(operator):
    return synthesise(reference(), operator).tests


def cases(operator):
    return [test.case for test in made(operator)]


def values(operator):
    """For each value case, its inputs' arrays and its first output's."""
    found = [test.case for test in made(operator) if test.has_values]
    assert found
    return [([*map(to_array, c["inputs"].values())], to_array(c["expect"]["outputs"]["y"])) for c in found]


def call(method, shapes, *arguments, data_type="float32", **more):
    """A case whose operands come first."""
    inputs = {f"x{n}": {"dataType": data_type, "shape": shape} for n, shape in enumerate(shapes)}
    given = [*({"operand": name} for name in inputs), *arguments]
    calls = [{"method": method, "arguments": given, "outputs": ["y"]}]
    return {"name": method, "inputs": inputs, "calls": calls, **more}
