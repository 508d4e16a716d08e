// Runs functions of a package's steps, with the calls on standard input.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

/** @param {string} path */
const load = (path) => import(pathToFileURL(`${process.argv[2]}/${path}.js`).href);
const [steps, call, numbers] = await Promise.all(
  ["steps/programs", "support/call", "support/numbers"].map(load),
);

/** @param {any} value @returns {unknown} */
function plain(value) {
  if (Array.isArray(value)) return [...value].map(plain);
  if (!numbers.isNumber(value)) {
    return typeof value === "object" ? { dataType: value.dataType, shape: plain(value.shape) } : value;
  }
  if (numbers.isNegativeZero(value)) return { number: "-0" };
  if (value instanceof numbers.Float && !Number.isFinite(value.value)) return { number: `${value.value}` };
  const { numerator, denominator } = numbers.asRatio(value);
  return { number: `${numerator}/${denominator}` };
}

for (const [name, [i, j, x, ...others]] of JSON.parse(readFileSync(0, "utf8"))) {
  call.begin({ name: "", section: "" });
  try {
    console.log(JSON.stringify(["returns", plain(steps[name](i, j, numbers.float(Number(x)), ...others))]));
  } catch (/** @type {any} */ error) {
    if (!("algorithm" in error)) throw error;
    const ending = error instanceof call.StuckError ? "stuck" : error.name;
    console.log(JSON.stringify([ending, [error.algorithm, error.step], [error.code, error.reason]]));
  }
}
