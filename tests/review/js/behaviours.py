"""What the binding must do over every transport: for each name, a script and what it returns."""

BEHAVIOURS = {
    "a graph computes": (
        """const graph = await builder.build({y: builder.mul(x, builder.constant("float32", 2))});
        const [input, output] = [await tensor(), await tensor()];
        context.writeTensor(input, new Float32Array([0, 1.5, -2, 0]).subarray(1, 3));
        context.dispatch(graph, {x: input}, {y: output});
        const result = await context.readTensor(output);
        return [result instanceof ArrayBuffer, ...new Float32Array(result)];""",
        [True, 3, -4],
    ),
    "a bigint keeps every bit": (
        """const large = builder.constant("int64", -(2n ** 62n) - 1n);
        return computed(builder.identity(large), BigInt64Array);""",
        [str(-(2**62) - 1)],
    ),
    "numbers that JSON lacks arrive": (
        """const item = (n) => builder.reshape(builder.constant("float32", n), [1]);
        return computed(builder.reciprocal(builder.concat([-0, NaN, Infinity].map(item), 0)));""",
        ["-Infinity", "NaN", "0"],
    ),
    "a Uint16Array carries float16": (
        """const bits = new Uint16Array([0x3c00, 0xc100]);
        const half = builder.constant({dataType: "float16", shape: [2]}, bits);
        return computed(builder.cast(half, "float32"));""",
        ["1", "-2.5"],
    ),
    "a constant is copied at the call": (
        """const data = new Float32Array([1, 2]);
        const y = builder.identity(builder.constant(descriptor, data));
        data.fill(9);
        return computed(y);""",
        ["1", "2"],
    ),
    "readTensor fills only the view, and only later": (
        """const [source, whole] = [await tensor(), new Float32Array(new SharedArrayBuffer(16)).fill(7)];
        context.writeTensor(source, new Float32Array([1, 2]));
        const reading = context.readTensor(source, whole.subarray(1, 3));
        return [[...whole], String(await reading), [...whole]];""",
        [[7, 7, 7, 7], "undefined", [7, 1, 2, 7]],
    ),
    "a tensor that was never written reads as zeros": (
        """const [source, view] = [await tensor(), new Float32Array([7, 7])];
        await context.readTensor(source, view);
        return [...view, ...new Float32Array(await context.readTensor(source))];""",
        [0, 0, 0, 0],
    ),
    "destroying a tensor rejects its reads": (
        """const source = await tensor(), reading = context.readTensor(source);
        source.destroy();
        return thrown(() => reading);""",
        "DOMException InvalidStateError",
    ),
    "errors have their JavaScript classes": (
        """let message;
        try { builder.reshape(x, [3], {label: "mine"}); }
        catch (e) { message = e instanceof TypeError && e.message; }
        await builder.build({y: builder.relu(x)});
        return [message.slice(0, 6), await thrown(() => builder.relu(x))];""",
        ["[mine]", "DOMException InvalidStateError"],
    ),
    "a method that returns a promise never throws": (
        """const results = [builder.build(),
          context.createTensor({get dataType() { throw new RangeError(); }}),
          MLContext.prototype.readTensor.call({})];
        return Promise.all(results.map((promise) => thrown(() => promise)));""",
        ["TypeError", "RangeError", "TypeError"],
    ),
    "arguments are read as Web IDL says": (
        """const loop = {}; loop.loop = loop;
        const inherited = Object.create({
          dataType: {toString: () => "int8"}, shape: new Set([{valueOf: () => 3}, "4"])});
        Object.defineProperty(inherited, "unknown", {enumerable: true, get() { throw new Error("read"); }});
        const a = builder.input("a", Object.assign(inherited, {loop}), "one too many");
        return [a.dataType, a.shape, builder.input("b", a).shape,
          builder.reshape(a, new Uint32Array([6, 2])).shape];""",
        ["int8", [3, 4], [3, 4], [6, 2]],
    ),
    "what Web IDL refuses is a TypeError": (
        """return Promise.all([
          () => builder.softmax(x, 0n), () => builder.softmax(x, Symbol()), () => builder.softmax(x),
          () => builder.relu(Object.create(MLOperand.prototype)), () => builder.relu(context),
          () => builder.gemm(x, x, {c: null}), () => builder.reshape(x, {length: 1, 0: 2}),
          () => builder.constant(descriptor, [1, 2]), () => builder.constant(descriptor, new Int32Array(2)),
          () => builder.constant(descriptor, new ArrayBuffer(8, {maxByteLength: 16})),
          () => new MLOperand(), () => MLGraphBuilder(context), () => builder.relu.call(context, x),
        ].map(thrown));""",
        ["TypeError"] * 13,
    ),
    "the overload decides how an object is read": (
        """const three = builder.reshape(builder.constant("float32", new Float32Array([3])), [1]);
        const pair = builder.reshape(builder.constant("float32", new Float32Array([3, 4])), [1]);
        return computed(builder.concat([three, pair], 0));""",
        ["3", "NaN"],
    ),
    "a buffer is known by its brand": (
        """class Tagged extends ArrayBuffer { get [Symbol.toStringTag]() { return "Mine"; } }
        class Lying extends Float32Array { get byteLength() { return 4; } get buffer() { return null; } }
        const fake = {[Symbol.toStringTag]: "ArrayBuffer", byteLength: 8, length: 8};
        const buffers = [new Tagged(8), new Lying(2), fake, Object.create(ArrayBuffer.prototype)];
        return Promise.all(buffers.map((buffer) => thrown(() => builder.constant(descriptor, buffer))));""",
        ["nothing", "nothing", "TypeError", "TypeError"],
    ),
    "a record's key is no symbol, unless it is hidden": (
        """const y = builder.relu(x), hidden = Object.defineProperty({y}, Symbol(), {value: y});
        return [await thrown(() => builder.build({y, [Symbol()]: y})),
          await thrown(() => builder.build(hidden))];""",
        ["TypeError", "nothing"],
    ),
    "conversion stops at the first bad value": (
        """const read = [], spy = (name, value) => ({valueOf() { read.push(name); return value; }});
        const later = (fields, key) => Object.defineProperty(fields, key, {get() { read.push(key); }});
        function* items() { try { yield -1; read.push("next"); } finally { read.push("closed"); } }
        const errors = await Promise.all([
          () => builder.input("a", later({dataType: "float33"}, "shape")),
          () => builder.input("b", later({}, "shape")),
          () => builder.input("c", {dataType: "int8", shape: [2 ** 32, spy("item", 1)]}),
          () => builder.softmax({}, spy("axis", 0)),
          () => builder.slice(x, [spy("too few", 0)]),
          () => builder.reshape(x, items(), later({}, "label")),
          () => builder.linear(x, later({alpha: NaN}, "beta")),
          () => builder.linear(x, later({alpha: 1n}, "beta")),
          () => builder.constant(null, spy("scalar", 1)),
          () => builder.constant("float33", spy("scalar", 1)),
          () => builder.build(later({a: 1}, "b")),
        ].map(thrown));
        builder.linear(x, {alpha: spy("alpha", "2"), beta: spy("beta", null)});
        return [...new Set(errors), ...read];""",
        ["TypeError", "alpha", "beta"],
    ),
    "a string is trimmed as JavaScript trims it": (
        """const item = (text) => builder.reshape(builder.constant("float32", text), [1]);
        return computed(builder.concat(["\\ufeff1\\u2003", "\\x1c1", "1\\x85"].map(item), 0));""",
        ["1", "NaN", "NaN"],
    ),
    "interfaces look like a browser's": (
        """class Mine extends MLGraphBuilder {}
        return [String(x), x instanceof MLOperand, Object.keys(x), Object.isFrozen(x.shape),
          x.shape === x.shape, context.lost === context.lost, navigator.ml === navigator.ml,
          builder.slice.length, builder.slice.name,
          new Mine(context) instanceof Mine, context.opSupportLimits().relu.input.rankRange.min];""",
        ["[object MLOperand]", True, [], True, True, True, True, 3, "slice", True, 0],
    ),
    "destroying a context resolves lost": (
        "context.destroy(); return [typeof (await context.lost).message, await thrown(tensor)];",
        ["string", "DOMException InvalidStateError"],
    ),
}
