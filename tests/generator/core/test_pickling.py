"""A spec goes to worker processes with whatever has been worked out on it."""

import pickle

from webnn_generator.python.package import emit_package
from webnn_generator.specs import open_spec


def test_a_lowered_spec_survives_pickling():
    spec = open_spec()
    before = emit_package(spec.core).files
    copy = pickle.loads(pickle.dumps(spec))
    assert "core" in vars(copy)
    assert emit_package(copy.core).files == before
