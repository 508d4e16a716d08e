// The user's code as a function, and the way back from an error to its line.
import { parse } from "acorn";

const SOURCE_NAME = "call.js";
const OPTIONS = /** @type {const} */ ({
  ecmaVersion: "latest",
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
});

/**
 * The function gives `[value]` if the code ends in an expression. The list keeps a promise from being awaited.
 * @param {string} code
 * @returns {() => Promise<unknown>}
 */
export function compiled(code) {
  const last = parse(code, OPTIONS).body.findLast(({ type }) => type !== "EmptyStatement");
  const body =
    last?.type === "ExpressionStatement"
      ? `${code.slice(0, last.start)};return [(${code.slice(last.start, last.end).replace(/;$/, "")}\n)];`
      : code;
  // biome-ignore lint/security/noGlobalEval: running the code is what this sandbox is for
  return globalThis.eval(`async () => {${body}\n}\n//# sourceURL=${SOURCE_NAME}`);
}

/**
 * The line of the user's code where an error was made, or where it could not be parsed.
 * @param {Error & { loc?: { line: number } }} error
 */
export function lineOf(error) {
  const onStack = String(error.stack).match(/call\.js:(\d+)/);
  return error.loc?.line ?? (onStack && Number(onStack[1]));
}
