// Lists the builder calls that an emulation makes, for emulated.py. It calls no Python, so its time can be limited.
// Where it needs a result that is not yet `known`, it stops. Python makes the calls so far, and runs it again.

/** @type {(load: () => Function, request: string) => string} */
(load, request) => {
  const { given, known, methods, mostCalls } = JSON.parse(request);
  /** @type {unknown[]} */
  const calls = [];
  /** @type {Record<string, unknown>} */
  const buffers = {};
  const names = new Map();
  let count = 0;
  let isStopped = false;

  const stop = () => {
    isStopped = true;
    throw new Error("stopped");
  };

  /** @type {(known: { operand: string, dataType?: string, shape?: number[] }) => object} */
  const operandOf = ({ operand, dataType, shape }) => {
    const made = {
      get dataType() {
        return dataType ?? stop();
      },
      get shape() {
        return Object.freeze(shape) ?? stop();
      },
    };
    names.set(made, operand);
    return made;
  };

  /** @type {(value: object, change: (item: any) => unknown) => object} */
  const mapped = (value, change) =>
    Array.isArray(value)
      ? value.map(change)
      : Object.fromEntries(Object.entries(value).map(([key, item]) => [key, change(item)]));

  /** @type {(value: any) => any} */
  const decoded = (value) => {
    if (typeof value !== "object") return value;
    if (value === null) return undefined;
    if (typeof value.operand === "string") return operandOf(value);
    if (typeof value.bigint === "string") return BigInt(value.bigint);
    return typeof value.number === "string" ? Number(value.number) : mapped(value, decoded);
  };

  /** @type {(value: any) => unknown} */
  const encoded = (value) => {
    if (value === undefined) return { object: "undefined" };
    if (typeof value === "bigint") return { bigint: String(value) };
    if (Object.is(value, -0)) return { number: "-0" };
    if (typeof value === "number" && !Number.isFinite(value)) return { number: String(value) };
    if (typeof value !== "object" || value === null) return value;
    if (names.has(value)) return { operand: names.get(value) };
    if (!(ArrayBuffer.isView(value) || value instanceof ArrayBuffer)) return mapped(value, encoded);
    const object = `buffer${Object.keys(buffers).length}`;
    const bytes = ArrayBuffer.isView(value)
      ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
      : new Uint8Array(value);
    buffers[object] = [Reflect.get(value, Symbol.toStringTag), Array.from(bytes)];
    return { object };
  };

  /** @type {(entry: [string, unknown]) => [string, (...values: unknown[]) => unknown]} */
  const methodOf = ([method, returnsOperand]) => [
    method,
    (...values) => {
      if (isStopped) stop(); // the script has caught it
      if (++count > mostCalls) throw new RangeError(`more than ${mostCalls} calls`);
      if (count <= known.length) return decoded(known[count - 1]);
      calls.push([method, encoded(values)]);
      return returnsOperand ? operandOf({ operand: `result${count - 1}` }) : stop();
    },
  ];

  try {
    const result = encoded(
      load()(Object.fromEntries(Object.entries(methods).map(methodOf)), ...decoded(given)),
    );
    return JSON.stringify(isStopped ? { calls, buffers } : { calls, buffers, result });
  } catch (error) {
    return JSON.stringify(isStopped ? { calls, buffers } : { error: String(error) });
  }
};
