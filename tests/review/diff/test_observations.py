"""What a caller can observe beyond one call on fresh inputs. Each edit is one of its kind."""

import pytest

from benchmarks.history import replays
from tests.review.diff.test_diff import PIN, THROW, proposal, steps_of, with_step
from webnn_generator.syntax.printer.tables import print_limits_table
from webnn_spec.diff.comparison import compare
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner

GRAPH = "[=this=]'s [=MLGraphBuilder/graph=]'s [=computational graph/"
REJECT = "return [=a new promise=] in |realm| [=rejected=] with a {{TypeError}}."
TYPE = "|tensor|.{{MLTensor/[[descriptor]]}}.{{MLOperandDescriptor/dataType}}"
ALPHA = "|options|.{{MLLinearOptions/alpha}}"


def only_change(new, method):
    (change,) = compare(PIN, new, only=[method]).changes
    assert replays(change, PIN, new)
    return change


@pytest.mark.slow
@pytest.mark.parametrize(
    ("condition", "call"),
    [
        (f"{GRAPH}constants=] [=list/contains=] |slope|", "constant float32"),
        ("|slope|.{{MLOperand/[[operator]]}} [=map/exists=]", "= add("),
        ("|slope|.{{MLOperand/[[constantTensor]]}} [=map/exists=]", "createConstantTensor("),
        (
            f"{GRAPH}constants=] [=list/contains=] |slope| and |input|'s [=MLOperand/rank=] is 4",
            "[1, 1, 1, 1]",
        ),
        ("|input| is |slope|", "prelu(float32[], float32[])"),
    ],
)
def test_operands_of_each_origin_are_tried(condition, call):
    change = only_change(
        with_step("MLGraphBuilder.prelu", "Return", f"If {condition}, then {THROW}"), "prelu"
    )
    assert (change.kind, call in change.call) == ("rejected", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "step",
    [
        f"Add |output| to {GRAPH}inputs=].",
        "If |axis| is 1, then set [=this=].{{MLGraphBuilder/[[hasBuilt]]}} to true.",
    ],
)
def test_what_a_call_does_to_its_builder_shows_later(step):
    assert only_change(with_step("MLGraphBuilder.softmax", "Return", step), "softmax").kind == "effect"


@pytest.mark.slow
def test_the_sign_of_a_zero_is_a_value():
    new = with_step("MLGraphBuilder.linear", "*Make", f"If {ALPHA} is 0, then set {ALPHA} to -0.")
    assert only_change(new, "linear").kind == "value"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "before", "step"),
    [
        ("MLGraphBuilder.build", "Let |operands|", f"If |outputs|'s [=map/size=] is 2, then {REJECT}"),
        ("MLContext.dispatch", "Enqueue", f"If |outputs|'s [=map/size=] is 2, then {THROW}"),
        ("MLContext.writeTensor", "Enqueue", f'If {TYPE} is {{{{MLOperandDataType/"int8"}}}}, then {THROW}'),
    ],
)
def test_graphs_with_several_outputs_and_tensors_of_every_type_are_tried(algorithm, before, step):
    text = steps_of(algorithm)
    old, new = proposal(text), with_step(algorithm, before, step)
    (change, *_) = compare(old, new, only=[algorithm.partition(".")[2]]).changes
    assert (change.kind, replays(change, old, new)) == ("rejected", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "step"),
    [
        (
            "If |outputs| is empty",
            "If |outputs| is empty, then set [=this=].{{MLGraphBuilder/[[hasBuilt]]}} to true.",
        ),
        ("Let |global|", f"Set |inputs| to {GRAPH}inputs=]."),
    ],
)
def test_a_refused_call_and_an_unused_input_can_have_an_effect(before, step):
    old, new = proposal(steps_of("MLGraphBuilder.build")), with_step("MLGraphBuilder.build", before, step)
    (change,) = compare(old, new, only=["build"]).changes
    assert (change.kind, replays(change, old, new)) == ("effect", True)


def softmax_table(find, replacement):
    return proposal(print_limits_table(PIN.written.table_for("softmax")), find, replacement)


def test_a_cell_that_no_step_reads_shows_in_the_limits():
    new = proposal(print_limits_table(PIN.written.table_for("elu")), "[=/any rank|N=]", "0 to 8")
    change = only_change(new, "elu")
    assert change.call == "context.opSupportLimits().elu.input"
    assert change.new["returns"]["rankRange"] == {"min": 0, "max": 8}
    assert [cause.text for cause in change.causes if cause.side == "new"] == [
        "allowed ranks of input: 0 to 8"
    ]


def test_a_rank_that_is_no_longer_required_has_a_call():
    new = softmax_table("1 to 5", "1 to 4")
    (change,) = compare(PIN, new).changes
    assert (change.kind, len(change.witness["inputs"]["input"]["shape"])) == ("rejected", 5)
    outcomes = [Runner(compile_spec(spec).module, "required").observe(change.witness) for spec in (PIN, new)]
    assert outcomes == [change.old, change.new] and "required" in change.assumptions[0]
    assert change.summary == "an implementation need no longer support a call of softmax"


def test_the_steps_that_calls_reach_are_told():
    never = "If |axis| is less than 0, then:\n        1. Set |axis| to 0."
    (comparison,) = compare(PIN, with_step("MLGraphBuilder.softmax", "*Make", never)).comparisons
    old, new = comparison.reached
    assert len(new) == len(old) + 1 > 10  # the test, and not its substep
