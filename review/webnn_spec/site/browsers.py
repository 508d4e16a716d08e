"""The page "Test this browser", with the suite beside it."""

import json
from collections import defaultdict
from collections.abc import Sequence

from webnn_generator.cache import key_of
from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec
from webnn_spec.compare.questions import NoOutcome, Question, operation_of, specified
from webnn_spec.compare.server import page_files
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.settings import settings_of
from webnn_spec.site.suite import question_file, question_files
from webnn_spec.suite.tolerances import Tolerances

_SECONDS_FOR_A_CASE = 30


def published_page(spec: Spec, cases: Sequence[Case] | None = None) -> dict[str, bytes]:
    """By their paths in the site. Without `cases`, the spec's suite is made."""
    texts = question_files(spec) if cases is None else _files_of(spec, cases)
    suite = {f"suite/{position}.json": text.encode() for position, text in enumerate(texts)}
    settings = {"files": list(suite), "suite": key_of(*texts), "seconds": _SECONDS_FOR_A_CASE}
    files = page_files() | suite | {"settings.json": json.dumps(settings).encode()}
    return {f"test/{name}": contents for name, contents in files.items()}


def _files_of(spec: Spec, cases: Sequence[Case]) -> list[str]:
    runner = Runner(compile_spec(spec, instrumented=True).module)
    tolerances = Tolerances(runner, settings_of(spec.source).tolerances)
    by_operation: dict[str, list[Question]] = defaultdict(list)
    for case in cases:
        try:
            question = specified(tolerances, case)
        except NoOutcome as reason:
            raise UnusableInput(f"--cases: {case['name']}: {reason}") from None
        by_operation[operation_of(question["case"])].append(question)
    return list(map(question_file, by_operation.values()))
