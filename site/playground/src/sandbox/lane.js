// One worker that always does the latest job it was given.
import { Engine, Stopped } from "./engine.js";

const PATIENCE = 6000; // a little more than it costs to start afresh

export class Lane {
  #engine;
  #onError;
  #next = null;
  #isBusy = false;
  #source; // what the worker has open; undefined until it has started
  #outline;
  #hasParser = false;

  constructor(files, { onError, onProgress }) {
    this.#engine = new Engine(files, onProgress);
    this.#onError = onError;
  }

  get hasNextJob() {
    return this.#next !== null;
  }

  get hasStarted() {
    return this.#source !== undefined && this.#engine.isRunning;
  }

  start() {
    this.#engine.start();
  }

  call(method, parameters) {
    return this.#engine.call(method, parameters);
  }

  /** Gives the outline of `source`. */
  async open(source) {
    if (source !== this.#source || !this.hasStarted) {
      if (!this.hasStarted) [this.#source, this.#hasParser] = [undefined, false];
      this.#outline = await this.call("open", { source });
      this.#source = source;
    }
    return this.#outline;
  }

  /** A call that may be endless. It is abandoned if it takes long, and is no longer wanted. */
  async callWhile(isWanted, method, parameters) {
    const watch = setInterval(() => isWanted() || this.stop(), PATIENCE);
    try {
      return await this.call(method, parameters);
    } finally {
      clearInterval(watch);
    }
  }

  async submit(job) {
    this.#next = job;
    if (this.#isBusy) return;
    this.#isBusy = true;
    while (this.#next) {
      const current = this.#next;
      this.#next = null;
      await current().catch((error) => {
        if (!this.#engine.isRunning) this.#source = undefined;
        if (!(error instanceof Stopped)) this.#onError(error);
      });
      if (this.hasStarted && !this.#hasParser) this.#next ??= () => this.#loadParser();
    }
    this.#isBusy = false;
  }

  /** The first edit would wait a second for it. */
  #loadParser() {
    this.#hasParser = true;
    return this.call("load_parser");
  }

  /** Drops the job that waits, too. */
  cancel() {
    this.#next = null;
    this.stop();
  }

  stop() {
    this.#source = undefined;
    this.#engine.stop();
  }
}
