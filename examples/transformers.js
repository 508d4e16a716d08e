// Transformers.js, made to use onnxruntime-web in Node. Import "webnn-spec" before this module.

import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { prepareForOnnxRuntime } from "./onnxruntime.js";

prepareForOnnxRuntime();

// It offers the webnn-* devices only where it does not see Node as it loads.
const release = Object.getOwnPropertyDescriptor(process, "release");
Object.defineProperty(process, "release", { value: { name: "web" } });
export const { AutoTokenizer, env, pipeline } = await import("@huggingface/transformers");
Object.defineProperty(process, "release", release);

// It would fetch the wasm files from a CDN. These are those of its own onnxruntime-web.
const { resolve } = createRequire(import.meta.resolve("@huggingface/transformers"));
const file = (ending) => pathToFileURL(resolve(`onnxruntime-web/ort-wasm-simd-threaded.asyncify.${ending}`)).href;
env.useWasmCache = false;
Object.assign(env.backends.onnx.wasm, { numThreads: 1, wasmPaths: { mjs: file("mjs"), wasm: file("wasm") } });
