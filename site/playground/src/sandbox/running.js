// Runs the user's JavaScript against the one binding of the WebNN API.
import { bind, overText } from "webnn_spec/js/package/binding.js";

const AsyncFunction = (async () => {}).constructor;
const SOURCE_NAME = "call.js";
const WRAPPER_LINES = 2; // those that the AsyncFunction constructor puts before the code
const MOST_LOG_LINES = 200;
const MOST_ITEMS = 100;

/** What the code logged and threw. `exchange` carries the binding's messages to Python. */
export async function runCode(code, exchange) {
  const log = [];
  const print = (...values) => {
    if (log.length < MOST_LOG_LINES) log.push(values.map((value) => shown(value)).join(" "));
  };
  const scope = { console: { log: print, info: print, debug: print, warn: print, error: print } };
  let isOver = false;
  let isActive = true;
  let error = null;
  const fail = (thrown) => (error ??= described(thrown));
  bind(
    overText((message) => {
      if (isOver) throw new Error("this run is over");
      isActive = true;
      return exchange(message);
    }),
    { global: scope },
  );
  self.onunhandledrejection = self.onerror = (event, ...more) => {
    fail(event.reason ?? more[3]);
    event.preventDefault?.();
    return true;
  };
  const timers = new Set();
  scope.setTimeout = (action, ...rest) => {
    const timer = setTimeout(async (...values) => {
      timers.delete(timer);
      isActive = true;
      await (async () => action(...values))().catch(fail);
    }, ...rest);
    timers.add(timer);
    return timer;
  };
  scope.clearTimeout = (timer) => timers.delete(timer) && clearTimeout(timer);
  // The binding's interfaces are not enumerable, as in a browser.
  const names = Object.getOwnPropertyNames(scope);
  try {
    await new AsyncFunction(...names, `${code}\n//# sourceURL=${SOURCE_NAME}`)(
      ...names.map((name) => scope[name]),
    );
  } catch (thrown) {
    fail(thrown);
  }
  // Queued steps, and code that nothing awaits, go on in later tasks.
  while (isActive || timers.size) {
    isActive = false;
    // A rejection that nothing handles is announced in a task of its own, which may come after one timer.
    for (const delay of [0, 1]) await new Promise((resolve) => setTimeout(resolve, delay));
  }
  isOver = true;
  return { log, error };
}

function described(thrown) {
  if (!(thrown instanceof Error)) return { name: "Uncaught", message: shown(thrown), line: null };
  const line = String(thrown.stack).match(/call\.js:(\d+)/)?.[1];
  return {
    name: String(thrown.name),
    message: String(thrown.message),
    line: line ? line - WRAPPER_LINES : null,
  };
}

function shown(value, depth = 0) {
  if (typeof value === "string") return depth ? JSON.stringify(value) : value;
  if (typeof value === "bigint") return `${value}n`;
  if (Object.is(value, -0)) return "-0";
  if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
  if (depth > 4) return "…";
  const listed = (items, show) =>
    [...Array.from(items.slice(0, MOST_ITEMS), show), ...(items.length > MOST_ITEMS ? ["…"] : [])].join(", ");
  const kind = value[Symbol.toStringTag] ? `${value[Symbol.toStringTag]} ` : "";
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value)) {
    return `${kind}[${listed(value, (item) => shown(item, depth + 1))}]`;
  }
  const keys = [];
  for (const key in value) if (typeof value[key] !== "function") keys.push(key);
  return `${kind}{${listed(keys, (key) => `${key}: ${shown(value[key], depth + 1)}`)}}`;
}
