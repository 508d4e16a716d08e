// The Node transport: synchronous calls to a Python child.

import { MessageChannel, Worker, receiveMessageOnPort } from "node:worker_threads";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class PythonChild {
  /** Called with the reason if the process ends between two calls. */
  onEnd = () => {};
  #port;
  #signal = new Int32Array(new SharedArrayBuffer(4));

  constructor(python, options) {
    const { port1, port2 } = new MessageChannel();
    // A worker would otherwise repeat the --import that may have started it.
    const { NODE_OPTIONS, ...env } = process.env;
    new Worker(new URL("worker.js", import.meta.url), {
      workerData: { python, options: JSON.stringify(options), port: port2, signal: this.#signal },
      transferList: [port2],
      execArgv: [],
      env,
    }).unref();
    this.#port = port1.on("message", ({ failure }) => this.onEnd(failure));
    port1.unref();
    this.pid = this.#receive().pid;
    /** Why Python refused the options, or "". */
    this.refusal = decoder.decode(this.#receive().parts[0]);
  }

  exchange(text, blobs) {
    // Copies, which can be handed over without touching the caller's buffers.
    const parts = [encoder.encode(text), ...blobs.map((blob) => blob.slice())];
    this.#port.postMessage(parts, parts.map((part) => part.buffer));
    const [reply, ...received] = this.#receive().parts;
    return [decoder.decode(reply), received];
  }

  close() {
    this.#port.postMessage(null);
  }

  #receive() {
    for (;;) {
      const posted = Atomics.load(this.#signal, 0);
      const { message } = receiveMessageOnPort(this.#port) ?? {};
      if (message?.failure) throw new Error(message.failure);
      if (message) return message;
      Atomics.wait(this.#signal, 0, posted);
    }
  }
}
