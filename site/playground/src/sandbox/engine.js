// The page's handle on one sandboxed worker. What comes back from it is only ever shown as text.

/** Python has refused an input, for the reason in the message. */
export class Refusal extends Error {}

/** The worker was stopped before it answered. */
export class Stopped extends Error {}

export class Engine {
  #files;
  #onProgress;
  #frame = null;
  #port = null;
  #pending = new Map();
  #lastId = 0;

  /** `files` is a promise of the bytes that a worker starts from, by name. */
  constructor(files, onProgress = () => {}) {
    this.#files = files;
    this.#onProgress = onProgress;
  }

  get isRunning() {
    return this.#port !== null;
  }

  /** Calls a method of the Python session. The first call, and the first after a stop, starts a worker. */
  call(method, parameters = {}) {
    if (!this.#port) this.#start();
    const id = ++this.#lastId;
    this.#port.postMessage({ id, method, parameters });
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  stop(reason = new Stopped()) {
    this.#frame?.remove();
    this.#port?.close();
    this.#frame = this.#port = null;
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
  }

  #start() {
    const { port1, port2 } = new MessageChannel();
    const frame = Object.assign(document.createElement("iframe"), { hidden: true, src: "sandbox.html" });
    frame.sandbox = "allow-scripts";
    frame.onload = () =>
      this.#files.then(
        ({ "worker.js": script, ...files }) =>
          frame.contentWindow?.postMessage({ script: new TextDecoder().decode(script), files }, "*", [port2]),
        (error) => this.stop(error),
      );
    port1.onmessage = ({ data }) => this.#receive(data);
    document.body.append(frame);
    this.#frame = frame;
    this.#port = port1;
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

/** Fetches files side by side. `sizes` are by name, and `onProgress` gets the share that has arrived. */
export async function download(sizes, onProgress) {
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  let done = 0;
  const fetchOne = async (name) => {
    const counter = new TransformStream({
      transform(chunk, controller) {
        onProgress((done += chunk.length) / total);
        controller.enqueue(chunk);
      },
    });
    return [name, await new Response((await fetched(name)).body.pipeThrough(counter)).arrayBuffer()];
  };
  return Object.fromEntries(await Promise.all(Object.keys(sizes).map(fetchOne)));
}

export async function fetched(address) {
  const response = await fetch(address, { credentials: "same-origin" });
  if (!response.ok) throw new Error(`${address}: the server answers ${response.status}`);
  return response;
}
