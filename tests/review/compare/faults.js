// One fault of each kind, planted in the browser's own builder.

const builder = /** @type {any} */ (MLGraphBuilder.prototype);

/** @type {(name: string, faulty: (real: (...values: any[]) => any, self: any, ...values: any[]) => any) => void} */
const plant = (name, faulty) => {
  const real = builder[name];
  builder[name] = function (/** @type {any[]} */ ...values) {
    return faulty(real.bind(this), this, ...values);
  };
};

/** @type {(options: unknown, changes: object) => unknown} */
const changed = (options, changes) => (typeof options === "object" ? { ...options, ...changes } : options);

// accepts: an axis past the last
plant("softmax", (real, _, x, axis, options) => real(x, axis === x.shape.length ? 0 : axis, options));
// refuses: rank 3, in two operators
for (const name of ["neg", "abs"]) {
  plant(name, (real, _, x, options) => {
    if (x.shape.length === 3) throw new TypeError(`${name} cannot take [${x.shape}]`);
    return real(x, options);
  });
}
// shape: keepDimensions is ignored
plant("reduceMax", (real, _, x, options) => real(x, changed(options, { keepDimensions: false })));
// value: two faults of one operator
plant("cumulativeSum", (real, _, x, axis, options) =>
  real(x, axis, changed(options, { exclusive: false, ...(x.dataType === "int32" && { reversed: false }) })),
);
// build: float16
const unbuildable = new WeakSet();
plant("ceil", (real, self, x, options) => {
  if (x.dataType === "float16") unbuildable.add(self);
  return real(x, options);
});
plant("build", (real, self, outputs) =>
  unbuildable.has(self) ? Promise.reject(new DOMException("no kernel", "OperationError")) : real(outputs),
);
