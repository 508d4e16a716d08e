"""An emulation serves as the kernel of an operator that has none."""

import json
import re
import time

import numpy as np
import pytest

import webnn_spec
from benchmarks.answers import patched
from tests.support import run_command
from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec
from webnn_runtime.errors import Stuck
from webnn_spec.check.checker import check
from webnn_spec.commands.new import proposal_for
from webnn_spec.engine.reference import compile_spec

TEXT = proposal_for("scaleBy")
X = np.float32([[1, -2], [3, 4]])
CLONE = "be a [=list/clone=] of |input|'s [=MLOperand/shape=]."
WRONG_SHAPE = TEXT.replace(CLONE, f"{CLONE}\n    1. [=list/Append=] 1 to |outputShape|.")


def with_body(body, introduction="as follows."):
    return re.sub(r"return builder\.mul.*", lambda _: body, TEXT).replace("as follows.", introduction)


def computed(text, x=X, kernels=None, **options):
    webnn = compile_spec(parse_spec(Source("scaleBy.bs", text)), kernels=kernels).module
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    y = builder.scale_by(builder.input("x", data_type="float32", shape=x.shape), **options)
    return context.compute(builder.build({"y": y}), {"x": x})["y"].tolist()


def test_a_new_operator_has_values_from_python(tmp_path):
    (path := tmp_path / "scaleBy.bs").write_text(TEXT, "utf-8")
    webnn = webnn_spec.load(path)
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    graph = builder.build({"y": builder.relu(builder.scale_by(builder.constant(X), alpha=-3))})
    assert context.compute(graph, {})["y"].tolist() == [[0, 6], [0, 0]]


def test_a_kernel_comes_before_the_emulation():
    assert computed(TEXT, kernels={"scaleBy": lambda input, *, alpha: input + 1}) == (X + 1).tolist()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return input;", X),
        ("return builder.constant({...input}, new Float32Array([1, 2, 3, -0]));", [[1, 2], [3, 0]]),
        ("const [a, b] = builder.split(input, 2); return builder.concat([b, a], 0);", X[::-1]),
        (
            "const flat = builder.reshape(input, [4]);"
            "return builder.add(input, builder.constant(flat.dataType, flat.shape[0]));",
            X + 4,
        ),
        ("const y = builder.neg(input); try { y.shape } catch { return input } return y;", -X),
        (
            "return builder.clamp(input, {minValue: -Infinity, maxValue: 2n, label: undefined});",
            np.minimum(X, 2),
        ),
        (
            "const bytes = new Float32Array([9, 5]).subarray(1);"
            "return builder.mul(input, builder.constant({dataType: 'float32', shape: []}, bytes));",
            X * 5,
        ),
    ],
)
def test_what_an_emulation_may_do(body, expected):
    assert computed(with_body(body)) == np.asarray(expected).tolist()


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return missing;", "throws ReferenceError"),
        ("return (;", "throws SyntaxError"),
        ("builder.neg(input);", "returns no operand"),
        ("return builder.reshape(input, [3]);", "makes a call that fails: MLGraphBuilder.reshape"),
        ("return builder.scaleBy(input);", "needs the operator itself"),
        ("for (;;) input = builder.neg(input);", "throws RangeError: more than 20000 calls"),
        ("return builder.expand(input, [2 ** 25, 2, 2]);", "needs more than 256 MiB"),
        ("return std.open('a');", "throws ReferenceError"),
        pytest.param(
            "for (;;) try { for (;;); } catch {}", "does not end within 2 s", marks=pytest.mark.slow
        ),
    ],
)
def test_an_emulation_that_gives_no_values_says_why(body, reason):
    with pytest.raises(NotImplementedError, match=f"scaleBy has no kernel, and its emulation {reason}"):
        computed(with_body(body))


@pytest.mark.slow
def test_a_search_gives_up_on_an_endless_emulation():
    started = time.process_time()
    report = check(parse_spec(Source("scaleBy.bs", with_body("for (;;);"))), families=["dynamic"])
    assert any("does not end within 2 s" in gap.message for gap in report.not_examined)
    assert time.process_time() - started < 30


def test_an_emulation_gives_no_values_outside_its_condition():
    text = with_body("return builder.neg(input);", "when the input is 2-D.")
    assert computed(text) == (-X).tolist()
    with pytest.raises(NotImplementedError, match="is not meant for such a call"):
        computed(text, X[0])


def test_a_run_says_that_the_steps_and_the_emulation_disagree():
    with pytest.raises(Stuck, match=r"promise float32 \[2, 2, 1\], and its emulation makes float32 \[2, 2\]"):
        computed(WRONG_SHAPE)


def test_check_blames_neither_the_steps_nor_the_emulation():
    spec = parse_spec(Source("scaleBy.bs", WRONG_SHAPE))
    (finding,) = check(spec).findings
    assert (finding.rule, finding.rating.severity) == ("emulation-mismatch", "major")
    assert (finding.expected, finding.actual) == ("by the emulation, float32 []", "by the steps, float32 [1]")
    assert any("function scaleBy" in spec.text_of(place.span) for place in finding.related)


def test_check_says_where_the_values_come_from():
    report = check(parse_spec(Source("scaleBy.bs", TEXT)))
    assert [gap.reason for gap in report.not_examined] == ["emulated"]
    assert report.passes(strict=True)


@pytest.mark.parametrize(("default", "rules"), [("1 / 3", []), ("1 / 4 + 1 / 3", ["wrong-values"])])
def test_a_default_that_the_steps_work_out_may_be_rounded(default, rules):
    alpha = "|options|.{{MLScaleByOptions/alpha}}"
    steps = (
        f"    1. If {alpha} does not [=map/exist=], then set it to {default}.\n"
        f"    1. Set {alpha} to the result of [=casting=] {alpha} to |input|'s [=MLOperand/dataType=].\n"
    )
    text = re.sub(r"alpha = \w+;", "alpha;", TEXT).replace("    1. Let |desc|", f"{steps}    1. Let |desc|")
    kernels = {"scaleBy": lambda input, *, alpha=1 / 3: np.exp(input * np.float64(alpha)).astype(input.dtype)}
    with np.errstate(all="ignore"):
        report = check(parse_spec(Source("scaleBy.bs", text)), kernels=kernels, families=["dynamic"])
    assert [finding.rule for finding in report.findings] == rules


@pytest.mark.slow
def test_a_new_operator_gets_a_suite_with_values_and_no_python(tmp_path, capsys):
    path, suite = tmp_path / "scaleBy.bs", tmp_path / "suite"
    assert run_command(capsys, "new", "scaleBy", "--out", path)[0] == 0
    assert run_command(capsys, "tests", path, "--out", suite)[0] == 0
    cases = [case for file in suite.rglob("scale_by.json") for case in json.loads(file.read_text())["cases"]]
    assert any("data" in output for case in cases for output in case["expect"].get("outputs", {}).values())
    status, out, err = run_command(capsys, "run", suite, "--spec", path, "--format=json")
    assert (status, json.loads(out)["emulated"]) == (0, ["scaleBy"])
    assert "its values come from its emulation" in err
    path.write_text(with_body("return builder.neg(input);"), "utf-8")
    assert run_command(capsys, "run", suite, "--spec", path)[0] == 1


@pytest.mark.slow
def test_the_draft_with_two_emulated_operators(shared, pin_source):
    text = patched(shared, "emulated-operators.patch")
    base = parse_spec(Source("old.bs", pin_source))
    report = check(parse_spec(Source("new.bs", text)), base=base)
    assert (report.findings, {gap.reason for gap in report.not_examined}) == ((), {"emulated"})
    wrong = text.replace("|queryLength|, |valueSize| »", "|queryLength|, |headSize| »")
    report = check(parse_spec(Source("new.bs", wrong)), base=base, only=["groupQueryAttention"])
    assert [(f.rule, f.step) for f in report.findings] == [
        ("emulation-mismatch", "15"),
        ("unused-name", "10"),
    ]
