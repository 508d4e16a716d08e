// Faults of the kinds that back ends have, planted in the browser's builder. A model wrote them without
// sight of the suite. benchmarks/faults.py adds the line that plants one.

/** @typedef {{dataType: string, shape: number[]}} Operand */

const P = /** @type {Record<string, (this: any, ...values: any[]) => any>} */ (
  /** @type {unknown} */ (MLGraphBuilder.prototype)
);
const real = Object.fromEntries(Object.getOwnPropertyNames(P).map((name) => [name, P[name]]));

/** What a fault remembers of each operand. */
const made = new WeakMap();

/**
 * Remembers the call that made each result.
 * @param {string} op
 */
function track(op) {
  P[op] = function (...args) {
    const y = real[op].apply(this, args);
    made.set(y, { op, args });
    return y;
  };
}

/**
 * A scalar of a float type.
 * @type {(builder: any, type: string, value: number) => Operand}
 */
const num = (builder, type, value) => {
  const scalar = real.constant.call(builder, { dataType: "float32", shape: [] }, new Float32Array([value]));
  return type === "float32" ? scalar : real.cast.call(builder, scalar, type);
};

/** @param {Operand} operand */
const size = ({ shape }) => shape.reduce((a, b) => a * b, 1);

/** @type {Record<string, () => void>} */
export const faults = {};

// averagePool2d counts padding in the divisor when the padding is asymmetric, because it is lowered to an
// explicit pad.
faults["average-pool-counts-padding"] = () => {
  P.averagePool2d = function (x, o = {}) {
    const good = real.averagePool2d.call(this, x, o);
    const p = o.padding;
    if (!p || (p[0] === p[1] && p[2] === p[3]) || !o.windowDimensions || o.outputSizes) return good;
    const place = (/** @type {number} */ h, /** @type {number} */ w) =>
      o.layout === "nhwc" ? [0, h, w, 0] : [0, 0, h, w];
    const padded = real.pad.call(this, x, place(p[0], p[2]), place(p[1], p[3]));
    return real.averagePool2d.call(this, padded, { ...o, padding: [0, 0, 0, 0] });
  };
};

// A depthwise conv2d with a channel multiplier above 1 writes its output channels multiplier-major.
faults["depthwise-multiplier-order"] = () => {
  P.conv2d = function (x, w, o = {}) {
    const good = real.conv2d.call(this, x, w, o);
    const axis = o.inputLayout === "nhwc" ? 3 : 1;
    const g = x.shape[axis],
      m = good.shape[axis] / g;
    if (g < 2 || o.groups !== g || m < 2) return good;
    const order = Int32Array.from({ length: g * m }, (_, i) => (i % g) * m + Math.floor(i / g));
    return real.gather.call(
      this,
      good,
      real.constant.call(this, { dataType: "int32", shape: [g * m] }, order),
      { axis },
    );
  };
};

// convTranspose2d forgets to flip the width of a filter in the hwoi layout.
faults["conv-transpose-unflipped"] = () => {
  P.convTranspose2d = function (x, w, o = {}) {
    const good = real.convTranspose2d.call(this, x, w, o);
    if (o.filterLayout !== "hwoi") return good;
    return real.convTranspose2d.call(this, x, real.reverse.call(this, w, { axes: [1] }), o);
  };
};

// roundEven rounds ties away from zero in float16.
faults["round-half-away"] = () => {
  P.roundEven = function (x, o) {
    const good = real.roundEven.call(this, x, o);
    if (x.dataType !== "float16") return good;
    const w = this.cast(x, "float32");
    const flat = this.reshape(w, [size(w)]);
    const r = this.mul(this.sign(flat), this.floor(this.add(this.abs(flat), num(this, "float32", 0.5))));
    return this.cast(this.reshape(r, x.shape), "float16");
  };
};

// tanh is computed as (e^2x - 1) / (e^2x + 1), which is NaN once e^2x overflows.
faults["tanh-by-exp"] = () => {
  P.tanh = function (x, o) {
    const good = real.tanh.call(this, x, o);
    const flat = (/** @type {Operand} */ t) => this.reshape(t, [size(x)]);
    const w = flat(this.cast(x, "float32"));
    const over = this.greater(w, num(this, "float32", 44.37));
    return this.reshape(this.where(over, num(this, x.dataType, NaN), flat(good)), x.shape);
  };
};

// layerNormalization takes the variance as E[x^2] - E[x]^2, which cancels when the mean is large.
faults["layernorm-one-pass-variance"] = () => {
  P.layerNormalization = function (x, o = {}) {
    const good = real.layerNormalization.call(this, x, o);
    const axes = o.axes ?? [...x.shape.keys()].slice(1);
    if (
      x.dataType !== "float32" ||
      !axes.length ||
      x.shape.length > 5 ||
      axes.some((/** @type {number} */ a, /** @type {number} */ i) => i && a < axes[i - 1])
    )
      return good;
    const r = { axes, keepDimensions: true };
    const mean = this.reduceMean(x, r);
    const v = this.relu(this.sub(this.reduceMean(this.mul(x, x), r), this.mul(mean, mean)));
    let y = this.div(this.sub(x, mean), this.sqrt(this.add(v, num(this, "float32", o.epsilon ?? 1e-5))));
    const shape = x.shape.map((/** @type {number} */ d, /** @type {number} */ i) =>
      axes.includes(i) ? d : 1,
    );
    if (o.scale) y = this.mul(y, this.reshape(o.scale, shape));
    return o.bias ? this.add(y, this.reshape(o.bias, shape)) : y;
  };
};

// reduceMean keeps its sum in float16, so it overflows though the mean is in range.
faults["float16-mean-sum-overflows"] = () => {
  P.reduceMean = function (x, o = {}) {
    const good = real.reduceMean.call(this, x, o);
    if (x.dataType !== "float16") return good;
    const flat = (/** @type {Operand} */ t) => this.reshape(t, [size(good)]);
    const sum = flat(this.reduceSum(this.cast(x, "float32"), o));
    const over = this.greaterOrEqual(this.abs(sum), num(this, "float32", 65520));
    const inf = this.cast(this.mul(sum, num(this, "float32", Infinity)), "float16");
    return this.reshape(this.where(over, inf, flat(good)), good.shape);
  };
};

// A float where() is lowered to c * a + (1 - c) * b, so an infinity in the branch not taken gives NaN.
faults["where-by-arithmetic"] = () => {
  P.where = function (c, a, b, o) {
    const good = real.where.call(this, c, a, b, o);
    if (!a.dataType.startsWith("float")) return good;
    const not = this.logicalNot(c);
    return this.add(
      this.mul(a, this.cast(this.logicalNot(not), a.dataType)),
      this.mul(b, this.cast(not, a.dataType)),
    );
  };
};

// greaterOrEqual is lowered to not(lesser), which is true for NaN.
faults["greater-or-equal-as-not-lesser"] = () => {
  P.greaterOrEqual = function (a, b, o) {
    real.greaterOrEqual.call(this, a, b, o);
    return this.logicalNot(this.lesser(a, b));
  };
};

// max() on int64 is computed in 32 bits.
faults["int64-max-in-32-bits"] = () => {
  P.max = function (a, b, o) {
    const good = real.max.call(this, a, b, o);
    if (a.dataType !== "int64") return good;
    return this.cast(real.max.call(this, this.cast(a, "int32"), this.cast(b, "int32")), "int64");
  };
};

// When b has size 1 in an inner batch dimension only, matmul repeats b's batches cyclically in place of
// broadcasting them.
faults["matmul-batch-tiled"] = () => {
  P.matmul = function (a, b, o) {
    const good = real.matmul.call(this, a, b, o);
    if (a.shape.length !== 4 || b.shape.length !== 4) return good;
    const [n, h] = good.shape;
    if (n < 2 || h < 2 || b.shape[0] !== n || b.shape[1] !== 1) return good;
    return real.matmul.call(
      this,
      a,
      this.reshape(this.tile(b, [h, 1, 1, 1]), [n, h, b.shape[2], b.shape[3]]),
    );
  };
};

// argMax keeps its index in 8 bits, so it wraps on an axis longer than 256.
faults["argmax-long-axis"] = () => {
  P.argMax = function (x, axis, o = {}) {
    const good = real.argMax.call(this, x, axis, o);
    if (x.shape[axis] <= 256) return good;
    const i = this.cast(this.reshape(good, [size(good)]), "int32");
    const k = this.constant({ dataType: "int32", shape: [] }, new Int32Array([256]));
    return this.reshape(this.cast(this.sub(i, this.mul(this.div(i, k), k)), good.dataType), good.shape);
  };
};

// reduceSum over the last axis works in blocks of 16 and drops the remainder once the axis is longer than
// 32.
faults["reduce-sum-drops-tail"] = () => {
  P.reduceSum = function (x, o = {}) {
    const good = real.reduceSum.call(this, x, o);
    const last = x.shape.length - 1,
      n = x.shape[last];
    if (last < 0 || last > 4 || n <= 32 || n % 16 === 0 || (o.axes && !o.axes.includes(last))) return good;
    const sizes = [...x.shape];
    sizes[last] = n - (n % 16);
    return real.reduceSum.call(
      this,
      this.slice(
        x,
        sizes.map(() => 0),
        sizes,
      ),
      o,
    );
  };
};

// gatherElements wraps a negative constant index by the size of the indices' axis, not the input's.
faults["gather-elements-negative-index"] = () => {
  const values = new WeakMap();
  P.constant = function (...args) {
    const y = real.constant.apply(this, args);
    const data = args[1];
    /** @type {any} */
    const View = y.dataType === "int32" ? Int32Array : y.dataType === "int64" && BigInt64Array;
    if (View && ArrayBuffer.isView(data))
      values.set(y, new View(data.buffer.slice(data.byteOffset, data.byteOffset + data.byteLength)));
    return y;
  };
  P.gatherElements = function (x, i, o = {}) {
    const good = real.gatherElements.call(this, x, i, o);
    const v = values.get(i),
      n = i.shape[o.axis ?? 0];
    if (!v || n === x.shape[o.axis ?? 0]) return good;
    const wrapped = v.map((/** @type {any} */ k) =>
      k < 0 ? k + (typeof k === "bigint" ? BigInt(n) : n) : k,
    );
    return real.gatherElements.call(
      this,
      x,
      real.constant.call(this, { dataType: i.dataType, shape: i.shape }, wrapped),
      o,
    );
  };
};

// cumulativeSum ignores exclusive when reversed is also set and the axis is not the last.
faults["cumsum-exclusive-lost-when-reversed"] = () => {
  P.cumulativeSum = function (x, axis, o = {}) {
    const wrong = o.reversed && o.exclusive && axis !== x.shape.length - 1;
    return real.cumulativeSum.call(this, x, axis, wrong ? { ...o, exclusive: false } : o);
  };
};

// gru ignores resetAfter: false when it runs backward or in both directions.
faults["gru-reset-after-ignored"] = () => {
  P.gru = function (x, w, r, steps, hiddenSize, o = {}) {
    const wrong = (o.direction ?? "forward") !== "forward";
    return real.gru.call(this, x, w, r, steps, hiddenSize, wrong ? { ...o, resetAfter: true } : o);
  };
};

// Blockwise dequantizeLinear tiles the scales along an axis in place of repeating each one.
faults["dequantize-blocks-tiled"] = () => {
  P.dequantizeLinear = function (x, s, z, o) {
    const good = real.dequantizeLinear.call(this, x, s, z, o);
    if (!s.shape.some((/** @type {number} */ d, /** @type {number} */ i) => d > 1 && d < x.shape[i]))
      return good;
    const plain = real.dequantizeLinear.call(this, x, this.div(s, s), z);
    return this.mul(
      plain,
      this.tile(
        s,
        x.shape.map((/** @type {number} */ d, /** @type {number} */ i) => d / s.shape[i]),
      ),
    );
  };
};

// gemm takes a c of shape [M, 1] for a row of biases when M equals N.
faults["gemm-column-c-as-row"] = () => {
  P.gemm = function (a, b, o = {}) {
    const good = real.gemm.call(this, a, b, o);
    const [m, n] = good.shape,
      c = o.c;
    if (!c || m !== n || c.shape.length !== 2 || c.shape[0] !== m || c.shape[1] !== 1) return good;
    return real.gemm.call(this, a, b, { ...o, c: this.reshape(c, [1, n]) });
  };
};

// reduceMin drops duplicate axes in place of refusing them.
faults["reduce-duplicate-axes-accepted"] = () => {
  P.reduceMin = function (x, o = {}) {
    return real.reduceMin.call(this, x, Array.isArray(o?.axes) ? { ...o, axes: [...new Set(o.axes)] } : o);
  };
};

// sub moves a scalar first operand to the right, as if it were commutative.
faults["scalar-first-operand-swapped"] = () => {
  P.sub = function (a, b, o) {
    const good = real.sub.call(this, a, b, o);
    return a.shape.length === 0 && b.shape.length > 0 ? real.sub.call(this, b, a, o) : good;
  };
};

// A clamp from 0 that follows conv2d is fused as relu6, whatever its upper bound.
faults["conv-clamp-fused-as-relu6"] = () => {
  track("conv2d");
  P.clamp = function (x, o = {}) {
    const good = real.clamp.call(this, x, o);
    return made.has(x) && o.minValue === 0 && Number.isFinite(o.maxValue)
      ? real.clamp.call(this, x, { minValue: 0, maxValue: 6 })
      : good;
  };
};

// An add after a gemm without c is fused as its c, and so is scaled by beta.
faults["gemm-add-fused-under-beta"] = () => {
  track("gemm");
  P.add = function (a, b, o) {
    const good = real.add.call(this, a, b, o);
    for (const [g, c] of [
      [a, b],
      [b, a],
    ]) {
      const m = made.get(g);
      if (m && !m.args[2]?.c && String(good.shape) === String(g.shape))
        return real.gemm.call(this, m.args[0], m.args[1], { ...m.args[2], c });
    }
    return good;
  };
};

// Two transposes in a row are folded with the permutations composed in the wrong order, and the result
// keeps the right shape.
faults["transposes-composed-backwards"] = () => {
  P.transpose = function (x, o = {}) {
    const good = real.transpose.call(this, x, o);
    const p = [...(o.permutation ?? [...x.shape.keys()].reverse())],
      m = made.get(x);
    const y = m
      ? this.reshape(
          real.transpose.call(this, m.x, { permutation: m.p.map((/** @type {number} */ i) => p[i]) }),
          good.shape,
        )
      : good;
    made.set(y, { x, p });
    return y;
  };
};

// A zero pad before maxPool2d is folded into the pool's own padding, which takes no part in the maximum.
faults["pad-folded-into-max-pool"] = () => {
  track("pad");
  P.maxPool2d = function (x, o = {}) {
    const good = real.maxPool2d.call(this, x, o);
    const m = made.get(x);
    if (!m || !o.windowDimensions || o.outputSizes) return good;
    const [source, begin, end, po = {}] = m.args;
    const [h, w, c] = o.layout === "nhwc" ? [1, 2, 3] : [2, 3, 1];
    if ((po.mode ?? "constant") !== "constant" || po.value || begin[0] || end[0] || begin[c] || end[c])
      return good;
    const padding = [begin[h], end[h], begin[w], end[w]].map((v, i) => v + (o.padding?.[i] ?? 0));
    return real.maxPool2d.call(this, source, { ...o, padding });
  };
};

// A cast from a float type to an integer type and back is removed, losing the truncation.
faults["cast-round-trip-removed"] = () => {
  P.cast = function (x, type, o) {
    const good = real.cast.call(this, x, type, o);
    const source = made.get(x);
    if (source?.dataType === type && type.startsWith("float") && x.dataType.includes("int"))
      return this.identity(source);
    made.set(good, x);
    return good;
  };
};

// A quantize and dequantize with the same scale and zero point are removed, losing rounding and saturation.
faults["quantize-dequantize-removed"] = () => {
  track("quantizeLinear");
  P.dequantizeLinear = function (q, s, z, o) {
    const good = real.dequantizeLinear.call(this, q, s, z, o);
    const m = made.get(q);
    return m && m.args[1] === s && m.args[2] === z ? this.identity(m.args[0]) : good;
  };
};

// Common-subexpression elimination keys softmax, leakyRelu and elu on the input alone, ignoring the axis or
// alpha.
faults["cse-ignores-attributes"] = () => {
  for (const op of ["softmax", "leakyRelu", "elu"]) {
    const seen = new WeakMap();
    P[op] = function (x, ...rest) {
      const good = real[op].call(this, x, ...rest);
      if (seen.has(x)) return this.identity(seen.get(x));
      seen.set(x, good);
      return good;
    };
  }
};

// A relu is fused in place into the add, conv2d or gemm before it, even when that operator's result is also
// an output of the graph.
faults["fused-relu-overwrites-output"] = () => {
  ["add", "conv2d", "gemm"].forEach(track);
  const fused = new WeakMap();
  P.relu = function (x, o) {
    const y = real.relu.call(this, x, o);
    if (made.has(x)) fused.set(x, y);
    return y;
  };
  P.build = function (outputs) {
    let named = outputs;
    try {
      named = Object.fromEntries(
        Object.entries(outputs).map(([n, t]) => [n, fused.has(t) ? this.identity(fused.get(t)) : t]),
      );
    } catch {} // build() itself reports what is wrong.
    return real.build.call(this, named);
  };
};

// When the result of an int32 div of two constants feeds a mul, it is folded on the host with floor
// division.
faults["constant-folding-floors-division"] = () => {
  const values = new WeakMap(),
    folded = new WeakMap();
  P.constant = function (...args) {
    const y = real.constant.apply(this, args);
    const data = args[1];
    if (y.dataType === "int32" && ArrayBuffer.isView(data))
      values.set(y, new Int32Array(data.buffer.slice(data.byteOffset, data.byteOffset + data.byteLength)));
    return y;
  };
  P.div = function (a, b, o) {
    const y = real.div.call(this, a, b, o);
    const p = values.get(a),
      q = values.get(b),
      n = size(y);
    if (p && q && [p, q].every((v) => v.length === n || v.length === 1) && !q.includes(0))
      folded.set(
        y,
        Int32Array.from({ length: n }, (_, i) => Math.floor(p[i % p.length] / q[i % q.length])),
      );
    return y;
  };
  P.mul = function (a, b, o) {
    real.mul.call(this, a, b, o);
    const fold = (/** @type {Operand} */ t) =>
      folded.has(t) ? real.constant.call(this, { dataType: "int32", shape: t.shape }, folded.get(t)) : t;
    return real.mul.call(this, fold(a), fold(b), o);
  };
};

// A transpose that feeds matmul's b and moves the last axis to the second last is folded as a swap of the
// last two axes, losing the rest of its permutation.
faults["transpose-folded-into-matmul"] = () => {
  track("transpose");
  P.matmul = function (a, b, o) {
    const good = real.matmul.call(this, a, b, o);
    const m = made.get(b),
      r = b.shape.length;
    if (!m || r < 3) return good;
    const p = m.args[1]?.permutation ?? [...b.shape.keys()].reverse();
    if (p[r - 2] !== r - 1) return good;
    const swap = [...b.shape.keys()];
    [swap[r - 2], swap[r - 1]] = [r - 1, r - 2];
    const view = this.reshape(
      m.args[0],
      swap.map((i) => b.shape[i]),
    );
    return real.matmul.call(this, a, real.transpose.call(this, view, { permutation: swap }), o);
  };
};

// A second set. A model wrote it with sight of the first set, and without sight of the suite.

/**
 * Takes from an axis the elements that `place` names for each index below `length`.
 * @type {(builder: any, x: Operand, axis: number, length: number, place: (i: number) => number) => Operand}
 */
const take = (builder, x, axis, length, place) => {
  const indices = Int32Array.from({ length }, (_, i) => place(i));
  const operand = real.constant.call(builder, { dataType: "int32", shape: [length] }, indices);
  return real.gather.call(builder, x, operand, { axis });
};

/** @type {(a: Operand, b: Operand) => boolean} */
const sameShape = (a, b) => String(a.shape) === String(b.shape);

// Nearest-neighbour resample2d leaves out the half-pixel offset when it shrinks an axis.
faults["resample-shrinks-from-corner"] = () => {
  P.resample2d = function (x, o = {}) {
    const good = real.resample2d.call(this, x, o);
    const axes = o.axes ?? [2, 3];
    if (o.mode === "linear" || axes.some((/** @type {number} */ a) => good.shape[a] > x.shape[a]))
      return good;
    let y = x;
    for (const a of axes)
      y = take(this, y, a, good.shape[a], (i) => Math.floor((i * x.shape[a]) / good.shape[a]));
    return y;
  };
};

// A pad by reflection copies the block at the end without reversing it, which is right only for a width of 1.
faults["reflection-end-not-reversed"] = () => {
  P.pad = function (x, begin, end, o = {}) {
    const good = real.pad.call(this, x, begin, end, o);
    if (o.mode !== "reflection") return good;
    let y = x;
    for (const [a, n] of x.shape.entries())
      y = take(this, y, a, good.shape[a], (i) => {
        const k = i - begin[a];
        return k < n ? Math.abs(k) : k - 1 - end[a];
      });
    return y;
  };
};

// conv2d takes padding with one more at the beginning than at the end for SAME, which has it at the end.
faults["same-lower-padding-as-upper"] = () => {
  P.conv2d = function (x, w, o = {}) {
    const good = real.conv2d.call(this, x, w, o);
    const p = o.padding;
    if (!p) return good;
    const [h, v] = o.inputLayout === "nhwc" ? [1, 2] : [2, 3];
    const same = [h, v].every((a, i) => good.shape[a] === Math.ceil(x.shape[a] / (o.strides?.[i] ?? 1)));
    if (!same || ![p[0] - p[1], p[2] - p[3]].every((d) => d === 0 || d === 1)) return good;
    return real.conv2d.call(this, x, w, { ...o, padding: [p[1], p[0], p[3], p[2]] });
  };
};

// maxPool2d rounds its output shape up by padding the end with zeros, which beat negative values.
faults["ceil-max-pool-pads-zeros"] = () => {
  P.maxPool2d = function (x, o = {}) {
    const good = real.maxPool2d.call(this, x, o);
    if (o.outputSizes || !o.windowDimensions || o.padding?.some(Boolean)) return good;
    const end = [0, 0, 0, 0];
    for (const [i, a] of (o.layout === "nhwc" ? [1, 2] : [2, 3]).entries()) {
      const window = (o.windowDimensions[i] - 1) * (o.dilations?.[i] ?? 1) + 1;
      end[a] = Math.max(0, (good.shape[a] - 1) * (o.strides?.[i] ?? 1) + window - x.shape[a]);
    }
    return end.some(Boolean) ? real.maxPool2d.call(this, this.pad(x, [0, 0, 0, 0], end), o) : good;
  };
};

// softmax subtracts the maximum of the whole tensor, so a row far below it underflows to 0 / 0.
faults["softmax-global-maximum"] = () => {
  P.softmax = function (x, axis, o) {
    const good = real.softmax.call(this, x, axis, o);
    if (x.dataType !== "float32" || x.shape.length > 5) return good;
    const e = this.exp(this.sub(x, this.reduceMax(x)));
    return this.div(e, this.reduceSum(e, { axes: [axis], keepDimensions: true }));
  };
};

// pow works on the magnitude of its base, as shaders do, so an odd power of a negative number is positive.
faults["pow-loses-sign"] = () => {
  P.pow = function (a, b, o) {
    const good = real.pow.call(this, a, b, o);
    return a.dataType === "float16" ? this.abs(good) : good;
  };
};

// leakyRelu is lowered to max(x, alpha * x), which is wrong for an alpha above 1.
faults["leaky-relu-as-max"] = () => {
  P.leakyRelu = function (x, o = {}) {
    const good = real.leakyRelu.call(this, x, o);
    return o.alpha > 1 ? this.max(x, this.linear(x, { alpha: o.alpha })) : good;
  };
};

// logicalXor compares its bytes, so two different true values give true.
faults["xor-as-not-equal"] = () => {
  P.logicalXor = function (a, b, o) {
    real.logicalXor.call(this, a, b, o);
    return this.notEqual(this.cast(a, "int32"), this.cast(b, "int32"));
  };
};

// equal compares int32 as float32, so neighbours above 2^24 are equal.
faults["int32-equal-in-float32"] = () => {
  P.equal = function (a, b, o) {
    const good = real.equal.call(this, a, b, o);
    if (a.dataType !== "int32") return good;
    return real.equal.call(this, this.cast(a, "float32"), this.cast(b, "float32"));
  };
};

// instanceNormalization raises epsilon to the least that its library takes, 1e-5.
faults["epsilon-raised-to-minimum"] = () => {
  P.instanceNormalization = function (x, o = {}) {
    const good = real.instanceNormalization.call(this, x, o);
    return o.epsilon >= 0 && o.epsilon < 1e-5
      ? real.instanceNormalization.call(this, x, { ...o, epsilon: 1e-5 })
      : good;
  };
};

// A backward lstm returns its sequence in the order of computing, not that of the input.
faults["lstm-backward-sequence-order"] = () => {
  P.lstm = function (x, w, r, steps, hiddenSize, o = {}) {
    const good = real.lstm.call(this, x, w, r, steps, hiddenSize, o);
    if (o.direction !== "backward" || !o.returnSequence) return good;
    return [good[0], good[1], this.reverse(good[2], { axes: [0] })];
  };
};

// lstmCell reads the peephole weights as input, forget, output when the layout is ifgo.
faults["peephole-follows-layout"] = () => {
  P.lstmCell = function (x, w, r, h, c, n, o = {}) {
    const good = real.lstmCell.call(this, x, w, r, h, c, n, o);
    if (o.layout !== "ifgo" || !o.peepholeWeight) return good;
    const place = (/** @type {number} */ i) => (i < n ? i : i < 2 * n ? i + n : i - n);
    const peepholeWeight = take(this, o.peepholeWeight, 0, 3 * n, place);
    return real.lstmCell.call(this, x, w, r, h, c, n, { ...o, peepholeWeight });
  };
};

// triangular limits its diagonal by the number of rows, which is too few for a wide matrix.
faults["triangular-diagonal-limited-by-rows"] = () => {
  P.triangular = function (x, o = {}) {
    const good = real.triangular.call(this, x, o);
    const rows = x.shape.at(-2);
    return o.diagonal > rows ? real.triangular.call(this, x, { ...o, diagonal: rows }) : good;
  };
};

// concat joins at most 8 inputs at a time, and puts the later group first.
faults["concat-groups-out-of-order"] = () => {
  P.concat = function (inputs, axis, o) {
    const good = real.concat.call(this, inputs, axis, o);
    if (!(inputs.length > 8)) return good;
    return real.concat.call(this, [...inputs.slice(8), ...inputs.slice(0, 8)], axis, o);
  };
};

// quantizeLinear to int8 saturates at -127, as symmetric schemes do.
faults["quantize-narrow-range"] = () => {
  P.quantizeLinear = function (x, s, z, o) {
    const good = real.quantizeLinear.call(this, x, s, z, o);
    if (good.dataType !== "int8") return good;
    return this.cast(this.max(this.cast(good, "float32"), num(this, "float32", -127)), "int8");
  };
};

// gelu uses the approximation by tanh in float32.
faults["gelu-by-tanh"] = () => {
  P.gelu = function (x, o) {
    const good = real.gelu.call(this, x, o);
    if (x.dataType !== "float32") return good;
    const v = this.reshape(x, [size(x)]);
    const inner = this.mul(v, this.linear(this.mul(v, v), { alpha: 0.0356774081, beta: 0.7978845608 }));
    return this.reshape(this.mul(v, this.linear(this.tanh(inner), { alpha: 0.5, beta: 0.5 })), x.shape);
  };
};

// clamp takes the largest finite number for an upper bound that is left out, so an infinity becomes finite.
faults["clamp-default-bound-finite"] = () => {
  P.clamp = function (x, o = {}) {
    const good = real.clamp.call(this, x, o);
    if (o.maxValue !== undefined || o.minValue === undefined) return good;
    return real.clamp.call(this, x, {
      ...o,
      maxValue: x.dataType === "float16" ? 65504 : 2 ** 128 - 2 ** 104,
    });
  };
};

// convTranspose2d adds its output padding as zeros after the bias.
faults["output-padding-without-bias"] = () => {
  P.convTranspose2d = function (x, w, o = {}) {
    const good = real.convTranspose2d.call(this, x, w, o);
    if (!o.bias || o.outputSizes || !o.outputPadding?.some(Boolean) || o.padding?.some(Boolean)) return good;
    const [h, v] = o.outputPadding;
    const y = real.convTranspose2d.call(this, x, w, { ...o, outputPadding: [0, 0] });
    return this.pad(y, [0, 0, 0, 0], o.inputLayout === "nhwc" ? [0, h, v, 0] : [0, 0, h, v]);
  };
};

// matmul packs a constant b in panels of 8 columns, and the last panel, if it is partial and not the first,
// repeats the columns of the one before it.
faults["packed-weights-last-panel"] = () => {
  track("constant");
  P.matmul = function (a, b, o) {
    const good = real.matmul.call(this, a, b, o);
    const axis = b.shape.length - 1,
      n = b.shape[axis];
    if (!made.has(b) || n < 8 || n % 8 === 0) return good;
    const packed = take(this, b, axis, n, (i) => (i < n - (n % 8) ? i : i - 8));
    return real.matmul.call(this, a, packed, o);
  };
};

// cast from uint32 to a float type reads its input as signed.
faults["uint32-cast-as-signed"] = () => {
  P.cast = function (x, type, o) {
    const good = real.cast.call(this, x, type, o);
    if (x.dataType !== "uint32" || type !== "float32") return good;
    const flat = this.reshape(good, [size(x)]);
    const high = real.cast.call(this, this.greaterOrEqual(flat, num(this, type, 2 ** 31)), type);
    return this.reshape(this.sub(flat, this.mul(high, num(this, type, 2 ** 32))), x.shape);
  };
};

// batchNormalization is folded into the conv2d before it, and the convolution's own bias is dropped.
faults["batchnorm-fold-drops-bias"] = () => {
  track("conv2d");
  P.batchNormalization = function (x, mean, variance, o = {}) {
    const good = real.batchNormalization.call(this, x, mean, variance, o);
    const [source, w, co] = made.get(x)?.args ?? [];
    if (!co?.bias || (o.axis ?? 1) !== (co.inputLayout === "nhwc" ? 3 : 1)) return good;
    const plain = real.conv2d.call(this, source, w, { ...co, bias: undefined });
    return real.batchNormalization.call(this, plain, mean, variance, o);
  };
};

// An operator has one slot for a fused activation, so a clamp after a fused relu replaces it.
faults["second-activation-replaces-first"] = () => {
  ["add", "conv2d", "gemm", "relu"].forEach(track);
  P.clamp = function (x, o) {
    const good = real.clamp.call(this, x, o);
    const m = made.get(x);
    if (m?.op !== "relu" || (made.get(m.args[0])?.op ?? "relu") === "relu") return good;
    return real.clamp.call(this, m.args[0], o);
  };
};

// Two slices in a row are merged by adding their starts, without scaling the second by the first's strides.
faults["slices-merged-without-stride"] = () => {
  P.slice = function (x, starts, sizes, o = {}) {
    let y = real.slice.call(this, x, starts, sizes, o);
    const m = made.get(x),
      shape = y.shape;
    const strides = o.strides ?? shape.map(() => 1);
    if (m) {
      y = m.x;
      for (const [a, n] of shape.entries())
        y = take(this, y, a, n, (i) => m.starts[a] + starts[a] + i * strides[a] * m.strides[a]);
    }
    if (shape.length) made.set(y, { x, starts, strides });
    return y;
  };
};

// A transpose is moved below softmax, and the axis is mapped by the inverse of the permutation.
faults["transpose-sunk-with-inverse-axis"] = () => {
  track("transpose");
  P.softmax = function (x, axis, o) {
    const good = real.softmax.call(this, x, axis, o);
    const [source, to] = made.get(x)?.args ?? [];
    if (!to?.permutation) return good;
    return real.transpose.call(this, real.softmax.call(this, source, to.permutation.indexOf(axis)), to);
  };
};

// Two constant pads in a row are merged, and take the value of the second.
faults["pads-merged-across-values"] = () => {
  P.pad = function (x, begin, end, o = {}) {
    const good = real.pad.call(this, x, begin, end, o);
    if ((o.mode ?? "constant") !== "constant") return good;
    const m = made.get(x);
    const y = m ? real.pad.call(this, real.pad.call(this, m.x, m.begin, m.end, o), begin, end, o) : good;
    made.set(y, { x, begin, end });
    return y;
  };
};

// The square root of a square is simplified to its operand, losing the absolute value.
faults["root-of-square-removed"] = () => {
  track("mul");
  P.sqrt = function (x, o) {
    const good = real.sqrt.call(this, x, o);
    const [a, b] = made.get(x)?.args ?? [];
    return a && a === b ? this.identity(a) : good;
  };
};

// The packed form of a constant is cached by operand, so a second gemm that shares it and differs in
// bTranspose gets the first one's packing.
faults["shared-weights-packed-once"] = () => {
  track("constant");
  const packed = new WeakMap();
  P.gemm = function (a, b, o = {}) {
    const good = real.gemm.call(this, a, b, o);
    if (!made.has(b)) return good;
    if (!packed.has(b)) packed.set(b, Boolean(o.bTranspose));
    if (packed.get(b) === Boolean(o.bTranspose)) return good;
    return real.gemm.call(this, a, this.reshape(this.transpose(b), b.shape), o);
  };
};

// scatterND writes into its input's buffer when that is an intermediate result, though a later add or mul
// reads it.
faults["scatter-in-place"] = () => {
  const leaves = new WeakSet(),
    written = new WeakMap();
  for (const op of ["input", "constant"])
    P[op] = function (...args) {
      const y = real[op].apply(this, args);
      leaves.add(y);
      return y;
    };
  P.scatterND = function (x, ...rest) {
    const y = real.scatterND.call(this, x, ...rest);
    if (!leaves.has(x)) written.set(x, y);
    return y;
  };
  for (const op of ["add", "mul"])
    P[op] = function (a, b, o) {
      return real[op].call(this, written.get(a) ?? a, written.get(b) ?? b, o);
    };
};

// A reshape that only adds or removes axes of size 1 is dropped before a mul whose result has the same
// shape without it, though it then broadcasts along another axis.
faults["reshape-dropped-before-broadcast"] = () => {
  track("reshape");
  P.mul = function (a, b, o) {
    const good = real.mul.call(this, a, b, o);
    const long = (/** @type {Operand} */ t) => String(t.shape.filter((d) => d > 1));
    for (const [view, other] of [
      [a, b],
      [b, a],
    ]) {
      const source = made.get(view)?.args[0];
      if (!source || long(source) !== long(view) || !sameShape(other, good)) continue;
      const extra = good.shape.length - source.shape.length;
      const fits = (/** @type {number} */ d, /** @type {number} */ i) =>
        d === 1 || d === good.shape[extra + i];
      if (extra >= 0 && source.shape.every(fits)) return real.mul.call(this, source, other, o);
    }
    return good;
  };
};

// A concat of all the results of a split, along the same axis, is removed whatever their order.
faults["split-concat-removed"] = () => {
  P.split = function (x, splits, o = {}) {
    const parts = real.split.call(this, x, splits, o);
    for (const part of parts) made.set(part, { x, parts, axis: o.axis ?? 0 });
    return parts;
  };
  P.concat = function (inputs, axis, o) {
    const good = real.concat.call(this, inputs, axis, o);
    const m = made.get(inputs[0]);
    if (!m || m.axis !== axis || !sameShape(m.x, good)) return good;
    return m.parts.every((/** @type {Operand} */ part) => inputs.includes(part)) ? this.identity(m.x) : good;
  };
};
