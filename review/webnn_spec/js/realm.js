// What QuickJS lacks of a global scope. Time is virtual: a timer fires as soon as nothing is before it.
// The value of this script is the function that fires the next timer.

(() => {
  const timers = new Map();
  let now = 0;
  let count = 0;

  const ignore = () => {};
  Object.assign(globalThis, {
    self: globalThis,
    console: { debug: ignore, error: ignore, info: ignore, log: ignore, warn: ignore },
    setTimeout(task, delay, ...values) {
      timers.set(++count, { due: now + Math.max(Number(delay) || 0, 0), run: () => task(...values) });
      return count;
    },
    clearTimeout(number) {
      timers.delete(number);
    },
  });

  return () => {
    if (!timers.size) return false;
    const [number, timer] = [...timers].reduce((first, other) => (other[1].due < first[1].due ? other : first));
    timers.delete(number);
    now = timer.due;
    timer.run();
    return true;
  };
})();
