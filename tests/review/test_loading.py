import gc
import weakref

import numpy as np
import pytest

import webnn_ref
import webnn_spec
from tests.support import PROPOSAL, PROPOSAL_KERNELS, evaluate, new_builder, operand

IMAGE = np.arange(4, dtype=np.int8).reshape(1, 1, 2, 2)


def fold(builder, x):
    return builder.space_to_depth(x, 2)


def test_several_modules_live_at_once_and_are_freed():
    written, corrected = webnn_spec.load(errata=False), webnn_spec.load()
    assert sorted(written.__all__) == sorted(corrected.__all__) == sorted(webnn_ref.__all__)
    builders = new_builder(written), new_builder(corrected)
    assert [builder.transpose(operand(builder, [2, 3])).shape for builder in builders] == [(2, 3), (3, 2)]
    with pytest.raises(corrected.ValidationError):
        builders[1].neg(operand(builders[0], [1], name="other"))
    with pytest.raises(written.Stuck, match="has no value"):
        evaluate(lambda builder, x: builder.neg(x), IMAGE, webnn=written)
    alive = weakref.ref(written.bindings.API)
    del written, builders
    gc.collect()
    assert alive() is None


def test_a_proposal_computes_with_its_kernel():
    webnn = webnn_spec.load(PROPOSAL, kernels=PROPOSAL_KERNELS)
    assert evaluate(fold, IMAGE, webnn=webnn).tolist() == [[[[0]], [[1]], [[2]], [[3]]]]
    assert "spaceToDepth" in webnn.ml.create_context().op_support_limits()
    assert not hasattr(webnn_ref.MLGraphBuilder, "space_to_depth")


def test_a_missing_kernel_gives_the_signature_to_write():
    with pytest.raises(NotImplementedError, match=r"def space_to_depth\(input, block_size, \*, layout\)"):
        evaluate(fold, IMAGE, webnn=webnn_spec.load(PROPOSAL))


def test_a_kernel_that_disagrees_with_the_steps_is_stuck():
    webnn = webnn_spec.load(PROPOSAL, kernels={"spaceToDepth": lambda input, block_size, layout: input})
    with pytest.raises(
        webnn.Stuck, match=r"promise int8 \[1, 4, 1, 1\], and its kernel makes int8 \[1, 1, 2, 2\]"
    ):
        evaluate(fold, IMAGE, webnn=webnn)


@pytest.mark.parametrize(
    ("kernels", "words"), [({"noSuch": abs}, "noSuch"), ("missing.py", "cannot be loaded")]
)
def test_unusable_kernels_are_refused(kernels, words):
    with pytest.raises(ValueError, match=words):
        webnn_spec.load(kernels=kernels)
