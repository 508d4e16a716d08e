"""A case's name is its call and what comes of it, so it stays the same when other cases come and go."""

from webnn_spec.engine.values import SMALL_LENGTH
from webnn_spec.rendering.javascript import call_text
from webnn_spec.search.calls import Call


def name_of(call: Call, outcome: str) -> str:
    """A long list is given by its first item and its length."""
    lengths = ""
    for path, value in call.parts:
        if type(value) is tuple and len(value) > SMALL_LENGTH:
            call = call.with_value(path, value[:1])
            lengths += f" with a list of {len(value)}"
    text = call_text(Call(call.method, call.arguments).case())
    return f"{text}{lengths}{' after build()' * (call.builder == 'built')} {outcome}"
