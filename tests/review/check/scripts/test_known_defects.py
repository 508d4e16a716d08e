import json

import pytest

from webnn_generator.specs import open_spec
from webnn_spec.check.request import Request
from webnn_spec.check.scope import all_operations
from webnn_spec.check.scripts import find_defects

pytestmark = pytest.mark.slow
# A finding in the same lines is not enough: it must be for the same cause.
CAUSES = {
    "quantize-emulation-uint8-range-only": "int8",
    "gru-emulation-squeezes-all-axes": "squeeze()",
    "instancenorm-emulation-raw-epsilon": "passes a number",
    "lstm-emulation-float32-states": "float16",
    "lstm-emulation-null-options": "passes null",
    "scatter-elements-example-wrong-buffer-type": "Uint32Array",
    "scatternd-example-wrong-indices": "other values for indices",
    "split-emulation-writes-frozen-shape": "frozen",
    "triangular-example-batches-input": "shape",
    "flatten-emulation-slices-axis": "not a function",
}


def test_every_certain_defect_of_a_script_is_found(shared):
    spec = open_spec(shared / "spec/index.bs", errata=False)
    findings = find_defects(Request(spec, tuple(all_operations(spec)), workers=2)).findings
    labels = json.loads((shared / "defects/known.json").read_text("utf-8"))["defects"]
    certain = [d for d in labels if d["kind"] in ("emulation", "example") and d["certainty"] == "certain"]
    assert {defect["id"] for defect in certain} == CAUSES.keys()
    for defect in certain:
        first, last = defect["lines"]
        there = [finding.message for finding in findings if first <= finding.span.line <= last]
        assert any(CAUSES[defect["id"]] in message for message in there), defect["id"]
