import pytest

from webnn_generator.specs import open_spec
from webnn_spec.engine.reference import compile_spec


@pytest.fixture(scope="session")
def reference():
    return compile_spec(open_spec(), instrumented=True)
