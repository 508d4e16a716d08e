"""Scripts of our own, each with the rule and a piece of the message of every finding that it must give.

A finding must be on the line that ends in `// here`, where there is one.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    code: str
    findings: tuple[tuple[str, str], ...] = ()
    introduction: str = "It can be written with other operators."


def emulation(name, parameters, body, *findings, **more):
    return Sample(f"function {name}(b, {parameters}) {{\n{body}\n}}", findings, **more)


THROWS, DIFFERS, LIMIT = "emulation-throws", "emulation-differs", "script-limit"
EMULATIONS = {
    "right": emulation("neg", "x", "return b.sub(b.constant(x.dataType, 0), x);"),
    "reads-defaults": emulation(
        "leakyRelu",
        "x, {alpha}",
        "const k = (n) => b.constant(x.dataType, n);\n"
        "return b.where(b.lesser(x, k(0)), b.mul(x, k(alpha)), x);",
    ),
    "wrong-below-zero": emulation("abs", "x", "return x;", (DIFFERS, "gives other float32, int32")),
    "ignores-an-option": emulation("elu", "x", "return b.elu(x);", (DIFFERS, "gives other float32 values")),
    "wrong-past-a-bend": emulation(
        "relu", "x", "return b.clamp(x, {minValue: 0, maxValue: 100});", (DIFFERS, "float32")
    ),
    "overflows": emulation(
        "identity", "x", "return x.dataType == 'float32' ? b.log(b.exp(x)) : x;", (DIFFERS, "an infinity")
    ),
    "wrong-shape": emulation(
        "tanh", "x", "return b.transpose(b.tanh(x));", (DIFFERS, "wrong shape"), (DIFFERS, "other")
    ),
    "three-in-a-row": emulation(
        "reciprocal",
        "x",
        "b.div(b.div(2, x),\nb.constant('int8', 3));",
        (THROWS, "passes a number to div() as a"),
        (THROWS, "data type div() does not take as b"),
        (DIFFERS, "returns nothing"),
        (DIFFERS, "gives other float32 values"),
    ),
    "only-float32": emulation(
        "floor",
        "x",
        "const zero = b.constant('float32', 0); // here\nreturn b.add(b.floor(x), zero);",
        (THROWS, "when input is float16"),
    ),
    "writes-a-shape": emulation(
        "ceil", "x", "x.shape[0] = 1; // here\nreturn b.ceil(x);", (THROWS, "frozen array")
    ),
    "misspelt": emulation("exp", "x", "return b.expp(x); // here", (THROWS, "not a function")),
    "refused": emulation(
        "log", "x", "return b.reshape(x, [997]); // here", (THROWS, "reshape() refuses at step")
    ),
    "needs-an-option": emulation(
        "gemm",
        "p, q, o",
        "b.identity(o.c); // here\nreturn b.gemm(p, q, o);",
        (THROWS, "passes undefined to identity() as the operand input, when c is not given"),
    ),
    "null-option": emulation(
        "reduceSum", "x, o", "return b.reduceSum(x, {...o, axes: o.axes ?? null});", (THROWS, "passes null")
    ),
    "claims-a-rank": emulation(
        "transpose",
        "x",
        "return b.transpose(x, {permutation: [1, 0]});",
        introduction="When the input is 2-D and the permutation is set to [1,0], this does the same.",
    ),
    "claims-too-much": emulation(
        "reverse",
        "x",
        "return b.reverse(x, {axes: [0]});",
        (DIFFERS, "gives other"),
        introduction="When the input is 2-D, this does the same.",
    ),
    "claims-a-mode": emulation(
        "pad",
        "x, before, after",
        "return b.pad(x, before, after, {mode: 'edge'});",
        introduction='If the padding is {{MLPaddingMode/"edge"}}, this does the same.',
    ),
    "recipe": emulation("flatten", "x", "return x;", (DIFFERS, "wrong shape")),
    "uses-a-helper": emulation("sqrt", "x", "return root(b, x);"),
    "helper": emulation(
        "root", "x", "b.sqrt(x, 5); // here\nreturn b.sqrt(x);", (THROWS, "root() makes a call")
    ),
    "not-javascript": emulation(
        "erf", "x", "return b.erf(x)); // here", ("script-syntax", "cannot be parsed")
    ),
    "endless": emulation("sin", "x", "for (;;) {}", (LIMIT, "does not end")),
    "recursive": emulation("cos", "x", "return cos(b, x);", (THROWS, "call stack")),
    "huge-array": emulation("tan", "x", "new Float64Array(2 ** 27); // here", (LIMIT, "memory")),
    "huge-operand": emulation(
        "sign", "x", "return b.expand(b.constant('uint8', 0), [2 ** 30]); // here", (LIMIT, "memory")
    ),
}

GRID = (
    "const grid = builder.constant({dataType: 'float32', shape: [2, 2]}, new Float32Array([1, 2, 3, 4]));\n"
)
PROGRAM = """const context = await navigator.ml.createContext(), builder = new MLGraphBuilder(context);
const graph = await builder.build({y: builder.reciprocal(builder.constant('float32', 3))});
const y = await context.createTensor({dataType: 'float32', shape: [], readable: true});
context.dispatch(graph, {}, {y});
console.log('y:', new Float32Array(await context.readTensor(y))); // """
EXAMPLES = {
    "agrees": Sample(
        "// input of shape [2,2]:\n//   [[1, 2],   <= row [0, *]\n//    [3, 4]]\n"
        f"{GRID}// permutation: [1, 0]\n// turned:\n//   [[1, 3], [2, 4]]\nbuilder.transpose(grid)\n"
        "// output of shape []: 10\nconst total = builder.reduceSum(\n  grid);"
    ),
    "wrong-result": Sample(
        f"{GRID}// output: [[1, 2], [3, 4]]\nbuilder.neg(grid); // here", (("example-differs", "in values"),)
    ),
    "wrong-heading": Sample(
        f"{GRID}// output of shape [4]: [[1, 2], [3, 4]]\nbuilder.abs(grid); // here",
        (("example-differs", "in shape"),),
    ),
    "wrong-argument": Sample(
        f"// input: [[1, 2], [3, 5]]\n// output: [[-1, -2], [-3, -5]]\n{GRID.strip()} // here\n"
        "builder.neg(grid);",
        (("example-differs", "other values for input"),),
    ),
    "stops-at-a-throw": Sample(
        f"{GRID}// output: [[0, 0], [0, 0]]\nbuilder.abs(grid);\n"
        "// output: [0]\nconst first = builder.reshape(\n  grid, [3]);\nbuilder.neg(gird);",
        (("example-differs", "abs()"), ("example-throws", "reshape() refuses")),
    ),
    "wrong-buffer-and-value": Sample(
        "// input: [-1, -2]\n"
        "const x = builder.constant({dataType: 'int32', shape: [2]}, new Uint32Array([-1, 2])); // here\n"
        "builder.abs(x);",
        (("example-throws", "from a Uint32Array"), ("example-differs", "other values for input")),
    ),
    "logs-what-it-prints": Sample(PROGRAM + "[0.333]"),
    "logs-something-else": Sample(PROGRAM + "[0.35]", (("example-differs", "logs other values"),)),
    "sketch": Sample("builder.relu(anything);"),
    "waits": Sample("await new Promise(() => {});", ((LIMIT, "never settles"),)),
    "hoards": Sample("const all = [];\nfor (;;) all.push(new Uint8Array(2 ** 24));", ((LIMIT, "memory"),)),
    "huge-tensor": Sample(
        "await context.createTensor({dataType: 'uint8', shape: [2 ** 30]}); // here", ((LIMIT, "memory"),)
    ),
}
