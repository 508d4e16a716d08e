"""The files of the crate, as text."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby

from webnn_generator.targets.cut import Cut
from webnn_generator.targets.files import HEADER, Example, Origin, common_files, render
from webnn_generator.targets.layout import block, call, laid_out, listed
from webnn_generator.targets.rust.api import Api
from webnn_generator.targets.rust.conversions import Conversions
from webnn_generator.targets.rust.idl import Idl, Unfit
from webnn_generator.targets.rust.steps import written
from webnn_generator.targets.rust.types import Struct, Types, string

_INDENT = 4


def listings(cut: Cut) -> dict[str, str]:
    """The code of each algorithm."""
    return {name: laid_out(code, _INDENT) for name, code in written(Types(cut))[0].items()}


def package_files(cut: Cut, origin: Origin, examples: Iterable[Example] = ()) -> dict[str, str]:
    types = Types(cut)
    idl, (functions, fallible) = Idl(types), written(types)
    conversions = Conversions(idl, fallible)
    api = Api(idl, conversions)
    parts = {
        "src/lib.rs": [render("lib.rs")],
        "src/operators.rs": [render("operators.rs"), *api.functions()],
        "src/idl.rs": [render("idl.rs", interface=cut.interface, type_of=idl.type_of), *idl.definitions()],
        "src/conversions.rs": [render("conversions.rs"), *conversions.functions()],
        "src/steps/mod.rs": [render("steps.rs", modules=sorted(types.names.modules))],
        "src/steps/records.rs": ["use crate::support::*;", *map(_record, types.structs.values())],
        "tests/operators.rs": [render("tests.rs"), *_tests(idl, api, examples)],
    }
    for module, names in types.names.modules.items():
        parts[f"src/steps/{module}.rs"] = ["use super::*;", *(functions[name] for name in names)]
    code = {path: laid_out("\n\n".join(map(str.rstrip, own)) + "\n", _INDENT) for path, own in parts.items()}
    others = {"rustfmt.toml": render("rustfmt.toml"), **common_files("rust", origin, len(cut.operators))}
    return {path: HEADER + text for path, text in (code | types.support).items()} | others


def _record(struct: Struct) -> str:
    fields = (f"{field} as {string(name)}: {rep}," for name, (field, rep) in struct.fields.items())
    types = listed("[", map(string, struct.types), "]")
    return block("record!", [block(f"pub struct {struct.rep}: {types}", fields)])


def _tests(idl: Idl, api: Api, examples: Iterable[Example]) -> Iterator[str]:
    operators = {one.name: one for one in idl.cut.operators}
    for operator, own in groupby(examples, lambda example: operators[example.operator]):
        lines = []
        for example in own:
            with suppress(Unfit):  # such as a negative size
                made = api.call_of(operator, example.arguments)
                if example.error:
                    lines.append(call("refuses", made, string(example.code), string(example.message)) + ";")
                else:
                    lines.append(
                        call("assert_eq!", f"{made}?", idl.literal(operator.returns, example.result)) + ";"
                    )
        header = (
            f"#[rustfmt::skip]\n#[test]\nfn {api.name_of(operator).removeprefix('r#')}_agrees() -> Result<()>"
        )
        yield block(header, [*lines, "Ok(())"])
