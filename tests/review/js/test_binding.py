import json

import pytest

import webnn_ref
from tests.review.js.behaviours import BEHAVIOURS
from tests.review.js.support import in_quickjs
from webnn_generator.specs import open_spec
from webnn_spec.js.declarations import DECLARATIONS, declarations
from webnn_spec.js.host import Host
from webnn_spec.js.realm import Realm, ScriptError


@pytest.mark.parametrize("name", BEHAVIOURS)
def test_behaviour(name):
    body, expected = BEHAVIOURS[name]
    assert in_quickjs(body) == expected


def test_float16_arrays_go_in_and_come_out():
    body = """const half = builder.constant({dataType: "float16", shape: [2]}, new Float16Array([1.5, -3]));
        return computed(builder.neg(half), Float16Array);"""
    assert in_quickjs(body) == ["-1.5", "3"]


def test_a_buffer_that_is_detached_before_or_during_a_read_is_refused():
    body = """const [source, buffer] = [await tensor(), new ArrayBuffer(8)];
        const during = context.readTensor(source, buffer);
        buffer.transfer();
        return [await thrown(() => during), await thrown(() => context.readTensor(source, buffer))];"""
    assert in_quickjs(body) == ["TypeError", "TypeError"]


def test_a_failed_dispatch_rejects_the_read_and_loses_only_its_own_context(monkeypatch):
    monkeypatch.setitem(webnn_ref.bindings.API.kernels, "relu", lambda values: values.reshape(1))
    body = """const other = await navigator.ml.createContext();
        const failure = await thrown(() => computed(builder.relu(builder.constant("float32", 1))));
        return [failure, (await context.lost).message, await thrown(() => other.createTensor(descriptor))];"""
    failure, message, other = in_quickjs(body)
    assert (failure, other) == ("Stuck", "nothing")
    assert "relu" in message


def test_a_profile_holds_for_every_context():
    limits = {
        name: row for name, row in webnn_ref.ml.create_context().op_support_limits().items() if name != "relu"
    }
    body = 'return ["relu" in context.opSupportLimits(), await thrown(() => builder.relu(x))];'
    assert in_quickjs(body, Host(webnn_ref, limits)) == [False, "TypeError"]


def test_what_javascript_drops_is_freed_in_python():
    host = Host(webnn_ref)
    in_quickjs("for (let n = 0; n < 50; n++) await tensor();", host)
    assert len(host._instances) < 10


@pytest.mark.parametrize("request_text", ["", "[", '[[], "start", 0]', '[[], "get", 99, "shape"]'])
def test_a_bad_request_gets_an_error_as_its_reply(request_text):
    assert "error" in json.loads(Host(webnn_ref).exchange_text(request_text))


def test_a_realm_has_no_way_out():
    body = 'return ["transport", "require", "process", "std", "os", "fetch"].filter((n) => n in self);'
    assert in_quickjs(body) == []


def test_a_realm_refuses_memory_past_its_limit():
    with pytest.raises(ScriptError, match="out of memory"):
        Realm(Host(webnn_ref), 2**24).evaluate("new Uint8Array(2 ** 25)")


def test_timers_fire_in_the_order_of_their_delays_without_waiting():
    body = """const fired = [];
        clearTimeout(setTimeout(() => fired.push("cleared")));
        setTimeout(() => fired.push("late"), 1e9);
        setTimeout(() => fired.push("early"), 5);
        await new Promise((resolve) => setTimeout(resolve, 2e9));
        return fired;"""
    assert in_quickjs(body) == ["early", "late"]


def test_the_declarations_are_fresh():
    expected = declarations(open_spec().corrected.model)
    assert DECLARATIONS.read_text("utf-8") == expected, "run python -m webnn_spec.js.declarations"


def test_empty_limits_are_refused_and_not_taken_for_none():
    with pytest.raises(ValueError, match="no member is known"):
        Host(webnn_ref, {})
