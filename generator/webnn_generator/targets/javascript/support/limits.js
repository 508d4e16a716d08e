// Holds calls to the narrower limits of one implementation.

import { typeError } from "./call.js";
import { say } from "./describe.js";
import { compare } from "./numbers.js";
import { Operand } from "./values.js";

/** Those of the call under way. @type {any} */
export let limits;

/** @param {any} given @param {(...values: any[]) => any} operator */
export function withLimits(given, operator) {
  const entries = Object.values(given ?? {}).filter((entry) => typeof entry === "object" && entry !== null);
  const rows = entries.flatMap((entry) => [entry, ...Object.values(entry)]);
  if (!rows.some((row) => row?.dataTypes ?? row?.rankRange)) {
    throw new TypeError("withLimits() takes the result of opSupportLimits() first");
  }
  if (typeof operator !== "function") throw new TypeError("withLimits() takes an operator second");
  return (/** @type {any[]} */ ...values) => {
    const outer = limits;
    limits = given;
    try {
      return operator(...values);
    } finally {
      limits = outer;
    }
  };
}

/**
 * Matches each operand to the member of the limits with its name.
 * @param {string} method @param {object} given @param {any} result
 * @param {(operand: Operand) => [string, any[], any]} measure gives the data type, the shape and the byte length
 */
export function checkLimits(method, given, result, measure) {
  if (!Object.hasOwn(limits, method)) {
    throw typeError(`the context's limits have no ${method}, so it is not supported`);
  }
  const rows = limits[method];
  const isDictionary = (/** @type {any} */ value) => value?.constructor === Object;
  const named = [given, ...Object.values(given).filter(isDictionary)].flatMap(Object.entries);
  if (Array.isArray(result)) {
    for (const [at, output] of result.entries())
      named.push([rows[`output${at}`] ? `output${at}` : "outputs", output]);
  } else {
    named.push(...Object.entries(isDictionary(result) ? result : { output: result }));
  }
  for (const [name, value] of named) {
    for (const operand of [value].flat().filter((item) => item instanceof Operand)) {
      checkOperand(`${method}.${name}`, rows[name] ?? {}, ...measure(operand));
    }
  }
}

/** @param {string} place @param {any} row @param {string} dataType @param {any[]} shape @param {any} bytes */
function checkOperand(place, row, dataType, shape, bytes) {
  if (row.dataTypes && !row.dataTypes.includes(dataType)) {
    const listed = row.dataTypes.join(", ") || "none";
    throw typeError(`${dataType} is not in the context's limit ${place}.dataTypes: ${listed}`);
  }
  const { min = 0, max } = row.rankRange ?? {};
  if (shape.length < min || shape.length > max) {
    throw typeError(
      `rank ${shape.length} is not in the context's limit ${place}.rankRange: ${min} to ${max ?? "inf"}`,
    );
  }
  const most = limits.maxTensorByteLength;
  if (most !== undefined && compare(bytes, Number(most)) > 0) {
    throw typeError(
      `${place} has ${say("{}", bytes).text} bytes; the context's maxTensorByteLength is ${most}`,
    );
  }
}
