// Lints JavaScript, checks its format, and checks its types from JSDoc. `--write` formats it first.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

const PROJECT = ".tools/tsconfig.json";
const unchecked = readFileSync(".ci/unchecked-javascript.txt", "utf8").split("\n").filter(Boolean);
const listing = ["ls-files", "--cached", "--others", "--exclude-standard", "*.js", "*.jsx", "*.mjs"];
const files = execFileSync("git", listing, { encoding: "utf8" })
  .split("\n")
  .filter((file) => existsSync(file) && !unchecked.includes(file));

const lint = spawnSync("biome", ["check", "--error-on-warnings", ...process.argv.slice(2), ...files], {
  stdio: "inherit",
});

mkdirSync(".tools", { recursive: true });
writeFileSync(PROJECT, JSON.stringify({ extends: "../jsconfig.json", files: files.map((f) => resolve(f)) }));
const types = spawnSync("tsc", ["--project", PROJECT, "--pretty", "false"], { encoding: "utf8" });
if (types.error) throw types.error;
// The compiler also reports on the unchecked files that checked ones import.
const errors = `${types.stdout}${types.stderr}`
  .split(/\n(?=\S)/)
  .filter((error) => error && !unchecked.some((file) => error.startsWith(`${file}(`)));
for (const error of errors) console.error(error.trimEnd());

process.exitCode = lint.status !== 0 || errors.length > 0 ? 1 : 0;
