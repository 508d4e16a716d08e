// Runs the models that benchmarks/onnx_nodes.py lists, and prints one line of JSON for each.
//   node node-tests.js FILE.json

import { readFileSync } from "node:fs";
import * as ort from "onnxruntime-web/all";
import { prepareForOnnxRuntime } from "webnn-spec/frameworks";
import { install } from "webnn-spec/install";

/**
 * @typedef {{type: any, shape: number[], array: string, bytes: string}} Packed
 * @typedef {{name: string, model: string, inputs: Record<string, Packed>}} Test
 */

const reference = install({ spec: "proposal:4-bit-quantization" });
prepareForOnnxRuntime();
ort.env.wasm.numThreads = 1;
ort.env.logLevel = "fatal";

/** @param {Packed} packed */
function unpack({ type, shape, array, bytes }) {
  const { buffer } = new Uint8Array(Buffer.from(bytes, "base64"));
  return new ort.Tensor(type, new (Reflect.get(globalThis, array))(buffer), shape);
}

/**
 * @param {Test} test
 * @param {any} provider
 */
async function run({ model, inputs }, provider) {
  let session;
  try {
    const options = { executionProviders: [provider], logSeverityLevel: /** @type {const} */ (4) };
    session = await ort.InferenceSession.create(Buffer.from(model, "base64"), options);
    const feeds = Object.entries(inputs).map(([name, packed]) => [name, unpack(packed)]);
    const results = await session.run(Object.fromEntries(feeds));
    const outputs = session.outputNames.map((name) => {
      const { buffer, byteOffset, byteLength } = /** @type {Uint8Array} */ (results[name].data);
      return {
        shape: results[name].dims,
        bytes: Buffer.from(buffer, byteOffset, byteLength).toString("base64"),
      };
    });
    return { outputs };
  } catch (error) {
    return { error: String(error) };
  } finally {
    await session?.release();
  }
}

const computed = () => Object.values(reference.computed()).reduce((sum, count) => sum + count, 0);

for (const test of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  const before = computed();
  const context = await navigator.ml.createContext();
  const webnn = await run(test, { name: "webnn", deviceType: "cpu", context });
  const operators = computed() - before;
  const wasm = "error" in webnn ? await run(test, "wasm") : null;
  context.destroy();
  console.log(JSON.stringify({ name: test.name, operators, webnn, wasm }));
}
