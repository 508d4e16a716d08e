// The words of messages.

import { asRatio, Float, Ratio } from "./numbers.js";
import { Operand, OrderedMap } from "./values.js";

const MOST_ITEMS = 12;
const MOST_CHARACTERS = 200;
const DEEPEST = 4;
const UNPRINTABLE = /(?! )[\p{C}\p{Z}]/gu;

/** Part of a message, as opposed to a string that the steps handle. */
export class Words {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
}

/** @param {string} text */
export function words(text) {
  return new Words(text);
}

/** @param {string} template @param {unknown[]} values */
export function say(template, ...values) {
  let position = 0;
  return words(template.replaceAll("{}", () => describe(values[position++], 0)));
}

/** A label must not be able to break a line, or to reorder the text around it. @param {string} label */
export function printable(label) {
  return label.replace(UNPRINTABLE, (character) => `\\u${hex(character, 4).toUpperCase()}`);
}

/** A value of the steps. @param {any} value @param {number} depth @returns {string} */
function describe(value, depth) {
  if (value instanceof Words) return value.text;
  if (depth > DEEPEST) return "...";
  if (value === null) return "an argument that was not given";
  if (typeof value === "symbol") return `${value.description}`;
  if (typeof value === "string") return quoted(value);
  if (typeof value === "number") return `${asRatio(value)}`;
  if (typeof value !== "object" || value instanceof Ratio || value instanceof Float) return `${value}`;
  if (value instanceof OrderedMap) {
    const entry = (/** @type {unknown} */ key, /** @type {number} */ at) =>
      `${describe(key, depth + 1)}: ${describe(value.contents[at], depth + 1)}`;
    return `{${shortened(value, entry)}}`;
  }
  if (Array.isArray(value)) return `[${shortened(value, (item) => describe(item, depth + 1))}]`;
  if (value instanceof Operand) {
    const members = Object.values(value.descriptor ?? {});
    const dataType = members.find((member) => typeof member === "string");
    const text = dataType ? ` ${dataType} ${describe(members.find(Array.isArray), 3)}` : "";
    return `<MLOperand${text}>`.slice(0, MOST_CHARACTERS);
  }
  const present = Object.entries(value).filter(([key, item]) => key !== "$types" && (item ?? "") !== "");
  return `{${present.map(([key, item]) => `${key}: ${describe(item, 2)}`).join(", ")}}`.slice(
    0,
    MOST_CHARACTERS,
  );
}

/** A value of the caller. @param {any} value @returns {string} */
export function describeGiven(value, depth = 0) {
  if (depth > DEEPEST) return "...";
  if (typeof value === "string") return quoted(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "number" && (!Number.isSafeInteger(value) || Object.is(value, -0))) {
    return `${new Float(value)}`;
  }
  if (Object(value) !== value) return String(value);
  const inner = (/** @type {unknown} */ item) => describeGiven(item, depth + 1);
  if (Array.isArray(value)) return `[${shortened(value, inner)}]`;
  return `{${shortened(Object.keys(value), (key) => `${inner(key)}: ${inner(value[key])}`)}}`;
}

/** @param {any[]} items @param {(item: any, at: number) => string} text */
function shortened(items, text) {
  const more = items.length > MOST_ITEMS ? `, ... ${items.length} in all` : "";
  return items.slice(0, MOST_ITEMS).map(text).join(", ") + more;
}

/** @param {string} text */
function quoted(text) {
  const characters = [...text.slice(0, 2 * MOST_CHARACTERS + 1)];
  const shown = characters.slice(0, MOST_CHARACTERS).join("");
  const quote = shown.includes("'") && !shown.includes('"') ? '"' : "'";
  const escaped = shown
    .replaceAll("\\", "\\\\")
    .replaceAll(quote, `\\${quote}`)
    .replace(UNPRINTABLE, escapeOf);
  return quote + escaped + quote + (characters.length > MOST_CHARACTERS ? "..." : "");
}

/** @param {string} character */
function escapeOf(character) {
  if ("\t\n\r".includes(character)) return JSON.stringify(character).slice(1, -1);
  if (character.length > 1) return `\\U${hex(character, 8)}`;
  return character > "\xff" ? `\\u${hex(character, 4)}` : `\\x${hex(character, 2)}`;
}

/** @param {string} character @param {number} digits */
function hex(character, digits) {
  return Number(character.codePointAt(0)).toString(16).padStart(digits, "0");
}
