// What the spec leaves to the platform.

import { say } from "./describe.js";
import {
  abs,
  asDouble,
  divide,
  exact,
  exponentOf,
  Float,
  float,
  isNegative,
  max,
  min,
  multiply,
  power,
  round,
} from "./numbers.js";

/** @typedef {import("./numbers.js").Real} Real */

const MOST_DIMENSIONS = 32;
const MOST_BYTES = 2 ** 31 - 1;

/** @param {Real} rank */
export function isRankUnsupported(rank) {
  return +rank > MOST_DIMENSIONS;
}

/** @param {Real} byteLength */
export function isByteLengthUnsupported(byteLength) {
  return +byteLength > MOST_BYTES;
}

/** Why one of the tests above has come out as it has. @param {string} test @param {boolean} holds @param {Real} value */
export function hostReason(test, holds, value) {
  if (!holds) return say(`the platform's test ${test} is false`);
  if (test === "is_rank_unsupported") return say("rank {} is above the limit of {}", value, MOST_DIMENSIONS);
  return say(`a size of {} is above the limit of ${MOST_BYTES.toLocaleString("en")} bytes`, value);
}

/**
 * @param {number[]} format the bits of its fraction, its least exponent, and the two bounds that stand for overflow
 * @param {Real} number
 */
export function closestFloat(format, number) {
  const within = min(max(number, min(format[2], format[3])), max(format[2], format[3]));
  return float(rounded(format[0], format[1], exact(within)) + 0);
}

/** @param {number} bits @param {number} leastExponent @param {boolean} hasInfinity @param {Real} number */
export function nearestFloat(bits, leastExponent, hasInfinity, number) {
  if (number instanceof Float && Number.isNaN(number.value)) return number;
  const step = 2 ** -bits;
  const most = hasInfinity
    ? (2 - step) * 2 ** (1 - leastExponent)
    : (4 - 4 * step) * 2 ** (1 - leastExponent);
  const size = rounded(bits, leastExponent, exact(min(abs(number), power(2, 1024))));
  const result = size <= most ? size : hasInfinity ? Number.POSITIVE_INFINITY : Number.NaN;
  return float(isNegative(number) ? -result : result);
}

/** @param {number} bits @param {number} leastExponent @param {import("./numbers.js").Exact} number */
function rounded(bits, leastExponent, number) {
  const spacing = power(2, Math.max(exponentOf(number), leastExponent) - bits);
  if (typeof number === "number" && typeof spacing === "number")
    return asDouble(round(number / spacing)) * spacing;
  return asDouble(multiply(round(divide(number, spacing)), spacing));
}
