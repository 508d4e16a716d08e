"""A waiver that an earlier release printed still waives its defect, and no other."""

import pytest

from tests.review.check.samples import replaced
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec
from webnn_spec.check.checker import check
from webnn_spec.settings import Waiver

pytestmark = pytest.mark.slow


def waiver(rule, place, digest, operation=""):
    return Waiver(rule=rule, place=place, digest=digest, operation=operation, reason="stored")


def test_a_limit_that_no_step_enforces_was_a_table_mismatch(pin_source):
    (step,) = (line for line in pin_source.splitlines(True) if "(#tensor-limits-elu)" in line)
    spec = parse_spec(Source("index.bs", replaced(step, "", pin_source)))
    stored = waiver("table-mismatch", "api-mlgraphbuilder-elu", "3e1e6edd", "elu")
    report = check(spec, only=["elu"], waivers=[stored])
    assert (report.findings, len(report.waived), report.stale_waivers) == ((), 1, ())
    other = waiver("table-mismatch", "api-mlgraphbuilder-gelu-method", "3e1e6edd", "gelu")
    assert len(check(spec, only=["elu"], waivers=[other]).findings) == 1


def test_a_finding_that_stands_at_another_step_now():
    stored = waiver("not-computable", "MLGraphBuilder.convTranspose2d", "6653637d")
    report = check(open_spec(errata=False), only=["convTranspose2d"], families=["dynamic"], waivers=[stored])
    assert ([finding.rule for finding, _ in report.waived], report.stale_waivers) == (["not-computable"], ())
    assert {"stuck", "invalid-output"} <= {finding.rule for finding in report.findings}
