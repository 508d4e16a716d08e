import reference from "webnn-spec";

const context = await navigator.ml.createContext({ powerPreference: "low-power" });
const builder = new MLGraphBuilder(context);
const x = builder.input("x", { dataType: "int64", shape: [4] });
const [half] = builder.split(builder.clamp(x, { minValue: 1n, maxValue: 2 }), 2, { label: "halves" });
const graph: MLGraph = await builder.build({ y: builder.reshape(half, half.shape) });
const tensor = await context.createTensor({ dataType: x.dataType, shape: x.shape, readable: true });
const bytes: ArrayBuffer = await context.readTensor(tensor);
const counts: number[] = [reference.computed().split, bytes.byteLength, Number(graph instanceof MLGraph)];

// @ts-expect-error: not a data type
builder.cast(x, "float64");
// @ts-expect-error: the axis is required
builder.softmax(x);
// @ts-expect-error: a shape is frozen
x.shape.push(...counts);
// @ts-expect-error: only a builder makes operands
new MLOperand();
