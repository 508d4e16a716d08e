// What onnxruntime-web needs in Node. Call this after navigator.ml is installed.

import { setFlagsFromString } from "node:v8";

export function prepareForOnnxRuntime() {
  // V8 would spend minutes optimising ONNX Runtime's wasm in the background, and Node waits for that.
  setFlagsFromString("--liftoff-only");

  // Where a node falls back to wasm, ONNX Runtime reads tensors of any type into an Int8Array.
  // The spec takes only a Uint8Array or the data type's own view.
  const { readTensor } = MLContext.prototype;
  MLContext.prototype.readTensor = function (tensor, ...targets) {
    const asBytes = (view) => (view instanceof Int8Array ? new Uint8Array(view.buffer, view.byteOffset, view.length) : view);
    return readTensor.call(this, tensor, ...targets.map(asBytes));
  };
}
