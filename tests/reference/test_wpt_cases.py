import pytest

import webnn_ref
from webnn_spec.engine.case_files import read_cases
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("folder", "least"), [("conformance", 1700), ("validation", 23_000)])
def test_every_case_without_a_skip_passes(shared, folder, least):
    runner = Runner(webnn_ref)
    cases = [case for _, case in read_cases(shared / "wpt" / folder) if "skip" not in case]
    assert len(cases) > least
    assert {case["name"]: problem for case in cases if (problem := judge(runner, case))} == {}
