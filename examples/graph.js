// The smallest use: one import, and then WebNN as a browser has it.
//   node graph.js

import "webnn-spec";

const descriptor = { dataType: "float32", shape: [3] };
const context = await navigator.ml.createContext();
const builder = new MLGraphBuilder(context);
const x = builder.input("x", descriptor);
const graph = await builder.build({ y: builder.relu(builder.mul(x, builder.constant("float32", 2))) });

const input = await context.createTensor({ ...descriptor, writable: true });
const output = await context.createTensor({ ...descriptor, readable: true });
context.writeTensor(input, new Float32Array([-1, 0.5, 3]));
context.dispatch(graph, { x: input }, { y: output });
console.log(new Float32Array(await context.readTensor(output)));
