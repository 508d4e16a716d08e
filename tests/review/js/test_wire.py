"""What script is told of an error."""

from webnn_runtime.errors import Unset
from webnn_spec.js.wire import Writer


def test_every_kind_of_stuck_has_one_name():
    assert Writer(id).write(Unset("x has no value"))[:2] == ["error", "Stuck"]
