// WebNN's interfaces, made from the host's description of the IDL. Every call is converted, validated
// and computed by the host (host.py); wire.py describes the values. This module imports nothing,
// because QuickJS has no module loader.

const PROTOCOL = 2;
// One more than the host takes, so that an endless iterable is refused there.
const MOST_ITEMS = 2 ** 20 + 1;

const getterOf = (prototype, name) => prototype && Object.getOwnPropertyDescriptor(prototype, name)?.get;
const TYPED_ARRAY = Object.getPrototypeOf(Uint8Array.prototype);
const typedArrayKind = getterOf(TYPED_ARRAY, Symbol.toStringTag);

const isObject = (value) => Object(value) === value;

/** Reads through the built-in getter, which a subclass cannot override. Undefined for another kind of object. */
function builtIn(prototype, name, value) {
  try {
    return getterOf(prototype, name)?.call(value);
  } catch {
    return undefined;
  }
}

function bufferKind(value) {
  if (ArrayBuffer.isView(value)) return typedArrayKind.call(value) ?? "DataView";
  const has = (kind) => builtIn(globalThis[kind]?.prototype, "byteLength", value) !== undefined;
  return ["ArrayBuffer", "SharedArrayBuffer"].find(has);
}

const ofView = (view, name) => builtIn(typedArrayKind.call(view) ? TYPED_ARRAY : DataView.prototype, name, view);
const wholeBuffer = (source) => (ArrayBuffer.isView(source) ? ofView(source, "buffer") : source);

/** A view of a buffer source's bytes, or undefined if it is detached. */
function bytesOf(source) {
  const part = ArrayBuffer.isView(source) ? [ofView(source, "byteOffset"), ofView(source, "byteLength")] : [];
  try {
    return new Uint8Array(wholeBuffer(source), ...part);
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

/** Whether Web IDL converts a primitive value to a type of one of these categories. */
function isConvertible(value, accepts) {
  const { string, numeric, bigint, boolean } = accepts;
  if (value == null && (accepts.isNullable || accepts.dictionary)) return true;
  const own = { boolean, bigint, number: numeric }[typeof value];
  if (own && typeof value !== "number") return true;
  if (string && !own) return string === true || string.includes(String(value));
  if (!numeric) return Boolean(boolean || bigint);
  if (typeof value === "bigint") return false;
  const number = numeric === "float" ? Math.fround(value) : Number(value);
  if (!Array.isArray(numeric)) return numeric === true || Number.isFinite(number);
  return numeric[0] <= Math.trunc(number) && Math.trunc(number) <= numeric[1];
}

const UNDEFINED = ["undefined"];

/**
 * The arguments of one request. Only what their IDL types ask for is read from them, and nothing after
 * a value that is bad. The host then finds that value too, and says what is wrong with it.
 */
class Arguments {
  blobs = [];
  buffers = new Map();
  #hasBadValue = false;

  constructor(connection) {
    this.connection = connection;
  }

  get #hasStopped() {
    return this.#hasBadValue && !this.connection.readsPastBadValues;
  }

  /** Each overload lists what its arguments accept. */
  writeAll(values, overloads) {
    const given = values.slice(0, Math.max(...overloads.map((overload) => overload.length)));
    let fitting = overloads.filter(
      (overload) => given.length <= overload.length && overload.slice(given.length).every((a) => a.isOptional),
    );
    this.#hasBadValue = !fitting.length;
    if (this.#hasBadValue) fitting = overloads.filter((overload) => given.length <= overload.length);
    return given.map((value, n) => {
      if (this.#hasStopped) return UNDEFINED;
      if (fitting.length > 1) {
        const ranks = fitting.map((overload) => this.#rank(value, overload[n]));
        fitting = fitting.filter((_, position) => ranks[position] === Math.max(...ranks));
      }
      return this.#write(value, fitting[0][n]);
    });
  }

  /** The higher, the earlier overload resolution takes this type for the value. */
  #rank(value, accepts) {
    const kind = isObject(value) && (this.connection.instances.get(value)?.name ?? bufferKind(value));
    return [
      accepts.bigint,
      accepts.boolean,
      accepts.numeric,
      accepts.string,
      { boolean: accepts.boolean, bigint: accepts.bigint, number: accepts.numeric }[typeof value],
      isObject(value) ? accepts.dictionary || accepts.record : value == null && accepts.dictionary,
      isObject(value) && accepts.sequence && value[Symbol.iterator] != null,
      accepts.interfaces?.includes(kind) || accepts.buffers?.includes(kind),
      value === undefined && accepts.isOptional,
    ].findLastIndex(Boolean);
  }

  #write(value, accepts) {
    if (isObject(value)) return this.#writeObject(value, accepts);
    if (typeof value === "symbol") {
      if (accepts.boolean) return true;
      throw new TypeError("a Symbol is not a value of any type that WebNN takes");
    }
    const members = value == null && !accepts.isNullable && this.connection.dictionaries[accepts.dictionary];
    const lacksMember = members && Object.values(members).some((member) => !member.isOptional);
    const isLeftOut = value === undefined && accepts.isOptional;
    this.#hasBadValue ||= !isLeftOut && !accepts.isAnything && (lacksMember || !isConvertible(value, accepts));
    switch (typeof value) {
      case "undefined":
        return UNDEFINED;
      case "bigint":
        return ["bigint", value.toString(16)];
      case "number":
        if (Object.is(value, -0)) return ["number", "-0"];
        // The host would take a bare integer for a bigint, where one is allowed.
        return Number.isSafeInteger(value) && !accepts.bigint ? value : ["number", String(value)];
    }
    return value;
  }

  #writeObject(value, accepts) {
    const instance = this.connection.instances.get(value);
    if (instance && accepts.interfaces?.includes(instance.name)) return ["instance", instance.handle];
    const kind = accepts.buffers && bufferKind(value);
    if (kind && (accepts.isAnything || accepts.buffers.includes(kind))) return this.#writeBuffer(value, kind);
    const iterate = accepts.sequence && value[Symbol.iterator];
    if (iterate != null) return ["array", this.#writeItems(Reflect.apply(iterate, value, []), accepts.sequence)];
    if (accepts.dictionary) return ["object", this.#writeMembers(value, accepts.dictionary)];
    if (accepts.record) return ["object", this.#writeEntries(value, accepts.record)];
    if (accepts.string || accepts.numeric || accepts.bigint) {
      return this.#write(toPrimitive(value, accepts.string ? "string" : "number"), accepts);
    }
    this.#hasBadValue ||= !accepts.boolean;
    return instance ? ["instance", instance.handle] : ["object", []];
  }

  /** Unlike for-of, Web IDL does not close an iterator that it gives up. */
  #writeItems(iterator, accepts) {
    const items = [];
    for (const { next } = iterator; !this.#hasStopped && items.length < MOST_ITEMS; ) {
      const result = Reflect.apply(next, iterator, []);
      if (!isObject(result)) throw new TypeError("an iterator must give objects");
      if (result.done) break;
      items.push(this.#write(result.value, accepts));
    }
    return items;
  }

  #writeMembers(value, dictionary) {
    const members = this.connection.dictionaries[dictionary];
    const entries = [];
    for (const [key, accepts] of Object.entries(members)) {
      const item = value[key];
      if (item === undefined) this.#hasBadValue ||= !accepts.isOptional;
      else entries.push([key, this.#write(item, accepts)]);
      if (this.#hasStopped) return entries;
    }
    // Their values are not read, so no getter runs.
    const unknown = this.connection.sendsUnknownKeys ? Object.keys(value) : [];
    return [...entries, ...unknown.filter((key) => !Object.hasOwn(members, key)).map((key) => [key, UNDEFINED])];
  }

  #writeEntries(value, accepts) {
    const entries = [];
    for (const key of Reflect.ownKeys(value)) {
      if (!Reflect.getOwnPropertyDescriptor(value, key)?.enumerable) continue;
      if (typeof key === "symbol") throw new TypeError("the key of a record cannot be a Symbol");
      entries.push([key, this.#write(value[key], accepts)]);
      if (this.#hasStopped) break;
    }
    return entries;
  }

  #writeBuffer(source, kind) {
    const buffer = wholeBuffer(source);
    const canGrow = builtIn(globalThis.SharedArrayBuffer?.prototype, "growable", buffer);
    if (canGrow || builtIn(ArrayBuffer.prototype, "resizable", buffer)) {
      throw new TypeError("a buffer must not be resizable");
    }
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
  readsPastBadValues = false;
  sendsUnknownKeys = false;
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

  /** Sends `head` with the values, each read as its overload says. */
  call(head, values, overloads) {
    const written = new Arguments(this);
    const items = written.writeAll(values, overloads);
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
      const instance = connection.call(["construct", name], values, creation.overloads);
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

  for (const [member, { length, isPromise, overloads }] of Object.entries(methods)) {
    if (member === "constructor") continue;
    const { [member]: method } = {
      [member](...values) {
        return guarded(isPromise, () => {
          const { handle } = instanceOf(this);
          if (member === "destroy" && connection.failure !== undefined) return undefined;
          return connection.call(["invoke", handle, member], values, overloads);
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
 * `strict` also sends the names of a dictionary's unknown members, for the host to warn of.
 */
export function bind(exchange, { global = globalThis, schedule = (task) => setTimeout(task), strict } = {}) {
  const connection = new Connection(exchange, schedule);
  const [description, ml] = connection.request(["start", PROTOCOL]);
  const { interfaces, dictionaries, readsPastBadValues } = JSON.parse(description);
  Object.assign(connection, { interfaces, dictionaries, readsPastBadValues, sendsUnknownKeys: strict });
  for (const [name, members] of Object.entries(interfaces)) {
    define(global, name, makeInterface(connection, name, members));
    connection.prototypes[name] = global[name].prototype;
  }
  defineNavigatorMl(global, Object.setPrototypeOf(ml, connection.prototypes.ML));

  const anything = { interfaces: Object.keys(interfaces), buffers: [], isAnything: true };
  anything.sequence = anything.record = anything;
  return {
    ask: (name, ...values) => connection.call(["ask", name], values, [values.map(() => anything)]),
    lose: (message) => connection.lose(message),
  };
}

/** The transport for a synchronous function from string to string, such as `Host.exchange_text`. */
export const overText = (call) => (text, blobs) => {
  const [reply, ...lines] = call([text, ...blobs.map((blob) => blob.toBase64())].join("\n")).split("\n");
  return [reply, lines.map((line) => Uint8Array.fromBase64(line))];
};
