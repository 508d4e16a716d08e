from webnn_spec.check.families import rules_by_family
from webnn_spec.check.ratings import RATINGS


def test_every_rule_is_rated():
    assert {rule for family in rules_by_family().values() for rule in family} <= RATINGS.keys()
