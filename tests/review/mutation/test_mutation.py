import json

import pytest

from benchmarks.prove import marked_mutants
from tests.review.suite.sample import call, cases, reference
from tests.support import run_command
from webnn_spec.analysis.coverage.reasons import read_reasons
from webnn_spec.analysis.mutation.mutants import mutants_of
from webnn_spec.analysis.mutation.proofs import MutantProver
from webnn_spec.analysis.mutation.recompiled import Patch
from webnn_spec.analysis.mutation.report import score, survivors
from webnn_spec.analysis.mutation.scores import try_mutants
from webnn_spec.engine.runner import Runner


def mutants(name):
    function = reference().spec.core.functions[name]
    return {(m.step, m.change): m for m in mutants_of(function, reference().package.layout)}


def test_each_comparison_constant_and_operator_is_changed():
    found = mutants("MLGraphBuilder.slice")
    assert {change for step, change in found if step == "9.5"} == {
        "the check is removed", "stride < 1 → stride <= 1", "stride < 1 → stride >= 1", "1 → 0", "1 → 2",
    }  # fmt: skip
    assert ("9.9", "floor(input_slice_size / stride) → ceil(input_slice_size / stride)") in found
    assert {("4", "or → and"), ("4", "without len(sizes) != rank(input)")} <= found.keys()
    assert len({mutant.function for mutant in found.values()}) == len(found)


def test_a_patch_holds_only_while_it_is_applied():
    mutant = mutants("MLGraphBuilder.softmax")["4", "axis >= rank(input) → axis > rank(input)"]
    runner, case = Runner(reference().module), call("softmax", [[2]], 1)
    with Patch(reference(), mutant.function).applied():
        assert "outputs" in runner.observe(case)
    assert runner.observe(case) == {"error": "TypeError"}


def test_without_its_test_for_failure_a_step_is_stuck_and_does_not_crash():
    found = mutants("MLGraphBuilder.prelu").values()
    (mutant,) = (m for m in found if m.change == "the check is removed" and "FAILURE" in repr(m.old.test))
    with Patch(reference(), mutant.function).applied():
        assert "stuck" in Runner(reference().module).observe(call("prelu", [[2], [3]]))


@pytest.mark.slow
@pytest.mark.parametrize("operator", ["gatherND", "tile"])
def test_the_suite_kills_all_but_the_equivalent_mutants(operator):
    verdicts = try_mutants(reference(), cases(operator), [operator])
    assert survivors(verdicts) == [] and score(verdicts).total > 15
    assert [verdict for verdict in verdicts if verdict.reason and verdict.killer] == []


def test_a_weak_suite_has_survivors_and_a_failing_case_kills_nothing(tmp_path, capsys):
    passing = call("softmax", [[2]], 0, expect={"outputs": {"y": {"dataType": "float32", "shape": [2]}}})
    failing = call("softmax", [[2]], 0, expect={"error": "TypeError"})
    (tmp_path / "cases.json").write_text(json.dumps({"cases": [passing, failing]}))
    status, out, _ = run_command(capsys, "run", tmp_path, "--mutants", "--only", "softmax")
    assert status == 1
    assert "step 4: axis >= rank(input) → axis > rank(input)\n" in out
    assert "axis < rank(input)" not in out


@pytest.mark.slow
@pytest.mark.parametrize(("operator", "every"), [("gatherND", 2), ("tile", 1), ("slice", 3)])
def test_no_mutant_that_a_case_kills_is_proved_the_same(operator, every):
    marks = [
        mark
        for _, mark in marked_mutants(reference(), [f"MLGraphBuilder.{operator}"], cases(operator), every)
    ]
    assert "WRONG" not in marks and marks.count("not proved") > 10


def test_the_longest_axis_tells_apart_a_mutant_that_no_small_call_does():
    found = mutants("MLGraphBuilder/create an argMin/argMax operation")
    (mutant,) = (
        m for (step, change), m in found.items() if step == "6" and "] >= type_max" in change.split("→")[-1]
    )
    case, runner = call("argMin", [[2**31 - 1]], 0, data_type="int8"), Runner(reference().module)
    assert runner.run(case).is_accepted
    with Patch(reference(), mutant.function).applied():
        assert runner.run(case).is_rejected
    assert MutantProver(reference()).reason(mutant.function) is None


def test_each_listed_mutant_exists():
    listed = read_reasons("webnn_spec.analysis.mutation", "equivalent.toml", reference().spec)
    existing = {(name, *key) for name in {place[0] for place in listed} for key in mutants(name)}
    assert listed and listed.keys() <= existing


@pytest.mark.parametrize("arguments", [["--only", "relu"], ["--mutants", "--limits", "required"]])
def test_options_that_make_no_sense_together(tmp_path, capsys, arguments):
    status, _, error = run_command(capsys, "run", tmp_path, *arguments)
    assert status == 2 and arguments[0] in error
