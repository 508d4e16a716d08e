"""The Rust type of each value of the steps, and the code that takes a value from one type to another."""

import math
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Effect
from webnn_generator.core.types import Kind, Type
from webnn_generator.python.names import Namer
from webnn_generator.targets.cut import Cut
from webnn_generator.targets.files import support_files
from webnn_generator.targets.layout import SPACE, call, listed
from webnn_generator.targets.names import Names, pascal_case, snake_case

# Rust's precedence, loosest first.
BLOCK, OR, AND, COMPARISON, SUM, PRODUCT, UNARY, ATOM = range(8)

_KEYWORDS = """
    abstract as async await become box break const continue crate do dyn else enum extern false final fn for
    gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super
    trait true try type typeof unsafe unsized use virtual where while yield
"""
KEYWORDS = frozenset(_KEYWORDS.split())
_OTHER_NAMES = """
    drop part record records webidl
    Box Clone Copy Default Drop Err From Into Iterator None Ok Option Self Send Sized Some String Sync
    Unsupported Vec
"""


class Rep(NamedTuple):
    """A Rust type. The `word` of an `Option` is what `None` stands for: "Absent", "Failure" or "unset"."""

    name: str
    inner: "Rep | None" = None
    word: str = ""

    def __str__(self) -> str:
        return f"{self.name}<{self.inner}>" if self.inner else self.name

    @property
    def is_copy(self) -> bool:
        return self.inner.is_copy if self.inner and self.word else self in (NUMBER, BOOLEAN, UNIT)

    @property
    def item(self) -> "Rep":
        return self.inner if self.inner and self.name == "List" else VALUE


NUMBER, BOOLEAN, TEXT, VALUE, UNIT = map(Rep, ("Number", "bool", "Text", "Value", "()"))


def list_of(item: Rep) -> Rep:
    return Rep("List", VALUE if item.word else item)


def unset(inner: Rep) -> Rep:
    return Rep("Option", inner, "unset")


class Code(NamedTuple):
    """An expression: a value of its own, a place that holds one, or a reference to one."""

    text: str
    rep: Rep
    mode: Literal["value", "place", "reference"] = "value"
    precedence: int = ATOM

    def at(self, precedence: int) -> str:
        return self.text if self.precedence >= precedence else f"({self.text})"

    def method(self, name: str, *arguments: str) -> str:
        return call(f"{self.at(ATOM)}.{name}", *arguments)

    @property
    def plain(self) -> "Code":
        """Without its reference."""
        return Code(f"*{self.at(UNARY)}", self.rep, "place", UNARY) if self.mode == "reference" else self

    @property
    def owned(self) -> "Code":
        if self.mode == "value" or self.rep.is_copy:
            return self.plain._replace(mode="value")
        return Code(self.method("clone"), self.rep)

    @property
    def borrowed(self) -> str:
        return self.text if self.mode == "reference" else f"&{self.at(UNARY)}"

    @property
    def passed(self) -> str:
        return self.owned.text if self.rep.is_copy else self.borrowed

    @property
    def as_any(self) -> str:
        """As a `&dyn ToValue`."""
        return (coerced(self, VALUE) if self.rep.word else self).borrowed

    @property
    def ok(self) -> str:
        """As a `Result`."""
        text = self.owned.text
        return text[:-1] if text.endswith("?") and self.owned.precedence == ATOM else f"Ok({text})"


def string(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        code = 0xFFFD if 0xD800 <= ord(found[0]) < 0xE000 else ord(found[0])
        return f"\\{found[0]}" if found[0] in '"\\' else f"\\u{{{code:x}}}"

    return '"' + re.sub(r'[^ -~]|["\\]', escaped, text) + '"'


def number(value: float, type_: str = "f64") -> str:
    if math.isfinite(value):
        return repr(value).replace("e+", "e")
    return f"{type_}::{'NAN' if math.isnan(value) else 'INFINITY' if value > 0 else 'NEG_INFINITY'}"


def unwrapped(code: Code, name: str = "a value", is_changed: bool = False) -> Code:
    assert code.rep.inner
    present = code.method("present_mut" if is_changed else "present", string(name))
    return Code(f"{present}?", code.rep.inner, "reference")


def coerced(code: Code, wanted: Rep) -> Code:
    """The core's types make sure that it fits. A collection or dictionary that changes its type is copied."""
    given = code.rep
    if given == wanted:
        return code
    if given == UNIT:
        return coerced(Code(call("after", code.text, "Value::Undefined"), VALUE), wanted)
    if wanted.inner and wanted.word and (wanted.word == "unset" or not (given.word or given == VALUE)):
        return Code(call("Some", coerced(code, wanted.inner).owned.text), wanted)
    if given.word == "unset" or (given.word and not wanted.word and wanted != VALUE):
        return coerced(unwrapped(code), wanted)
    if given.word:
        return coerced(Code(code.method("or_word", f"Value::{given.word}"), VALUE), wanted)
    if wanted == VALUE:
        return Code(code.method("to_value"), VALUE)
    if wanted.word:
        return Code(call(f"unless_word::<{wanted.inner}>", code.borrowed) + "?", wanted)
    return Code(call(f"convert::<{wanted}>", code.borrowed) + "?", wanted)


class Struct(NamedTuple):
    """A dictionary or the operand, as the steps see it. `fields` are by the spec's names."""

    rep: Rep
    types: list[str]
    fields: dict[str, tuple[str, Rep]]

    def literal(self, members: Mapping[str, Code]) -> Code:
        values = {
            field: coerced(members[name], rep).owned.text if name in members else "None"
            for name, (field, rep) in self.fields.items()
        }
        entries = (field if field == value else f"{field}: {value}" for field, value in values.items())
        return Code(listed(f"{self.rep} {{", entries, "}", SPACE), self.rep, precedence=BLOCK)


class Types:
    """A value has a type of its own where it can, and otherwise is a `Value`.

    If the steps can tell sharing from copying, so is each list and dictionary.
    """

    def __init__(self, cut: Cut) -> None:
        self.cut, self.support = cut, support_files("rust")
        shared = "".join(text for path, text in self.support.items() if "webidl" not in path)
        defined = re.findall(r"^pub (?:const )?(?:fn|struct|enum|trait|type) (\w+)", shared, re.MULTILINE)
        self.reserved = KEYWORDS | {*defined, *_OTHER_NAMES.split()}
        self.names, self._type_names = Names(cut, snake_case, self.reserved), Namer(self.reserved)
        roles, nodes = cut.core.roles, [node for one in cut.functions.values() for node in one.nodes]
        made = (one.name for one in nodes if isinstance(one, n.Intrinsic) and one.effect is Effect.NEW_WITH)
        given = (one.name for one in cut.interface.types if one.category == "dictionary")
        self._assigned = [
            one.target for one in nodes if isinstance(one, n.Assign) and isinstance(one.target, n.Field)
        ]
        self._live = dict.fromkeys([roles.operand, roles.descriptor, *given, *made])
        for public in cut.interface.types:
            self.type_name(public.name)
        self.structs = {self._record_name(name): self._struct(name) for name in self._live}

    def type_name(self, name: str) -> str:
        return self._type_names(name, pascal_case(name))

    def _record_name(self, name: str) -> str:
        """The steps' own form of a type is named without the IDL's prefix."""
        return self._type_names(f"[{name}]", pascal_case(name.removeprefix("ML")))

    def struct(self, name: str) -> Struct:
        return self.structs[self._record_name(name)]

    def member(self, owner: Code, name: str) -> Code:
        if (struct := self.structs.get(owner.rep.name)) and name in struct.fields:
            field, rep = struct.fields[name]
            return Code(f"{owner.at(ATOM)}.{field}", rep, "place")
        return Code(coerced(owner, VALUE).method("member", string(name)), unset(VALUE))

    def place_of(self, function: n.Function) -> str:
        """The constant that has its name and its section, for errors."""
        return self.names.functions[function.name].upper()

    def result_of(self, function: n.Function) -> Rep:
        return UNIT if function.result == t.UNDEFINED else self.of(function.result)

    def of(self, type_: Type) -> Rep:
        words = [one.kind for one in type_.alternatives if one.kind in (Kind.ABSENT, Kind.FAILURE)]
        others = (
            one
            for one in type_.without(*words).alternatives
            if one.kind is not Kind.RECORD or not one.name or one.name in self._live
        )
        reps = set(map(self._of_one, others))
        if len(reps) != 1 or len(words) > 1 or VALUE in reps:
            return VALUE
        return Rep("Option", reps.pop(), words[0].title()) if words else reps.pop()

    def _of_one(self, type_: Type) -> Rep:
        match t.family(type_):
            case Kind.RATIONAL:
                return NUMBER
            case Kind.STRING:
                return TEXT
            case Kind.BOOLEAN:
                return BOOLEAN
            case Kind.LIST if not self.cut.shares:
                return list_of(self.of(type_.item))
            case Kind.RECORD | Kind.REFERENCE if type_.name in self._live and not self.cut.shares:
                return Rep(self._record_name(type_.name))
        return VALUE

    def _struct(self, name: str) -> Struct:
        core, lacking = self.cut.core, self.cut.objects.lacking[name]
        if name == core.roles.operand:
            owner, types = Type(Kind.REFERENCE, name), ["operand"]
            members = {core.roles.descriptor_slot: False}
        else:
            owner, types = Type(Kind.RECORD, name), [one.name for one in core.index.ancestry(name)]
            members = {one.name: one.may_be_absent for one in self.cut.interface.members(name)}
            others = (one.name for one in self._assigned if owner in one.base.type.alternatives)
            members |= {other: True for other in others if other not in members}
        names, fields = Namer(KEYWORDS), {}
        for member, may_be_absent in members.items():
            held = self.of(core.declarations.held(owner, member))
            fields[member] = (
                names.fresh(snake_case(member)),
                unset(held) if may_be_absent or member in lacking else held,
            )
        return Struct(Rep(self._record_name(name)), types, fields)
