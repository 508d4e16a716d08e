// Runs the user's JavaScript against the one binding of the WebNN API.
import { bind, overText } from "webnn_spec/js/package/binding.js";
import { recordingConsole } from "./console.js";
import { inspect } from "./inspect.js";
import { compiled, lineOf } from "./script.js";
import { ownTimers, pause } from "./timers.js";

const TIMER_SECONDS = 3;
Error.stackTraceLimit = 100; // enough to reach the user's code from inside the binding

/** What the code logged, gave and threw. `exchange(message, line)` carries the binding's messages to Python. */
export async function runCode(code, exchange) {
  let isOver = false;
  let isActive = true;
  let error = null;
  let value = null;
  const fail = (thrown) => (error ??= described(thrown));
  const perform = async (action) => {
    isActive = true;
    try {
      await action();
    } catch (thrown) {
      fail(thrown);
    }
  };
  const { console, log } = recordingConsole();
  const timers = ownTimers(perform);
  const transport = overText((message) => {
    if (isOver) throw new Error("this belongs to an earlier run");
    isActive = true;
    return exchange(message, lineOf(new Error()) ?? undefined);
  });
  bind(transport, { schedule: (task) => pause(0).then(task) });
  self.onunhandledrejection = self.onerror = (event, ...more) => {
    fail(event.reason ?? more[3]);
    event.preventDefault?.();
    return true;
  };
  const restore = replaceGlobals({ console, ...timers.globals });
  await perform(async () => {
    const [last] = [await compiled(code)()].flat();
    if (last !== undefined) value = inspect(last);
    if (!(last instanceof Promise)) return;
    value = "Promise {pending}";
    last.then((result) => (value = `Promise {${inspect(result)}}`), fail);
  });
  // Queued steps, and code that nothing awaits, go on in later tasks.
  const deadline = performance.now() + TIMER_SECONDS * 1000;
  while (isActive || timers.pending.size) {
    isActive = false;
    if (timers.pending.size && (error || performance.now() > deadline)) {
      if (!error)
        console.warn(`Timers that were still waiting after ${TIMER_SECONDS} s have been cancelled.`);
      timers.end();
    }
    // A rejection that nothing handles is announced in a task of its own, which may come after one timer.
    for (const delay of [0, 1]) await pause(delay);
  }
  isOver = true;
  restore();
  return { log, value, error };
}

/** Gives a function that puts the old ones back, and deletes any that the code has added since. */
function replaceGlobals(globals) {
  const names = new Set(Object.keys(self));
  const originals = Object.fromEntries(Object.keys(globals).map((name) => [name, self[name]]));
  Object.assign(self, globals);
  return () => {
    for (const name of Object.keys(self)) if (!names.has(name)) delete self[name];
    Object.assign(self, originals);
  };
}

function described(thrown) {
  if (!(thrown instanceof Error)) return { name: "Uncaught", message: inspect(thrown), line: null };
  return { name: String(thrown.name), message: String(thrown.message), line: lineOf(thrown) };
}
