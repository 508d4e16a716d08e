from functools import cache

import numpy as np

import webnn_ref
from tests.review.suite.sample import reference
from tests.support import PROPOSAL, PROPOSAL_KERNELS
from webnn_generator.specs import open_spec
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.programs import Program, names_in
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.suite.graphs import graph_cases

OPERATORS = ["add", "conv2d", "dequantizeLinear", "quantizeLinear", "relu", "transpose"]


@cache
def graphs():
    return list(graph_cases(reference(), range(36), OPERATORS))


def methods(case):
    return [call["method"] for call in case["calls"]]


def test_each_seed_gives_a_graph_that_every_implementation_must_run():
    assert len(graphs()) == 36
    for seed, case in enumerate(graphs()):
        assert judge(Runner(webnn_ref, "required"), case) is None
        is_a_patterns_turn = seed >= 24
        assert (is_a_patterns_turn or OPERATORS[seed % 6] in methods(case)) and len(methods(case)) > 1
        assert set(methods(case)) <= set(OPERATORS)
        assert all(np.isfinite(to_array(output)).all() for output in case["expect"]["outputs"].values())


def test_a_graph_depends_only_on_its_seed():
    assert list(graph_cases(reference(), [29, 7], OPERATORS)) == [graphs()[29], graphs()[7]]


def test_they_have_what_back_ends_treat_apart():
    def needs(case):
        return [
            name for statement in Program.of(case).statements for name in statement.needs if name != "builder"
        ]

    assert any(tensor.get("constant") for case in graphs() for tensor in case["inputs"].values())
    assert any(len(needs(case)) > len(set(needs(case))) for case in graphs())
    assert any(case["expect"]["outputs"].keys() & needs(case) for case in graphs())
    assert any(
        methods(case)[0] == "dequantizeLinear" and "quantizeLinear" in methods(case) for case in graphs()
    )
    assert any("conv2d, relu" in case["name"] for case in graphs())


def first_operands(case):
    return [call["arguments"][0]["operand"] for call in case["calls"]]


def test_an_operator_is_repeated_on_one_operand_and_is_folded_from_constants():
    forked, folded = graph_cases(reference(), [6, 18], ["elu", "add"])
    assert (methods(forked), first_operands(forked)) == (["elu", "elu"], ["x0", "x0"])
    assert methods(folded) == ["elu", "add"] and folded["inputs"][first_operands(folded)[0]]["constant"]


def test_a_result_may_be_a_second_operand_but_never_a_scale():
    def seconds(method):
        calls = (call for case in graphs() for call in case["calls"] if call["method"] == method)
        return {call["arguments"][1]["operand"][0] for call in calls}

    assert "y" in seconds("add") and "y" not in seconds("quantizeLinear") | seconds("dequantizeLinear")


def test_a_proposal_gets_graphs_too():
    proposed = compile_spec(open_spec(PROPOSAL), instrumented=True, kernels=PROPOSAL_KERNELS)
    cases = list(graph_cases(proposed, range(0, 8, 2), ["spaceToDepth", "relu"]))
    assert len(cases) == 4 and all("spaceToDepth" in methods(case) for case in cases)
    assert not any(judge(Runner(proposed.module), case) for case in cases)


def test_an_operator_takes_its_own_result_and_then_shares_its_weights():
    free, tied = graph_cases(reference(), [2, 8], ["matmul"])
    assert first_operands(free) == first_operands(tied) == ["x0", "y0"]
    assert [call["arguments"][1]["operand"] for call in tied["calls"]] == ["c1", "c1"]


def test_an_operand_is_taken_twice_and_the_parts_of_a_split_meet_again():
    def operands(operators, method):
        cases = graph_cases(reference(), [8, 9, 10, 11, 20, 21, 22, 23], operators)
        calls = (call for case in cases for call in case["calls"] if call["method"] == method)
        return [list(names_in(call["arguments"])) for call in calls]

    assert ["x0", "x0"] in operands(["mul", "sqrt"], "mul")
    assert ["y0", "y1"] in map(sorted, operands(["concat", "split"], "concat"))
