"""The page "Test this browser", with the suite beside it."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec
from webnn_spec.compare.questions import NoOutcome, Question, operation_of, question_of, specified
from webnn_spec.compare.server import page_files
from webnn_spec.engine.case_values import encode_data
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.rendering.javascript import as_javascript
from webnn_spec.settings import settings_of
from webnn_spec.suite.suites import make_suite
from webnn_spec.suite.tolerances import Tolerances

_SECONDS_FOR_A_CASE = 30


def published_page(spec: Spec, cases: Sequence[Case] | None = None) -> dict[str, bytes]:
    """By their paths in the site. Without `cases`, the spec's suite is made."""
    by_operation: dict[str, list[Any]] = defaultdict(list)
    for question in _questions(spec, cases):
        operation = operation_of(question["case"])
        more = {"operation": operation, "javascript": as_javascript(question["case"])}
        by_operation[operation].append(question | more)
    suite = {
        f"suite/{position}.json": json.dumps(listed, separators=(",", ":"), default=encode_data).encode()
        for position, listed in enumerate(by_operation.values())
    }
    identity = hashlib.sha256(b"".join(suite.values())).hexdigest()[:16]
    settings = {"files": list(suite), "suite": identity, "seconds": _SECONDS_FOR_A_CASE}
    files = page_files() | suite | {"settings.json": json.dumps(settings).encode()}
    return {f"test/{name}": contents for name, contents in files.items()}


def _questions(spec: Spec, cases: Sequence[Case] | None) -> Iterator[Question]:
    reference = compile_spec(spec, instrumented=True)
    if cases is None:
        tests = make_suite(reference, list(reference.api.operators)).tests
        yield from (question_of(reference.api, test.case) for test in tests)
    tolerances = Tolerances(Runner(reference.module), settings_of(spec.source).tolerances)
    for case in cases or ():
        try:
            yield specified(tolerances, case)
        except NoOutcome as reason:
            raise UnusableInput(f"--cases: {case['name']}: {reason}") from None
