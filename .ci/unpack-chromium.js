// Unpacks the locked Chromium, which has a WebNN back end, into .tools/chromium. It is for tests only.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { brotliDecompressSync } from "node:zlib";

const [source = "node_modules/@sparticuz/chromium", target = ".tools/chromium"] = process.argv.slice(2);
/** @param {string} name */
const unpacked = (name) => brotliDecompressSync(readFileSync(`${source}/bin/${name}.br`));

mkdirSync(target, { recursive: true });
writeFileSync(`${target}/chromium`, unpacked("chromium"), { mode: 0o755 });
execFileSync("tar", ["-x", "-C", target], { input: unpacked("swiftshader.tar") });
