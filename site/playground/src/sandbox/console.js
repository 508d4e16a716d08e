// A console whose output is a list of lines.
import { inspect } from "./inspect.js";

const MOST_LINES = 1000;

/** @typedef {{ level: "log" | "warn" | "error", text: string }} Line */

/** `log.omitted` counts the lines for which there was no room. */
export function recordingConsole() {
  const log = { lines: /** @type {Line[]} */ ([]), omitted: 0 };
  /** @type {Map<string, number>} */
  const counts = new Map();
  /** @type {Map<string, number>} */
  const starts = new Map();
  let depth = 0;

  /** @type {(level: Line["level"]) => (...values: unknown[]) => void} */
  const printer =
    (level) =>
    (...values) => {
      if (log.lines.length === MOST_LINES) log.omitted++;
      else log.lines.push({ level, text: formatted(values).replace(/^/gm, "  ".repeat(depth)) });
    };
  const [print, warn, error] = [printer("log"), printer("warn"), printer("error")];

  /** @param {unknown[]} label */
  function group(...label) {
    if (label.length) print(...label);
    depth++;
  }

  /** @param {unknown[]} values */
  function timeLog(label = "default", ...values) {
    const start = starts.get(label);
    if (start === undefined) warn(`There is no timer ${label}`);
    else print("%s: %s ms", label, (performance.now() - start).toFixed(1), ...values);
  }

  const console = {
    log: print,
    info: print,
    debug: print,
    trace: print,
    dirxml: print,
    warn,
    error,
    group,
    groupCollapsed: group,
    timeLog,
    /** @param {unknown} value */
    dir: (value) => print("%o", value),
    /** @type {(data: unknown, columns?: string[]) => void} */
    table: (data, columns) => print(data instanceof Object ? tabulated(data, columns) : data),
    /** @type {(holds: unknown, ...values: unknown[]) => void} */
    assert(holds, ...values) {
      if (!holds) error(`Assertion failed${values.length ? ":" : ""}`, formatted(values));
    },
    clear() {
      Object.assign(log, { lines: [], omitted: 0 });
    },
    count(label = "default") {
      counts.set(label, (counts.get(label) ?? 0) + 1);
      print("%s: %d", label, counts.get(label));
    },
    countReset(label = "default") {
      counts.delete(label);
    },
    groupEnd() {
      depth = Math.max(depth - 1, 0);
    },
    time(label = "default") {
      starts.set(label, performance.now());
    },
    timeEnd(label = "default") {
      timeLog(label);
      starts.delete(label);
    },
  };
  return { console, log };
}

/** @param {unknown} value */
const plainly = (value) => (typeof value === "string" ? value : inspect(value));

/** @type {Record<string, (value: unknown) => string>} */
const SPECIFIERS = {
  s: plainly,
  d: (value) => String(parseInt(String(value), 10)),
  i: (value) => String(parseInt(String(value), 10)),
  f: (value) => String(parseFloat(String(value))),
  o: inspect,
  O: inspect,
  c: () => "",
};

/** @param {unknown[]} values */
function formatted(values) {
  const [first, ...rest] = values;
  if (typeof first !== "string") return values.map(plainly).join(" ");
  const filled = first.replace(/%([sdifoOc])/g, (whole, letter) =>
    rest.length ? SPECIFIERS[letter](rest.shift()) : whole,
  );
  return [filled, ...rest.map(plainly)].join(" ");
}

/**
 * @param {object} data
 * @param {string[]} [columns]
 */
function tabulated(data, columns) {
  const rows = Object.entries(data).map(([index, row]) => [
    index,
    row instanceof Object ? row : { value: row },
  ]);
  const keys = columns ?? [...new Set(rows.flatMap(([, row]) => Object.keys(row)))];
  const cells = [
    ["(index)", ...keys],
    ...rows.map(([index, row]) => [index, ...keys.map((key) => (key in row ? inspect(row[key]) : ""))]),
  ];
  const widths = cells[0].map((_, n) => cells.reduce((most, row) => Math.max(most, row[n].length), 0));
  return cells.map((row) => row.map((cell, n) => cell.padEnd(widths[n])).join(" │ ")).join("\n");
}
