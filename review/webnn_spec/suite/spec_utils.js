'use strict';

// Helpers for the spec_*.https.any.js tests, which webnn-spec generates from the specification.
// A [required] test uses only the data types and ranks that every implementation MUST support, and fails
// without them. An [optional] test that needs more than opSupportLimits() reports ends as PRECONDITION_FAILED.

// The bits of small floats are carried in integers, since not every engine has a typed array for them.
const kSpecDataTypes = {/* filled in from the specification */};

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

// The tests' values of a small float are exact, so nothing needs rounding.
function specFloatBits({bits, fractionBits, leastExponent}, value) {
  const signBit = 2 ** (bits - 1);
  const sign = value < 0 || Object.is(value, -0) ? signBit : 0;
  const magnitude = Math.abs(value);
  if (!Number.isFinite(magnitude)) {
    return Number.isNaN(value) ? signBit - 1 : sign + signBit - 2 ** fractionBits;
  }
  let exponent = leastExponent;
  while (magnitude >= 2 ** (exponent + 1)) {
    exponent++;
  }
  return sign + (exponent - leastExponent + magnitude / 2 ** exponent) * 2 ** fractionBits;
}

function specFloatValue({bits, fractionBits, leastExponent, hasInfinity}, pattern) {
  const signBit = 2 ** (bits - 1);
  const unit = 2 ** fractionBits;
  const place = pattern % signBit;
  const binade = Math.max(0, Math.floor(place / unit) - 1);
  let magnitude = (place / unit - binade) * 2 ** (leastExponent + binade);
  if (place >= signBit - (hasInfinity ? unit : 1)) {
    magnitude = place === signBit - unit ? Infinity : NaN;
  }
  return pattern >= signBit ? -magnitude : magnitude;
}

function specArray({dataType, data}) {
  const type = kSpecDataTypes[dataType];
  if (type.isPacked) {
    const length = Math.ceil(data.length / 2);
    return Uint8Array.from({length}, (_, i) => data[2 * i] & 15 | (data[2 * i + 1] ?? 0) << 4);
  }
  const isSmallFloat = type.kind === 'f' && type.bits <= 16;
  const convert = type.kind !== 'f' && type.bits === 64 ? BigInt : Number;
  return globalThis[type.view].from(data, value => (isSmallFloat ? specFloatBits(type, value) : convert(value)));
}

// Each element's value, and its place among the values of its type, counted from zero.
function specElements(dataType, buffer) {
  const type = kSpecDataTypes[dataType];
  let items = Array.from(new globalThis[type.view](buffer));
  if (type.bits === 4) {
    items = items.flatMap(byte => (type.isPacked ? [byte & 15, byte >> 4] : [byte & 15]));
    items = items.map(item => (type.kind === 'i' ? (item ^ 8) - 8 : item));
  }
  if (type.kind !== 'f') {
    return items.map(value => ({value, place: value}));
  }
  const patterns = type.bits <= 16 ? items : new (type.bits === 32 ? Uint32Array : BigUint64Array)(buffer);
  const signBit = 1n << BigInt(type.bits - 1);
  return items.map((item, i) => {
    const pattern = BigInt(patterns[i]);
    const value = type.bits <= 16 ? specFloatValue(type, item) : item;
    return {value, place: pattern >= signBit ? signBit - pattern : pattern};
  });
}

// NaN equals NaN, and +0 equals -0.
function specAssertClose(actual, expected, {metric, value: most}, description) {
  if (actual.value === expected.value || Object.is(actual.value, expected.value) || most === Infinity) {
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
  #isRequired;

  constructor(operator, need) {
    this.#operator = operator;
    this.#isRequired = need === 'required';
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
  requireSupport(operands, outputNames, outputs) {
    const limits = this.#limits[this.#operator] ?? {};
    for (const [name, operand] of operands) {
      this.#require(limits[name], operand, `${this.#operator}.${name}`);
    }
    outputs.forEach((output, i) => {
      this.#require(limits[outputNames[i]], output, `${this.#operator}.${outputNames[i]}`);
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

  // An output may have its own tolerance, with a value for each element.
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
    for (const [i, {dataType, data, tolerance: {metric, value} = tolerance}] of expected.entries()) {
      const actual = specElements(dataType, await specContext.readTensor(outputs[i]));
      specElements(dataType, specArray({dataType, data}).buffer).slice(0, data.length).forEach((element, j) => {
        specAssertClose(actual[j], element, {metric, value: value[j] ?? value}, `element ${j} of output ${i}`);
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
    const bytes = shape.reduce((a, b) => a * b, (kSpecDataTypes[dataType]?.bits ?? 8) / 8);
    const assertSupport = this.#isRequired ? assert_implements : assert_implements_optional;
    assertSupport(limits?.dataTypes?.includes(dataType) ?? true, `${place} does not support ${dataType}`);
    assertSupport(min <= shape.length && shape.length <= max, `${place} does not support rank ${shape.length}`);
    assert_implements_optional(
        bytes <= (this.#limits.maxTensorByteLength ?? Infinity), `${bytes} bytes are not supported`);
  }
}
