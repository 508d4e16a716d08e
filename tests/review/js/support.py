"""Runs JavaScript against the binding, in QuickJS or in Node."""

import json
import os
import subprocess
import sys

import webnn_ref
from tests.support import ROOT
from webnn_spec.js.host import Host
from webnn_spec.js.realm import Realm

EXAMPLES = ROOT / "examples"
PRELUDE = """
const context = await navigator.ml.createContext();
const builder = new MLGraphBuilder(context);
const descriptor = {dataType: "float32", shape: [2]};
const x = builder.input("x", descriptor);
const tensor = (fields) => context.createTensor({...descriptor, readable: true, writable: true, ...fields});
async function thrown(action) {
  try { await action(); } catch (error) {
    return error instanceof DOMException ? `DOMException ${error.name}` : error.name;
  }
  return "nothing";
}
async function computed(y, View = Float32Array) {
  const [graph, output] = [await builder.build({y}), await tensor({dataType: y.dataType, shape: y.shape})];
  context.dispatch(graph, {}, {y: output});
  return Array.from(new View(await context.readTensor(output)), String);
}
"""


def in_quickjs(body, host=None):
    """What the body of an async function returns, through JSON."""
    realm = Realm(host or Host(webnn_ref), 2**28)
    realm.evaluate(
        f"(async () => {{{PRELUDE}{body}}})()"
        ".then((value) => ({value}), (error) => ({error: String(error)}))"
        ".then((ending) => (globalThis.ending = JSON.stringify(ending)))"
    )
    realm.run_until()
    ending = json.loads(realm.evaluate("ending"))
    assert "error" not in ending
    return ending.get("value")


def installed(package):
    path = EXAMPLES / "node_modules" / package
    assert path.exists(), "run npm ci in examples/"
    return path


def node(*arguments, check=True):
    installed("webnn-spec")
    environment = os.environ | {"WEBNN_SPEC_PYTHON": sys.executable}
    ended = subprocess.run(
        ["node", *map(str, arguments)],
        cwd=EXAMPLES,
        env=environment,
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert not (check and ended.returncode), ended.stderr
    return ended


def in_node(body, options="{}"):
    """As `in_quickjs`. The body also has `reference`."""
    module = (
        f'import {{install}} from "webnn-spec/install"; const reference = install({options});'
        f"console.log(JSON.stringify(await (async () => {{{PRELUDE}{body}}})()));"
    )
    return json.loads(node("--input-type=module", "-e", module).stdout)
