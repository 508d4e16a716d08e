const context = await navigator.ml.createContext();
const builder = new MLGraphBuilder(context);
const descriptor = {dataType: "float32", shape: [2, 2]};
const x = builder.input("x", descriptor);
const graph = await builder.build({y: builder.mul(x, x)});

const input = await context.createTensor({...descriptor, writable: true});
const output = await context.createTensor({...descriptor, readable: true});
context.writeTensor(input, new Float32Array([1, 2, 3, 4]));
context.dispatch(graph, {x: input}, {y: output});
await context.readTensor(output);
