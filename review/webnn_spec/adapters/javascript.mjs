// The adapter for a package of `generate --target javascript`, which has validation and shapes and no values.
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const operators = await import(pathToFileURL(join(resolve(process.argv[2] ?? "."), "index.js")).href);

/**
 * @param {any} value
 * @param {Map<string, unknown>} operands
 * @returns {any}
 */
function decode(value, operands) {
  if (Array.isArray(value)) return value.map((item) => decode(item, operands));
  if (value === null || typeof value !== "object") return value;
  if (typeof value.operand === "string") return operands.get(value.operand);
  if (typeof value.bigint === "string") return BigInt(value.bigint);
  if (typeof value.number === "string") return Number(value.number);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, decode(item, operands)]));
}

/** @param {{inputs?: Record<string, any>, calls: any[]}} given */
function outcomeOf({ inputs = {}, calls }) {
  const isOperator = (/** @type {any} */ call) => !call.on && typeof operators[call.method] === "function";
  if (!calls.every(isOperator) || Object.values(inputs).some((tensor) => tensor.foreign)) {
    return { unsupported: "the package has operators only, and no builder" };
  }
  const operands = new Map(
    Object.entries(inputs).map(([name, { dataType, shape }]) => [name, { dataType, shape }]),
  );
  const outputs = new Map();
  let outputCount = 0;
  for (const [stage, { method, arguments: values = [], outputs: names = [], byName }] of calls.entries()) {
    try {
      const result = operators[method](...decode(values, operands));
      const results = byName ? names.map((/** @type {string} */ name) => result[name]) : [result].flat();
      for (const [position, name] of names.slice(0, results.length).entries()) {
        operands.set(name, results[position]);
        outputs.set(name, results[position]);
      }
      outputCount = byName ? Object.keys(result).length : results.length;
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      if (error instanceof operators.UnsupportedError) return { unsupported: message };
      return error instanceof operators.ValidationError
        ? { error: "TypeError", message, stage }
        : { stuck: message };
    }
  }
  return { outputs: Object.fromEntries(outputs), outputCount };
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const reply = request.describe ? { implementation: "generated JavaScript" } : outcomeOf(request.case);
  console.log(JSON.stringify(reply));
}
