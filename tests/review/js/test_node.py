import json
import os
from pathlib import Path

import pytest

from tests.review.js.behaviours import BEHAVIOURS
from tests.review.js.support import in_node, installed, node
from tests.support import PROPOSAL, PROPOSAL_KERNELS

pytestmark = pytest.mark.slow
AFTER_THE_END = """
return [await thrown(() => reading), (await context.lost).message, await thrown(() => builder.relu(x)),
  await thrown(() => navigator.ml.createContext()), await thrown(() => context.destroy())];
"""
LOST = "DOMException InvalidStateError"


@pytest.mark.parametrize("name", BEHAVIOURS)
def test_behaviour(name):
    body, expected = BEHAVIOURS[name]
    assert in_node(body) == expected


def test_a_buffer_of_many_pipe_chunks_arrives_whole():
    body = """const data = Int32Array.from({length: 3e6}, (_, n) => n);
        const large = await tensor({dataType: "int32", shape: [data.length]});
        context.writeTensor(large, data);
        const read = Buffer.from(await context.readTensor(large));
        return [read.equals(Buffer.from(data.buffer)), data.length];"""
    assert in_node(body) == [True, 3_000_000]


def test_contexts_are_lost_if_python_dies_with_a_read_pending():
    body = 'const reading = context.readTensor(await tensor()); process.kill(reference.pid, "SIGKILL");'
    assert in_node(body + AFTER_THE_END) == [
        LOST,
        "the Python process has ended (SIGKILL)",
        LOST,
        LOST,
        "nothing",
    ]


def test_contexts_are_lost_if_python_dies_between_calls():
    body = """const alive = setInterval(() => {}, 1000);
        process.kill(reference.pid, "SIGKILL");
        return context.lost.finally(() => clearInterval(alive));"""
    assert in_node(body) == {"message": "the Python process has ended (SIGKILL)"}


def test_a_call_returns_if_python_dies_in_it(tmp_path):
    (tmp_path / "kernels.py").write_text("import os\ndef relu(x):\n    print('noise')\n    os._exit(3)\n")
    body = 'const reading = computed(builder.relu(builder.constant("float32", 1)));'
    ended = in_node(body + AFTER_THE_END, json.dumps({"kernels": str(tmp_path / "kernels.py")}))
    assert ended[:2] == [LOST, "the Python process has ended (exit code 3)"]


def test_closing_loses_the_contexts():
    body = "const reading = context.readTensor(await tensor()); reference.close();"
    assert in_node(body + AFTER_THE_END) == [LOST, "the reference was closed", LOST, LOST, "nothing"]


def test_a_proposal_s_operator_needs_no_change_to_the_binding():
    options = {"spec": str(PROPOSAL), "kernels": str(PROPOSAL_KERNELS)}
    body = """const image = builder.constant(
          {dataType: "float32", shape: [1, 1, 2, 2]}, new Float32Array([1, 2, 3, 4]));
        const y = builder.spaceToDepth(image, 2);
        return [y.shape, await computed(y), reference.computed()];"""
    assert in_node(body, json.dumps(options)) == [[1, 4, 1, 1], ["1", "2", "3", "4"], {"spaceToDepth": 1}]


def test_the_package_can_be_preloaded():
    assert node("--import", "webnn-spec", "-p", "String(navigator.ml)").stdout == "[object ML]\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"python": "no-such-python"}, "no-such-python cannot be run (ENOENT): run pip install"),
        ({"spec": "missing.bs"}, "missing.bs: No such file"),
        ({"limits": {"nothing": 1}}, "not the result of opSupportLimits()"),
        ({"errta": False}, "has no option errta"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    module = f"""import {{install}} from "webnn-spec/install";
        try {{ install({json.dumps(options)}); }} catch (error) {{ console.log(error.message); }}"""
    (line,) = node("--input-type=module", "-e", module).stdout.splitlines()
    assert cause in line


def test_typescript_accepts_right_calls_and_refuses_wrong_ones(tmp_path):
    os.symlink(installed("webnn-spec").parent, tmp_path / "node_modules", target_is_directory=True)
    (tmp_path / "use.mts").write_text(Path(__file__).with_name("use.mts").read_text("utf-8"))
    flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "--types", ""]
    checked = node(installed("typescript") / "bin/tsc", *flags, tmp_path / "use.mts", check=False)
    assert (checked.stdout, checked.returncode) == ("", 0)


def test_a_graph_is_recorded_and_read_from_node(tmp_path):
    body = f"""
        const y = builder.sqrt(builder.clamp(x, {{maxValue: 4, label: "limit"}}), {{label: "root"}});
        const [graph, input, output] = [await builder.build({{y}}), await tensor(), await tensor()];
        context.writeTensor(input, new Float32Array([-1, 9]));
        context.dispatch(graph, {{x: input}}, {{y: output}});
        context.writeTensor(input, new Float32Array([7, 7]));
        await context.readTensor(output);
        reference.save({json.dumps(str(tmp_path / "graph.json"))});
        reference.draw({json.dumps(str(tmp_path / "graph.dot"))});
        const {{dataType, shape, data}} = reference.read("limit");
        return [dataType, shape, [...data], reference.firstNonFinite()];"""
    found = {"call": 1, "method": "sqrt", "label": "root"}
    assert in_node(body, "{record: true}") == ["float32", [2], [-1, 4], found]
    (case,) = json.loads((tmp_path / "graph.json").read_text())["cases"]
    assert case["calls"][0]["arguments"][1] == {"label": "limit", "maxValue": 4}
    assert "digraph" in (tmp_path / "graph.dot").read_text()


def test_strict_mode_warns_once_and_runs_no_getter():
    program = """
        import {install} from "webnn-spec/install"; install({strict: true});
        const builder = new MLGraphBuilder(await navigator.ml.createContext());
        const x = builder.input("x", {dataType: "float32", shape: [1, 1, 2, 2]});
        for (const _ of [1, 2]) builder.maxPool2d(x, {get roundingType() { throw new Error(); }});"""
    (warning,) = node("--input-type=module", "-e", program).stderr.splitlines()
    assert warning.endswith("'roundingType', and ignores it; did you mean outputShapeRounding?")


def test_destroying_frees_the_python_process_at_once():
    body = """
        const {readFileSync} = await import("node:fs"), kept = [];
        const status = () => readFileSync(`/proc/${reference.pid}/status`, "utf8");
        const megabytes = () => status().match(/VmRSS:\\s*(\\d+)/)[1] / 1024;
        const large = {dataType: "uint8", shape: [2 ** 24]}, data = new Uint8Array(2 ** 24).fill(1);
        const before = megabytes();
        for (let n = 0; n < 12; n++) {
          const builder = new MLGraphBuilder(context), written = await tensor(large);
          const graph = await builder.build({y: builder.identity(builder.constant(large, data))});
          context.writeTensor(written, data);
          kept.push(builder, graph, written);
          graph.destroy();
          written.destroy();
        }
        await tensor();
        return megabytes() - before;"""
    assert in_node(body) < 128  # of the 384 that were made
