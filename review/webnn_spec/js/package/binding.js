// WebNN's interfaces, made from the host's description of the IDL. Every call is converted, validated
// and computed by the host (host.py); wire.py describes the values. This module imports nothing,
// because QuickJS has no module loader.

const PROTOCOL = 1;
// One more than the host takes, so that an endless iterable is refused there.
const MOST_ITEMS = 2 ** 20 + 1;

const typedArrayKind = Object.getOwnPropertyDescriptor(
  Object.getPrototypeOf(Uint8Array.prototype),
  Symbol.toStringTag,
).get;

const isObject = (value) => Object(value) === value;

function bufferKind(value) {
  if (ArrayBuffer.isView(value)) return typedArrayKind.call(value) ?? "DataView";
  return /^\[object ((Shared)?ArrayBuffer)]$/.exec(Object.prototype.toString.call(value))?.[1];
}

const wholeBuffer = (source) => (ArrayBuffer.isView(source) ? source.buffer : source);

/** A view of a buffer source's bytes, or undefined if it is detached. */
function bytesOf(source) {
  try {
    return new Uint8Array(wholeBuffer(source), source.byteOffset, source.byteLength);
  } catch {
    return undefined;
  }
}

function toPrimitive(value, hint) {
  const exotic = value[Symbol.toPrimitive];
  // Date's method is ECMAScript's OrdinaryToPrimitive, and works on any object.
  const primitive = (exotic ?? Date.prototype[Symbol.toPrimitive]).call(value, hint);
  if (isObject(primitive)) throw new TypeError("the object has no primitive value");
  return primitive;
}

/** The arguments of one request. Only what their IDL types ask for is read from them. */
class Arguments {
  blobs = [];
  buffers = new Map();

  constructor(connection) {
    this.connection = connection;
  }

  write(value, accepts) {
    switch (typeof value) {
      case "undefined":
        return ["undefined"];
      case "bigint":
        return ["bigint", value.toString(16)];
      case "number":
        if (Object.is(value, -0)) return ["number", "-0"];
        // The host would take a bare integer for a bigint, where one is allowed.
        return Number.isSafeInteger(value) && !accepts.bigint ? value : ["number", String(value)];
      case "symbol":
        if (accepts.boolean) return true;
        throw new TypeError("a Symbol is not a value of any type that WebNN takes");
    }
    return isObject(value) ? this.#writeObject(value, accepts) : value;
  }

  #writeObject(value, accepts) {
    const instance = this.connection.instances.get(value);
    if (instance && accepts.interfaces?.includes(instance.name)) return ["instance", instance.handle];
    const kind = accepts.buffer && bufferKind(value);
    if (kind) return this.#writeBuffer(value, kind);
    if (accepts.sequence && value[Symbol.iterator] != null) {
      const items = [];
      for (const item of value) if (items.push(this.write(item, accepts.sequence)) === MOST_ITEMS) break;
      return ["array", items];
    }
    if (accepts.dictionaries) {
      const members = accepts.dictionaries.flatMap((name) => Object.entries(this.connection.dictionaries[name]));
      const entries = members.map(([key, inner]) => [key, this.write(value[key], inner)]);
      return ["object", entries.filter(([, item]) => !Array.isArray(item) || item[0] !== "undefined")];
    }
    if (accepts.record) {
      return ["object", Object.keys(value).map((key) => [key, this.write(value[key], accepts.record)])];
    }
    if (accepts.string || accepts.numeric || accepts.bigint) {
      return this.write(toPrimitive(value, accepts.string ? "string" : "number"), accepts);
    }
    return instance ? ["instance", instance.handle] : ["object", []];
  }

  #writeBuffer(source, kind) {
    const buffer = wholeBuffer(source);
    if (buffer.resizable || buffer.growable) throw new TypeError("a buffer must not be resizable");
    const number = ++this.connection.bufferCount;
    this.buffers.set(number, source);
    this.blobs.push(bytesOf(source) ?? new Uint8Array());
    return ["buffer", number, kind];
  }
}

/** Requests and replies, and the objects and promises that stand for the host's. */
class Connection {
  instances = new WeakMap();
  prototypes = {};
  interfaces = {};
  dictionaries = {};
  bufferCount = 0;
  failure;
  #wrappers = new Map();
  #collected = [];
  #finalizer = new FinalizationRegistry((handle) => this.#collected.push(handle));
  #promises = new Map();
  #lentBuffers = new Map();
  #isScheduled = false;

  constructor(exchange, schedule) {
    this.exchange = exchange;
    this.schedule = schedule;
  }

  /** Sends `head` with the values, each read as the same position of `accepts` says. */
  call(head, values, accepts) {
    const written = new Arguments(this);
    const items = values.slice(0, accepts.length).map((value, n) => written.write(value, accepts[n]));
    const result = this.request([...head, items], written.blobs);
    if (result instanceof Promise && this.#isScheduled) {
      written.buffers.forEach((source, number) => this.#lentBuffers.set(number, source));
    }
    return result;
  }

  request(message, blobs = []) {
    const [text, received] = this.#send(message, blobs);
    const reply = JSON.parse(text);
    const value = this.#read("error" in reply ? reply.error : reply.value, received);
    for (const [handle, how, result] of reply.settled) {
      this.#promises.get(handle)[how](this.#read(result, received));
      this.#promises.delete(handle);
    }
    if (reply.hasTasks && !this.#isScheduled) {
      this.#isScheduled = true;
      this.schedule(() => this.#runTasks());
    }
    if ("error" in reply) throw value;
    return value;
  }

  /** The host is gone: every context is lost, and every other promise is rejected. */
  lose(message) {
    this.failure ??= message;
    for (const { resolve, reject, isLoss } of this.#promises.values()) {
      if (isLoss) resolve({ message });
      else reject(new DOMException(message, "InvalidStateError"));
    }
    this.#promises.clear();
  }

  #send(message, blobs) {
    if (this.failure === undefined) {
      const released = this.#collected.splice(0).filter((handle) => this.#forget(handle));
      try {
        return this.exchange(JSON.stringify([released, ...message]), blobs);
      } catch (error) {
        this.lose(error.message);
      }
    }
    throw new DOMException(this.failure, "InvalidStateError");
  }

  #forget(handle) {
    return !this.#wrappers.get(handle)?.deref() && this.#wrappers.delete(handle);
  }

  #runTasks() {
    this.#isScheduled = false;
    const lent = this.#lentBuffers;
    this.#lentBuffers = new Map();
    const detached = [...lent.keys()].filter((number) => !bytesOf(lent.get(number)));
    try {
      for (const [number, contents] of this.request(["run tasks", detached])) {
        bytesOf(lent.get(number)).set(new Uint8Array(contents));
      }
    } catch (error) {
      this.lose(error.message);
    }
  }

  #read(value, blobs) {
    if (!Array.isArray(value)) return value;
    const [tag, content, detail] = value;
    switch (tag) {
      case "instance":
        return this.#wrappers.get(content)?.deref() ?? this.#wrap(content, detail);
      case "promise":
        return this.#promise(content);
      case "number":
        return Number(content);
      case "bigint":
        return BigInt(content);
      case "array":
        return content.map((item) => this.#read(item, blobs));
      case "frozen":
        return Object.freeze(content.map((item) => this.#read(item, blobs)));
      case "object":
        return Object.fromEntries(content.map(([key, item]) => [key, this.#read(item, blobs)]));
      case "json":
        return JSON.parse(content);
      case "buffer":
        return new Uint8Array(blobs[content]).buffer;
      case "exception":
        return new DOMException(detail, content);
      case "error":
        return content === "TypeError" ? new TypeError(detail) : Object.assign(new Error(detail), { name: content });
    }
    return undefined;
  }

  #wrap(handle, name) {
    const wrapper = Object.create(this.prototypes[name] ?? null);
    const kept = {};
    this.instances.set(wrapper, { handle, name, kept });
    this.#wrappers.set(handle, new WeakRef(wrapper));
    this.#finalizer.register(wrapper, handle);
    // Fetched now, since it must still settle when the host can no longer be asked.
    if (this.interfaces[name]?.attributes.lost?.isPromise) {
      kept.lost = this.request(["get", handle, "lost"]);
      for (const pending of this.#promises.values()) pending.isLoss ||= pending.promise === kept.lost;
    }
    return wrapper;
  }

  #promise(handle) {
    if (!this.#promises.has(handle)) {
      const pending = {};
      pending.promise = new Promise((resolve, reject) => Object.assign(pending, { resolve, reject }));
      this.#promises.set(handle, pending);
    }
    return this.#promises.get(handle).promise;
  }
}

/** Web IDL turns whatever a promise-returning member throws into a rejection. */
function guarded(isPromise, steps) {
  try {
    return steps();
  } catch (error) {
    if (isPromise) return Promise.reject(error);
    throw error;
  }
}

function makeInterface(connection, name, { methods, attributes }) {
  const creation = Object.hasOwn(methods, "constructor") ? methods.constructor : undefined;
  const { [name]: Interface } = {
    [name]: function (...values) {
      if (!creation || !new.target) throw new TypeError(`Illegal constructor: ${name}`);
      const instance = connection.call(["construct", name], values, creation.accepts);
      return Object.setPrototypeOf(instance, new.target.prototype);
    },
  };
  const instanceOf = (receiver) => {
    const instance = connection.instances.get(receiver);
    if (instance?.name !== name) throw new TypeError(`Illegal invocation: this is not an ${name}`);
    return instance;
  };
  const { prototype } = Interface;
  Object.defineProperties(Interface, { length: { value: creation?.length ?? 0 }, prototype: { writable: false } });
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });

  for (const [member, { length, isPromise, accepts }] of Object.entries(methods)) {
    if (member === "constructor") continue;
    const { [member]: method } = {
      [member](...values) {
        return guarded(isPromise, () => {
          const { handle } = instanceOf(this);
          if (member === "destroy" && connection.failure !== undefined) return undefined;
          return connection.call(["invoke", handle, member], values, accepts);
        });
      },
    };
    prototype[member] = Object.defineProperty(method, "length", { value: length });
  }
  for (const [member, { isPromise }] of Object.entries(attributes)) {
    const accessor = {
      get [member]() {
        return guarded(isPromise, () => {
          const { handle, kept } = instanceOf(this);
          if (Object.hasOwn(kept, member)) return kept[member];
          const value = connection.request(["get", handle, member]);
          // A frozen array or a promise is the same object at every read.
          if (isObject(value)) kept[member] = value;
          return value;
        });
      },
    };
    Object.defineProperties(prototype, Object.getOwnPropertyDescriptors(accessor));
  }
  return Interface;
}

function define(global, name, value) {
  Object.defineProperty(global, name, { value, writable: true, configurable: true });
}

function defineNavigatorMl(global, ml) {
  if (!global.navigator) {
    class Navigator {}
    Object.defineProperty(Navigator.prototype, Symbol.toStringTag, { value: "Navigator", configurable: true });
    define(global, "Navigator", Navigator);
    define(global, "navigator", new Navigator());
  }
  const { navigator } = global;
  const accessor = {
    get ml() {
      if (this !== navigator) throw new TypeError("Illegal invocation: this is not the navigator");
      return ml;
    },
  };
  const prototype = Object.getPrototypeOf(navigator);
  const owner = prototype === Object.prototype ? navigator : prototype;
  Object.defineProperties(owner, Object.getOwnPropertyDescriptors(accessor));
}

/**
 * Defines `navigator.ml` and the interfaces on `global`.
 *
 * `exchange(text, blobs)` is the transport: it returns the host's `[text, blobs]`, synchronously.
 * `schedule(task)` runs a function in a later task.
 */
export function bind(exchange, { global = globalThis, schedule = (task) => setTimeout(task) } = {}) {
  const connection = new Connection(exchange, schedule);
  const [description, ml] = connection.request(["start", PROTOCOL]);
  const { interfaces, dictionaries } = JSON.parse(description);
  Object.assign(connection, { interfaces, dictionaries });
  for (const [name, members] of Object.entries(interfaces)) {
    define(global, name, makeInterface(connection, name, members));
    connection.prototypes[name] = global[name].prototype;
  }
  defineNavigatorMl(global, Object.setPrototypeOf(ml, connection.prototypes.ML));

  const anything = { interfaces: Object.keys(interfaces), buffer: true };
  anything.sequence = anything.record = anything;
  return {
    ask: (name, ...values) => connection.call(["ask", name], values, values.map(() => anything)),
    lose: (message) => connection.lose(message),
  };
}

/** The transport for a synchronous function from string to string, such as `Host.exchange_text`. */
export const overText = (call) => (text, blobs) => {
  const [reply, ...lines] = call([text, ...blobs.map((blob) => blob.toBase64())].join("\n")).split("\n");
  return [reply, lines.map((line) => Uint8Array.fromBase64(line))];
};
