// Owns the Python child, so that the main thread can block while this one reads its pipe.
// server.py describes the frames.

import { spawn } from "node:child_process";
import { workerData } from "node:worker_threads";

const { python, options, port, signal } = workerData;

function post(message, transfers) {
  port.postMessage(message, transfers);
  Atomics.add(signal, 0, 1);
  Atomics.notify(signal, 0);
}

/** Yields each array that is to be filled next, and posts every complete frame. */
function* frames() {
  for (;;) {
    const count = Buffer.alloc(4);
    yield count;
    const lengths = Buffer.alloc(4 * count.readUInt32LE());
    yield lengths;
    const parts = Array.from({ length: lengths.length / 4 }, (_, n) => new Uint8Array(lengths.readUInt32LE(4 * n)));
    yield* parts;
    post({ parts }, parts.map((part) => part.buffer));
  }
}

function readFrames(stream) {
  const targets = frames();
  let unfilled = targets.next().value;
  stream.on("data", (chunk) => {
    while (chunk.length) {
      const taken = chunk.copy(unfilled);
      [chunk, unfilled] = [chunk.subarray(taken), unfilled.subarray(taken)];
      while (!unfilled.length) unfilled = targets.next().value;
    }
  });
}

function writeFrame(stream, parts) {
  const head = Buffer.alloc(4 * (parts.length + 1));
  [parts.length, ...parts.map((part) => part.length)].forEach((number, n) => head.writeUInt32LE(number, 4 * n));
  stream.cork();
  for (const part of [head, ...parts]) stream.write(part);
  stream.uncork();
}

process.on("uncaughtException", (error) => post({ failure: error.message }));

// -P keeps the working folder off Python's path.
const child = spawn(python, ["-P", "-m", "webnn_spec.js.server", options], { stdio: ["pipe", "pipe", "inherit"] });
post({ pid: child.pid });
child.on("error", (error) => post({ failure: `${python} cannot be run (${error.code})` }));
child.on("close", (code, name) => {
  post({ failure: `the Python process has ended (${name ?? `exit code ${code}`})` });
  port.close();
});
// A broken pipe is reported as the end of the process.
child.stdin.on("error", () => {});
readFrames(child.stdout);
port.on("message", (parts) => (parts ? writeFrame(child.stdin, parts) : child.kill("SIGKILL")));
