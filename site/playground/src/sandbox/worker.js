// Runs our Python packages, and the user's code, away from the page.
import { unzipSync } from "fflate";
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import { runCode } from "./running.js";

const { data, ports } = self.start;
const [page] = ports;
const ready = startSession(data.files);

async function startSession(files) {
  // There is no network here: the page has fetched what Pyodide asks for.
  self.fetch = async (url) =>
    String(url).endsWith(".wasm")
      ? new Response(files["python.wasm"], { headers: { "Content-Type": "application/wasm" } })
      : new Response(files["stdlib.zip"]);
  // Python's own unpacking takes several times as long.
  const unzip = async (name) => unzipSync(new Uint8Array(await files[name].arrayBuffer()));
  const [pyodide, ...archives] = await Promise.all([
    loadPyodide({ createPyodideModule, indexURL: "file:///", lockFileContents: { info, packages: {} } }),
    unzip("libraries.zip"),
    unzip("packages.zip"),
  ]);
  delete self.fetch;
  const folder = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const [path, bytes] of archives.flatMap(Object.entries)) {
    pyodide.FS.mkdirTree(`${folder}/${path}`.replace(/[^/]*$/, ""));
    pyodide.FS.writeFile(`${folder}/${path}`, bytes, { canOwn: true });
  }
  // At its usual pace the collector walks the model again and again.
  pyodide.runPython("import gc; gc.set_threshold(500_000)");
  const { Session } = pyodide.pyimport("webnn_spec.playground.session");
  const progress = (done, total, subject) => page.postMessage({ progress: { done, total, subject } });
  return Session(await files["document.json"].text(), await files["model.json"].text(), progress);
}

async function answer(method, parameters) {
  const session = await ready;
  const ask = (name, given = {}) => JSON.parse(session.handle(name, JSON.stringify(given)));
  if (method !== "run") return ask(method, parameters);
  const exchange = session.start_run(parameters.operator);
  const seen = await runCode(parameters.code, exchange);
  exchange.destroy();
  const { failedLine, ...summary } = ask("end_run", { thrown: seen.error?.message ?? null }).value;
  // A DOMException need not have a stack.
  if (seen.error) seen.error.line ??= failedLine;
  return { value: { ...seen, ...summary } };
}

page.onmessage = async ({ data: { id, method, parameters } }) => {
  const reply = await answer(method, parameters).catch((error) => ({ crash: String(error) }));
  page.postMessage({ id, ...reply });
};
