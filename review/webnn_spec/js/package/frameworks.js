// What frameworks need to use WebNN in Node. Call these after navigator.ml is installed.

import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";

const TRANSFORMERS = "@huggingface/transformers";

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
