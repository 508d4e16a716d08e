// What frameworks need to use WebNN in Node. Call these after navigator.ml is installed.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { compileFunction } from "node:vm";

const TRANSFORMERS = "@huggingface/transformers";
const LITERT = "@litertjs/core";

export function prepareForOnnxRuntime() {
  // V8 would spend minutes optimising ONNX Runtime's wasm in the background, and Node waits for that.
  setFlagsFromString("--liftoff-only");

  // Where a node falls back to wasm, ONNX Runtime reads tensors of any type into an Int8Array.
  // The spec takes only a Uint8Array or the data type's own view.
  const { prototype } = /** @type {any} */ (MLContext);
  const { readTensor } = prototype;
  /** @param {unknown} view */
  const asBytes = (view) =>
    view instanceof Int8Array ? new Uint8Array(view.buffer, view.byteOffset, view.length) : view;
  prototype.readTensor = function (/** @type {MLTensor} */ tensor, /** @type {unknown[]} */ ...targets) {
    return readTensor.call(this, tensor, ...targets.map(asBytes));
  };
}

/** @param {ImportMeta} importer */
export async function importTransformers(importer) {
  prepareForOnnxRuntime();
  const address = importer.resolve(TRANSFORMERS);

  // It offers the webnn-* devices only where it does not see Node as it loads.
  const release = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(process, "release"));
  Object.defineProperty(process, "release", { value: { name: "web" } });
  const transformers = await import(address).finally(() =>
    Object.defineProperty(process, "release", release),
  );

  // It would fetch the wasm files from a CDN. These are those of its own onnxruntime-web.
  const { resolve } = createRequire(address);
  /** @param {string} ending */
  const file = (ending) =>
    pathToFileURL(resolve(`onnxruntime-web/ort-wasm-simd-threaded.asyncify.${ending}`)).href;
  transformers.env.useWasmCache = false;
  const wasmPaths = { mjs: file("mjs"), wasm: file("wasm") };
  Object.assign(transformers.env.backends.onnx.wasm, { numThreads: 1, wasmPaths });
  return transformers;
}

/**
 * Needs JSPI: Node 24 with --experimental-wasm-jspi.
 * @param {ImportMeta} importer
 */
export async function importLiteRt(importer) {
  if (!("Suspending" in WebAssembly)) {
    throw new Error("LiteRT.js needs JSPI for WebNN: run Node 24 or later with --experimental-wasm-jspi");
  }
  // It reads this attribute, which Chromium has and the spec lacks.
  if (!("devices" in MLGraph.prototype)) {
    Object.defineProperty(MLGraph.prototype, "devices", { get: () => ["cpu"], configurable: true });
  }
  const address = importer.resolve(LITERT);
  const script = fileURLToPath(new URL("../wasm/litert_wasm_jspi_internal.js", address));
  const liteRt = await import(address);

  // It loads its wasm as a worker would. The script is CommonJS, in a package of ES modules.
  const scope = /** @type {any} */ (globalThis);
  scope.self ??= globalThis;
  scope.importScripts = () => {
    const names = ["require", "__filename", "__dirname"];
    const load = compileFunction(`${readFileSync(script, "utf8")}\nreturn ModuleFactory;`, names);
    scope.ModuleFactory = load(createRequire(script), script, dirname(script));
  };
  await liteRt.loadLiteRt(dirname(script), { jspi: true }).finally(() => delete scope.importScripts);
  return liteRt;
}
