// Runs our Python packages, and the user's code, away from the page.
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import { runCode } from "./running.js";

const { data, ports } = self.start;
const [page] = ports;
const ready = startSession(data.files);

async function startSession(files) {
  const text = (name) => new TextDecoder().decode(files[name]);
  // There is no network here: the page has fetched what Pyodide asks for.
  self.fetch = async (url) =>
    String(url).endsWith(".wasm")
      ? new Response(files["python.wasm"], { headers: { "Content-Type": "application/wasm" } })
      : new Response(files["stdlib.zip"]);
  const pyodide = await loadPyodide({
    createPyodideModule,
    indexURL: "file:///",
    lockFileContents: { info, packages: {} },
  });
  delete self.fetch;
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const name of ["libraries.zip", "packages.zip"])
    pyodide.unpackArchive(files[name], "zip", { extractDir });
  // At its usual pace the collector walks the model again and again.
  pyodide.runPython("import gc; gc.set_threshold(100_000)");
  const { Session } = pyodide.pyimport("webnn_spec.playground.session");
  const progress = (done, total, subject) => page.postMessage({ progress: { done, total, subject } });
  return Session(text("document.json"), text("model.json"), progress);
}

async function answer(method, parameters) {
  const session = await ready;
  const ask = (name, given = {}) => JSON.parse(session.handle(name, JSON.stringify(given)));
  if (method !== "run") return ask(method, parameters);
  const exchange = session.start_run(parameters.operator);
  const seen = await runCode(parameters.code, exchange);
  exchange.destroy();
  return { value: { ...seen, ...ask("end_run", { thrown: seen.error?.message ?? null }).value } };
}

page.onmessage = async ({ data: { id, method, parameters } }) => {
  const reply = await answer(method, parameters).catch((error) => ({ crash: String(error) }));
  page.postMessage({ id, ...reply });
};
