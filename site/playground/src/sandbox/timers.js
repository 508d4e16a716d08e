// The timers of one run, which all end with it.

const { setTimeout, setInterval, clearTimeout } = /** @type {Window} */ (self);

/** @param {number} delay */
export const pause = (delay) => new Promise((resolve) => setTimeout(resolve, delay));

/**
 * `globals` stand in for the browser's functions.
 * @param {(action: () => unknown) => void} perform does what a timer is to do
 */
export function ownTimers(perform) {
  /** @type {Set<number>} */
  const pending = new Set();

  /** @param {number} timer */
  function clear(timer) {
    if (pending.delete(timer)) clearTimeout(timer);
  }

  /** @type {(repeats: boolean) => (action: Function, delay?: number, ...values: unknown[]) => number} */
  const starter =
    (repeats) =>
    (action, delay, ...values) => {
      const timer = (repeats ? setInterval : setTimeout)(() => {
        if (!repeats) pending.delete(timer);
        perform(() => action(...values));
      }, delay);
      pending.add(timer);
      return timer;
    };

  const once = starter(false);
  return {
    pending,
    end: () => pending.forEach(clear),
    globals: {
      setTimeout: once,
      setInterval: starter(true),
      /** @param {FrameRequestCallback} action */
      requestAnimationFrame: (action) => once(() => action(performance.now()), 16),
      clearTimeout: clear,
      clearInterval: clear,
      cancelAnimationFrame: clear,
    },
  };
}
