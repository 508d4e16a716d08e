"""Keeps what has been worked out for an operator in the cache, until something that it rests on changes."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from importlib import metadata
from importlib.resources import files
from pathlib import Path
from typing import Any

from webnn_generator.cache import is_turned_off, keep, kept, key_of, remembered
from webnn_generator.core import nodes as n
from webnn_generator.specs import Spec, pinned_model
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.printer.steps import print_algorithm
from webnn_generator.syntax.printer.tables import print_limits_table
from webnn_spec.analysis.footprints import footprints_of
from webnn_spec.engine.case_values import encode_data

_PACKAGES = ("webnn_generator", "webnn_generator.spec", "webnn_ref", "webnn_runtime", "webnn_spec")
_LIBRARIES = ("numpy", "ml_dtypes", "z3-solver", "quickjs-ng")
_SOURCES = (".py", ".js", ".json", ".toml")
_FEW = 3


class Kept:
    """A JSON value for each name in `keys`. Any other name has none, and keeps none.

    A key stands for all that the value is made from, apart from our code. So what a user's kernels
    have computed does not belong here. A value holds no line numbers.
    """

    def __init__(self, stage: str, keys: Mapping[str, str]) -> None:
        self._entries = {name: key_of(_our_code(), stage, name, key) for name, key in keys.items()}
        texts = {name: kept(entry) for name, entry in self._entries.items()}
        self.values: dict[str, Any] = {name: json.loads(text) for name, text in texts.items() if text}

    def add(self, name: str, value: Any) -> None:
        if name in self._entries:
            keep(self._entries[name], text := json.dumps(value, separators=(",", ":"), default=encode_data))
            self.values[name] = json.loads(text)  # just what a later run will get


def reused(stage: str, keys: Mapping[str, str], make: Callable[[list[str]], Iterable[Any]]) -> dict[str, Any]:
    """`make` gives the values that are not `Kept`, in order."""
    earlier = Kept(stage, keys)
    if missing := [name for name in keys if name not in earlier.values]:
        for name, value in zip(missing, make(missing), strict=True):
            earlier.add(name, value)
    return {name: earlier.values[name] for name in keys}


def is_worth_keeping(count: int, kernels: object) -> bool:
    """Making the keys takes as long as a few small searches."""
    return count > _FEW and kernels is None and not is_turned_off()


def operator_keys(spec: Spec, operators: Iterable[str], *more: str) -> dict[str, str]:
    """Of all that a program of each operator can run, and of `more`."""
    return {operator: key_of(program_key(spec, [operator]), *more) for operator in operators}


def program_key(spec: Spec, methods: Iterable[str]) -> str:
    """Of all that a program can run if these are the methods that it calls."""
    operators = sorted(spec.resolved.index.operators.keys() & methods)
    return key_of(
        _common_key(spec), *(_operation_key(spec, f"{spec.core.roles.builder}.{o}") for o in operators)
    )


@lru_cache(maxsize=4)
def _common_key(spec: Spec) -> str:
    """Any program may use what is no operator, and the operator that makes its intermediate operands."""
    roles = spec.core.roles
    others = {f"{roles.builder}.{name}" for name in spec.core.index.operators if name != roles.combining}
    return key_of(*(_operation_key(spec, name) for name in footprints_of(spec).of if name not in others))


def _operation_key(spec: Spec, operation: str) -> str:
    """Its footprint and its table, with the words and numbers of the steps, which a result may quote."""
    footprints, corrected = footprints_of(spec), spec.corrected.model
    footprint, table = footprints.of[operation], corrected.table_for(operation.partition(".")[2])
    names = [footprints.algorithms[key].name for key in footprint.algorithms]
    # A new operator may get its values from its emulation, which may call any other.
    is_new = (
        operation.partition(".")[2]
        in spec.core.index.operators.keys() - pinned_model().index.operators.keys()
    )
    return key_of(
        operation,
        *([spec.source.text if spec.source else "", spec.typed_proposal] if is_new else []),
        *(_spelled(spec.core.functions[name], corrected.by_name[name]) for name in names),
        *(f"{name} {line.text}" for name, line in footprint.idl.items()),
        print_limits_table(table) if table else "",
        repr(spec.core.pair_tables),
    )


def _spelled(function: n.Function, algorithm: Algorithm) -> str:
    def spell() -> str:
        nodes = [(node.step, node.type) for node in function.nodes]
        return key_of(function.section, print_algorithm(algorithm), repr((function.body, nodes)))

    return remembered(("spelled with its words", function.identity, algorithm), spell)


@cache
def _our_code() -> str:
    """A hash of it, and of the versions of Python and of the libraries that are installed."""
    paths = (path for package in _PACKAGES for path in sorted(Path(str(files(package))).rglob("*")))
    texts = (path.read_text("utf-8") for path in paths if path.suffix in _SOURCES)
    versions = [[found.version for found in metadata.distributions(name=name)] for name in _LIBRARIES]
    return key_of(sys.version, repr(versions), *texts)
