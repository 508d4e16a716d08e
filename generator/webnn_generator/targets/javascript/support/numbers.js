// Exact arithmetic. A JavaScript number stands for exactly its own value, and what no double can hold is a
// `Ratio`. A `Float` is a value that the IDL or a cast has made floating-point, so it may be NaN, infinite or -0.

import { stuck } from "./call.js";

/** @typedef {number | Ratio} Exact */
/** @typedef {Exact | Float} Real */

const MOST_BITS = 4096;

/** The bits of each integer type that are not its sign. @type {Record<string, number | undefined>} */
const VALUE_BITS = {
  byte: 7,
  octet: 8,
  short: 15,
  "unsigned short": 16,
  long: 31,
  "unsigned long": 32,
  "long long": 63,
  "unsigned long long": 64,
  int4: 3,
  uint4: 4,
  int8: 7,
  uint8: 8,
  int16: 15,
  uint16: 16,
  int32: 31,
  uint32: 32,
  int64: 63,
  uint64: 64,
};

/** In lowest terms, with a positive denominator. */
export class Ratio {
  /** @param {bigint} numerator @param {bigint} denominator */
  constructor(numerator, denominator) {
    this.numerator = numerator;
    this.denominator = denominator;
  }

  /** Not its value, but one on the same side of each integer below 2^51. So `<` compares it with those. */
  valueOf() {
    const { numerator, denominator } = this;
    return Number(numerator / denominator) + (denominator === 1n ? 0 : numerator < 0n ? -0.5 : 0.5);
  }

  toString() {
    if (this.denominator !== 1n) return `${this.numerator}/${this.denominator}`;
    const bits = bitLength(this.numerator);
    return bits > 256 ? `an integer of ${bits} bits` : `${this.numerator}`;
  }
}

export class Float {
  /** @param {number} value */
  constructor(value) {
    this.value = value;
  }

  valueOf() {
    return this.value;
  }

  toString() {
    const { value } = this;
    if (!Number.isFinite(value)) return `${value}`.slice(0, value < 0 ? 4 : 3).toLowerCase();
    if (value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e16)) {
      return value.toExponential().replace(/([+-])(\d)$/, "$10$2");
    }
    return Object.is(value, -0) ? "-0.0" : Number.isInteger(value) ? `${value}.0` : `${value}`;
  }
}

/** @param {number} value */
export function float(value) {
  return new Float(value);
}

/** @param {bigint} numerator @param {bigint} denominator @returns {Exact} */
export function fraction(numerator, denominator = 1n) {
  let [common, rest] = [denominator, numerator % denominator];
  while (rest !== 0n) [common, rest] = [rest, common % rest];
  if (common < 0n !== denominator < 0n) common = -common;
  const whole = common === denominator ? Number(numerator / common) : Number.NaN;
  return Number.isSafeInteger(whole) ? whole : new Ratio(numerator / common, denominator / common);
}

/** @param {Real} number @returns {Ratio} */
export function asRatio(number) {
  let value = exact(number);
  if (value instanceof Ratio) return value;
  let denominator = 1n;
  for (; Math.abs(value % 1) > 0; value *= 2) denominator *= 2n;
  return new Ratio(BigInt(value), denominator);
}

/** @param {Real} number */
export function asDouble(number) {
  if (number instanceof Ratio) return Number(number.numerator) / Number(number.denominator);
  return number instanceof Float ? number.value : number;
}

/** @param {bigint} integer */
function bitLength(integer) {
  return (integer < 0n ? -integer : integer).toString(2).length;
}

/** @param {unknown} value @returns {value is Real} */
export function isNumber(value) {
  return typeof value === "number" || value instanceof Float || value instanceof Ratio;
}

/** @param {Real} number */
export function isInteger(number) {
  return Number.isInteger(number) || isWhole(number);
}

/** @param {Real} number */
function isWhole(number) {
  return number instanceof Ratio ? number.denominator === 1n : Number.isInteger(asDouble(number));
}

/** @param {Real} number */
export function isNan(number) {
  return number instanceof Float && Number.isNaN(number.value);
}

/** @param {Real} number */
export function isNegativeZero(number) {
  return number instanceof Float && Object.is(number.value, -0);
}

/** @param {Real} number */
export function isNegative(number) {
  return compare(number, 0) < 0 || isNegativeZero(number);
}

/** @param {Real} number @param {Real} low @param {Real} high */
export function isBetween(number, low, high) {
  return isInteger(number) && compare(number, low) >= 0 && compare(number, high) <= 0;
}

/** Below, at or above 0, or NaN. Of two integers it is their difference, as a double. @param {Real} a @param {Real} b @returns {number} */
export function compare(a, b) {
  return typeof a === "number" && typeof b === "number" ? a - b : compareAny(a, b);
}

/** @param {Real} a @param {Real} b */
function compareAny(a, b) {
  const x = typeof a === "number" ? a : /** @type {Float} */ (a).value;
  const y = typeof b === "number" ? b : /** @type {Float} */ (b).value;
  if (x !== undefined && y !== undefined) return x === y ? 0 : x - y;
  if (!Number.isFinite(x ?? y ?? 0)) return (x ?? 0) - (y ?? 0);
  const [p, q] = [asRatio(a), asRatio(b)];
  return Number(p.numerator * q.denominator - q.numerator * p.denominator);
}

/** @param {Real} number @returns {Exact} */
export function exact(number) {
  if (!(number instanceof Float)) return number;
  if (!Number.isFinite(number.value)) throw stuck("there is no arithmetic on {}", number);
  return number.value;
}

/** For a number that a loop could make ever longer. @param {Exact} number */
export function bounded(number) {
  if (typeof number !== "number" && bitsOf(number) > MOST_BITS) throw tooLong();
  return number;
}

/** @param {Ratio} ratio */
function bitsOf(ratio) {
  return Math.max(bitLength(ratio.numerator), bitLength(ratio.denominator));
}

function tooLong() {
  return stuck("a number has grown past {} bits", MOST_BITS);
}

/** @param {Real} a @param {Real} b @returns {Exact} */
export function add(a, b) {
  if (typeof a !== "number" || typeof b !== "number") return addAny(a, b);
  const total = a + b;
  return total - a === b && total - b === a ? total : addAny(a, b);
}

/** @param {Real} a @param {Real} b */
function addAny(a, b) {
  const [p, q] = [asRatio(a), asRatio(b)];
  return fraction(p.numerator * q.denominator + q.numerator * p.denominator, p.denominator * q.denominator);
}

/** @param {Real} a @param {Real} b */
export function subtract(a, b) {
  return add(a, negate(b));
}

/** @param {Real} a @param {Real} b @returns {Exact} */
export function multiply(a, b) {
  const isSmall = typeof a === "number" && typeof b === "number" && (a | 0) === a && (b | 0) === b;
  return isSmall && Math.abs(a * b) < 2 ** 53 ? a * b : multiplyAny(a, b);
}

/** @param {Real} a @param {Real} b */
function multiplyAny(a, b) {
  if (isSafe(a) && isSafe(b) && isSafe(a * b)) return a * b;
  const [p, q] = [asRatio(a), asRatio(b)];
  return fraction(p.numerator * q.numerator, p.denominator * q.denominator);
}

/** @param {Real} a @param {Real} b @returns {Exact} */
export function divide(a, b) {
  if (b === 0) throw stuck("{} is divided by zero", a);
  if (isSafe(a) && isSafe(b) && (a % b === 0 || 2 ** 32 % b === 0)) return a / b;
  const [p, q] = [asRatio(a), asRatio(b)];
  return bounded(fraction(p.numerator * q.denominator, p.denominator * q.numerator));
}

/** It has the divisor's sign. @param {Real} a @param {Real} b @returns {Exact} */
export function remainder(a, b) {
  if (isSafe(a) && isSafe(b) && a >= 0 && b > 0) return a % b;
  return subtract(a, multiply(b, floor(divide(a, b))));
}

/** @param {Real} base @param {Real} exponent @returns {Exact} */
export function power(base, exponent) {
  if (base === 2 && isSafe(exponent) && Math.abs(exponent) < 1023) return powerOfTwo(exponent);
  if (compare(abs(exponent), MOST_BITS) > 0) throw tooLong();
  if (!isInteger(exponent)) {
    const result = asDouble(base) ** asDouble(exponent);
    if (!Number.isFinite(result)) throw stuck("{} has no power {}", base, exponent);
    return result;
  }
  const { numerator, denominator } = asRatio(base);
  const times = Math.abs(asDouble(exponent));
  if ((bitsOf(asRatio(base)) - 1) * times > MOST_BITS) throw tooLong();
  const result = bounded(fraction(numerator ** BigInt(times), denominator ** BigInt(times)));
  return isNegative(exponent) ? divide(1, result) : result;
}

const BITS = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** @param {number} exponent */
function powerOfTwo(exponent) {
  BITS.setUint32(0, (exponent + 1023) << 20);
  BITS.setUint32(4, 0);
  return BITS.getFloat64(0);
}

/** That of its highest bit. @param {Exact} number */
export function exponentOf(number) {
  if (number instanceof Ratio) return bitLength(number.numerator) - bitLength(number.denominator);
  BITS.setFloat64(0, number);
  return ((BITS.getUint32(0) >>> 20) & 0x7ff) - 1023;
}

/** @param {Real} number @returns {number is number} */
function isSafe(number) {
  return Number.isSafeInteger(number);
}

/** @param {Real} number @returns {Real} */
export function negate(number) {
  if (typeof number === "number") return 0 - number;
  return number instanceof Float ? float(-number.value) : new Ratio(-number.numerator, number.denominator);
}

/** @param {Real} number */
export function abs(number) {
  return isNegative(number) ? negate(number) : number;
}

/** @param {Real} number @returns {Exact} */
export function floor(number) {
  const value = exact(number);
  if (typeof value === "number") return Math.floor(value);
  const { numerator, denominator } = value;
  return fraction(numerator / denominator - (numerator % denominator < 0n ? 1n : 0n));
}

/** @param {Real} number */
export function ceil(number) {
  return negate(floor(negate(exact(number))));
}

/** Ties go to even. @param {Real} number */
export function round(number) {
  const below = floor(number);
  const past = compare(subtract(exact(number), below), 0.5);
  return past > 0 || (past === 0 && remainder(below, 2) !== 0) ? add(below, 1) : below;
}

/** @param {Real} a @param {Real} b */
export function min(a, b) {
  return compare(b, a) < 0 ? b : a;
}

/** @param {Real} a @param {Real} b */
export function max(a, b) {
  return compare(b, a) > 0 ? b : a;
}

/** @param {Real[]} numbers */
export function least(numbers) {
  return notEmpty(numbers).reduce(min);
}

/** @param {Real[]} numbers */
export function greatest(numbers) {
  return notEmpty(numbers).reduce(max);
}

/** @param {Real[]} numbers */
function notEmpty(numbers) {
  if (numbers.length === 0) throw stuck("an empty list has no least or greatest item");
  return numbers;
}

/** @param {Real[]} numbers */
export function sum(numbers) {
  return numbers.reduce(add, 0);
}

/** @param {Real[]} numbers */
export function product(numbers) {
  return numbers.reduce((total, number) => (number === 1 ? total : bounded(multiply(total, number))), 1);
}

/** @param {Real[]} numbers */
export function sorted(numbers) {
  return [...numbers].sort(compare);
}

/** @param {string} name */
export function isIdlInteger(name) {
  return typeof VALUE_BITS[name] === "number" && !name.includes("int");
}

/** Of an IDL integer type, or of a data type such as uint8. @param {string} name */
export function typeMax(name) {
  const bits = VALUE_BITS[name];
  if (typeof bits !== "number") throw stuck("{} is not an integer type", name);
  return bits < 53 ? powerOfTwo(bits) - 1 : new Ratio((1n << BigInt(bits)) - 1n, 1n);
}

/** @param {string} name */
export function typeMin(name) {
  return name.startsWith("u") || name === "octet" ? min(0, typeMax(name)) : subtract(-1, typeMax(name));
}

/** @param {Real} number @param {string} name */
export function inRangeOf(number, name) {
  return compare(number, typeMin(name)) >= 0 && compare(number, typeMax(name)) <= 0;
}
