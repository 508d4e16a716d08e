// Answers one call on each line of standard input, with the package in the folder that it is given.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const operators = await import(pathToFileURL(`${process.argv[2]}/index.js`).href);
const limits = JSON.parse(process.argv[3]);

/** @param {string} _key @param {any} value */
function revived(_key, value) {
  if (value?.undefined === "") return undefined;
  if (typeof value?.bigint === "string") return BigInt(value.bigint);
  return typeof value?.number === "string" ? Number(value.number) : value;
}

/** @param {string} line */
function answer(line) {
  const [name, values] = JSON.parse(line, revived);
  const before = JSON.stringify(values, (_, value) => (typeof value === "bigint" ? `${value}` : value));
  try {
    return [(limits ? operators.withLimits(limits, operators[name]) : operators[name])(...values)];
  } catch (/** @type {any} */ error) {
    if (error instanceof operators.StuckError) return [null, "stuck", error.code, error.message];
    if (error instanceof operators.UnsupportedError) return [null, "unsupported", error.code, error.message];
    if (error instanceof DOMException)
      return [null, error.name, error.code, `${error.name}: ${error.message}`];
    return [
      null,
      error instanceof operators.ValidationError ? "TypeError" : "crash",
      error.code,
      error.message,
    ];
  } finally {
    const after = JSON.stringify(values, (_, value) => (typeof value === "bigint" ? `${value}` : value));
    if (before !== after) process.exitCode = 1;
  }
}

const lines = readFileSync(0, "utf8").split("\n").filter(Boolean);
process.stdout.write(lines.map((line) => `${JSON.stringify(answer(line))}\n`).join(""));
