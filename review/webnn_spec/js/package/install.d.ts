/// <reference path="./webnn.d.ts" />

export interface InstallOptions {
  /** The Python that has webnn-spec. By default, `WEBNN_SPEC_PYTHON` or else `python3`. */
  python?: string;
  /** A .bs file, a folder with index.bs, a URL, or REV:PATH. By default, the pin. */
  spec?: string;
  /** False takes the text as written. */
  errata?: boolean;
  /** A Python file with kernels for a proposal's operators. */
  kernels?: string;
  /** "required", the path of a JSON file, or the result of some `opSupportLimits()`. */
  limits?: string | MLOpSupportLimits;
}

export interface Reference {
  /** The Python process. */
  readonly pid: number;
  /** How many times each operator has been computed so far. */
  computed(): Record<string, number>;
  /** Ends the Python process. Every context is lost. */
  close(): void;
}

/** Starts a Python process, and defines `navigator.ml` and WebNN's interfaces on the global object. */
export function install(options?: InstallOptions): Reference;
