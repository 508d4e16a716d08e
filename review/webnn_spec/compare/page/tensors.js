// A case's values and tensors, as JavaScript has them.

/**
 * @typedef {{metric: "ULP" | "ATOL", value: any}} Tolerance An output's own may have a value for each element.
 * @typedef {{dataType: string, shape: any[], data?: any, constant?: boolean, foreign?: boolean,
 *   tolerance?: Tolerance}} Tensor
 * @typedef {ArrayLike<number | bigint> & ArrayBufferView<ArrayBuffer>} Elements
 */

/** @type {Record<string, any>} */
const ARRAYS = {
  float32: Float32Array,
  float16: globalThis.Float16Array,
  float64: Float64Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int4: Int8Array,
  uint4: Uint8Array,
};

/** @param {string} dataType */
export const canHold = (dataType) => Boolean(ARRAYS[dataType]);
/** @param {Tensor} tensor */
const isPacked = ({ dataType }) => dataType.endsWith("int4");
/** @param {Tensor} tensor */
const countOf = ({ shape }) => shape.reduce((product, size) => product * size, 1);

/**
 * @param {any} value
 * @param {(name: string) => unknown} [object]
 * @returns {any}
 */
export function decode(value, object) {
  if (Array.isArray(value)) return value.map((item) => decode(item, object));
  if (value === null || typeof value !== "object") return value;
  const entries = Object.entries(value);
  if (entries.length === 1 && typeof entries[0][1] === "string") {
    if ("operand" in value || "object" in value) return object?.(entries[0][1]);
    if ("bigint" in value) return BigInt(value.bigint);
    if ("number" in value) return Number(value.number);
  }
  return Object.fromEntries(entries.map(([key, item]) => [key, decode(item, object)]));
}

/** @param {number | bigint} number */
export function encode(number) {
  if (typeof number === "bigint") {
    return Number.isSafeInteger(Number(number)) ? Number(number) : { bigint: String(number) };
  }
  if (Object.is(number, -0)) return { number: "-0" };
  return Number.isFinite(number) ? number : { number: String(number) };
}

/**
 * One array element for each of the tensor's. Large data is fetched, as `{address}`.
 * @param {Tensor} tensor
 * @returns {Promise<Elements>}
 */
export async function elementsOf(tensor) {
  const { dataType, data = 0 } = tensor;
  const Kind = ARRAYS[dataType];
  if (data.address) return new Kind(await (await fetch(data.address)).arrayBuffer());
  /** @param {any} item */
  const convert = (item) => {
    const number = decode(item);
    if (!dataType.endsWith("int64")) return Number(number);
    return typeof number === "bigint" ? number : BigInt(Number.isFinite(number) ? Math.trunc(number) : 0);
  };
  return Array.isArray(data) ? Kind.from(data, convert) : new Kind(countOf(tensor)).fill(convert(data));
}

/**
 * The buffer that the API takes. Four-bit values go two to a byte, the first in the low half.
 * @param {Tensor} tensor
 */
export async function bufferOf(tensor) {
  const elements = await elementsOf(tensor);
  if (!isPacked(tensor)) return elements;
  /** @param {number} index */
  const half = (index) => Number(elements[index] ?? 0) & 15;
  return new Uint8Array(Math.ceil(elements.length / 2)).map((_, n) => half(2 * n) | (half(2 * n + 1) << 4));
}

/**
 * @param {Tensor} tensor
 * @param {ArrayBuffer} buffer
 * @returns {Elements}
 */
export function elementsIn(tensor, buffer) {
  const Kind = ARRAYS[tensor.dataType];
  if (!isPacked(tensor)) return new Kind(buffer);
  const bytes = new Uint8Array(buffer);
  // With each value in the high half of its element, a shift extends the sign.
  const high = Kind.from({ length: countOf(tensor) }, (/** @type {void} */ _, /** @type {number} */ n) =>
    n % 2 ? bytes[n >> 1] : bytes[n >> 1] << 4,
  );
  return high.map((/** @type {number} */ element) => element >> 4);
}

/**
 * The positions at which values differ from a tensor's, and the largest share of a tolerance that one uses.
 * NaN equals NaN, +0 equals -0, and an infinite tolerance allows any value.
 * @param {Elements} actual
 * @param {Tensor} tensor
 * @param {Tolerance} [shared] the case's tolerance
 */
export async function differences(actual, tensor, shared = { metric: "ULP", value: 0 }) {
  const { metric, value } = tensor.tolerance ?? shared;
  const expected = await elementsOf(tensor);
  const most = await elementsOf({ dataType: "float64", shape: tensor.shape, data: value });
  const inUnits = metric === "ULP" && tensor.dataType.startsWith("float");
  const [left, right] = inUnits ? [ordinals(actual), ordinals(expected)] : [actual, expected];
  const wrong = [];
  let used = 0;
  for (let n = 0; n < expected.length; n++) {
    if (actual[n] === expected[n] || Object.is(actual[n], expected[n]) || most[n] === Infinity) continue;
    const areNumbers = n < actual.length && !Number.isNaN(actual[n]) && !Number.isNaN(expected[n]);
    // Both are numbers or both are bigints.
    const distance = areNumbers ? Number(/** @type {any} */ (left[n]) - /** @type {any} */ (right[n])) : NaN;
    const share = Math.abs(distance) / Number(most[n]);
    if (!(share <= 1)) wrong.push(n);
    if (share > used) used = share;
  }
  return { expected, wrong, used: Math.min(used, Number.MAX_VALUE) };
}

/**
 * Each float's place among the values of its type, counted from zero.
 * @param {Elements} floats
 * @returns {ArrayLike<number | bigint>}
 */
function ordinals(floats) {
  const width = (8 * floats.byteLength) / floats.length;
  const least = width === 64 ? -(2n ** 63n) : -(2 ** (width - 1));
  const bits = new ARRAYS[`int${width}`](floats.buffer);
  return bits.map((/** @type {any} */ item) => (item < 0 ? /** @type {any} */ (least) - item : item));
}
