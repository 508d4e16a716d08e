import pytest

from webnn_spec.loading import compile_spec
from webnn_spec.specs import open_spec


@pytest.fixture(scope="session")
def reference():
    return compile_spec(open_spec(), instrumented=True)
