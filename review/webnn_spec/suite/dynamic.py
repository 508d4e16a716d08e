"""Cases that run one call with a dynamic dimension at several sizes. The static call says what to expect."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from webnn_spec.engine.cases import Case
from webnn_spec.rendering.javascript import call_text
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.dimensions import Dimension, dynamic_kinds, variants
from webnn_spec.search.trials import Trial
from webnn_spec.suite.pool import Pool
from webnn_spec.suite.results import Computer

_HEADROOM = 2  # between a base's size and the bound that takes its place
_MOST_VARIANTS = 4  # of each base


def dynamic_cases(pool: Pool) -> Iterator[Case]:
    """At 1, around the size that the dimension stands for, at its bound, and past that."""
    if not pool.bases:
        return
    computer = Computer(pool.search, *pool.bases)
    for trial, size, paths in _dynamic_calls(pool):
        for other in dict.fromkeys([1, size, size + 1, size + _HEADROOM, size + _HEADROOM + 1]):
            static = pool.search.attempt(trial.call.with_values(dict.fromkeys(paths, other)))
            values = computer.ordinary(static) if other <= size + _HEADROOM else None
            if values or static.is_rejected or other > size + _HEADROOM:
                yield _case(trial, values.case() if values else static.case(), other)


def _dynamic_calls(pool: Pool) -> Iterator[tuple[Trial, int, list[Path]]]:
    """Those that the steps accept, each with the size that was replaced, and where."""
    for base in pool.bases[:2]:
        for kind in dynamic_kinds(pool.search.caller):
            found = (
                _attempted(pool, base.call, call) for call, _ in variants(base.call, partial(_wider, kind))
            )
            yield from islice(filter(None, found), _MOST_VARIANTS)


def _wider(kind: Dimension, size: int, name: str) -> Any:
    return kind(size + _HEADROOM, name)


def _attempted(pool: Pool, base: Call, call: Call) -> tuple[Trial, int, list[Path]] | None:
    paths = [path for path, size in base.parts if type(size) is int and call.at(path) != size]
    trial = pool.search.attempt(call)
    return (trial, base.at(paths[0]), paths) if trial.is_accepted else None


def _case(dynamic: Trial, static: Case, size: int) -> Case:
    case = dynamic.case()
    name = f"{call_text(case)} at size {size}"
    inputs = zip(case["inputs"].items(), static["inputs"].values(), strict=True)
    case["inputs"] = {key: _with_sizes(own, given) for (key, own), given in inputs}
    if "expect" not in static:
        return case | {"name": f"{name} throws", "expect": {"error": "TypeError"}}
    outputs = static["expect"]["outputs"]
    expected = {key: _with_sizes(own, outputs[key]) for key, own in dynamic.descriptors.items()}
    return case | {"name": f"{name} computes", "expect": static["expect"] | {"outputs": expected}}


def _with_sizes(dynamic: dict[str, Any], static: dict[str, Any]) -> dict[str, Any]:
    return static | dynamic | ({} if dynamic["shape"] == static["shape"] else {"sizes": static["shape"]})
