// Classifies an image with ResNet-50 in float16, through the Transformers.js pipeline on WebNN.
//   node classify.js IMAGE [--model NAME_OR_FOLDER] [--device wasm]

import { parseArgs } from "node:util";
import reference from "webnn-spec";
import { importTransformers } from "webnn-spec/frameworks";

const { pipeline } = await importTransformers(import.meta);

const { values, positionals } = parseArgs({
  options: {
    model: { type: "string", default: "Xenova/resnet-50" },
    device: { type: "string", default: "webnn-cpu" },
  },
  allowPositionals: true,
});
if (positionals.length !== 1) {
  console.error("usage: node classify.js IMAGE [--model NAME_OR_FOLDER] [--device wasm]");
  process.exit(2);
}

const classifier = await pipeline("image-classification", values.model, {
  device: values.device,
  dtype: "fp16",
  session_options: { freeDimensionOverrides: { batch_size: 1, num_channels: 3, height: 224, width: 224 } },
});
const classes = await classifier(positionals[0], { top_k: 5 });
console.log(JSON.stringify({ classes, computed: reference.computed() }));
