"""A sample of `benchmarks/wordings.tsv` runs as its meaning says, and so do the forms beyond one step."""

import pytest

from benchmarks.wordings import Wording, listed, verdicts
from tests.generator.operators import operator
from tests.generator.support import load
from tests.support import new_builder, operand
from webnn_runtime.errors import ValidationError


@pytest.mark.slow
def test_no_listed_wording_is_misread_or_stuck():
    wordings = listed()
    judged = [verdict for verdict, _ in verdicts(wordings)]
    assert [
        one.step for one, verdict in zip(wordings, judged, strict=True) if verdict in ("misread", "stuck")
    ] == []
    assert judged.count("right") > 0.95 * len(judged)


def test_each_verdict_can_be_given():
    rows = [
        ("If no item of |shape| is 1 or 2, then THROW.", "if not {1, 2} & set(shape): throw()", "right"),
        ("Let |result| be the last dimension of |input|.", "result = input.shape[-1]", "right"),
        ("Let |result| be |k| + 1.", "result = k", "misread"),
        ("Let |result| be |shape|[9].", "pass", "stuck"),
        ("If |k| is 0, then set |result| to 1 and append it to |shape|.", "pass", "refused"),
    ]
    judged = verdicts([Wording("", step, meaning) for step, meaning, _ in rows])
    assert [verdict for verdict, _ in judged] == [verdict for *_, verdict in rows]


def test_method_steps_in_one_sentence_can_return_a_map_as_a_dictionary():
    module = load("""
### pair ### {#api-pair}
<script type=idl>
dictionary MLPair { required MLOperand first; required MLOperand second; };
partial interface MLGraphBuilder { MLPair pair(MLOperand a, MLOperand b); };
</script>

<div algorithm>
The <dfn method for=MLGraphBuilder>pair(|a|, |b|)</dfn> method steps are
to return «[ "first" → |b|, "second" → |a| ]».
</div>
""")
    builder = new_builder(module)
    a, b = operand(builder, [1]), operand(builder, [2], name="b")
    assert builder.pair(a, b) == {"first": b, "second": a}


def test_a_cell_can_allow_a_type_or_that_of_another_operand():
    steps = """
    1. If |mask|'s TYPE is not one of its [=/allowed data types=], then THROW.
    1. Let |shape| be |input|'s SHAPE.
    """
    rows = {"input": ("any", "N"), "mask": ('{{MLOperandDataType/"uint8"}} or same as {{input}}', "N")}
    builder = new_builder(
        load(operator("MLOperand masked(MLOperand input, MLOperand mask)", steps, rows=rows))
    )
    same, small, other = (builder.constant(name, 1) for name in ("float32", "uint8", "int8"))
    assert [builder.masked(same, mask).shape for mask in (same, small)] == [(), ()]
    with pytest.raises(ValidationError):
        builder.masked(same, other)
