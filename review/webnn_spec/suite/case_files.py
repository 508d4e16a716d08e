"""The suite as case files: one of value cases and one of validation cases for each operator."""

import json
import re
from collections.abc import Collection, Iterable

from webnn_generator.python.names import Namer, snake_case
from webnn_spec.engine.cases import Case
from webnn_spec.suite.synthesis import Test

FORMAT = 1
_FILE_NAMES = {"cases": r"\w+/(\w+)\.json", "wpt": r"\w+_tests/spec_(\w+)\.https\.any\.js"}
_FIRST_KEYS = ("name", "check", "alone", "neighbour", "errata", "emulated")


def by_file(tests: Iterable[Test]) -> dict[tuple[str, str], list[Test]]:
    """By their kind, and a name for their operator that suits any file system."""
    stems = Namer(set())
    groups: dict[tuple[str, str], list[Test]] = {}
    for test in tests:
        kind = "conformance" if test.has_values else "validation"
        groups.setdefault((kind, stems(test.operator, snake_case(test.operator))), []).append(test)
    return groups


def is_file_of(form: str, operators: Collection[str] | None, name: str) -> bool:
    """Whether a file of an earlier run is in this form and for one of these operators (None is all)."""
    found = re.fullmatch(_FILE_NAMES[form], name)
    return found is not None and (operators is None or found[1] in map(snake_case, operators))


def case_files(tests: Iterable[Test]) -> dict[str, str]:
    return {
        f"{kind}/{stem}.json": f'{{"format": {FORMAT}, "cases": [\n{_listed(group)}\n]}}\n'
        for (kind, stem), group in by_file(tests).items()
    }


def _listed(tests: list[Test]) -> str:
    return ",\n".join(_written(test.case) for test in tests)


def _written(case: Case) -> str:
    """One line for each field, and for each input."""
    ordered = {key: case[key] for key in _FIRST_KEYS if key in case} | case
    texts = {key: json.dumps(value) for key, value in ordered.items()}
    if inputs := case.get("inputs"):
        texts["inputs"] = _lines({name: json.dumps(tensor) for name, tensor in inputs.items()}, " " * 4)
    return "  " + _lines(texts, "  ")


def _lines(texts: dict[str, str], indent: str) -> str:
    entries = ",\n".join(f"{indent}  {json.dumps(key)}: {text}" for key, text in texts.items())
    return f"{{\n{entries}\n{indent}}}"
