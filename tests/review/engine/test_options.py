"""A built-in kernel on a text with other options than the pin's."""

import numpy as np
import pytest

from tests.generator.support import proposal
from webnn_spec.engine.reference import compile_spec

IDL = """<script type=idl>dictionary MLEluOptions : MLOperatorOptions { %s };</script>"""


def elu(members, **options):
    api = compile_spec(proposal(IDL % members), instrumented=True, operators=["elu"]).api
    return api.kernels["elu"](np.float32([-1000]), **options).item()


def test_a_renamed_option_keeps_its_meaning_and_a_lacking_one_its_default():
    assert (elu("double scale = 1;", scale=3), elu("")) == (-3, -1)


def test_a_new_option_is_judged_only_at_its_default():
    members = "double alpha = 1; boolean fast = false;"
    assert elu(members, alpha=2, fast=False) == -2
    with pytest.raises(NotImplementedError, match="knows no fast"):
        elu(members, alpha=2, fast=True)
