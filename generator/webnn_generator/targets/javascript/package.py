"""The files of the npm package, as text."""

from collections.abc import Iterable
from itertools import groupby

from webnn_generator.targets.cut import Cut
from webnn_generator.targets.files import HEADER, Example, Origin, common_files, render
from webnn_generator.targets.javascript.api import Api
from webnn_generator.targets.javascript.context import Context, Module, member, string
from webnn_generator.targets.javascript.conversions import Conversions, literal
from webnn_generator.targets.javascript.steps import Writer
from webnn_generator.targets.layout import block, call, laid_out

_INDENT = 2


def listings(cut: Cut) -> dict[str, str]:
    """The code of each algorithm."""
    module = Module(Context(cut), "")
    return {name: laid_out(Writer(module, one).function(), _INDENT) for name, one in cut.functions.items()}


def package_files(cut: Cut, origin: Origin, examples: Iterable[Example] = ()) -> dict[str, str]:
    context = Context(cut)
    conversions = Conversions(context)
    api = Api(context, conversions)
    tests = (
        block(f"\ntest({string(operator)}, () =>", map(_assertion, own), "});\n")
        for operator, own in groupby(examples, lambda example: example.operator)
    )
    code = {
        "index.js": api.index(),
        "index.d.ts": render("index.d.ts") + "\n" + api.declarations(),
        "idl.js": conversions.text(),
        "test/operators.test.js": render("operators.test.js") + "".join(tests),
    }
    for section, names in context.names.modules.items():
        module = Module(context, f"steps/{section}.js")
        code[module.path] = module.text([Writer(module, cut.functions[name]).function() for name in names])
    code = {path: laid_out(text, _INDENT) for path, text in code.items()} | context.support
    others = common_files("javascript", origin, len(cut.operators))
    return {path: HEADER + text for path, text in code.items()} | others


def _assertion(example: Example) -> str:
    made = call(f"operators{member(example.operator)}", *map(literal, example.arguments))
    if example.error:
        return call("refuses", f"() => {made}", string(example.code), string(example.message)) + ";"
    return call("assert.deepEqual", made, literal(example.result)) + ";"
