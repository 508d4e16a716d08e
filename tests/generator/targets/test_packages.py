"""The packages, built and run. `benchmarks/targets.py` does the same on more calls and on every text."""

import json
import tarfile
from itertools import product

import pytest

from tests.generator.support import proposal
from tests.generator.targets import drivers, odd
from tests.generator.targets.drivers import DRIVERS, compared, driver_for, expected, run
from tests.support import ROOT, run_command
from webnn_generator.specs import open_spec
from webnn_runtime.webidl.values import NULL, BigInt
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.packages import Descriptor
from webnn_spec.search.haste import SHARE_OF_BUDGET

pytestmark = pytest.mark.slow
TOOLS = ROOT / "node_modules/.bin"
OPERATORS = len(open_spec().written.index.operators)
_CONSUMER = """
import { conv2d, isNaN as isNotANumber, slice, split, ValidationError, withLimits } from "webnn-validation";
import type { MLOperand } from "webnn-validation";
const x: MLOperand = { dataType: "float32", shape: [5] };
const size: number | undefined = split(slice(isNotANumber(x), [0], [5], { strides: [2] }), 3)[0]?.shape[0];
try {
  // @ts-expect-error: no such layout
  withLimits({ conv2d: { input: { dataTypes: [] } } }, conv2d)(x, x, { inputLayout: "nhcw" });
} catch (error) {
  if (error instanceof ValidationError) console.log(size, error.algorithm, error instanceof TypeError);
}
"""


def tensor(*shape, data_type="float32"):
    return Descriptor(dataType=data_type, shape=list(shape))


def search(spec, operators):
    reference, token = compile_spec(spec, instrumented=True), SHARE_OF_BUDGET.set(0.05)
    try:
        return [call for operator in operators for call in drivers.searched(reference, operator)]
    finally:
        SHARE_OF_BUDGET.reset(token)


def agreed(driver, examples, limits=None):
    differences, endings = compared(driver, examples, limits)
    assert differences[:1] == []
    return endings


@pytest.fixture(scope="module")
def pinned(tmp_path_factory):
    return {target: driver_for(target, open_spec(), tmp_path_factory.mktemp(target)) for target in DRIVERS}


def test_they_agree_with_the_reference_on_all_of_wpt(pinned, shared):
    spec = open_spec()
    examples = expected(
        spec, drivers.calls_in(drivers.cases_in(shared / "wpt"), Runner(compile_spec(spec).module))
    )
    for driver in pinned.values():
        endings = agreed(driver, examples)
        assert endings["accepted"] > 2000 and endings["TypeError"] > 2000 and endings["not typed"] < 100


def test_they_agree_on_searched_calls_with_and_without_limits(pinned):
    spec = open_spec()
    calls = search(spec, ["conv2d", "resample2d", "clamp", "split", "gruCell", "add", "averagePool2d"])
    limits = json.loads(json.dumps(compile_spec(spec).api.required_limits)) | {"maxTensorByteLength": 500}
    del limits["add"], limits["input"]
    free, held = expected(spec, calls), expected(spec, calls, limits)
    held = [
        one for one in held if ": input has " not in one.message or one.code
    ]  # an operand may be no input
    for words in ("dataTypes", "rankRange", "maxTensorByteLength", "have no add"):
        assert any(words in one.message for one in held)
    for driver in pinned.values():
        assert agreed(driver, free)["accepted"] > agreed(driver, held, limits)["accepted"] > 100


def test_they_agree_on_extreme_values(pinned):
    numbers = [0.1, -0.0, 65520.0, 1e-8, 3.4028235677973366e38, 1e300, 5e-324, float("nan"), float("-inf")]
    numbers += map(BigInt, [2**63, -(2**63) - 1, 2**64 + 1, 2**53 + 1, 2**100 + 2**76 + 1, 10**400])
    types = ["float32", "float16", "int64", "uint64", "int8"]
    calls = [
        ("clamp", [tensor(1, data_type=name), {"minValue": low, "maxValue": high}])
        for name, low, high in product(types, numbers, numbers)
    ]
    calls += [("reshape", [tensor(2), [2**31 - 1] * count]) for count in (2, 5, 9, 200)]
    calls += [("resample2d", [tensor(1, 1, 2**20 + 1, 3), {"scales": [x, 1 / 3]}]) for x in numbers[:9]]
    calls += [("softmax", [tensor(2), 1, {"label": text}]) for text in ("a\nb\u202e", "é'\\😀\u0301")]
    calls += [
        ("reverse", [tensor(2), {"axes": list(range(100_000))}]),
        ("expand", [tensor(1), [1] * 100_000]),
    ]
    examples = expected(open_spec(), calls)
    for driver in pinned.values():
        assert agreed(driver, examples).keys() >= {"accepted", "TypeError", "stuck"}


def test_javascript_converts_arguments_as_web_idl_does(pinned):
    values = [NULL, True, "1", " 0x1 ", "x", 1.9, -0.9, -1, 2**32, BigInt(1), [], [1], ["1"], {}, "\ud800"]
    calls = [("softmax", [tensor(2, 2), value]) for value in values]
    calls += [("split", [tensor(2), value]) for value in values]
    calls += [("relu", given) for value in values for given in ([value], [tensor(2), value])]
    calls += [("pad", [tensor(2), value, [1], {"value": value}]) for value in values]
    calls += [
        ("triangular", [tensor(2, 2), {key: x}]) for key in ("upper", "diagonal", "label") for x in values
    ]
    calls = [call for call in calls if call[0] != "relu" or not isinstance(call[1][0], list | dict)]
    assert (
        agreed(pinned["javascript"], expected(open_spec(), [*calls, ("slice", [tensor(2)])]))["accepted"] > 30
    )


@pytest.mark.parametrize(("operators", "shares"), [(odd.COPYING, False), (odd.SHARING, True)])
def test_they_agree_on_steps_and_types_that_the_pin_lacks(operators, shares, tmp_path):
    spec = proposal(odd.proposal_text(operators))
    options = [
        {},
        {"type": "*/ \\\\ {} ?"},
        {"text": "é\n'"},
        {"either": [0.5]},
        {"either": "a b"},
        {"small": 300},
    ]
    options += [
        {"rows": [[1, 2]]},
        {"rows": []},
        {"others": [tensor(3)]},
        {"signed": -7},
        {"large": 2**53 - 1},
    ]
    values = [0, 1, 2, -4, 101, 5000, 2**32 - 1, True, False, "é\n'", [2, 3], None]
    inputs = [tensor(2, 3), tensor(3, 3), tensor(4)]
    calls = [(name, list(given)) for name, *given in product(operators, inputs, values, options)]
    # Without options, or else with a plain value. A loop without end is slow to find.
    calls = [(name, given) for name, given in calls if not given[2] or given[1] in (1, "é\n'", None)]
    examples = expected(
        spec, [call for call in calls if call[1][1] is not None or call[0] in ("texts", "nested")]
    )
    for target in DRIVERS:
        driver = driver_for(target, spec, tmp_path / target, operators)
        assert (driver.cut.gaps, driver.cut.shares) == ([], shares)
        assert agreed(driver, examples).keys() >= {"accepted", "TypeError", "stuck"}
    assert {one.operator for one in examples if not one.error} == operators.keys()


def test_a_step_that_cannot_be_expressed_gives_no_verdict(tmp_path):
    spec = proposal(odd.proposal_text(odd.INEXPRESSIBLE))
    calls = [("same", [tensor(2), tensor(2)]), ("named", [tensor(2), 1]), ("named", [tensor(2), 0])]
    examples = expected(spec, calls)
    for target in DRIVERS:
        answers = driver_for(target, spec, tmp_path / target, odd.INEXPRESSIBLE).answers(examples)
        assert [one.error for one in answers] == ["unsupported", "unsupported", ""]


@pytest.mark.parametrize(
    ("name", "errata", "operators"),
    [
        (None, False, ["relu", "pad", "matmul", "gatherND", "reverse", "slice"]),
        ("named-dimensions", True, ["add", "concat", "reshape"]),
        ("bfloat16-and-float8", True, ["clamp", "gemm"]),
        ("moments", True, ["moments"]),
    ],
)
def test_they_agree_on_other_texts(name, errata, operators, tmp_path):
    spec = open_spec(name and ROOT / f"spec/proposals/{name}.bs", errata=errata)
    examples = expected(spec, search(spec, operators))
    for target in DRIVERS:
        assert agreed(driver_for(target, spec, tmp_path / target, operators), examples)["accepted"] > 10


def test_a_wrong_package_is_caught(tmp_path):
    spec, examples = open_spec(), expected(open_spec(), [("slice", [tensor(5), [0], [5], {"strides": [2]}])])
    driver = driver_for("javascript", spec, tmp_path, ["slice"])
    steps = tmp_path / "steps/mlgraphbuilder_slice.js"
    steps.write_text(steps.read_text("utf-8").replace("? 1 : 0", "? 0 : 0"), "utf-8")
    assert len(compared(driver, examples)[0]) == 1


def test_the_npm_package_passes_its_checks_from_a_packed_copy(capsys, tmp_path):
    made, user = tmp_path / "made", tmp_path / "user"
    assert run_command(capsys, "generate", "--target", "javascript", "--out", made)[0] == 0
    packed = run("npm", "pack", "--silent", "--offline", folder=made).strip()
    drivers.write(user, {"package.json": '{"type": "module"}', "use.ts": _CONSUMER})
    run("npm", "install", "--offline", "--no-audit", "--no-fund", made / packed, folder=user)
    run(TOOLS / "tsc", "--strict", "--module", "nodenext", "--lib", "es2022,dom", "use.ts", folder=user)
    assert run("node", "use.js", folder=user) == "1 MLGraphBuilder.conv2d true\n"
    installed = user / "node_modules/webnn-validation"
    assert f"# pass {OPERATORS}\n" in run(
        "node", "--test", "--test-reporter=tap", "test/operators.test.js", folder=installed
    )
    assert {"LICENSE", "NOTICE", "README.md"} <= {path.name for path in installed.iterdir()}
    run(TOOLS / "biome", "lint", "--error-on-warnings", folder=made)
    bundle = run(TOOLS / "esbuild", "--bundle", folder=made, given='export { relu } from "./index.js"')
    assert "reluSteps" in bundle and "conv2d" not in bundle and "Conv2d" not in bundle


def test_the_crate_passes_its_checks_from_a_packed_copy(capsys, tmp_path):
    made = tmp_path / "made"
    assert run_command(capsys, "generate", "--target", "rust", "--out", made)[0] == 0
    run("cargo", "package", "--offline", "--no-verify", "--allow-dirty", folder=made)
    with tarfile.open(next(made.glob("target/package/*.crate"))) as packed:
        packed.extractall(tmp_path / "packed", filter="data")
    (crate,) = (tmp_path / "packed").iterdir()
    run("cargo", "fmt", "--check", folder=crate)
    run("cargo", "clippy", "--offline", "--all-targets", "--", "--deny", "warnings", folder=crate)
    assert f"{OPERATORS} passed" in run("cargo", "test", "--offline", "--test", "operators", folder=crate)
    assert "Apache License" in (crate / "LICENSE").read_text("utf-8")
