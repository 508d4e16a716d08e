import subprocess
import sys
from functools import cache

import pytest

from tests.support import PROPOSAL
from webnn_generator.specs import open_spec
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.values import Options, Tagged, Tensor
from webnn_spec.search.calls import Call
from webnn_spec.search.explorer import Search

# The steps whose condition cannot hold, since earlier ones have refused whatever would meet it.
DEAD = {
    "conv2d": set(),
    "convTranspose2d": set(),
    "gru": {"11"},
    "lstm": {"12"},
    "gatherND": {"7"},
    "scatterND": set(),
    "dequantizeLinear": {"6", "10"},
    "concat": set(),
}


@pytest.fixture(scope="module")
def explored(reference):
    return cache(lambda method: Search(reference, method).explore())


def never_taken(reference, method, trials):
    covered = {site for trial in trials for site, outcome in trial.covered if outcome}
    own = f"MLGraphBuilder.{method}"
    branches = {n for n, site in enumerate(reference.sites) if (site.kind, site.algorithm) == ("branch", own)}
    assert branches
    return {reference.sites[n].step for n in branches - covered}


def test_every_method_has_a_plain_accepted_call(reference):
    methods = [*reference.api.operators, "input", "constant"]
    assert len(methods) == 97
    for method in methods:
        trial = Search(reference, method).plainest()
        assert trial.is_accepted and trial.is_small, method
        assert method == "input" or not trial.call.options(), method


@pytest.mark.slow
@pytest.mark.parametrize("method", DEAD)
def test_the_corpus_takes_every_branch_that_can_be_taken(reference, explored, method):
    assert never_taken(reference, method, explored(method).corpus) == DEAD[method]


def test_an_operator_that_is_new_is_covered():
    proposed = compile_spec(open_spec(PROPOSAL), instrumented=True)
    assert never_taken(proposed, "spaceToDepth", Search(proposed, "spaceToDepth").explore().trials) == set()


def test_blocks_of_more_than_one_element_are_reached(explored):
    shapes = [[t.shape for t in trial.call.tensors()] for trial in explored("dequantizeLinear").accepted]
    assert any(
        1 < block < size for whole, scale, _ in shapes for size, block in zip(whole, scale, strict=True)
    )


def test_a_limit_in_the_steps_is_tried_from_both_sides(explored):
    trials = [trial for trial in explored("concat").trials if type(trial.call.at((0,))) is tuple]
    outcomes = {(len(trial.call.arguments[0]), trial.is_accepted) for trial in trials}
    assert {(8192, True), (8193, False)} <= outcomes


def test_misuse_and_bad_idl_values_are_tried(reference):
    trials = Search(reference, "softmax").explore().trials
    rejected = [trial.call for trial in trials if trial.is_rejected]
    assert {call.builder for call in rejected} == {"open", "built", "lost"}
    assert any(tensor.foreign for call in rejected for tensor in call.tensors())
    assert {-1, 2**32 + 1, Tagged("number", "NaN"), None} <= {call.at((1,)) for call in rejected}


@pytest.mark.parametrize("method", ["gatherND", "dequantizeLinear", "input", "constant"])
def test_a_trial_replays_as_a_case(reference, explored, method):
    runner = Runner(reference.module)
    for trial in explored(method).corpus:
        assert runner.run(trial.case()).as_json() == trial.as_json()


def test_a_seed_gives_the_same_calls_and_another_gives_others(reference):
    first, again, other = (Search(reference, "tile", seed).explore().trials for seed in (0, 0, 1))
    assert [t.call for t in first] == [t.call for t in again] != [t.call for t in other]


def test_repair_keeps_what_it_is_told_to(reference):
    x, w = Tensor("float32", (1, 2, 5, 5), name="input"), Tensor("float32", (2, 2, 3, 3), name="filter")
    call = Call("conv2d", (x, w, Options.of({"groups": 3})))
    search = Search(reference, "conv2d")
    assert search.attempt(call).is_rejected
    assert search.repair(call, keep=(2, "groups")).call.at((2, "groups")) == 3


def test_the_search_and_its_rules_import_nothing_that_a_browser_lacks():
    script = "import sys, webnn_spec.check.dynamic.rules; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {"multiprocessing", "tqdm"} & set(modules.stdout.split())
