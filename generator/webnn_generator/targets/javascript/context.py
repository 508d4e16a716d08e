"""What all of the package's modules agree on: names, literals and imports."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from posixpath import dirname, relpath

from webnn_generator.core import nodes as n
from webnn_generator.python.names import Namer
from webnn_generator.targets.cut import Cut
from webnn_generator.targets.files import support_files
from webnn_generator.targets.layout import SPACE, call, listed
from webnn_generator.targets.names import Names, camel_case, snake_case
from webnn_generator.targets.nodes import Builtin
from webnn_generator.targets.widths import Widths

_KEYWORDS = """
    arguments await break case catch class const constructor continue debugger default delete do else enum
    escape eval export extends false finally for function if implements import in instanceof interface
    isFinite isNaN let new null package parseFloat parseInt private protected public return static super
    switch this throw toString true try typeof undefined unescape valueOf var void while with yield
"""
KEYWORDS = frozenset(_KEYWORDS.split())
_REQUOTED = {'\\"': '"', "'": "\\'"}


class Context:
    """`homes` has the file that exports each name."""

    def __init__(self, cut: Cut) -> None:
        self.cut, self.widths, self.support = cut, Widths(cut), support_files("javascript")
        self.homes = {
            name: path
            for path, text in self.support.items()
            for name in re.findall(r"^export \w+ (\w+)", text, re.MULTILINE)
        }
        self.reserved = KEYWORDS | self.homes.keys()
        self._places = Namer(self.reserved)
        self.names = Names(cut, camel_case, self.reserved)
        for name, function in cut.functions.items():
            path = f"steps/{self.names.module_of[name]}.js"
            self.homes |= {self.names.functions[name]: path, self.place_of(function): path}
        calls = (one for function in cut.functions.values() for one in function.all(Builtin))
        self._tested = {name for one in calls if one.function == "is_a" for name in one.arguments[1:]}

    def place_of(self, function: n.Function) -> str:
        """The constant that has its name and its section, for errors."""
        return self._places(function.name, snake_case(self.names.functions[function.name]).upper())

    def dictionary(self, name: str, members: Mapping[str, str]) -> str:
        """It has the names of its types only if a step asks for one of them."""
        types = [
            one.name for one in self.cut.core.index.ancestry(name) if n.Constant(one.name) in self._tested
        ]
        names = dict.fromkeys([*(one.name for one in self.cut.interface.members(name)), *members])
        entries = [entry(one, members.get(one, "undefined")) for one in names]
        tag = [f"$types: {listed('[', map(string, types), ']')}"] * bool(types)
        return listed("{", [*tag, *entries], "}", SPACE)


class Module:
    """It imports the names that it is asked for."""

    def __init__(self, context: Context, path: str) -> None:
        self.context, self.path, self._used = context, path, set[str]()

    def name(self, name: str) -> str:
        self._used.add(name)
        return name

    def call(self, function: str, *arguments: str) -> str:
        return call(self.name(function), *arguments)

    def text(self, parts: Sequence[str]) -> str:
        imported = defaultdict(list)
        for name in sorted(self._used, key=lambda name: (name.lower(), name)):
            if (home := self.context.homes.get(name, self.path)) != self.path:
                relative = relpath(f"/{home}", f"/{dirname(self.path)}")
                imported[relative if relative.startswith("../") else f"./{relative}"].append(name)
        imports = "\n".join(
            f"import {listed('{', names, '}', SPACE)} from {string(home)};"
            for home, names in sorted(imported.items())
        )
        return "\n\n".join(filter(None, [imports, *parts])) + "\n"


def string(text: str) -> str:
    quoted = json.dumps(text).replace("\x7f", "\\u007f")
    if text.count('"') <= text.count("'"):
        return quoted
    return "'" + re.sub(r"\\.|'", lambda found: _REQUOTED.get(found[0], found[0]), quoted[1:-1]) + "'"


def _is_name(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII))


def member(name: str) -> str:
    return f".{name}" if _is_name(name) else f"[{string(name)}]"


def entry(name: str, value: str) -> str:
    key = name if _is_name(name) else f"[{string(name)}]"
    return key if key == value else f"{key}: {value}"


def number(value: float) -> str:
    if math.isfinite(value):
        return repr(value).removesuffix(".0").replace("e+", "e").replace("e-0", "e-")
    return "Number.NaN" if math.isnan(value) else f"Number.{'POSI' if value > 0 else 'NEGA'}TIVE_INFINITY"
