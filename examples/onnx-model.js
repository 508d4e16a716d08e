// Runs an ONNX model with onnxruntime-web, on its WebNN provider and on wasm, and compares the two.
//   node onnx-model.js MODEL.onnx [--without OPERATOR]... [--spec SPEC] [--limits FILE]
// The model's inputs must have fixed shapes. --without withholds a WebNN operator from the context's limits.

import { readFile } from "node:fs/promises";
import { parseArgs } from "node:util";
import * as ort from "onnxruntime-web/all";
import { prepareForOnnxRuntime } from "webnn-spec/frameworks";
import { install } from "webnn-spec/install";

const { values, positionals } = parseArgs({
  options: { without: { type: "string", multiple: true }, spec: { type: "string" }, limits: { type: "string" } },
  allowPositionals: true,
});
if (positionals.length !== 1) {
  console.error("usage: node onnx-model.js MODEL.onnx [--without OPERATOR]... [--spec SPEC] [--limits FILE]");
  process.exit(2);
}

async function limitsWithout(operators) {
  const unlimited = install();
  const limits = (await navigator.ml.createContext()).opSupportLimits();
  unlimited.close();
  return Object.fromEntries(Object.entries(limits).filter(([name]) => !operators.includes(name)));
}

// Where there is no Float16Array, a Uint16Array carries the bits of float16.
const isBits = (type) => type === "float16" && !globalThis.Float16Array;

function fromHalf(bits) {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const finite = exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14;
  return (bits >> 15 ? -1 : 1) * (exponent < 31 ? finite : fraction ? NaN : Infinity);
}

/** The numbers 1 to 7, over and over. */
function sample({ type, shape }) {
  const length = shape.reduce((a, b) => a * b, 1);
  const numbers = Array.from({ length }, (_, n) => 1 + ((n * 3) % 7));
  const HALVES = [0, 0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4700];
  return new ort.Tensor(type, isBits(type) ? Uint16Array.from(numbers, (n) => HALVES[n]) : numbers, shape);
}

async function run(model, provider) {
  const session = await ort.InferenceSession.create(model, { executionProviders: [provider] });
  const outputs = await session.run(Object.fromEntries(session.inputMetadata.map((m) => [m.name, sample(m)])));
  return Object.values(outputs).flatMap(({ type, data }) => Array.from(data, isBits(type) ? fromHalf : Number));
}

const limits = values.without ? await limitsWithout(values.without) : values.limits;
const reference = install({ limits, spec: values.spec });
prepareForOnnxRuntime();
ort.env.wasm.numThreads = 1;
const model = await readFile(positionals[0]);
const webnn = await run(model, { name: "webnn", deviceType: "cpu" });
const wasm = await run(model, "wasm");
const difference = wasm.reduce((most, value, n) => Math.max(most, Math.abs(value - webnn[n])), 0);
console.log(JSON.stringify({ values: wasm.length, difference, computed: reference.computed() }));
