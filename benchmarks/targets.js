// Two ways to make one call many times. Each says whether the call is supported.

const OPERATORS_IN_A_GRAPH = 1000;

/** @param {any} operators the generated package */
export async function callers(operators) {
  const context = await /** @type {any} */ (navigator).ml.createContext();

  /** @param {Function} method @param {unknown} owner @param {unknown[]} values @param {number} times */
  function repeat(method, owner, values, times) {
    for (let turn = 0; turn < times; turn++) method.apply(owner, values);
    return true;
  }

  return {
    /** @param {string} name @param {unknown[]} values @param {number} times */
    package: (name, values, times) =>
      repeat(operators[name], undefined, JSON.parse(JSON.stringify(values)), times),

    /** @param {string} name @param {unknown[]} values @param {number} times */
    builder(name, values, times) {
      try {
        for (let left = times; left > 0; left -= OPERATORS_IN_A_GRAPH) {
          const builder = new /** @type {any} */ (globalThis).MLGraphBuilder(context);
          let inputs = 0;
          const given = JSON.parse(JSON.stringify(values), (_, value) =>
            value?.dataType && value.shape ? builder.input(`x${inputs++}`, value) : value,
          );
          repeat(builder[name], builder, given, Math.min(left, OPERATORS_IN_A_GRAPH));
        }
      } catch (error) {
        if (error instanceof TypeError) return false;
        throw error;
      }
      return true;
    },
  };
}
