// A JavaScript value as a console shows it.

const MOST_ITEMS = 100;
const DEEPEST = 4;

/**
 * @param {unknown} value
 * @returns {string}
 */
export function inspect(value, depth = 0) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `function ${value.name}`;
  if (Object.is(value, -0)) return "-0";
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Error || value instanceof Date || value instanceof RegExp) return String(value);
  if (depth > DEEPEST) return "…";

  /** @param {unknown} item */
  const inner = (item) => inspect(item, depth + 1);
  const tag = Reflect.get(value, Symbol.toStringTag);
  const kind = tag ? `${tag} ` : "";
  if (value instanceof ArrayBuffer) return `ArrayBuffer(${value.byteLength})`;
  if (value instanceof Set) return `Set {${listed([...value], inner)}}`;
  if (value instanceof Map) return `Map {${listed([...value], (pair) => pair.map(inner).join(" => "))}}`;
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value)) {
    return `${kind}[${listed(/** @type {unknown[]} */ (value), inner)}]`;
  }
  // An interface has its attributes, beside its methods, on its prototype.
  const keys = [];
  for (const key in value) {
    if (Object.hasOwn(value, key) || typeof Reflect.get(value, key) !== "function") keys.push(key);
  }
  return `${kind}{${listed(keys, (key) => `${key}: ${inner(Reflect.get(value, key))}`)}}`;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} show
 */
function listed(items, show) {
  const rest = items.length > MOST_ITEMS ? [`… ${items.length - MOST_ITEMS} more`] : [];
  return [...Array.from(items.slice(0, MOST_ITEMS), show), ...rest].join(", ");
}
