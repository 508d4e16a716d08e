import tomllib

import pytest

import webnn_ref
from tests.support import ROOT, load_without
from webnn_generator.errata.erratum import listed_errata
from webnn_generator.specs import open_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

WITNESSED = [erratum for erratum in listed_errata() if erratum.witness]


def test_every_erratum_matches_the_pin():
    assert open_spec().corrected.stale == {}


def test_every_listed_erratum_says_its_severity_and_theme():
    for path in (ROOT / "spec/errata").rglob("*.toml"):
        assert {"severity", "theme"} <= tomllib.loads(path.read_text("utf-8")).keys(), path.name


@pytest.mark.parametrize("erratum", WITNESSED, ids=lambda erratum: erratum.id)
def test_a_witness_holds_with_its_erratum_and_fails_without(erratum):
    without = load_without(erratum.id)
    for witness in erratum.witnesses:
        assert judge(Runner(webnn_ref), witness) is None, witness
        assert judge(Runner(without), witness) is not None, witness
