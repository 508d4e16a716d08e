// The page's handle on one sandboxed worker. What comes back from it is only ever shown as text.

/** Python has refused an input, for the reason in the message. */
export class Refusal extends Error {}

/** The message says what to do about it. */
export class DownloadFailure extends Error {}

/** The worker was stopped before it answered. */
export class Stopped extends Error {}

/** The browser has ended the worker's process, which it does when memory runs out. */
export class Died extends Error {
  message = "The browser has ended Python, most likely because a call used up its memory.";
}

const PULSE_EVERY = 1000;
const MOST_MISSED = 10;

export class Engine {
  #files;
  #onProgress;
  #frame = null;
  #port = null;
  #pending = new Map();
  #lastId = 0;
  #pulse;

  /** `files()` is a promise of the blobs that a worker starts from, by name. */
  constructor(files, onProgress = () => {}) {
    this.#files = files;
    this.#onProgress = onProgress;
  }

  get isRunning() {
    return this.#port !== null;
  }

  /** Calls a method of the Python session. The first call, and the first after a stop, starts a worker. */
  call(method, parameters = {}) {
    this.start();
    const id = ++this.#lastId;
    this.#port.postMessage({ id, method, parameters });
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  stop(reason = new Stopped()) {
    clearInterval(this.#pulse);
    this.#frame?.remove();
    this.#port?.close();
    this.#frame = this.#port = null;
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
  }

  start() {
    if (this.isRunning) return;
    const { port1, port2 } = new MessageChannel();
    const frame = Object.assign(document.createElement("iframe"), { hidden: true, src: "sandbox.html" });
    frame.sandbox = "allow-scripts";
    frame.onload = () =>
      this.#files().then(
        (files) => this.#frame === frame && frame.contentWindow.postMessage({ files }, "*", [port2, this.#takePulse()]),
        (error) => this.stop(error),
      );
    port1.onmessage = ({ data }) => this.#receive(data);
    document.body.append(frame);
    this.#frame = frame;
    this.#port = port1;
  }

  /** No event tells that a frame's process has died. While it lives, it answers however busy its worker is. */
  #takePulse() {
    const { port1, port2 } = new MessageChannel();
    let missed = 0;
    port1.onmessage = () => (missed = 0);
    this.#pulse = setInterval(() => (++missed > MOST_MISSED ? this.stop(new Died()) : port1.postMessage(null)), PULSE_EVERY);
    return port2;
  }

  #receive({ id, value, refusal, crash, progress }) {
    if (progress) return this.#onProgress(progress);
    if (crash) return this.stop(new Error(crash));
    const request = this.#pending.get(id);
    this.#pending.delete(id);
    if (refusal) request?.reject(new Refusal(refusal));
    else request?.resolve(value);
  }
}

/**
 * A function that fetches files side by side, once, or again after a failure.
 * `sizes` are by name, and `onProgress` gets the share that has arrived.
 */
export function downloader(sizes, onProgress) {
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  const arrived = {};
  const fetchOne = async (name) => {
    arrived[name] = 0;
    const counter = new TransformStream({
      transform(chunk, controller) {
        arrived[name] += chunk.length;
        onProgress(Math.floor((100 * Object.values(arrived).reduce((sum, size) => sum + size)) / total) / 100);
        controller.enqueue(chunk);
      },
    });
    return [name, await fetched(name, ({ body }) => new Response(body.pipeThrough(counter)).blob())];
  };
  let files = null;
  const download = () => {
    files ??= Promise.all(Object.keys(sizes).map(fetchOne)).then(Object.fromEntries);
    files.catch(() => (files = null));
    return files;
  };
  download();
  return download;
}

/** What `read` makes of the response. */
export async function fetched(address, read, advice = "Check your connection, and try again.") {
  try {
    const response = await fetch(address, { credentials: "same-origin" });
    if (!response.ok) throw new Error(`the server answers ${response.status}`);
    return await read(response);
  } catch (error) {
    throw new DownloadFailure(`${address} could not be downloaded (${error.message}). ${advice}`);
  }
}
