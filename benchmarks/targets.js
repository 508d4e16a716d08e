// Times each call of the package and of the browser's builder, in turns. Gives nanoseconds for each round.

/** @param {any} operators @param {[string, any[]][]} calls @param {number} times @param {number} rounds */
export async function timings(operators, calls, times, rounds) {
  const context = await /** @type {any} */ (navigator).ml.createContext();

  /** @param {Function} method @param {unknown} owner @param {unknown[]} values */
  function timed(method, owner, values) {
    const start = performance.now();
    for (let turn = 0; turn < times; turn++) method.apply(owner, values);
    return ((performance.now() - start) * 1e6) / times;
  }

  /** @param {string} name @param {unknown[]} values */
  function ofBuilder(name, values) {
    const builder = new /** @type {any} */ (globalThis).MLGraphBuilder(context);
    let inputs = 0;
    const given = JSON.parse(JSON.stringify(values), (_, value) =>
      value?.dataType && value.shape ? builder.input(`x${inputs++}`, value) : value,
    );
    return timed(builder[name], builder, given);
  }

  const found = calls.map(() => ({
    javascript: /** @type {number[]} */ ([]),
    chromium: /** @type {number[]} */ ([]),
  }));
  for (const [name, values] of [...calls, ...calls, ...calls]) {
    timed(operators[name], undefined, values); // lets the engine compile it
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  for (let round = 0; round < rounds; round++) {
    for (const [at, [name, values]] of calls.entries()) {
      found[at].javascript.push(timed(operators[name], undefined, values));
      try {
        found[at].chromium.push(ofBuilder(name, values));
      } catch (error) {
        if (!(error instanceof TypeError)) throw error; // it does not support the call
      }
      await new Promise((resolve) => setTimeout(resolve));
    }
  }
  return found;
}
