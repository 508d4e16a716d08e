/// <reference path="./webnn.d.ts" />

export interface InstallOptions {
  /** The Python that has webnn-spec. By default, `WEBNN_SPEC_PYTHON` or else `python3`. */
  python?: string;
  /** A .bs file, a folder with index.bs, a URL, REV:PATH, or `"proposal:4-bit-quantization"`. By default, the pin. */
  spec?: string;
  /** False takes the text as written. */
  errata?: boolean;
  /** A Python file with kernels for a proposal's operators. */
  kernels?: string;
  /** "required", the path of a JSON file, or the result of some `opSupportLimits()`. */
  limits?: string | MLOpSupportLimits;
  /** Keeps each graph that is built, with its latest dispatch, for `save()` and the like. */
  record?: boolean;
  /** Warns, on standard error, of each option that the spec does not have. */
  strict?: boolean;
}

export interface Reference {
  /** The Python process. */
  readonly pid: number;
  /** How many times each operator has been computed so far. */
  computed(): Record<string, number>;
  /** Writes a case for each recorded graph. Large tensors go in a safetensors file beside it. */
  save(path: string): void;
  /** Writes the recorded graphs for Graphviz. */
  draw(path: string): void;
  /** The result of the operator with this label. float16 comes as a Float32Array. */
  read(label: string): { dataType: string; shape: number[]; data: ArrayLike<number | bigint> };
  /** The first operator to make a NaN or an infinity from finite values. */
  firstNonFinite(): { call: number; method: string; label?: string } | undefined;
  /** Ends the Python process. Every context is lost. */
  close(): void;
}

/** Starts a Python process, and defines `navigator.ml` and WebNN's interfaces on the global object. */
export function install(options?: InstallOptions): Reference;
