// Compiles folders of Python with the browser's own Python, which then starts several times faster.
// Run it where Pyodide is installed: node precompile.mjs keep-source|drop-source FOLDER...
import { createRequire } from "node:module";
import { join } from "node:path";

const { loadPyodide } = createRequire(join(process.cwd(), "package.json"))("pyodide");
const [mode, ...folders] = process.argv.slice(2);
const pyodide = await loadPyodide();
const compile = pyodide.runPython(`
import compileall, py_compile

lambda drops_source: compileall.compile_dir(
    "/folder", quiet=1, stripdir="/folder", legacy=drops_source, optimize=2 if drops_source else 0,
    invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
)`);
for (const folder of folders) {
  pyodide.mountNodeFS("/folder", folder);
  if (!compile(mode === "drop-source")) process.exit(1);
  pyodide.FS.unmount("/folder");
}
