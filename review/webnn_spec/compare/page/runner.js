// Makes a case's calls on a context, and computes its outputs.
import { bufferOf, decode, elementsIn } from "./tensors.js";

/**
 * @import {Elements, Tensor, Tolerance} from "./tensors.js"
 * @typedef {{method: string, arguments?: any[], outputs?: string[]}} Call
 * @typedef {{error?: string, outputs?: Record<string, Tensor>, tolerance?: Tolerance}} Outcome
 * @typedef {{name: string, inputs?: Record<string, Tensor>, calls: Call[], expect: Outcome,
 *   outputCount?: number}} Case
 */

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

  #context;
  /** @type {Map<string, any>} */
  #operands = new Map();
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
      this.#operands.set(name, builder.constant(descriptor, buffer));
    } else {
      this.#operands.set(name, builder.input(name, descriptor));
      this.#feed(this.#operands.get(name), name, tensor);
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
  async #call(builder, { method, arguments: written = [], outputs = [] }) {
    const needs = new Set();
    const values = decode(written, (name) => {
      const operand = this.#operands.get(name);
      for (const input of this.#needs.get(operand) ?? []) needs.add(input);
      return operand;
    });
    if (!(method in builder)) throw new TypeError(`MLGraphBuilder has no method ${method}`);
    const result = await builder[method](...values);
    const results = [result].flat();
    for (const item of results) this.#needs.set(item, needs);
    if (method === "input") this.#feed(result, values[0], values[1]);
    if (method === "build") {
      this.#graph = result;
      this.#resources.push(result);
    }
    for (const [position, name] of outputs.slice(0, results.length).entries()) {
      const operand = results[position];
      this.#operands.set(name, operand);
      this.outputs.set(name, { dataType: operand?.dataType, shape: Array.from(operand?.shape ?? []) });
    }
    return results.length;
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
