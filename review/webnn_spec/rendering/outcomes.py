"""An outcome, as a case spells it, on one line."""

from itertools import groupby
from typing import Any

from webnn_spec.engine.cases import Expectation
from webnn_spec.rendering.javascript import literal

_MOST_LISTED = 8


def outcome_text(outcome: Expectation) -> str:
    match outcome:
        case {"error": name}:
            return f"throws {name}"
        case {"stuck": reason}:
            return f"no answer: {reason}"
        case {"unsupported": reason}:
            return f"the reference cannot run it: {reason}"
        case {"outputs": outputs}:
            return _tensors_text(list(outputs.values())) or "succeeds"
    return f"returns {'undefined' if outcome['returns'] is None else literal(outcome['returns'], {})}"


def _tensors_text(tensors: list[dict[str, Any]]) -> str:
    """Three or more alike in a row are counted."""
    parts = []
    for text, run in groupby(map(_tensor_text, tensors)):
        count = len(list(run))
        parts += [(f"{count:,} × {text}", count)] if count > 2 else [(text, 1)] * count
    rest = sum(count for _, count in parts[_MOST_LISTED:])
    return ", ".join(text for text, _ in parts[:_MOST_LISTED]) + f" and {rest:,} more" * bool(rest)


def _tensor_text(tensor: dict[str, Any]) -> str:
    values = f" = {literal(tensor['data'], {})}" if "data" in tensor else ""
    return f"{tensor['dataType']}{literal(tensor['shape'], {})}{values}"
