// Makes a case's calls on a context, and computes its outputs.
import { bufferOf, decode, elementsIn, encode } from "./tensors.js";

/**
 * @import {Elements, Tensor, Tolerance} from "./tensors.js"
 * @typedef {{method?: string, get?: string, new?: string, await?: string, on?: string, wait?: boolean,
 *   arguments?: any[], outputs?: string[]}} Call
 * @typedef {{error?: string, returns?: unknown, outputs?: Record<string, Tensor>, tolerance?: Tolerance}} Outcome
 * @typedef {{name: string, inputs?: Record<string, Tensor>, calls: Call[], expect: Outcome,
 *   outputCount?: number, open?: boolean}} Case
 */

const MOST_BYTES_SHOWN = 64;

/** `stage` is how far it came: "inputs", the index of a call, "build" or "dispatch". */
export class Run {
  /** @type {string | number} */
  stage = "inputs";
  /** @type {Error | undefined} */
  error;
  /** @type {Map<string, Tensor>} */
  outputs = new Map();
  /** @type {Map<string, Elements>} */
  values = new Map();
  outputCount = 0;
  /** @type {unknown} The last result, as a case writes it. */
  returned;

  #context;
  /** @type {Map<string, any>} */
  #objects = new Map();
  /** @type {Map<unknown, Set<string>>} The graph's inputs that each operand, or the graph, depends on. */
  #needs = new Map();
  /** @type {Map<string, Tensor>} */
  #feeds = new Map();
  /** @type {MLGraph | undefined} */
  #graph;
  /** @type {{destroy?: () => void}[]} */
  #resources = [];

  /** @param {MLContext} context */
  constructor(context) {
    this.#context = context;
  }

  /** @param {Case} given */
  async perform({ inputs = {}, calls, expect }) {
    try {
      const builder = new MLGraphBuilder(this.#context);
      this.#objects.set("ml", navigator.ml).set("context", this.#context).set("builder", builder);
      for (const [name, tensor] of Object.entries(inputs)) {
        await this.#declare(tensor.foreign ? new MLGraphBuilder(this.#context) : builder, name, tensor);
      }
      for (const [position, call] of calls.entries()) {
        this.stage = position;
        this.outputCount = await this.#call(builder, call);
      }
      const wanted = Object.entries(expect.outputs ?? {}).filter(([, tensor]) => "data" in tensor);
      if (wanted.length > 0 && wanted.every(([name, tensor]) => isAlike(this.outputs.get(name), tensor))) {
        await this.#compute(builder, wanted);
      }
    } catch (error) {
      this.error = error instanceof Error ? error : new Error(String(error));
    }
    for (const resource of this.#resources) resource.destroy?.();
    return this;
  }

  /**
   * @param {any} builder
   * @param {string} name
   * @param {Tensor} tensor
   */
  async #declare(builder, name, tensor) {
    const descriptor = descriptorOf(tensor);
    if (tensor.constant) {
      // A descriptor for which no buffer can be made is for the implementation to refuse.
      const buffer = await bufferOf(tensor).catch(() => new Uint8Array());
      this.#objects.set(name, builder.constant(descriptor, buffer));
    } else {
      this.#objects.set(name, builder.input(name, descriptor));
      this.#feed(this.#objects.get(name), name, tensor);
    }
  }

  /**
   * @param {unknown} operand
   * @param {string} name
   * @param {Tensor} tensor
   */
  #feed(operand, name, tensor) {
    this.#needs.set(operand, new Set([name]));
    this.#feeds.set(name, tensor);
  }

  /**
   * @param {any} builder
   * @param {Call} call
   */
  async #call(builder, call) {
    const { method, arguments: written = [], outputs = [] } = call;
    const needs = new Set();
    const values = decode(written, (name) => {
      const operand = this.#objects.get(name);
      for (const input of this.#needs.get(operand) ?? []) needs.add(input);
      return operand;
    });
    let result = evaluate(call, call.on ? this.#objects.get(call.on) : builder, values, this.#objects);
    if (call.wait !== false && !call.get) result = await result;
    else if (result instanceof Promise) result.catch(() => {});
    this.returned = asJson(result);
    const isRecord = outputs.length > 0 && outputs.every((name) => Object.hasOwn(Object(result), name));
    const results = isRecord ? outputs.map((name) => result[name]) : [result].flat();
    for (const item of results) this.#needs.set(item, needs);
    if (method === "input") this.#feed(result, values[0], values[1]);
    if (method === "build") {
      this.#graph = result;
      this.#resources.push(result);
    }
    for (const [position, name] of outputs.slice(0, results.length).entries()) {
      const operand = results[position];
      this.#objects.set(name, operand);
      if (!isOnBuilder(call)) continue;
      this.outputs.set(name, { dataType: operand?.dataType, shape: Array.from(operand?.shape ?? []) });
    }
    return isRecord ? Object.keys(result).length : results.length;
  }

  /**
   * @param {MLGraphBuilder} builder
   * @param {[string, Tensor][]} wanted
   */
  async #compute(builder, wanted) {
    this.stage = "build";
    const record = Object.fromEntries(wanted.map(([name]) => [name, { operand: name }]));
    if (!this.#graph) await this.#call(builder, { method: "build", arguments: [record] });
    this.stage = "dispatch";
    const inputs = [];
    for (const name of this.#needs.get(this.#graph) ?? []) {
      const feed = /** @type {Tensor} */ (this.#feeds.get(name));
      const tensor = await this.#tensor(feed, "writable");
      this.#context.writeTensor(tensor, await bufferOf(feed));
      inputs.push([name, tensor]);
    }
    const tensors = await Promise.all(wanted.map(([, tensor]) => this.#tensor(tensor, "readable")));
    const outputs = Object.fromEntries(wanted.map(([name], position) => [name, tensors[position]]));
    this.#context.dispatch(/** @type {MLGraph} */ (this.#graph), Object.fromEntries(inputs), outputs);
    for (const [name, tensor] of wanted) {
      this.values.set(name, elementsIn(tensor, await this.#context.readTensor(outputs[name])));
    }
  }

  /**
   * @param {Tensor} described
   * @param {string} usage
   */
  async #tensor(described, usage) {
    const tensor = await this.#context.createTensor({ ...descriptorOf(described), [usage]: true });
    this.#resources.push(tensor);
    return tensor;
  }
}

/** @param {Call} call */
export const isOnBuilder = ({ method, on }) => method !== undefined && !on;

/**
 * @param {Call} call
 * @param {any} target
 * @param {any[]} values
 * @param {Map<string, any>} objects
 */
function evaluate({ method = "", get, new: kind, await: promise }, target, values, objects) {
  if (promise) return objects.get(promise);
  if (get) return target[get];
  // The reference has run the case, and it constructs only interfaces and buffers.
  if (kind) return Reflect.construct(Reflect.get(globalThis, kind), values);
  if (!(method in target)) throw new TypeError(`${target.constructor.name} has no method ${method}`);
  return target[method](...values);
}

/**
 * @param {any} value
 * @returns {unknown}
 */
function asJson(value) {
  if (typeof value === "number" || typeof value === "bigint") return encode(value);
  if (Object(value) !== value) return value ?? null;
  if (Array.isArray(value)) return value.map(asJson);
  if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) {
    const { buffer = value, byteOffset, byteLength } = /** @type {any} */ (value);
    const bytes = new Uint8Array(buffer, byteOffset, Math.min(byteLength, MOST_BYTES_SHOWN));
    return { bytes: Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("") };
  }
  if (value.constructor !== Object) return { instanceOf: value.constructor.name };
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, asJson(value[key])]));
}

/** @param {Tensor} tensor */
const descriptorOf = ({ dataType, shape }) => decode({ dataType, shape });

/** @param {Tensor | undefined} tensor */
export const described = (tensor) =>
  tensor ? `${tensor.dataType} [${tensor.shape.map((size) => JSON.stringify(size)).join(", ")}]` : "missing";

/**
 * @param {Tensor | undefined} actual
 * @param {Tensor} expected
 */
export const isAlike = (actual, expected) => described(actual) === described(expected);
