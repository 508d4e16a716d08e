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

/** @param {{shape: number[]}} operand */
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

// An unpadded average pool with a 1x1 output is taken to be global, even when the window covers only part of the input.
faults["average-pool-single-output-taken-as-global"] = () => {
  P.averagePool2d = function (x, o = {}) {
    const good = real.averagePool2d.call(this, x, o);
    const axes = o?.layout === "nhwc" ? [1, 2] : [2, 3];
    if (
      !o?.windowDimensions ||
      o.padding?.some((/** @type {any} */ p) => p > 0) ||
      axes.some((a) => good.shape[a] !== 1)
    )
      return good;
    if (axes.every((a, i) => o.windowDimensions[i] >= x.shape[a])) return good;
    return real.averagePool2d.call(this, x, { layout: o.layout });
  };
};

// The special kernel for depthwise 3x3 convolution is chosen without a look at the dilations, and reads adjacent pixels.
faults["depthwise-3x3-ignores-dilation"] = () => {
  P.conv2d = function (x, w, o = {}) {
    const good = real.conv2d.call(this, x, w, o);
    const { groups = 1, dilations = [1, 1], inputLayout = "nchw", filterLayout = "oihw" } = o ?? {};
    const dim = (/** @type {any} */ letter) => w.shape[filterLayout.indexOf(letter)];
    const depthwise = groups > 1 && groups === x.shape[inputLayout.indexOf("c")] && groups === dim("o");
    if (!depthwise || dim("h") !== 3 || dim("w") !== 3 || dilations.every((/** @type {any} */ d) => d === 1))
      return good;
    return real.slice.call(
      this,
      real.conv2d.call(this, x, w, { ...o, dilations: [1, 1] }),
      [0, 0, 0, 0],
      good.shape,
    );
  };
};

// In a depthwise convolution with a channel multiplier, output k reads input channel k % channels, not k / multiplier.
faults["depthwise-multiplier-channel-order"] = () => {
  P.conv2d = function (x, w, o = {}) {
    const good = real.conv2d.call(this, x, w, o);
    const { groups = 1, inputLayout = "nchw" } = o ?? {};
    const axis = inputLayout.indexOf("c");
    if (groups === 1 || groups !== x.shape[axis] || good.shape[axis] === groups) return good;
    const repeated = real.concat.call(this, Array(good.shape[axis] / groups).fill(x), axis);
    return real.conv2d.call(this, repeated, w, { ...o, groups: good.shape[axis] });
  };
};

// The float16 transposed convolution crops the ending padding from the beginning, so uneven padding shifts the output.
faults["conv-transpose-half-uneven-padding-shifted"] = () => {
  P.convTranspose2d = function (x, w, o = {}) {
    const good = real.convTranspose2d.call(this, x, w, o);
    const [top, bottom, left, right] = o?.padding ?? [0, 0, 0, 0];
    if (x.dataType !== "float16" || (top === bottom && left === right)) return good;
    const spatial = (/** @type {any} */ h, /** @type {any} */ v) =>
      o.inputLayout === "nhwc" ? [0, h, v, 0] : [0, 0, h, v];
    const starts = spatial(bottom, right);
    const full = real.convTranspose2d.call(this, x, w, {
      ...o,
      padding: undefined,
      outputPadding: undefined,
      outputSizes: undefined,
    });
    const missing = good.shape.map((/** @type {any} */ n, /** @type {any} */ a) =>
      Math.max(0, starts[a] + n - full.shape[a]),
    );
    return real.slice.call(this, real.pad.call(this, full, [0, 0, 0, 0], missing), starts, good.shape);
  };
};

// Batch dimensions are flattened, and the smaller operand's batch index is clamped instead of broadcast.
// That is right for equal batches and for a single matrix, and wrong for a partial broadcast.
faults["matmul-batch-index-clamped"] = () => {
  P.matmul = function (a, b, o) {
    const good = real.matmul.call(this, a, b, o);
    const batches = (/** @type {any} */ t) => size({ shape: t.shape.slice(0, -2) });
    const count = batches(good);
    if ([a, b].every((t) => batches(t) === 1 || batches(t) === count)) return good;
    const flat = (/** @type {any} */ t) => {
      const at = Int32Array.from({ length: count }, (_, i) => Math.min(i, batches(t) - 1));
      const stack = real.reshape.call(this, t, [batches(t), ...t.shape.slice(-2)]);
      return real.gather.call(
        this,
        stack,
        real.constant.call(this, { dataType: "int32", shape: [count] }, at),
      );
    };
    return real.reshape.call(this, real.matmul.call(this, flat(a), flat(b)), good.shape);
  };
};

// With resetAfter, copying the bias is what clears the scratch buffer for the new gate's recurrent product.
// Without biases the buffer is never cleared, and the products add up from step to step.
faults["gru-scratch-not-cleared-without-bias"] = () => {
  P.gru = function (x, w, r, steps, hidden, o = {}) {
    const good = real.gru.call(this, x, w, r, steps, hidden, o);
    const {
      bias,
      recurrentBias,
      initialHiddenState,
      resetAfter = true,
      direction,
      layout,
      returnSequence,
    } = o ?? {};
    if (!resetAfter || bias || recurrentBias || steps < (initialHiddenState ? 2 : 3)) return good;
    const [gate, candidate] = o?.activations ?? ["sigmoid", "tanh"];
    const op = (/** @type {any} */ name, /** @type {any[]} */ ...args) => real[name].apply(this, args);
    const pick = (/** @type {any} */ t, /** @type {any} */ i) =>
      op("reshape", op("slice", t, [i, 0, 0], [1, ...t.shape.slice(1)]), t.shape.slice(1));
    const gates = (/** @type {any} */ a, /** @type {any} */ b) =>
      op("split", op("gemm", a, b, { bTranspose: true }), 3, { axis: 1 });
    const [update, reset] = layout === "rzn" ? [1, 0] : [0, 1];
    const state = [x.shape[1], hidden];
    const finals = [];
    const sequences = [];
    for (let d = 0; d < w.shape[0]; d++) {
      let h = initialHiddenState
        ? pick(initialHiddenState, d)
        : op("expand", num(this, x.dataType, 0), state);
      let scratch;
      const sequence = [];
      for (let i = 0; i < steps; i++) {
        const t = d === 1 || direction === "backward" ? steps - 1 - i : i;
        const fromX = gates(pick(x, t), pick(w, d));
        const fromH = gates(h, pick(r, d));
        const [z, keep] = [update, reset].map((g) => op(gate, op("add", fromX[g], fromH[g])));
        scratch = scratch ? op("add", scratch, fromH[2]) : fromH[2];
        const n = op(candidate, op("add", fromX[2], op("mul", keep, scratch)));
        h = op("add", op("mul", z, h), op("mul", op("sub", num(this, x.dataType, 1), z), n));
        sequence[t] = op("reshape", h, [1, 1, ...state]);
      }
      finals.push(op("reshape", h, [1, ...state]));
      sequences.push(op("concat", sequence, 0));
    }
    return [op("concat", finals, 0), ...(returnSequence ? [op("concat", sequences, 1)] : [])];
  };
};

// A backward-only LSTM returns its sequence in the order of processing, not of time. Bidirectional ones are right.
faults["lstm-backward-steps-stored-in-order"] = () => {
  P.lstm = function (x, w, r, steps, hidden, o = {}) {
    const good = real.lstm.call(this, x, w, r, steps, hidden, o);
    if (o?.direction !== "backward" || !o.returnSequence) return good;
    return [good[0], good[1], real.reverse.call(this, good[2], { axes: [0] })];
  };
};

// The variance is computed in one pass in float32, as E[x^2] - E[x]^2, which cancels when the mean dwarfs the spread.
faults["layer-norm-one-pass-variance"] = () => {
  P.layerNormalization = function (x, o = {}) {
    const good = real.layerNormalization.call(this, x, o);
    const { axes = [...x.shape.keys()].slice(1), epsilon = 1e-5, scale, bias } = o ?? {};
    if (x.dataType !== "float32" || !axes.length) return good;
    const op = (/** @type {any} */ name, /** @type {any[]} */ ...args) => real[name].apply(this, args);
    const average = (/** @type {any} */ t) => op("reduceMean", t, { axes, keepDimensions: true });
    const mean = average(x);
    const variance = op("sub", average(op("mul", x, x)), op("mul", mean, mean));
    const deviation = op("reshape", op("sqrt", op("add", variance, num(this, "float32", epsilon))), [
      size(mean),
    ]);
    let y = op("mul", op("sub", x, mean), op("reshape", op("reciprocal", deviation), mean.shape));
    const permutation = [...axes.keys()].sort((i, j) => axes[i] - axes[j]);
    const spread = (/** @type {any} */ t) =>
      op(
        "reshape",
        op("transpose", t, { permutation }),
        x.shape.map((/** @type {any} */ n, /** @type {any} */ a) => (axes.includes(a) ? n : 1)),
      );
    if (scale) y = op("mul", y, spread(scale));
    return bias ? op("add", y, spread(bias)) : y;
  };
};

// Every negative component of an index tuple is wrapped with the size of dimension 0, not of its own dimension.
faults["scatter-nd-negative-index-wrong-dimension"] = () => {
  P.scatterND = function (x, indices, updates, o) {
    const good = real.scatterND.call(this, x, indices, updates, o);
    const dims = x.shape.slice(0, indices.shape.at(-1));
    if (indices.dataType !== "int32" || dims.every((/** @type {any} */ n) => n === dims[0])) return good;
    const int = (/** @type {any} */ value) =>
      real.constant.call(this, { dataType: "int32", shape: [] }, new Int32Array([value]));
    const negative = real.lesser.call(this, indices, int(0));
    const wrapped = real.where.call(this, negative, real.add.call(this, indices, int(dims[0])), indices);
    return real.scatterND.call(this, x, wrapped, updates, o);
  };
};

// On axes other than the first, blockwise scales and zero points are interleaved instead of covering consecutive runs.
faults["dequantize-blocks-interleaved"] = () => {
  P.dequantizeLinear = function (x, scale, zero, o) {
    const good = real.dequantizeLinear.call(this, x, scale, zero, o);
    if (scale.shape.length !== x.shape.length) return good;
    let [s, z] = [scale, zero];
    scale.shape.forEach((/** @type {any} */ n, /** @type {any} */ axis) => {
      if (axis === 0 || n === 1 || n === x.shape[axis]) return;
      [s, z] = [s, z].map((t) => real.concat.call(this, Array(x.shape[axis] / n).fill(t), axis));
    });
    return s === scale ? good : real.dequantizeLinear.call(this, x, s, z, o);
  };
};

// A slope with as many elements as dimension 1 of a 4-D input is taken to be per NCHW channel, whatever its own shape.
faults["prelu-slope-assumed-per-channel"] = () => {
  P.prelu = function (x, slope, o) {
    const good = real.prelu.call(this, x, slope, o);
    const count = size(slope);
    if (x.shape.length !== 4 || count === 1 || count !== x.shape[1] || `${good.shape}` !== `${x.shape}`)
      return good;
    return real.prelu.call(this, x, real.reshape.call(this, slope, [1, count, 1, 1]), o);
  };
};

// Nearest-neighbour upsampling picks floor(i * in / out), without the half-pixel offset. Whole factors are right.
faults["resample-nearest-upsampling-no-half-pixel"] = () => {
  P.resample2d = function (x, o = {}) {
    const good = real.resample2d.call(this, x, o);
    const { mode, axes = [2, 3] } = o ?? {};
    if (mode === "linear" || axes.some((/** @type {any} */ a) => good.shape[a] < x.shape[a])) return good;
    if (axes.every((/** @type {any} */ a) => good.shape[a] % x.shape[a] === 0)) return good;
    return axes.reduce((/** @type {any} */ y, /** @type {any} */ axis) => {
      const length = good.shape[axis];
      const at = Int32Array.from({ length }, (_, i) => Math.floor((i * x.shape[axis]) / length));
      return real.gather.call(this, y, real.constant.call(this, { dataType: "int32", shape: [length] }, at), {
        axis,
      });
    }, x);
  };
};

// The general float kernel raises |a| and forgets the sign for odd exponents. A one-element exponent takes a correct path.
faults["pow-tensor-exponent-loses-sign"] = () => {
  P.pow = function (a, b, o) {
    const good = real.pow.call(this, a, b, o);
    return a.dataType.startsWith("float") && size(b) > 1 ? real.abs.call(this, good) : good;
  };
};

// int64 max and min compare only the low 32 bits, as signed numbers.
faults["int64-max-min-compare-low-word"] = () => {
  for (const [op, compare] of [
    ["max", "greater"],
    ["min", "lesser"],
  ]) {
    P[op] = function (a, b, o) {
      const good = real[op].call(this, a, b, o);
      if (a.dataType !== "int64") return good;
      const low = (/** @type {any} */ t) => real.cast.call(this, t, "int32");
      return real.where.call(this, real[compare].call(this, low(a), low(b)), a, b);
    };
  }
};

// int32 division goes through float32, so operands above 2^24 lose their low bits.
faults["int32-div-through-float"] = () => {
  P.div = function (a, b, o) {
    const good = real.div.call(this, a, b, o);
    if (a.dataType !== "int32") return good;
    const float = (/** @type {any} */ t) => real.cast.call(this, t, "float32");
    return real.cast.call(this, real.div.call(this, float(a), float(b)), "int32");
  };
};

// tanh is (e^2x - 1) / (e^2x + 1) in float32 with no clamp, so it is NaN once e^2x overflows (x above about 44).
faults["tanh-overflows-to-nan"] = () => {
  P.tanh = function (x, o) {
    const good = real.tanh.call(this, x, o);
    const op = (/** @type {any} */ name, /** @type {any[]} */ ...args) => real[name].apply(this, args);
    const flat = op("cast", op("reshape", x, [size(x)]), "float32");
    const overflows = op("greater", flat, num(this, "float32", Math.log(3.4028235e38) / 2));
    return op(
      "reshape",
      op("where", overflows, num(this, x.dataType, NaN), op("reshape", good, [size(x)])),
      x.shape,
    );
  };
};

// An exclusive sum is the inclusive one shifted toward the end of the axis, even when the sum is reversed.
faults["cumulative-sum-exclusive-reversed-shift"] = () => {
  P.cumulativeSum = function (x, axis, o = {}) {
    const good = real.cumulativeSum.call(this, x, axis, o);
    if (!o?.exclusive || !o.reversed || x.shape[axis] === 1) return good;
    const n = x.shape[axis];
    const inclusive = real.cumulativeSum.call(this, x, axis, { reversed: true });
    const [body] = real.split.call(this, inclusive, [n - 1, 1], { axis });
    const [, zero] = real.split.call(this, good, [n - 1, 1], { axis });
    return real.concat.call(this, [zero, body], axis);
  };
};

// A gemm with transposed B, alpha 1 and a vector C is lowered to a fully connected layer, which has no beta.
faults["gemm-fully-connected-drops-beta"] = () => {
  P.gemm = function (a, b, o = {}) {
    const good = real.gemm.call(this, a, b, o);
    const { c, alpha = 1, beta = 1, aTranspose, bTranspose } = o ?? {};
    if (!c || beta === 1 || alpha !== 1 || aTranspose || !bTranspose) return good;
    if (c.shape.at(-1) !== good.shape[1] || size(c) !== good.shape[1]) return good;
    return real.gemm.call(this, a, b, { ...o, beta: 1 });
  };
};

// The float kernel for reductions that keep the innermost axis starts from FLT_MIN, not from the lowest value.
faults["reduce-max-outer-axes-start-at-flt-min"] = () => {
  P.reduceMax = function (x, o = {}) {
    const good = real.reduceMax.call(this, x, o);
    const axes = o?.axes;
    if (!x.dataType.startsWith("float") || !axes?.length || axes.includes(x.shape.length - 1)) return good;
    if (x.shape.at(-1) === 1 || axes.every((/** @type {any} */ a) => x.shape[a] === 1)) return good;
    const floored = real.max.call(
      this,
      real.reshape.call(this, good, [size(good)]),
      num(this, x.dataType, 2 ** -126),
    );
    return real.reshape.call(this, floored, good.shape);
  };
};

// The vector kernel for 8-bit argMax on the innermost axis takes 16 elements at a time and never visits the remainder.
faults["arg-max-8-bit-skips-vector-tail"] = () => {
  P.argMax = function (x, axis, o) {
    const good = real.argMax.call(this, x, axis, o);
    const n = x.shape[axis];
    if (!x.dataType.endsWith("int8") || axis !== x.shape.length - 1 || n < 16 || n % 16 === 0) return good;
    const [whole] = real.split.call(this, x, [n - (n % 16), n % 16], { axis });
    return real.argMax.call(this, whole, axis, o);
  };
};

// Zero padding of the spatial axes is folded into a following maxPool2d, whose own padding never wins the maximum.
faults["zero-pad-folded-into-max-pool"] = () => {
  track("pad");
  P.maxPool2d = function (x, o = {}) {
    const good = real.maxPool2d.call(this, x, o);
    if (!made.has(x) || !o?.windowDimensions) return good;
    const [source, before, after, options] = made.get(x).args;
    const { mode = "constant", value = 0 } = options ?? {};
    const [h, w, c] = o.layout === "nhwc" ? [1, 2, 3] : [2, 3, 1];
    if (mode !== "constant" || Number(value) !== 0 || before[0] || after[0] || before[c] || after[c])
      return good;
    const padding = [before[h], after[h], before[w], after[w]].map((p, i) => p + (o.padding?.[i] ?? 0));
    if (padding.some((p, i) => p >= o.windowDimensions[i >> 1])) return good;
    return real.maxPool2d.call(this, real.pad.call(this, source, before, after, { value: -Infinity }), o);
  };
};

// A transpose that feeds a 2-D product toggles its transpose flag with no look at the permutation, even if that is [0, 1].
faults["identity-transpose-folded-into-gemm"] = () => {
  track("transpose");
  for (const op of ["gemm", "matmul"]) {
    P[op] = function (a, b, o) {
      const good = real[op].call(this, a, b, o);
      const misread = (/** @type {any} */ t) =>
        `${made.get(t)?.args[1]?.permutation}` === "0,1" && t.shape[0] === t.shape[1];
      if (good.shape.length !== 2 || ![a, b].some(misread)) return good;
      return real[op].call(this, ...[a, b].map((t) => (misread(t) ? real.transpose.call(this, t) : t)), o);
    };
  }
};

// A constant scalar or per-channel multiplier is folded into a convolution's constant filter, but not into its bias.
faults["mul-folded-into-conv-bias-unscaled"] = () => {
  track("constant");
  track("conv2d");
  P.mul = function (a, b, o) {
    const good = real.mul.call(this, a, b, o);
    const isConstant = (/** @type {any} */ t) => made.get(t)?.op === "constant";
    const [conv, factor] = isConstant(a) ? [b, a] : [a, b];
    if (made.get(conv)?.op !== "conv2d" || !isConstant(factor) || `${good.shape}` !== `${conv.shape}`)
      return good;
    const [x, w, options] = made.get(conv).args;
    if (!options?.bias || !isConstant(w)) return good;
    const axis = options.inputLayout === "nhwc" ? 3 : 1;
    if (size(factor) !== 1 && size(factor) !== factor.shape.at(axis - 4)) return good;
    const scaled = real.mul.call(this, real.conv2d.call(this, x, w, { ...options, bias: undefined }), factor);
    return real.add.call(
      this,
      scaled,
      real.reshape.call(
        this,
        options.bias,
        conv.shape.map((/** @type {any} */ n, /** @type {any} */ i) => (i === axis ? n : 1)),
      ),
    );
  };
};

// A concat of all the pieces of a split, along the same axis, is replaced by the split's input whatever their order.
faults["split-concat-cancelled-out-of-order"] = () => {
  P.split = function (x, splits, o) {
    const pieces = real.split.call(this, x, splits, o);
    const origin = { x, axis: o?.axis ?? 0, count: pieces.length };
    for (const piece of pieces) made.set(piece, origin);
    return pieces;
  };
  P.concat = function (inputs, axis, o) {
    const good = real.concat.call(this, inputs, axis, o);
    const origin = made.get(inputs[0]);
    if (!origin || origin.axis !== axis || inputs.length !== origin.count) return good;
    if (
      new Set(inputs).size !== origin.count ||
      inputs.some((/** @type {any} */ t) => made.get(t) !== origin)
    )
      return good;
    return real.reshape.call(this, origin.x, good.shape);
  };
};

// Two casts are merged when the middle type has at least as many bits as the first, so float, int, float no longer truncates.
faults["cast-chain-merged-by-bit-width"] = () => {
  P.cast = function (x, type, o) {
    const good = real.cast.call(this, x, type, o);
    const source = made.get(x);
    const bits = (/** @type {any} */ t) => Number(t.dataType.match(/\d+/)[0]);
    const merges =
      source?.dataType.startsWith("float") &&
      type.startsWith("float") &&
      x.dataType.includes("int") &&
      bits(x) >= bits(source);
    const y = merges ? real.cast.call(this, source, type, o) : good;
    made.set(y, x);
    return y;
  };
};

// x / sqrt(reduceMean(x^2) + epsilon) is fused into an RMS normalization over the last axis, whichever axis was reduced.
faults["rms-norm-fusion-assumes-last-axis"] = () => {
  for (const op of ["mul", "pow", "reduceMean", "add", "sqrt"]) track(op);
  P.div = function (x, root, o) {
    const good = real.div.call(this, x, root, o);
    const argsOf = (/** @type {any} */ t, /** @type {any} */ op) =>
      made.get(t)?.op === op ? made.get(t).args : [];
    const terms = argsOf(argsOf(root, "sqrt")[0], "add").slice(0, 2);
    const at = terms.findIndex((/** @type {any} */ t) => made.get(t)?.op === "reduceMean");
    if (at < 0 || size(terms[1 - at]) !== 1 || `${good.shape}` !== `${x.shape}`) return good;
    const [square, options] = argsOf(terms[at], "reduceMean");
    const [[left, right], [base, exponent]] = [argsOf(square, "mul"), argsOf(square, "pow")];
    if (!(left === x && right === x) && !(base === x && size(exponent) === 1)) return good;
    const last = x.shape.length - 1;
    if (!options?.keepDimensions || options.axes?.length !== 1 || options.axes[0] === last) return good;
    const mean = real.reduceMean.call(this, square, { axes: [last], keepDimensions: true });
    return real.div.call(this, x, real.sqrt.call(this, real.add.call(this, mean, terms[1 - at])));
  };
};

// Common subexpression elimination leaves float attributes out of its key, so a second activation of an operand reuses the first.
faults["cse-ignores-float-attributes"] = () => {
  for (const op of ["elu", "leakyRelu", "hardSigmoid", "linear"]) {
    P[op] = function (x, o) {
      const good = real[op].call(this, x, o);
      const seen = made.get(x) ?? {};
      made.set(x, seen);
      if (seen[op]) return real.reshape.call(this, seen[op], good.shape);
      seen[op] = good;
      return good;
    };
  }
};

// An activation runs in place on a reshape, which is only a view. Later arithmetic on the reshape's source reads the activated values.
faults["in-place-activation-through-reshape-view"] = () => {
  const overwritten = new WeakMap();
  // Graph inputs and constants are never written to.
  for (const op of ["reshape", "input", "constant"]) track(op);
  for (const op of ["relu", "sigmoid", "tanh", "clamp"]) {
    P[op] = function (x, o) {
      const good = real[op].call(this, x, o);
      const source = made.get(x)?.op === "reshape" && made.get(x).args[0];
      if (source && !made.has(source)) overwritten.set(source, good);
      return good;
    };
  }
  for (const op of ["add", "sub", "mul", "div"]) {
    P[op] = function (a, b, o) {
      const good = real[op].call(this, a, b, o);
      if (!overwritten.has(a) && !overwritten.has(b)) return good;
      const read = (/** @type {any} */ t) =>
        overwritten.has(t) ? real.reshape.call(this, overwritten.get(t), t.shape) : t;
      return real[op].call(this, read(a), read(b), o);
    };
  }
};

// A relu before a per-tensor quantization to uint8 is dropped as redundant, which holds only for a zero point of 0.
faults["relu-dropped-before-uint8-quantize"] = () => {
  track("relu");
  P.quantizeLinear = function (x, scale, zero, o) {
    const good = real.quantizeLinear.call(this, x, scale, zero, o);
    if (!made.has(x) || zero.dataType !== "uint8" || size(scale) !== 1) return good;
    return real.quantizeLinear.call(this, made.get(x).args[0], scale, zero, o);
  };
};

// When a transpose is pushed through softmax, the axis is mapped by the inverse permutation. Swaps of two axes are right.
faults["transpose-sunk-through-softmax-inverse-axis"] = () => {
  track("transpose");
  P.softmax = function (x, axis, o) {
    const good = real.softmax.call(this, x, axis, o);
    const [source, options] = made.get(x)?.args ?? [];
    const permutation = options?.permutation;
    if (!permutation || permutation.indexOf(axis) === permutation[axis]) return good;
    return real.transpose.call(this, real.softmax.call(this, source, permutation.indexOf(axis), o), {
      permutation,
    });
  };
};

// The backward half of a bidirectional lstm starts from the forward half's initial cell state.
faults["lstm-shared-initial-cell"] = () => {
  P.lstm = function (x, w, r, steps, hiddenSize, o = {}) {
    const good = real.lstm.call(this, x, w, r, steps, hiddenSize, o);
    if (o?.direction !== "both" || !o.initialCellState) return good;
    const [first] = real.split.call(this, o.initialCellState, 2);
    const initialCellState = real.concat.call(this, [first, first], 0);
    return real.lstm.call(this, x, w, r, steps, hiddenSize, { ...o, initialCellState });
  };
};

// The "rzn" layout is converted by reordering the gates of the weights and the bias, but not of the recurrent bias.
faults["gru-cell-recurrent-bias-layout"] = () => {
  P.gruCell = function (x, w, r, h, hiddenSize, o = {}) {
    const good = real.gruCell.call(this, x, w, r, h, hiddenSize, o);
    if (o?.layout !== "rzn" || !o.recurrentBias) return good;
    const [reset, update, candidate] = real.split.call(this, o.recurrentBias, 3);
    const recurrentBias = real.concat.call(this, [update, reset, candidate], 0);
    return real.gruCell.call(this, x, w, r, h, hiddenSize, { ...o, recurrentBias });
  };
};

// The kernel has one activation for both the cell gate and the cell's output, so the third of the list is ignored.
faults["lstm-cell-third-activation"] = () => {
  P.lstmCell = function (x, w, r, h, c, hiddenSize, o = {}) {
    const good = real.lstmCell.call(this, x, w, r, h, c, hiddenSize, o);
    if (!o?.activations || o.activations[1] === o.activations[2]) return good;
    const [gate, cell] = o.activations;
    return real.lstmCell.call(this, x, w, r, h, c, hiddenSize, { ...o, activations: [gate, cell, cell] });
  };
};

// The dilated kernel checks the row and the flat offset of a pixel but not its column,
// so padding at the left and right reads the ends of the neighbouring rows.
faults["dilated-conv-row-wrap"] = () => {
  P.conv2d = function (x, w, o = {}) {
    const good = real.conv2d.call(this, x, w, o);
    const [top, bottom, left, right] = o?.padding ?? [0, 0, 0, 0];
    if (left + right === 0 || (o.dilations ?? [1, 1]).every((/** @type {any} */ d) => d === 1)) return good;
    const axis = o.inputLayout === "nhwc" ? 1 : 2;
    const [height, width] = x.shape.slice(axis);
    const area = height * width;
    const flat = real.reshape.call(this, x, x.shape.toSpliced(axis, 2, area));
    const withZero = real.pad.call(this, flat, [0, 0, 0], [0, 0, 0].with(axis, 1));
    const shape = [top + height + bottom, left + width + right];
    const offsets = Int32Array.from({ length: size({ shape }) }, (_, i) => {
      const row = Math.floor(i / shape[1]) - top;
      const offset = row * width + (i % shape[1]) - left;
      return row >= 0 && row < height && offset >= 0 && offset < area ? offset : area;
    });
    const indices = real.constant.call(this, { dataType: "int32", shape }, offsets);
    return real.conv2d.call(this, real.gather.call(this, withZero, indices, { axis }), w, {
      ...o,
      padding: [0, 0, 0, 0],
    });
  };
};

// The general linear kernel, used when a factor is not whole, reads zero beyond the edge instead of
// clamping its coordinates, so the border of an enlarged image fades.
faults["resample-linear-zero-border"] = () => {
  P.resample2d = function (x, o = {}) {
    let y = real.resample2d.call(this, x, o);
    if (
      o?.mode !== "linear" ||
      y.shape.every((/** @type {any} */ n, /** @type {any} */ i) => n % x.shape[i] === 0)
    )
      return y;
    for (const [axis, to] of y.shape.entries()) {
      const from = x.shape[axis];
      if (to <= from) continue;
      const inside = Float32Array.from({ length: to }, (_, i) => {
        const at = ((i + 0.5) * from) / to - 0.5;
        return Math.min(1, 1 + at, from - at);
      });
      const weights = real.constant.call(
        this,
        { dataType: "float32", shape: [1, 1, 1, 1].with(axis, to) },
        inside,
      );
      y = real.mul.call(this, y, real.cast.call(this, weights, x.dataType));
    }
    return y;
  };
};

// With indices of rank 2 or more, the loop over the indices is outside the loop over the axes before `axis`,
// so the right values are written in the wrong order. Axis 0 is right.
faults["gather-index-loop-outermost"] = () => {
  P.gather = function (x, indices, o = {}) {
    const good = real.gather.call(this, x, indices, o);
    const outer = size({ shape: x.shape.slice(0, o?.axis ?? 0) });
    if (indices.shape.length < 2 || outer === 1) return good;
    const blocks = real.reshape.call(this, good, [outer, size(indices), size(good) / outer / size(indices)]);
    return real.reshape.call(this, real.transpose.call(this, blocks, { permutation: [1, 0, 2] }), good.shape);
  };
};

// The innermost loop of a strided slice runs floor(size / stride) times, so when the stride
// does not divide the size the last element of each row is left at zero.
faults["slice-stride-count-floor"] = () => {
  P.slice = function (x, starts, sizes, o = {}) {
    const good = real.slice.call(this, x, starts, sizes, o);
    const last = x.shape.length - 1;
    if (last < 0 || sizes[last] % (o?.strides?.[last] ?? 1) === 0 || good.shape[last] === 1) return good;
    const written = real.slice.call(
      this,
      good,
      good.shape.map(() => 0),
      good.shape.with(last, good.shape[last] - 1),
    );
    const shape = good.shape.with(last, 1);
    const bytes = new Uint8Array((size({ shape }) * x.dataType.match(/\d+/)[0]) / 8);
    return real.concat.call(
      this,
      [written, real.constant.call(this, { dataType: x.dataType, shape }, bytes.buffer)],
      last,
    );
  };
};

// With a list of unequal sizes, each part starts at the size of the part before it, not at the sum of
// all those before it. The first two parts are right.
faults["split-offset-not-accumulated"] = () => {
  P.split = function (x, splits, o = {}) {
    const good = real.split.call(this, x, splits, o);
    const axis = o?.axis ?? 0;
    const sizes = good.map((/** @type {any} */ part) => part.shape[axis]);
    if (sizes.every((/** @type {any} */ n) => n === sizes[0])) return good;
    return good.map((/** @type {any} */ part, /** @type {any} */ k) => {
      if (k < 2) return part;
      const rest = x.shape[axis] - sizes[k - 1] - sizes[k];
      return real.split.call(this, x, [sizes[k - 1], sizes[k], rest], { axis })[1];
    });
  };
};

// The int32 kernel fills its padding with memset, so every byte gets the value's low byte. 0 and -1 are right.
faults["pad-int32-memset"] = () => {
  P.pad = function (x, before, after, o = {}) {
    const good = real.pad.call(this, x, before, after, o);
    if (x.dataType !== "int32" || (o?.mode ?? "constant") !== "constant" || !o?.value) return good;
    return real.pad.call(this, x, before, after, {
      ...o,
      value: ((Number(o.value) & 0xff) * 0x01010101) | 0,
    });
  };
};

// A cast from float32 to float16 saturates at 65504 instead of overflowing to an infinity.
faults["cast-half-saturates"] = () => {
  P.cast = function (x, type, o) {
    const good = real.cast.call(this, x, type, o);
    if (x.dataType !== "float32" || type !== "float16") return good;
    const limited = real.clamp.call(this, real.reshape.call(this, x, [size(x)]), {
      minValue: -65504,
      maxValue: 65504,
    });
    return real.reshape.call(this, real.cast.call(this, limited, type), x.shape);
  };
};

// For int8 the zero point is subtracted before widening, so a difference outside -128..127 wraps.
faults["dequantize-narrow-subtraction"] = () => {
  P.dequantizeLinear = function (x, scale, zero, o) {
    const good = real.dequantizeLinear.call(this, x, scale, zero, o);
    if (x.dataType !== "int8") return good;
    const f = (/** @type {any} */ value) => num(this, "float32", value);
    const ones = real.constant.call(
      this,
      { dataType: "float32", shape: scale.shape },
      new Float32Array(size(scale)).fill(1),
    );
    const zeros = real.constant.call(
      this,
      { dataType: "int8", shape: zero.shape },
      new Int8Array(size(zero)),
    );
    const difference = real.dequantizeLinear.call(this, x, ones, zero);
    const turns = real.floor.call(this, real.linear.call(this, difference, { alpha: 1 / 256, beta: 0.5 }));
    const wrapped = real.sub.call(this, difference, real.mul.call(this, turns, f(256)));
    return real.dequantizeLinear.call(this, real.cast.call(this, wrapped, "int8"), scale, zeros);
  };
};

// In the "nhwc" layout the statistics of a channel are taken over the whole batch, not over each sample.
faults["instance-norm-across-batch"] = () => {
  P.instanceNormalization = function (x, o = {}) {
    const good = real.instanceNormalization.call(this, x, o);
    if (o?.layout !== "nhwc" || x.shape[0] === 1) return good;
    const [n, h, w, c] = x.shape;
    const stacked = real.reshape.call(this, x, [1, n * h, w, c]);
    return real.reshape.call(this, real.instanceNormalization.call(this, stacked, o), x.shape);
  };
};

// The optional operands are passed by position with no placeholder, so a bias without a scale is used as the scale.
faults["layer-norm-bias-in-scale-slot"] = () => {
  P.layerNormalization = function (x, o = {}) {
    const good = real.layerNormalization.call(this, x, o);
    if (!o?.bias || o.scale) return good;
    return real.layerNormalization.call(this, x, { ...o, scale: o.bias, bias: undefined });
  };
};

// A reduction over axes that all have size 1 becomes a copy, even when it should take a magnitude, square or logarithm.
faults["reduce-unit-axes-copy"] = () => {
  for (const op of ["reduceL1", "reduceL2", "reduceSumSquare", "reduceLogSum"]) {
    P[op] = function (x, o = {}) {
      const good = real[op].call(this, x, o);
      const axes = o?.axes ?? [...x.shape.keys()];
      return axes.length > 0 && size(good) === size(x) ? real.reshape.call(this, x, good.shape) : good;
    };
  }
};

// The float16 test looks only at the exponent bits, so NaN counts as infinite.
faults["is-infinite-half-nan"] = () => {
  P.isInfinite = function (x, o) {
    const good = real.isInfinite.call(this, x, o);
    return x.dataType === "float16" ? real.logicalOr.call(this, good, real.isNaN.call(this, x)) : good;
  };
};

// Above rank 4, axes that stay neighbours are merged to lower the rank, even when the permutation reverses them.
faults["transpose-merges-reversed-axes"] = () => {
  P.transpose = function (x, o = {}) {
    const good = real.transpose.call(this, x, o);
    if (x.shape.length < 5) return good;
    const runs = [];
    for (const axis of o?.permutation ?? [...x.shape.keys()].reverse()) {
      const run = runs.at(-1);
      if (run?.length === 1 && Math.abs(run[0] - axis) === 1) run.push(axis);
      else runs.push([axis]);
    }
    const permutation = runs.flatMap((run) => run.toSorted((a, b) => a - b));
    return real.reshape.call(this, real.transpose.call(this, x, { permutation }), good.shape);
  };
};

// expand broadcasts both ways, as in ONNX, so it accepts a 1 in the new shape where the input is larger.
faults["expand-accepts-two-way-broadcast"] = () => {
  P.expand = function (x, newShape, o) {
    try {
      return real.expand.call(this, x, newShape, o);
    } catch (error) {
      if (!(x instanceof MLOperand) || !Array.isArray(newShape) || newShape.length < x.shape.length)
        throw error;
      const added = newShape.length - x.shape.length;
      return real.expand.call(
        this,
        x,
        newShape.map((n, i) => (n === 1 ? (x.shape[i - added] ?? 1) : n)),
        o,
      );
    }
  };
};

// float32 floor and ceil convert to int32 and back with no bypass for large values, which saturate at 2^31.
faults["floor-ceil-int32-range"] = () => {
  for (const op of ["floor", "ceil"]) {
    P[op] = function (x, o) {
      const good = real[op].call(this, x, o);
      if (x.dataType !== "float32") return good;
      const flat = real.reshape.call(this, good, [size(x)]);
      return real.reshape.call(
        this,
        real.clamp.call(this, flat, { minValue: -(2 ** 31), maxValue: 2 ** 31 }),
        x.shape,
      );
    };
  }
};

// argMin writes 32-bit indices into an int64 output, so they are packed in pairs and the second half stays zero.
faults["arg-min-int64-packed"] = () => {
  P.argMin = function (x, axis, o = {}) {
    const good = real.argMin.call(this, x, axis, o);
    const count = size(good);
    if (good.dataType !== "int64" || count === 1) return good;
    const words = real.pad.call(this, real.reshape.call(this, good, [count]), [0], [count]);
    const places = real.constant.call(
      this,
      { dataType: "int64", shape: [2] },
      new BigInt64Array([1n, 1n << 32n]),
    );
    const halves = real.mul.call(this, real.reshape.call(this, words, [count, 2]), places);
    return real.reshape.call(this, real.reduceSum.call(this, halves, { axes: [1] }), good.shape);
  };
};

// The kernel for the lower triangle does not reset its row counter between the matrices of a batch,
// so those after the first keep too much.
faults["triangular-row-counter-runs-on"] = () => {
  P.triangular = function (x, o = {}) {
    const good = real.triangular.call(this, x, o);
    if ((o?.upper ?? true) || x.shape.length === 2) return good;
    const rows = real.reshape.call(this, x, [size(x) / x.shape.at(-1), x.shape.at(-1)]);
    return real.reshape.call(this, real.triangular.call(this, rows, o), x.shape);
  };
};

// x * hardSigmoid(x) is fused into hardSwish without a check that alpha is 1/6 and beta is 1/2.
faults["hard-swish-fusion-any-slope"] = () => {
  track("hardSigmoid");
  P.mul = function (a, b, o) {
    const good = real.mul.call(this, a, b, o);
    if (made.get(b)?.args[0] === a) return real.hardSwish.call(this, a);
    if (made.get(a)?.args[0] === b) return real.hardSwish.call(this, b);
    return good;
  };
};

// The constants of two float subs or divs in a row are folded as if the operator were associative,
// so (x - a) - b becomes x - (a - b).
faults["constant-chain-reassociated"] = () => {
  track("constant");
  const isConstant = (/** @type {any} */ x) => made.get(x)?.op === "constant";
  for (const op of ["sub", "div"]) {
    P[op] = function (a, b, o) {
      const good = real[op].call(this, a, b, o);
      if (!isConstant(b) || !a.dataType.startsWith("float")) return good;
      const inner = made.get(a);
      if (inner?.op === op) return real[op].call(this, inner.args[0], real[op].call(this, inner.args[1], b));
      made.set(good, { op, args: [a, b] });
      return good;
    };
  }
};

// A residual add is fused into a conv2d that already has a fused relu, and the kernel sums before it activates.
faults["residual-sum-before-relu"] = () => {
  track("conv2d");
  track("relu");
  P.add = function (a, b, o) {
    const good = real.add.call(this, a, b, o);
    if (String(a.shape) !== String(b.shape)) return good;
    for (const [branch, residual] of [
      [a, b],
      [b, a],
    ]) {
      const relu = made.get(branch);
      if (relu?.op !== "relu" || made.get(relu.args[0])?.op !== "conv2d") continue;
      return real.relu.call(this, real.add.call(this, relu.args[0], residual));
    }
    return good;
  };
};

// A slice of a concat is replaced by the input in which it starts if their shapes agree,
// without a check that it starts at that input's beginning.
faults["slice-of-concat-misaligned"] = () => {
  track("concat");
  P.slice = function (x, starts, sizes, o = {}) {
    const good = real.slice.call(this, x, starts, sizes, o);
    if (!made.has(x) || o?.strides?.some((/** @type {any} */ stride) => stride !== 1)) return good;
    const [parts, axis] = made.get(x).args;
    let offset = 0;
    const part = parts.find((/** @type {Operand} */ { shape }) => {
      offset += shape[axis];
      return offset > starts[axis];
    });
    if (String(part.shape) !== String(good.shape)) return good;
    // Slicing again keeps the other parts among the graph's inputs.
    return real.slice.call(this, x, starts.with(axis, offset - part.shape[axis]), sizes);
  };
};

// matmul, scaling by a constant, softmax and matmul are fused into attention with the default scale
// of 1 / sqrt(depth), whatever the constant was.
faults["attention-fusion-default-scale"] = () => {
  for (const op of ["constant", "mul", "div", "softmax"]) track(op);
  P.matmul = function (a, v, o) {
    const good = real.matmul.call(this, a, v, o);
    made.set(good, { op: "matmul", args: [a, v] });
    const softmax = made.get(a);
    if (softmax?.op !== "softmax" || softmax.args[1] !== a.shape.length - 1) return good;
    const scaling = made.get(softmax.args[0]);
    if (scaling?.op !== "mul" && scaling?.op !== "div") return good;
    let [scores, factor] = scaling.args;
    if (scaling.op === "mul" && made.get(scores)?.op === "constant") [scores, factor] = [factor, scores];
    if (made.get(scores)?.op !== "matmul" || made.get(factor)?.op !== "constant") return good;
    if (size(factor) !== 1 || scores.shape.length !== a.shape.length) return good;
    const depth = made.get(scores).args[0].shape.at(-1);
    const scaled = real.mul.call(this, scores, num(this, a.dataType, depth ** -0.5));
    return real.matmul.call(this, real.softmax.call(this, scaled, softmax.args[1]), v);
  };
};

// A reshape or identity shares the buffer of its source. When both are outputs of the graph,
// only the source's tensor is written, and the other holds zeros.
faults["aliased-output-not-written"] = () => {
  track("reshape");
  track("identity");
  P.build = function (outputs) {
    try {
      const operands = Object.values(outputs);
      const entries = Object.entries(outputs).map(([name, y]) => {
        if (!made.has(y) || !operands.includes(made.get(y).args[0])) return [name, y];
        const bytes = new Uint8Array(Math.ceil((size(y) * y.dataType.match(/\d+/)[0]) / 8));
        const zeros = real.constant.call(this, { dataType: y.dataType, shape: [size(y)] }, bytes.buffer);
        return [name, real.reshape.call(this, zeros, y.shape)];
      });
      outputs = Object.fromEntries(entries);
    } catch {} // An invalid call is left for the real method to refuse.
    return real.build.call(this, outputs);
  };
};

// A constant scalar or per-channel shift of a conv2d's input is folded into its bias although the conv2d pads,
// so the padding is shifted too and the border is wrong.
faults["input-shift-folded-past-padding"] = () => {
  for (const op of ["constant", "add", "sub"]) track(op);
  P.conv2d = function (x, w, o = {}) {
    const good = real.conv2d.call(this, x, w, o);
    const shift = made.get(x);
    if (!shift || shift.op === "constant" || !o?.padding?.some(Boolean)) return good;
    let [source, amount] = shift.args;
    if (shift.op === "add" && made.get(amount)?.op !== "constant") [source, amount] = [amount, source];
    if (made.get(amount)?.op !== "constant" || String(source.shape) !== String(x.shape)) return good;
    const isLast = o.inputLayout === "nhwc";
    if (size(amount) !== (amount.shape.at(isLast ? -1 : -3) ?? 1)) return good;
    const [top, bottom, left, right] = o.padding;
    const spatial = (/** @type {any} */ h, /** @type {any} */ v) => (isLast ? [0, h, v, 0] : [0, 0, h, v]);
    const padded = real.pad.call(this, source, spatial(top, left), spatial(bottom, right));
    return real.conv2d.call(this, real[shift.op].call(this, padded, amount), w, {
      ...o,
      padding: [0, 0, 0, 0],
    });
  };
};

// An expand is moved after the reduction that reads it. That holds for a maximum or a mean,
// but a sum over a broadcast axis then counts each value once.
faults["expand-sunk-below-sum"] = () => {
  track("expand");
  P.reduceSum = function (x, o = {}) {
    const good = real.reduceSum.call(this, x, o);
    if (!made.has(x)) return good;
    const [source] = made.get(x).args;
    const aligned = real.reshape.call(this, source, [
      ...Array(x.shape.length - source.shape.length).fill(1),
      ...source.shape,
    ]);
    return real.expand.call(this, real.reduceSum.call(this, aligned, o), good.shape);
  };
};

// dequantizeLinear, an operator that only moves data, and quantizeLinear are fused into that operator on the
// integers, without a check that the two per-tensor scales and zero points agree.
faults["quantized-move-skips-requantize"] = () => {
  const moves = ["reshape", "transpose", "slice"];
  for (const op of ["dequantizeLinear", ...moves]) track(op);
  P.quantizeLinear = function (x, scale, zero, o) {
    const good = real.quantizeLinear.call(this, x, scale, zero, o);
    const move = made.get(x);
    const source = moves.includes(move?.op) ? made.get(move.args[0]) : undefined;
    if (source?.op !== "dequantizeLinear" || size(scale) !== 1 || size(source.args[1]) !== 1) return good;
    if (source.args[0].dataType !== good.dataType || !good.dataType.endsWith("int8")) return good;
    const moved = real[move.op].call(
      this,
      real.cast.call(this, source.args[0], "int32"),
      ...move.args.slice(1),
    );
    // The right result is joined on and cut off again, which keeps the scales among the graph's inputs.
    const parts = [moved, real.cast.call(this, good, "int32")].map((y) =>
      real.reshape.call(this, y, [size(y)]),
    );
    const first = real.slice.call(this, real.concat.call(this, parts, 0), [0], [size(good)]);
    return real.cast.call(this, real.reshape.call(this, first, good.shape), good.dataType);
  };
};

// When both operands of an add, sub or mul are transposes of tensors of one shape, they are replaced by one
// transpose of the result, without a check that the two permutations are the same.
faults["unequal-transposes-factored-out"] = () => {
  track("transpose");
  for (const op of ["add", "sub", "mul"]) {
    P[op] = function (a, b, o) {
      const good = real[op].call(this, a, b, o);
      if (!made.has(a) || !made.has(b) || String(a.shape) !== String(b.shape)) return good;
      const [[left, options], [right]] = [made.get(a).args, made.get(b).args];
      if (String(left.shape) !== String(right.shape)) return good;
      return real.transpose.call(this, real[op].call(this, left, right), options);
    };
  }
};
