// Watches the spec's scripts for sandbox.py. The value of this script sets that up, and returns the
// functions that run them.

(ask) => {
  Error.stackTraceLimit = 40;
  const AsyncFunction = (async () => {}).constructor;
  const locate = () => ask("at", new Error().stack);

  for (const { prototype } of [MLGraphBuilder, MLContext]) {
    for (const [name, { value: method }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      if (name === "constructor" || !method) continue;
      prototype[name] = function (...values) {
        locate();
        return method.apply(this, values);
      };
    }
  }

  // A write to a frozen array throws in strict code, and is lost in other code. Here it is reported and done.
  const { get: shapeOf } = Object.getOwnPropertyDescriptor(MLOperand.prototype, "shape");
  const set = (target, key, value) => {
    locate();
    ask("wrote frozen");
    return Reflect.set(target, key, value);
  };
  Object.defineProperty(MLOperand.prototype, "shape", {
    get() {
      return new Proxy([...shapeOf.call(this)], { set });
    },
  });

  console.log = (...values) => {
    const printed = values.findLast((value) => ArrayBuffer.isView(value) || Array.isArray(value));
    locate();
    if (printed) ask("logged", Array.from(printed, Number));
  };

  const functions = {
    compiles(code) {
      try {
        return Boolean(new AsyncFunction(code));
      } catch {
        return false;
      }
    },
    async run(body, usesGlobals) {
      try {
        const values = ask("arguments");
        if (usesGlobals) [globalThis.context, globalThis.builder] = values;
        ask("returned", await body(...values));
      } catch (error) {
        ask("threw", String(error), String(error?.stack));
      }
    },
  };
  return (name, ...values) => functions[name](...values);
};
