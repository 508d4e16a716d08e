// Watches the spec's scripts for sandbox.py. The value of this script sets that up, and returns the
// functions that run them.

(ask, interfaces) => {
  Error.stackTraceLimit = 40;
  const AsyncFunction = (async () => {}).constructor;
  const locate = () => ask("at", new Error().stack);

  // A write to a frozen array throws in strict code, and is lost in other code. Here it is reported and done.
  const watched = (name, array) => {
    const set = (target, key, value) => {
      locate();
      ask("wrote frozen", name);
      return Reflect.set(target, key, value);
    };
    return new Proxy([...array], { set });
  };

  for (const { prototype } of interfaces.split(" ").flatMap((name) => globalThis[name] ?? [])) {
    for (const [name, { value: method, get }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      if (get) {
        Object.defineProperty(prototype, name, {
          get() {
            const value = get.call(this);
            return Array.isArray(value) && Object.isFrozen(value) ? watched(name, value) : value;
          },
        });
      } else if (name !== "constructor") {
        prototype[name] = function (...values) {
          locate();
          return method.apply(this, values);
        };
      }
    }
  }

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
