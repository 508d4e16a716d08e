// Embeds a sentence with Transformers.js, on WebNN and on wasm, and compares the two.
//   node embed.js [SENTENCE] [--model NAME_OR_FOLDER]

import { parseArgs } from "node:util";
import reference from "webnn-spec";
import { importTransformers } from "webnn-spec/frameworks";

const { AutoTokenizer, pipeline } = await importTransformers(import.meta);

const { values, positionals } = parseArgs({
  options: { model: { type: "string", default: "Xenova/all-MiniLM-L6-v2" } },
  allowPositionals: true,
});
const [sentence = "A specification that runs can be tested like any other program."] = positionals;

// WebNN's shapes are fixed when the graph is built.
const tokenizer = await AutoTokenizer.from_pretrained(values.model);
const freeDimensionOverrides = { batch_size: 1, sequence_length: tokenizer.encode(sentence).length };

async function embed(device) {
  const started = performance.now();
  const options = { device, dtype: "fp32", session_options: { freeDimensionOverrides } };
  const extractor = await pipeline("feature-extraction", values.model, options);
  const { data } = await extractor(sentence, { pooling: "mean", normalize: true });
  return { data, seconds: (performance.now() - started) / 1000 };
}

const webnn = await embed("webnn-cpu");
const wasm = await embed("wasm");
const difference = wasm.data.reduce((most, value, n) => Math.max(most, Math.abs(value - webnn.data[n])), 0);
const { seconds } = webnn;
console.log(JSON.stringify({ values: webnn.data.length, difference, seconds, computed: reference.computed() }));
