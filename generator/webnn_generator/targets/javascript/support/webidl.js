// Web IDL's conversions of arguments, and the way back for results.

import { stuck, typeError, unsupported } from "./call.js";
import { describeGiven, say } from "./describe.js";
import { asDouble, Float, float, fraction, isInteger, isNumber, round } from "./numbers.js";
import { Operand } from "./values.js";

/** @typedef {string | number} Name of an argument or a member, or an index */
/** @typedef {(value: any, name: Name) => any} Converter */

const LONGEST_SEQUENCE = 2 ** 20;

/** It gathers the way to the value, until `thrown` makes it a TypeError. */
class Misfit extends Error {
  path = "";
}

/** @param {unknown} value @param {Name} name @param {string} problem */
function misfit(value, name, problem) {
  return within(new Misfit(`${describeGiven(value)} ${problem}`), name);
}

/** @param {unknown} error @param {Name} name */
export function within(error, name) {
  if (error instanceof Misfit)
    error.path = (typeof name === "number" ? `[${name}]` : `.${name}`) + error.path;
  return error;
}

/** What an operator throws for an error. @param {unknown} error */
export function thrown(error) {
  return error instanceof Misfit ? typeError(`${error.path.slice(1)}: ${error.message}`) : error;
}

/** @param {number} count @param {number} least */
export function requireArguments(count, least) {
  if (count < least) throw typeError(`${least} or more arguments are required, and ${count} were given`);
}

/** @param {unknown} value @param {unknown} fallback */
export function givenOr(value, fallback) {
  return value === undefined ? fallback : value;
}

/** @param {unknown} value @param {string} name @param {string} dictionary */
export function required(value, name, dictionary) {
  if (value === undefined) throw new Misfit(`the member ${name} of ${dictionary} is required`);
  return value;
}

/** @param {unknown} value @returns {value is Record<PropertyKey, any>} */
function isObject(value) {
  return typeof value === "object" ? value !== null : typeof value === "function";
}

/** @param {unknown} value */
export function membersOf(value) {
  if (isObject(value)) return value;
  if (value !== undefined && value !== null) throw new Misfit(`${describeGiven(value)} is not a dictionary`);
  return {};
}

/** @param {unknown} value @param {Name} name */
export function operandOf(value, name) {
  if (!isObject(value)) throw misfit(value, name, "is not an MLOperand");
  return value;
}

/** A new array of its items. @param {any} value @returns {any[]} */
export function itemsOf(value) {
  const isPlain = Array.isArray(value) && value[Symbol.iterator] === Array.prototype.values;
  return isPlain && value.constructor === Array && value.length < 64 ? value.slice() : iterated(value);
}

/** @param {any} value */
function iterated(value) {
  if (!isIterable(value)) throw new Misfit(`${describeGiven(value)} is not a sequence`);
  const items = [];
  for (const item of value) {
    if (items.push(item) > LONGEST_SEQUENCE) throw new Misfit("a sequence may have at most 1,048,576 items");
  }
  return items;
}

/** @param {unknown} value */
function isIterable(value) {
  return isObject(value) && typeof value[Symbol.iterator] === "function";
}

/** @param {any} value @param {Name} name @returns {number} */
function toNumber(value, name) {
  if (typeof value === "bigint") throw within(new Misfit(`the BigInt ${value}n is not a number`), name);
  if (typeof value === "symbol") throw misfit(value, name, "is not a number");
  return +value;
}

/** @param {unknown} value @param {Name} name @param {string} type @param {number} bits @param {string} mode */
export function asInteger(value, name, type, bits, mode) {
  const number = toNumber(value, name);
  const isSigned = !(type.startsWith("unsigned") || type === "octet");
  const high = Math.min(2 ** (isSigned ? bits - 1 : bits) - 1, Number.MAX_SAFE_INTEGER);
  const low = isSigned ? Math.max(-(2 ** (bits - 1)), Number.MIN_SAFE_INTEGER) : 0;
  if (mode === "Clamp") return Number.isNaN(number) ? 0 : round(Math.min(Math.max(number, low), high));
  const whole = Math.trunc(number) + 0;
  if (whole >= low && whole <= high) return whole;
  if (mode !== "EnforceRange") {
    const wrapped = isSigned ? BigInt.asIntN : BigInt.asUintN;
    return Number.isFinite(whole) ? fraction(wrapped(bits, BigInt(whole))) : 0;
  }
  if (Number.isNaN(number) && typeof value !== "number") {
    const given = value === undefined ? "no value" : describeGiven(value);
    throw within(new Misfit(`a fixed number is needed, and ${given} is given`), name);
  }
  throw misfit(value, name, `is outside the range of ${type}, ${low} to ${high}`);
}

/** @param {unknown} value @param {Name} name @param {string} type */
export function asFloat(value, name, type) {
  const double = toNumber(value, name);
  const number = type === "float" || type === "unrestricted float" ? Math.fround(double) : double;
  if (Number.isFinite(number) || type.startsWith("unrestricted")) return float(number);
  throw misfit(value, name, `is not a finite ${type}`);
}

/** @param {any} value @param {Name} name */
export function asBigint(value, name) {
  try {
    return fraction(BigInt(typeof value === "number" ? "a number" : value));
  } catch {
    throw misfit(value, name, "is not a bigint");
  }
}

/** @param {unknown} value @param {Name} name */
export function asString(value, name) {
  if (typeof value === "symbol") throw misfit(value, name, "is not a string");
  return typeof value === "string" ? value : `${value}`;
}

/** @param {unknown} value @param {Name} name */
export function asUSVString(value, name) {
  return value === "" ? value : asString(value, name).replace(/\p{Surrogate}/gu, "\ufffd");
}

/** @param {unknown} value @param {Name} name @param {string} type @param {string[]} values */
export function asEnum(value, name, type, values) {
  const text = asString(value, name);
  for (const one of values) {
    if (one === text) return one;
  }
  throw misfit(value, name, `is not in ${type}: ${values.join(", ")}`);
}

/** @param {unknown} value @param {Name} name @param {Record<string, Converter | undefined>} types by category */
export function asUnion(value, name, types) {
  let preferred;
  if (isObject(value)) preferred = (isIterable(value) && types.sequence) || types.operand || types.dictionary;
  else if (value === undefined || value === null) preferred = types.dictionary;
  else preferred = typeof value === "number" ? types.number : types[typeof value];
  const convert = preferred ?? types.string ?? types.number ?? types.boolean ?? types.bigint;
  if (convert === undefined) throw misfit(value, name, "is of none of the union's types");
  return convert(value, name);
}

export function asUnsupported() {
  throw unsupported(undefined, "", "", () => say("an IDL type has no counterpart here"));
}

/** @param {unknown} value @param {string} type */
function misfitResult(value, type) {
  return stuck(`the steps give {} where the IDL has ${type}`, value);
}

/** @param {any} operand */
export function descriptorOf(operand) {
  const descriptor = operand?.descriptor;
  if (descriptor === undefined) throw misfitResult(operand, "MLOperand");
  return descriptor;
}

/** @param {unknown} dataType @param {unknown} shape */
export function requireParts(dataType, shape) {
  if (dataType === undefined || shape === undefined) throw stuck("the output has no data type and shape");
}

/** @param {any} value */
function fromInteger(value) {
  if (!(isNumber(value) && isInteger(value) && Number.isSafeInteger(asDouble(value)))) {
    throw stuck("the steps give {}, which does not fit an integer type of the IDL", value);
  }
  return asDouble(value) + 0;
}

/** @param {any[]} shape */
export function fromSizes(shape) {
  const sizes = shape.slice();
  for (let at = 0; at < sizes.length; at++) {
    const size = sizes[at];
    sizes[at] = typeof size === "number" && (size | 0) === size ? size | 0 : fromInteger(size);
  }
  return sizes;
}

/** Any other result. @param {any} value @param {(operand: Operand) => unknown} fromOperand @returns {any} */
export function exported(value, fromOperand) {
  if (value instanceof Operand) return fromOperand(value);
  if (value === undefined || value === null || typeof value === "symbol")
    throw misfitResult(value, "a value");
  if (isNumber(value)) return value instanceof Float ? value.value : fromInteger(value);
  if (Array.isArray(value)) return value.map((item) => exported(item, fromOperand));
  if (typeof value !== "object") return value;
  const members = Object.entries(value).filter(([key, item]) => key !== "$types" && item !== undefined);
  return Object.fromEntries(members.map(([key, item]) => [key, exported(item, fromOperand)]));
}
