// The lists, sets, queues, maps and dictionaries of the steps. An argument that was not given is null, and a
// member or variable without a value is undefined. What the Infra Standard leaves undefined is stuck.

import { spend, stuck } from "./call.js";
import {
  add,
  asDouble,
  compare,
  Float,
  inRangeOf,
  isIdlInteger,
  isInteger,
  isNumber,
  sorted,
} from "./numbers.js";

export const FAILURE = Symbol("failure");
export const UNDEFINED = Symbol("undefined");

export class Operand {
  /** @param {any} descriptor */
  constructor(descriptor) {
    this.descriptor = descriptor;
  }
}

class Collection extends Array {
  static get [Symbol.species]() {
    return Array;
  }
}

class OrderedSet extends Collection {}

class Queue extends Collection {}

/** The array holds the keys. */
export class OrderedMap extends Collection {
  /** @type {any[]} */
  contents = [];
}

/** @param {any[]} items */
export function newSet(items) {
  return extend(new OrderedSet(), items);
}

/** @param {any[]} items */
export function newQueue(items) {
  return extend(new Queue(), items);
}

/** @param {any[]} parts keys and values in turn */
export function newMap(parts) {
  const map = new OrderedMap();
  for (let at = 0; at < parts.length; at += 2) setItem(map, parts[at], parts[at + 1]);
  return map;
}

/** @param {any} value */
function kindOf(value) {
  if (value instanceof Collection) {
    return value instanceof OrderedMap ? "map" : value instanceof Queue ? "queue" : "set";
  }
  if (Array.isArray(value)) return "list";
  if (isNumber(value)) return "number";
  if (typeof value !== "object") return typeof value === "symbol" ? `${value.description}` : typeof value;
  return value === null ? "absent" : value instanceof Operand ? "operand" : "dictionary";
}

/** @param {any} value @param {string} type @param {string} itemType @returns {boolean} */
export function isA(value, type, itemType) {
  const kind = kindOf(value);
  if (kind === "list") {
    const isList = type === "sequence" || type === "list";
    return isList && (itemType === "" || value.every((/** @type {any} */ item) => isA(item, itemType, "")));
  }
  if (kind !== "number") {
    return (
      type === kind ||
      (kind === "string" && /^(DOM|USV)String$/.test(type)) ||
      !!value?.$types?.includes(type)
    );
  }
  if (type === "unsigned long" && value >>> 0 === value) return true;
  if (isIdlInteger(type)) return isInteger(value) && inRangeOf(value, type);
  if (type === "integer" || type === "bigint")
    return isInteger(value) && !(type === "bigint" && value instanceof Float);
  return /^(number|rational|(unrestricted )?(double|float))$/.test(type);
}

/** @param {any} value @param {string} kinds @param {string} itemKinds @param {string} problem */
export function expect(value, kinds, itemKinds, problem) {
  const items =
    itemKinds !== "" && Array.isArray(value) ? (value instanceof OrderedMap ? value.contents : value) : [];
  if (kinds.includes(kindOf(value)) && items.every((item) => itemKinds.includes(kindOf(item)))) return value;
  throw stuck(`${problem.replaceAll("{}", "")}, and is given {}`, value);
}

/** @param {any} value @param {string} name */
export function present(value, name) {
  if (value === undefined) throw stuck("{} is read, but has no value", name);
  return value;
}

/** @param {unknown} _first @param {any} value */
export function after(_first, value) {
  return value;
}

/** Collections and dictionaries are compared by what they hold. @param {any} a @param {any} b @returns {boolean} */
export function isEqual(a, b) {
  return typeof a === "object" || typeof b === "object" ? isEqualObject(a, b) : a === b;
}

/** @param {any} a @param {any} b @returns {boolean} */
function isEqualObject(a, b) {
  if (isNumber(a) && isNumber(b)) return compare(a, b) === 0;
  if (a === b) return true;
  const kinds = `${kindOf(a)} ${kindOf(b)}`;
  if (kinds === "dictionary dictionary") {
    return Object.keys(a).every((key) => key === "$types" || !(key in b) || isEqual(a[key], b[key]));
  }
  if (!(Array.isArray(a) && Array.isArray(b) && a.length === b.length)) return false;
  if (kinds === "set set") return a.every((item) => contains(b, item));
  if (kinds === "map map")
    return a.every((key) => contains(b, key) && isEqual(itemAt(a, key), itemAt(b, key)));
  return /^(list|set) (list|set)$|queue queue/.test(kinds) && a.every((item, at) => isEqual(item, b[at]));
}

/** @param {any[]} items @param {any} item */
export function contains(items, item) {
  return positionOf(items, item) >= 0;
}

/** @param {any[]} items @param {any} item */
function positionOf(items, item) {
  return items.findIndex((other) => isEqual(other, item));
}

/** @param {any} item @param {any[]} items */
export function indexOf(item, items) {
  if (!contains(items, item)) throw stuck("{} is not in {}", item, items);
  return positionOf(items, item);
}

/** @param {any[]} items */
export function hasDuplicates(items) {
  if (items.length > 8 && items.every((item) => typeof item !== "object"))
    return new Set(items).size < items.length;
  return items.some((item, at) => spend(at) && positionOf(items, item) >>> 0 < at);
}

/** Of a collection or a string. @param {any} value */
export function sizeOf(value) {
  return [...value].length;
}

/** Where the item of an index or a key is, or -1. @param {any[]} items @param {any} index */
function placeOf(items, index) {
  if (items instanceof OrderedMap) return positionOf(items, index);
  const at = isNumber(index) && isInteger(index) ? asDouble(index) : -1;
  return at >= 0 && at < items.length ? at : -1;
}

/** @param {any[]} items @param {any} index */
function checked(items, index) {
  const at = placeOf(items, index);
  if (at >= 0) return at;
  if (items instanceof OrderedMap) throw stuck("the map has no key {}", index);
  throw stuck("the list {} has no index {}", items, index);
}

/** @param {any[]} items @param {any} index */
export function hasItem(items, index) {
  return placeOf(items, index) >= 0;
}

/** @param {any[]} items @param {any} index */
export function itemAt(items, index) {
  const item = typeof index === "number" && !isMap(items) ? items[index] : undefined;
  return item === undefined ? (isMap(items) ? items.contents : items)[checked(items, index)] : item;
}

/** @param {any} value @returns {value is OrderedMap} */
function isMap(value) {
  return value.contents !== undefined;
}

/** @param {any[]} items @param {any} index @param {any} item */
export function setItem(items, index, item) {
  if (isMap(items)) {
    items.contents[hasItem(items, index) ? checked(items, index) : items.push(index) - 1] = item;
  } else {
    items[typeof index === "number" && items[index] !== undefined ? index : checked(items, index)] = item;
  }
}

/** @param {any} items @param {any} item */
function takes(items, item) {
  return !(items.constructor === OrderedSet && spend(items.length >> 8) && contains(items, item));
}

/** @param {any[]} items @param {any} item */
export function append(items, item) {
  if (takes(items, item)) items.push(item);
}

/** @param {any[]} items @param {any} item */
export function prepend(items, item) {
  spend(1 + (items.length >> 8));
  if (!takes(items, item)) return;
  if (items.push(item) > 32) {
    items.unshift(items.pop());
  } else {
    for (let at = items.length - 1; at > 0; at--) items[at] = items[at - 1];
    items[0] = item;
  }
}

/** @param {any[]} items @param {any[]} others */
export function extend(items, others) {
  for (const item of each(others)) append(items, item);
  return items;
}

/** @param {any[]} items @param {any} index @param {any} item */
export function insert(items, index, item) {
  spend(1 + (items.length >> 8));
  items.splice(isEqual(index, items.length) ? items.length : checked(items, index), 0, item);
}

/** Every equal item, or a map's entry. @param {any[]} items @param {any} item */
export function remove(items, item) {
  const isKept = each(items).map((other) => !isEqual(other, item));
  for (const array of items instanceof OrderedMap ? [items, items.contents] : [items]) {
    for (const kept of array.splice(0).filter((_, at) => isKept[at])) array.push(kept);
  }
}

/** @param {any[]} items @param {any} index */
export function removeAt(items, index) {
  items.splice(checked(items, index), 1);
}

/** @param {any[]} items */
export function sort(items) {
  Object.assign(items, sorted(items));
}

/** @param {any[]} items */
export function reverse(items) {
  items.reverse();
}

/** @param {any[]} items */
export function dequeue(items) {
  spend();
  return items.length > 0 ? items.shift() : UNDEFINED;
}

/** The items as they are now: a loop may change its own collection. @param {any[]} items */
export function each(items) {
  spend(items.length);
  return items.slice();
}

/** @param {any[]} list */
export function copyOf(list) {
  return each(list);
}

/** A shallow copy. @param {any} value */
export function clone(value) {
  if (value?.constructor === Object) return { ...value };
  if (value instanceof OrderedMap) return newMap(value.flatMap((key, at) => [key, value.contents[at]]));
  if (value instanceof Collection) return value instanceof Queue ? newQueue(value) : newSet(value);
  if (Array.isArray(value)) return each(value);
  throw stuck("{} cannot be cloned", value);
}

/** Infra defines a range only where it does not run backwards. @param {any} start @param {any} stop */
export function rangeEnd(start, stop) {
  if (!(isInteger(start) && isInteger(stop) && compare(start, stop) <= 0)) {
    throw stuck("there is no range from {} to {}", start, stop);
  }
  spend(compare(stop, start));
  return stop;
}

/** @param {any} start @param {any} stop @returns {any[]} */
export function range(start, stop) {
  const count = compare(rangeEnd(start, stop), start);
  const numbers = [];
  for (let offset = 0; offset < count; offset++) numbers.push(add(start, offset));
  return numbers;
}

/** @param {any} start @param {any} stop */
export function rangeThrough(start, stop) {
  return [...range(start, stop), add(stop, 0)];
}

/** @param {any[]} first @param {any[]} second */
export function concatenated(first, second) {
  return extend(each(first), second);
}

/** @param {any[]} items */
export function reversed(items) {
  return each(items).reverse();
}

/** @param {any[]} items @param {any} start @param {any} stop */
export function sliced(items, start, stop) {
  return range(start, stop).map((index) => itemAt(items, index));
}

/** @param {any} count @param {any} item */
export function repeated(count, item) {
  const items = [];
  for (let left = asDouble(rangeEnd(0, count)); left > 0; left--) items.push(item);
  return items;
}

/** @param {any[]} items @param {any} count */
export function withoutLast(items, count) {
  if (!(isInteger(count) && compare(count, 0) >= 0 && compare(count, items.length) <= 0)) {
    throw stuck("{} items cannot be removed from {}", count, items);
  }
  return items.slice(0, items.length - asDouble(count));
}

/** @param {any[]} items @param {number} count */
export function unpacked(items, count) {
  if (items.length !== count) throw stuck("{} does not hold {} items", items, count);
  return items;
}

/** One flat list, without what is absent. @param {any[]} parts */
export function flattened(parts) {
  return parts.flatMap((part) => (part === null ? [] : part instanceof OrderedMap ? [part] : part));
}

/** @param {OrderedMap} map */
export function mapValues(map) {
  return each(map.contents);
}

/** The words for the first item that passes. @param {any[]} items @param {(item: any, at: number) => unknown} words */
export function firstOf(items, words) {
  for (const [at, item] of items.entries()) {
    const found = words(item, at);
    if (found) return found;
  }
  throw stuck("no item passes");
}

/** @param {string} first @param {string} second @param {any[]} shape @param {string} layout */
export function namedDimensions(first, second, shape, layout) {
  const axes = [first, second].map((name) => layout.indexOf(name[0]));
  if (axes.includes(-1)) throw stuck("the layout {} has no {} and {}", layout, first, second);
  return axes.map((axis) => itemAt(shape, axis));
}

/** @param {string} text */
export function characters(text) {
  return [...text];
}

/** @param {string[]} texts @param {string} separator */
export function joined(texts, separator) {
  spend(texts.reduce((total, text) => total + text.length + separator.length, 0));
  return texts.join(separator);
}

/** @param {string} text */
export function lowercase(text) {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** @param {string} text */
export function uppercase(text) {
  return text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
}
