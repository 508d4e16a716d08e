"""The links of the defects in emulations and examples. `python -m benchmarks.site links` follows them all."""

import pytest

from tests.review.playground.driving import Visitor, chromium, served
from tests.review.site.defect_links import Link, follow, without_review
from webnn_generator.specs import open_spec
from webnn_spec.check.checker import check
from webnn_spec.site.defects import Defects
from webnn_spec.site.facts import Facts


@pytest.mark.slow
def test_a_sample_shows_what_the_defects_page_states(playground, shared):
    spec = open_spec(shared / "spec/index.bs")
    report = check(spec, only=["scatterND", "where", "reduceSumSquare"], families=["scripts"])
    defects = [defect for defect in Defects(Facts(spec), report).all if not defect.erratum]
    assert len(defects) == 10
    with served(playground) as root, chromium() as browser:
        without_review(visitor := Visitor(browser, root))
        for defect in defects:
            follow(visitor, Link(defect.anchor, defect.finding.rule, defect.link[1:], True, defect.gives))
    assert visitor.complaints == []
