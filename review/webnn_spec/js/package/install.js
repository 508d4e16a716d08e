import { resolve } from "node:path";
import { bind } from "./binding.js";
import { PythonChild } from "./child.js";

const OPTIONS = ["spec", "errata", "kernels", "limits", "record", "strict"];
const ADVICE =
  'run pip install "." in a clone of webnn-spec, and set WEBNN_SPEC_PYTHON to that Python if it is not python3';

function start(python, options) {
  try {
    return new PythonChild(python, options);
  } catch (error) {
    throw new Error(`webnn-spec: ${error.message}: ${ADVICE}`);
  }
}

export function install({ python = process.env.WEBNN_SPEC_PYTHON || "python3", ...options } = {}) {
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown) throw new TypeError(`webnn-spec: install() has no option ${unknown}`);
  const child = start(python, options);
  if (child.refusal) throw new Error(`webnn-spec: ${child.refusal}`);
  const { strict, record } = options;
  const { ask, lose } = bind((text, blobs) => child.exchange(text, blobs), { schedule: setImmediate, strict });
  const askRecording = (...question) => {
    if (!record) throw new Error("webnn-spec: this needs install({ record: true })");
    return ask(...question);
  };
  child.onEnd = lose;
  // Clients tell the overloads of createContext() apart by this name.
  globalThis.GPUDevice ??= class GPUDevice {
    constructor() {
      throw new TypeError("webnn-spec has no WebGPU");
    }
  };
  return {
    pid: child.pid,
    computed: () => ask("computed"),
    save: (path) => askRecording("save", resolve(path)),
    draw: (path) => askRecording("draw", resolve(path)),
    read(label) {
      const [dataType, shape, kind, bytes] = askRecording("read", label);
      return { dataType, shape, data: new globalThis[kind](bytes) };
    },
    firstNonFinite: () => askRecording("firstNonFinite"),
    close() {
      lose("the reference was closed");
      child.close();
    },
  };
}
