from functools import cache
from random import Random

import numpy as np
import pytest

import webnn_ref
from tests.review.suite.sample import reference
from tests.support import PROPOSAL, PROPOSAL_KERNELS
from webnn_generator.specs import open_spec
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.programs import Program, names_in
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.suite import patterns
from webnn_spec.suite.graphs import graph_cases

OPERATORS = ["add", "conv2d", "dequantizeLinear", "quantizeLinear", "relu", "transpose"]


@cache
def graphs():
    return list(graph_cases(reference(), range(120), OPERATORS))


def methods(case):
    return [call["method"] for call in case["calls"]]


def operands(case, method):
    """For each call of it, the names of those that it takes."""
    return [list(names_in(call["arguments"])) for call in case["calls"] if call["method"] == method]


def test_each_seed_gives_a_graph_that_every_implementation_must_run():
    assert len(graphs()) == 120
    for seed, case in enumerate(graphs()):
        assert judge(Runner(webnn_ref, "required"), case) is None
        is_a_patterns_turn = seed >= 12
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


def test_a_result_may_be_a_second_operand_but_never_a_scale():
    def seconds(method):
        return {names[1][0] for case in graphs() for names in operands(case, method)}

    assert "y" in seconds("add") and "y" not in seconds("quantizeLinear") | seconds("dequantizeLinear")


def test_a_proposal_gets_graphs_too():
    proposed = compile_spec(open_spec(PROPOSAL), instrumented=True, kernels=PROPOSAL_KERNELS)
    cases = list(graph_cases(proposed, range(0, 40, 2), ["spaceToDepth", "relu"]))
    assert len(cases) == 20 and all("spaceToDepth" in methods(case) for case in cases[:2])
    assert not any(judge(Runner(proposed.module), case) for case in cases)


def is_constant(case, name):
    return case["inputs"].get(name, {}).get("constant", False)


def test_an_operator_is_repeated_on_one_operand_and_is_folded_from_constants():
    cases = list(graph_cases(reference(), range(80), ["elu", "add"]))
    assert any(operands(case, "elu") == [["x0"], ["x0"]] for case in cases)
    assert any(is_constant(case, name) for case in cases for (name,) in operands(case, "elu"))


def test_an_operator_takes_its_own_result_and_then_shares_its_weights():
    pairs = [operands(case, "matmul") for case in graph_cases(reference(), range(60), ["matmul"])]
    chained = [(first, second) for first, second, *_ in pairs if "y0" in second]
    assert {first[1] in second for first, second in chained} == {False, True}


def test_an_operand_is_taken_twice_and_the_parts_of_a_split_meet_again():
    def all_operands(operators, method):
        return [
            one for case in graph_cases(reference(), range(60), operators) for one in operands(case, method)
        ]

    assert ["x0", "x0"] in all_operands(["mul", "sqrt"], "mul")
    assert ["y0", "y1"] in map(sorted, all_operands(["concat", "split"], "concat"))


def test_every_pattern_names_operators_that_exist():
    stored, known = patterns._stored(), patterns.Patterns(list(reference().api.operators))
    assert len(set(map(id, known.common))) == len(stored["patterns"])
    named = {name for members in stored["sets"].values() for name in members}
    assert named <= {*reference().api.operators, *stored["sets"]}


@pytest.mark.slow
def test_most_patterns_give_their_own_graph():
    operators = list(reference().api.operators)
    known, first = patterns.Patterns(operators), 2 * len(operators)
    turns = list(enumerate(known.common[: 8 * len(operators)], first))
    made = []
    for seed, pattern in Random(0).sample(turns, 200):
        (case,) = graph_cases(reference(), [seed])
        steps = [step for last in pattern for step in last.steps()]
        made.append(all(set(step.operators) & set(methods(case)) for step in steps))
    assert sum(made) > 180
