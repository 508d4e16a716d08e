// One call of an operator: how it can end badly, and how much work it may do.

import { printable, say, words } from "./describe.js";

/** @typedef {{ name: string, section: string }} Algorithm */
/** @typedef {() => import("./describe.js").Words} Reason */

const MOST_ITERATIONS = 4_000_000;
const DEEPEST_CALLS = 200;

export class ValidationError extends TypeError {}

export class StuckError extends Error {
  name = "StuckError";
}

export class UnsupportedError extends Error {
  name = "UnsupportedError";
}

class Call {
  iterations = 0;
  depth = 0;
  /** Why helpers have returned false or failure, latest last. @type {[unknown, string][] | undefined} */
  reasons = undefined;
  /** What the steps keep in the builder. @type {object | undefined} */
  builder = undefined;

  /** @param {Algorithm} method @param {any} options */
  constructor(method, options) {
    this.method = method;
    this.options = options;
  }
}

/** @type {Call} */
let call;

/**
 * Gives the call that is under way, for `finish`: a getter of an argument may call an operator too.
 * @param {Algorithm} method @param {unknown} [options]
 */
export function begin(method, options) {
  const outer = call;
  call = new Call(method, options);
  return outer;
}

/** @param {Call} outer */
export function finish(outer) {
  call = outer;
}

/** Makes errors name another method, and gives the one before. @param {Algorithm} method */
export function actAs(method) {
  const before = call.method;
  call.method = method;
  return before;
}

export function builder() {
  call.builder ??= {};
  return call.builder;
}

/** Always true, so that it can stand in a loop's condition. */
export function spend(iterations = 1) {
  call.iterations += iterations;
  if (call.iterations > MOST_ITERATIONS) throw stuck("the steps have not ended after 4,000,000 iterations");
  return true;
}

export function enter() {
  if (++call.depth > DEEPEST_CALLS) throw stuck("the steps call themselves without end");
}

/** @param {unknown} result */
export function leave(result) {
  call.depth--;
  return result;
}

/** @param {(message: string) => Error} make @param {string} reason @param {Algorithm} at */
function placed(make, reason, at = call.method, step = "", code = "") {
  const label = typeof call.options?.label === "string" ? call.options.label : "";
  const place =
    (at.name === call.method.name ? "" : `${call.method.name}: `) + at.name + (step && `, step ${step}`);
  const link = at.section && ` (https://www.w3.org/TR/webnn/#${at.section})`;
  const error = make(`${label && `[${printable(label)}] `}${place}: ${reason}${link}`);
  const details = Object.getOwnPropertyDescriptors({ algorithm: at.name, step, code, label, reason });
  return Object.defineProperties(error, details);
}

/** A message looks at the step's condition again, which the steps may have changed. @param {Reason} reason */
function said(reason) {
  try {
    return reason().text;
  } catch (error) {
    if (!(error instanceof Error && "algorithm" in error)) throw error;
    return "the step's condition held";
  }
}

/** A TypeError that no step throws. @param {string} reason */
export function typeError(reason) {
  return placed((message) => new ValidationError(message), reason);
}

/** @param {string} template @param {unknown[]} values */
export function stuck(template, ...values) {
  return placed((message) => new StuckError(message), say(template, ...values).text);
}

/** @param {Algorithm} at @param {string} step @param {string} code @param {Reason} reason */
export function invalid(at, step, code, reason) {
  return placed((message) => new ValidationError(message), said(reason), at, step, code);
}

/** @param {string} name @param {Algorithm} at @param {string} step @param {string} code @param {Reason} reason */
export function domException(name, at, step, code, reason) {
  return placed((message) => new DOMException(message, name), said(reason), at, step, code);
}

/** @param {Algorithm} at @param {string} step @param {string} code @param {Reason} reason */
export function stuckAt(at, step, code, reason) {
  return placed((message) => new StuckError(message), said(reason), at, step, code);
}

/** @param {Algorithm | undefined} at @param {string} step @param {string} code @param {Reason} reason */
export function unsupported(at, step, code, reason) {
  return placed((message) => new UnsupportedError(message), said(reason), at, step, code);
}

/** Stands where a value should. @param {Error} error */
export function raise(error) {
  throw error;
}

/** Gives a helper's false or failure, and keeps the reason for the step that then throws. @param {unknown} result @param {Reason} reason */
export function refusing(result, reason) {
  const text = said(reason);
  call.reasons ??= [];
  call.reasons.push([result, text]);
  if (call.reasons.length > 32) call.reasons.shift();
  return result;
}

/** @param {unknown} result */
export function followed(result) {
  const reasons = call.reasons ?? [];
  const at = reasons.map(([given]) => given).lastIndexOf(result);
  return at < 0 ? say("the result is {}", result) : words(reasons.splice(at, 1)[0][1]);
}
