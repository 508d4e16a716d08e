"""Keeps what has been worked out for an operator in the cache, until something that it rests on changes."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from importlib import metadata
from importlib.resources import files
from pathlib import Path
from typing import Any

from webnn_generator.cache import keep, kept, key_of, remembered
from webnn_generator.core import nodes as n
from webnn_generator.specs import Spec
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.printer.steps import print_algorithm
from webnn_generator.syntax.printer.tables import print_limits_table
from webnn_spec.analysis.footprints import footprints_of
from webnn_spec.engine.case_values import encode_data

_PACKAGES = ("webnn_generator", "webnn_generator.spec", "webnn_ref", "webnn_runtime", "webnn_spec")
_LIBRARIES = ("numpy", "ml_dtypes", "z3-solver", "quickjs-ng")
_SOURCES = (".py", ".js", ".json", ".toml")


def reused(stage: str, keys: Mapping[str, str], make: Callable[[list[str]], Iterable[Any]]) -> dict[str, Any]:
    """A JSON value for each name in `keys`. `make` gives those that are not in the cache, in order.

    A key stands for all that the value is made from, apart from our code. So what a user's kernels
    have computed does not belong here. A value holds no line numbers.
    """
    entries = {name: key_of(_our_code(), stage, name, key) for name, key in keys.items()}
    texts = {name: kept(entry) or "" for name, entry in entries.items()}
    if missing := [name for name, text in texts.items() if not text]:
        for name, value in zip(missing, make(missing), strict=True):
            texts[name] = json.dumps(value, separators=(",", ":"), default=encode_data)
            keep(entries[name], texts[name])
    # A new value is read back too, so that it is just what a later run will get.
    return {name: json.loads(text) for name, text in texts.items()}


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
    return key_of(
        operation,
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
