import { bind } from "./binding.js";
import { PythonChild } from "./child.js";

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
  const unknown = Object.keys(options).find((name) => !["spec", "errata", "kernels", "limits"].includes(name));
  if (unknown) throw new TypeError(`webnn-spec: install() has no option ${unknown}`);
  const child = start(python, options);
  if (child.refusal) throw new Error(`webnn-spec: ${child.refusal}`);
  const { ask, lose } = bind((text, blobs) => child.exchange(text, blobs), { schedule: setImmediate });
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
    close() {
      lose("the reference was closed");
      child.close();
    },
  };
}
