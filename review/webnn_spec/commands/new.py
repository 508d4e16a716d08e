"""`webnn-spec new`"""

import argparse
import os
import re
from importlib.resources import files
from pathlib import Path
from string import Template

from webnn_generator.problems import UnusableInput

_NAME = re.compile(r"[a-z][A-Za-z0-9]{0,63}")
# The name is that of a method in Web IDL, and of the emulation's function in JavaScript.
_RESERVED = """
    any arguments async attribute await bigint boolean break builder byte callback case catch class const
    constructor continue debugger default delete deleter dictionary do double else enum eval export extends
    false finally float for function getter if implements import in includes inherit instanceof interface
    iterable let long maplike mixin namespace new null object octet optional or package partial private
    protected public readonly record required return sequence setlike setter short static stringifier super
    switch symbol then this throw toString true try typedef typeof undefined unrestricted unsigned var void
    while with yield
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the operator's method, such as spaceToDepth")
    parser.add_argument("--out", metavar="FILE", type=Path, help="default: NAME.bs; it must not exist")


def run(options: argparse.Namespace) -> int:
    from webnn_spec.writing import write_file

    text = proposal_for(options.name)
    path = options.out or Path(f"{options.name}.bs")
    if os.path.lexists(path):
        raise UnusableInput(f"{path} exists already; name another file with --out")
    write_file(path, text)
    print(f"{path}: a proposal for {options.name}(). Edit it, and examine it with webnn-spec check")
    return 0


def proposal_for(name: str) -> str:
    from webnn_generator.pin import pinned_model
    from webnn_generator.syntax.idl_index import SUPPORT_LIMITS

    if not _NAME.fullmatch(name):
        raise UnusableInput(
            f"{name!r} is no method's name; write up to 64 letters and digits, as in spaceToDepth"
        )
    if name in _RESERVED.split():
        raise UnusableInput(f"{name} is a reserved word in Web IDL or JavaScript")
    model, dictionary = pinned_model(), f"ML{name[0].upper()}{name[1:]}Options"
    members = (*model.index.interfaces[model.roles.builder].members, *model.index.fields(SUPPORT_LIMITS))
    names = [*(member.name for member in members), *model.index.dictionaries]
    names += [part.id.rpartition("-")[2] for part in model.tables]
    names += [part.id.removeprefix("api-mlgraphbuilder-") for part in model.sections if "builder-" in part.id]
    for taken in (one for one in names if one.lower() in (name.lower(), dictionary.lower())):
        raise UnusableInput(f"the pinned spec uses the name {taken} already; choose another")
    template = files("webnn_generator.spec").joinpath("new-operator.bs").read_text("utf-8")
    return Template(template).substitute(name=name, id=name.lower(), options=dictionary)
