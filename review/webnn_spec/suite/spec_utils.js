'use strict';

// Helpers for the spec_*.https.any.js tests, which webnn-spec generates from the specification.
// A test that needs more than opSupportLimits() reports ends as PRECONDITION_FAILED.

const kSpecArrayTypes = {
  float32: Float32Array,
  // The bits are carried in integers, since not every engine has Float16Array.
  float16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  int8: Int8Array,
  uint8: Uint8Array,
};

let specContext;

promise_setup(async () => {
  assert_implements(navigator.ml, 'missing navigator.ml');
  const deviceType = location.search.substring(1);
  try {
    specContext = await navigator.ml.createContext(deviceType ? {deviceType} : {});
  } catch (error) {
    assert_implements_optional(error.name !== 'NotSupportedError', `no context for ${deviceType}`);
    throw error;
  }
});

// The tests' float16 values are exact, so nothing needs rounding.
function specHalfBits(value) {
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const magnitude = Math.abs(value);
  if (!Number.isFinite(magnitude)) {
    return Number.isNaN(value) ? 0x7e00 : sign | 0x7c00;
  }
  let exponent = -14;
  while (magnitude >= 2 ** (exponent + 1)) {
    exponent++;
  }
  return sign | (((exponent + 14) << 10) + magnitude * 2 ** (10 - exponent));
}

function specHalfValue(bits) {
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  const finite = exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24;
  const magnitude = exponent < 0x1f ? finite : fraction ? NaN : Infinity;
  return bits & 0x8000 ? -magnitude : magnitude;
}

function specArray({dataType, data}) {
  const convert = dataType === 'float16' ? specHalfBits : dataType.endsWith('64') ? BigInt : Number;
  return kSpecArrayTypes[dataType].from(data, value => convert(value));
}

// Each element's value, and its place among the values of its type, counted from zero.
function specElements(dataType, array) {
  const counted = (bits, signBit) => (bits >= signBit ? signBit - bits : bits);
  if (dataType === 'float16') {
    return Array.from(array, bits => ({value: specHalfValue(bits), place: counted(bits, 2 ** 15)}));
  }
  const bits = dataType === 'float32' && new Uint32Array(array.buffer);
  return Array.from(array, (value, i) => ({value, place: bits ? counted(bits[i], 2 ** 31) : value}));
}

// NaN equals NaN, and +0 equals -0.
function specAssertClose(actual, expected, {metric, value: most}, description) {
  if (actual.value === expected.value || Object.is(actual.value, expected.value)) {
    return;
  }
  const key = metric === 'ULP' ? 'place' : 'value';
  const isNumber = !Number.isNaN(actual.value) && !Number.isNaN(expected.value);
  assert_true(
      isNumber && Math.abs(Number(actual[key] - expected[key])) <= most,
      `${description} is ${actual.value}, which must be within ${most} ${metric} of ${expected.value}`);
}

class SpecGraph {
  #limits = specContext.opSupportLimits();
  #inputs = new Map();
  #operator;

  constructor(operator) {
    this.#operator = operator;
    this.builder = new MLGraphBuilder(specContext);
    assert_implements(operator in this.builder, `missing ${operator}()`);
  }

  // An operand for each of the tensors, under the same name.
  operands(tensors) {
    return Object.fromEntries(
        Object.entries(tensors).map(([name, tensor]) => [name, this.#operand(name, tensor)]));
  }

  async finishBuilding() {
    const input = this.#operand('built', {dataType: 'float32', shape: [1]});
    await this.builder.build({output: this.builder.identity(input)});
  }

  // `operands` are pairs of a member of the operator's limits and the operand that it is about.
  requireSupport(operands, outputs) {
    const limits = this.#limits[this.#operator] ?? {};
    for (const [name, operand] of operands) {
      this.#require(limits[name], operand, `${this.#operator}.${name}`);
    }
    outputs.forEach((output, i) => {
      this.#require(limits[`output${i}`] ?? limits.outputs ?? limits.output, output, `${this.#operator}.output`);
      if (output.data) {
        this.#require(this.#limits.output, output, 'output');
      }
    });
  }

  // Of a very long list of outputs, `expected` has only the first; `count` is then their number.
  assertDescribes(result, expected, count = expected.length) {
    const outputs = [result].flat();
    assert_equals(outputs.length, count, 'the number of outputs');
    expected.forEach(({dataType, shape}, i) => {
      assert_equals(outputs[i].dataType, dataType, `the data type of output ${i}`);
      assert_array_equals(outputs[i].shape, shape, `the shape of output ${i}`);
    });
  }

  async assertComputes(result, expected, tolerance) {
    this.assertDescribes(result, expected);
    const named = values => Object.fromEntries(values.map((value, i) => [`output${i}`, value]));
    const graph = await this.builder.build(named([result].flat()));
    const inputs = {};
    for (const [name, {dataType, shape, data}] of this.#inputs) {
      inputs[name] = await specContext.createTensor({dataType, shape, writable: true});
      specContext.writeTensor(inputs[name], specArray({dataType, data}));
    }
    const outputs = await Promise.all(
        expected.map(({dataType, shape}) => specContext.createTensor({dataType, shape, readable: true})));
    specContext.dispatch(graph, inputs, named(outputs));
    for (const [i, {dataType, data}] of expected.entries()) {
      const read = new kSpecArrayTypes[dataType](await specContext.readTensor(outputs[i]));
      const actual = specElements(dataType, read);
      specElements(dataType, specArray({dataType, data})).forEach((element, j) => {
        specAssertClose(actual[j], element, tolerance, `element ${j} of output ${i}`);
      });
    }
  }

  #operand(name, tensor) {
    const {dataType, shape, constant, foreign} = tensor;
    const kind = constant ? 'constant' : 'input';
    this.#require(this.#limits[kind], tensor, kind);
    const builder = foreign ? new MLGraphBuilder(specContext) : this.builder;
    if (constant) {
      return builder.constant({dataType, shape}, specArray(tensor));
    }
    this.#inputs.set(name, tensor);
    return builder.input(name, {dataType, shape});
  }

  #require(limits, {dataType, shape}, place) {
    const {min = 0, max = Infinity} = limits?.rankRange ?? {};
    const bytes = shape.reduce((a, b) => a * b, kSpecArrayTypes[dataType]?.BYTES_PER_ELEMENT ?? 1);
    assert_implements_optional(
        limits?.dataTypes?.includes(dataType) ?? true, `${place} does not support ${dataType}`);
    assert_implements_optional(
        min <= shape.length && shape.length <= max, `${place} does not support rank ${shape.length}`);
    assert_implements_optional(
        bytes <= (this.#limits.maxTensorByteLength ?? Infinity), `${bytes} bytes are not supported`);
  }
}
