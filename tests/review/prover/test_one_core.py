"""The prover and the emitted code take tables and kernel arguments from the core, so they cannot differ."""

import re
from dataclasses import replace

import pytest

from tests.review.check.samples import SOUND, spec_of
from tests.support import new_builder, operand
from webnn_generator.core.wiring import Binding, Input
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec
from webnn_spec.engine.reference import compile_spec
from webnn_spec.prover.behaviours import Behaviour
from webnn_spec.prover.equivalence import OTHER_RECORD, sameness

RECORDED = '"slice" operation, given |starts|, |sizes|, and |options|.'


def decision_on(old, new, operator):
    def sides(longest):
        first = Behaviour(old, operator, longest)
        return first, Behaviour(new, operator, longest, like=first)

    return sameness(sides)


def test_of_two_rows_with_one_name_all_take_the_first():
    row = re.search(r"<tr>\s*<td>\{\{input\}\}.*?</tr>", SOUND, re.S)[0]
    spec = spec_of(SOUND.replace(row, row + row.replace("<td>4</td>", "<td>1 to 4</td>")))
    compiled = compile_spec(spec, operators=["spaceToDepth"])
    builder = new_builder(compiled.module)
    with pytest.raises(compiled.module.ValidationError, match="has rank 1 and needs 4"):
        builder.space_to_depth(operand(builder, [4]), 2)
    assert compiled.api.allowed_limits["spaceToDepth"]["input"]["rankRange"] == {"min": 4, "max": 4}


def test_the_core_binds_each_argument_of_a_kernel():
    bindings = open_spec().core.bindings
    assert list(bindings["slice"].values()) == [Binding((Input(0), "starts", "sizes"), "options")]
    assert all(None not in one.arguments for own in bindings.values() for one in own.values())
    assert all(bindings.values())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "reason"), [("a [=list/clone=] of |starts|", ""), ("a [=list/clone=] of |sizes|", OTHER_RECORD)]
)
def test_each_value_without_a_name_counts(pin_source, first, reason):
    def recording(first):
        given = RECORDED.replace("|starts|, |sizes|", f"{first}, a [=list/clone=] of |sizes|")
        spec = parse_spec(Source("index.bs", pin_source.replace(RECORDED, given)))
        return compile_spec(spec, operators=["slice"])

    for old in (compile_spec(open_spec(), operators=["slice"]), recording("a [=list/clone=] of |starts|")):
        decision = decision_on(old, recording(first), "slice")
        assert (decision.result, decision.reason) == ("unknown" if reason else "proved", reason)


def test_arguments_that_are_recorded_in_another_order_are_not_the_same(pin_source):
    swapped = pin_source.replace(RECORDED, RECORDED.replace("|starts|, |sizes|", "|sizes|, |starts|"))
    sides = (compile_spec(s, operators=["slice"]) for s in (open_spec(), parse_spec(Source("a.bs", swapped))))
    assert decision_on(*sides, "slice").reason == OTHER_RECORD


@pytest.mark.parametrize("slot", ["name", "unheardOf"])
def test_each_slot_of_an_output_counts(slot):
    last = "    1. Return |output|."
    named = SOUND.replace(last, f'    1. Set |output|.{{{{MLOperand/[[{slot}]]}}}} to "".\n{last}')
    sides = (compile_spec(spec_of(text), operators=["spaceToDepth"]) for text in (SOUND, named))
    assert decision_on(*sides, "spaceToDepth").result == "unknown"


@pytest.mark.parametrize("faulty", [0, 1])
def test_nothing_is_proved_if_either_side_records_what_the_formulas_do_not_say(faulty):
    sides = [compile_spec(open_spec(), operators=["slice"]) for _ in range(2)]
    entry = sides[faulty].api.operators["slice"]
    (binding,) = entry.bindings
    swapped = binding._replace(arguments=[binding.arguments[0], "sizes", "starts"])
    sides[faulty].api.operators["slice"] = replace(entry, bindings=(swapped,))
    assert "disagree" in decision_on(*sides, "slice").reason
