"""For every operator, a call that the steps accept computes, to the type and shape that they promise."""

import warnings
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import webnn_ref
from webnn_generator.specs import open_spec
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner, output_names
from webnn_spec.search.data import with_data
from webnn_spec.search.explorer import Search


@cache
def instrumented():
    return compile_spec(open_spec(), instrumented=True)


def has_spare_groups(call):
    """The steps accept these, and WPT demands that they do, though they have no meaning."""
    if call.method != "convTranspose2d":
        return False
    channels = call.at((0, "shape"))[3 if call.at((2, "inputLayout")) == "nhwc" else 1]
    return channels % (call.at((2, "groups")) or 1) != 0


@pytest.mark.parametrize("operator", webnn_ref.bindings.API.operators)
def test_an_accepted_call_computes_what_the_steps_promise(operator):
    accepted = Search(instrumented(), operator).explore(effort=0).accepted
    trials = [trial for trial in accepted if trial.is_small and not has_spare_groups(trial.call)]

    @given(st.sampled_from(trials), st.integers(0, 2**16), st.booleans())
    def computes(trial, seed, edges):
        case = with_data(trial.case(), seed, edges=edges)
        with warnings.catch_warnings(action="error"):
            run = Runner(webnn_ref).run(case, compute=output_names(case))
        assert run.error is None
        computed = {
            name: {"dataType": a.dtype.name, "shape": list(a.shape)} for name, a in run.values.items()
        }
        assert computed == trial.as_json()["outputs"]

    computes()
