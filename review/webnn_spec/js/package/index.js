// Importing this module defines navigator.ml and WebNN's interfaces.

import { resolve } from "node:path";
import { install } from "./install.js";

const { WEBNN_SPEC_OPTIONS: options = "{}", WEBNN_SPEC_SAVE: file } = process.env;

const reference = install({ ...JSON.parse(options), ...(file && { record: true }) });
if (file) {
  const path = resolve(file);
  process.on("exit", () => {
    try {
      reference.save(path);
    } catch (error) {
      console.error(`webnn-spec: ${file} is not saved: ${error.message}`);
      process.exitCode ||= 1;
    }
  });
}

export default reference;
