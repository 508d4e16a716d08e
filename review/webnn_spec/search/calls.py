"""A call, with all that leads up to it, as an immutable value which belongs to no one spec."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

from webnn_generator.specs import pinned_model
from webnn_generator.syntax.immutable import Immutable, cached_property
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import BUILDER, CONTEXT, GIVEN, Program, Statement, Verb
from webnn_spec.engine.values import SMALL_LENGTH, SMALL_NUMBER, Options, Tagged, Tensor, encoded, frozen
from webnn_spec.engine.values import Path as Path

BuilderState = Literal["open", "built", "lost"]

# The kernels' names for the types that read best in a witness. A spec need not have them.
PLAINEST_TYPES = ("float32", "int32", "uint8")
AFTERWARDS = "afterwards"
OPERAND, NOTHING = "operand", "undefined"
_RESULT = "result"


class Call(Immutable):
    """`on.method(arguments)`, where no `on` is the builder. `verb` and `waits` are as in a `Statement`.

    An argument may itself be a call, and then stands for its result. Such a call has a `name`, and is made
    once however often it occurs. `kind` is the interface or the class of what it returns.

    The calls of `before` come ahead of this one, and those of `after` show its effect. Unless it `waits`,
    they come while its promise is pending, and the last of them gives its outcome.
    """

    method: str
    arguments: tuple[Any, ...] = ()
    builder: BuilderState = "open"
    on: "Call | None" = None
    verb: Verb = "method"
    name: str = ""
    kind: str = OPERAND
    before: tuple["Call", ...] = ()
    after: tuple["Call", ...] = ()
    waits: bool = True

    def at(self, path: Path) -> Any:
        """None where there is no value."""
        value: Any = self.arguments
        for key in path:
            if type(value) is tuple:
                value = value[key] if type(key) is int and 0 <= key < len(value) else None
            elif type(value) is Options:
                value = value.by_key.get(key)
            else:
                value = dict(_children(value)).get(key)
        return value

    def with_value(self, path: Path, value: Any) -> "Call":
        """None leaves an item or a member out."""
        return self._with_arguments(_with_value(self.arguments, path, value))

    def with_values(self, values: Mapping[Path, Any]) -> "Call":
        arguments = self.arguments
        for path, value in values.items():
            arguments = _with_value(arguments, path, value)
        return self._with_arguments(arguments)

    def _with_arguments(self, arguments: tuple[Any, ...]) -> "Call":
        """`replace` takes three times as long."""
        rest = self.on, self.verb, self.name, self.kind, self.before, self.after, self.waits
        return Call(self.method, arguments, self.builder, *rest)

    def with_objects(self, new: Callable[[Any], Any]) -> "Call":
        """With `new(old)` for each tensor and each call that it takes directly."""
        return replace(self, arguments=_with_objects(self.arguments, new), on=self.on and new(self.on))

    @cached_property
    def parts(self) -> tuple[tuple[Path, Any], ...]:
        """Every value with its path, parents first. Of a long list, only the first items."""
        parts: list[tuple[Path, Any]] = []
        _collect(enumerate(self.arguments), (), parts)
        return tuple(parts)

    def values_of(self, kind: type) -> dict[Path, Any]:
        return {path: value for path, value in self.parts if type(value) is kind}

    def is_size(self, path: Path) -> bool:
        """Whether a path leads to an item of an operand's shape."""
        return len(path) > 2 and type(self.at(path[:-2])) is Tensor

    @cached_property
    def objects(self) -> tuple[Any, ...]:
        """The tensors and the calls that it needs, each after those that it needs in turn."""
        found: dict[Any, None] = {}
        _collect_objects((self.on, *self.arguments), found)
        return tuple(found)

    def tensors(self) -> list[Tensor]:
        return [one for one in self.objects if type(one) is Tensor]

    def calls(self) -> list["Call"]:
        """Those that it needs, and then itself."""
        return [*(one for one in self.objects if type(one) is Call), self]

    def options(self) -> list[Path]:
        """The paths of the dictionary members that are given."""
        given = [part for part in self.parts if type(part[1]) is Options and not self.is_size(part[0])]
        return [(*path, key) for path, value in given for key, _ in value.entries]

    @cached_property
    def size(self) -> tuple[int, ...]:
        """Orders calls from the simplest."""
        unusual = (self.builder != "open") + len(self.before) + len(self.after)
        for one in self.objects:
            unusual += type(one) is Call or one.foreign or one.constant
        return not self.is_builder_only, not self.is_small, unusual, *_measures(self.arguments)

    @cached_property
    def is_small(self) -> bool:
        return _is_small(self.arguments)

    @property
    def is_dynamic(self) -> bool:
        return any(tensor.is_dynamic for tensor in self.tensors())

    @property
    def is_odd(self) -> bool:
        """Whether the builder is closed, or an operand is another builder's."""
        return self.builder != "open" or any(tensor.foreign for tensor in self.tensors())

    @property
    def is_builder_only(self) -> bool:
        return self.builder != "lost"

    @property
    def tag(self) -> str:
        """How a case refers to its result."""
        return OPERAND if self.kind == OPERAND else "object"

    @property
    def passed(self) -> tuple[Any, ...]:
        """Its arguments, less an operator's options if they are empty."""
        last = self.arguments[-1] if self.arguments else None
        has_no_options = self.kind == OPERAND and type(last) is Options and not last.entries
        return self.arguments[:-1] if has_no_options else self.arguments

    @property
    def result(self) -> "Call":
        """How the calls of `after` refer to its result."""
        return Call(self.method, name=_RESULT, kind=self.kind)

    def program(self, outputs: int | Sequence[str] = 1) -> Program:
        """`outputs` is the number of its results, or their names."""
        listing = Listing(self, outputs)
        return Program([*listing.before, *listing.own, *listing.after], listing.inputs)

    def case(self, outputs: int | Sequence[str] = 1) -> Case:
        return self.program(outputs).case(self.method)

    def operand_names(self, taken: Sequence[str] = ()) -> dict[Tensor, str]:
        names = Listing(self, taken or 1).names
        return {tensor: names[tensor] for tensor in self.tensors()}

    @staticmethod
    def from_case(case: Case) -> "Call":
        """The last call of a case, which must take only the case's inputs."""
        program, roles = Program.of(case), pinned_model().roles
        tensors = {
            name: Tensor(
                t["dataType"], frozen(t["shape"], {}), t.get("foreign", False), name, t.get("constant", False)
            )
            for name, t in program.inputs.items()
        }
        *earlier, last = program.statements
        states: Mapping[str, BuilderState] = {roles.build: "built", roles.destroy: "lost"}
        state: BuilderState = "open"
        for statement in earlier:
            state = states.get(statement.subject, state)
        return Call(last.subject, frozen(last.arguments, tensors), state)


class Listing:
    """A call written out as a program: its `inputs`, and the statements `before`, `own` and `after`."""

    def __init__(self, call: Call, outputs: int | Sequence[str] = 1) -> None:
        results = output_names(outputs) if isinstance(outputs, int) else list(outputs)
        by_name = results != output_names(len(results))
        self._results = results if call.kind == OPERAND else [_RESULT]
        self.names: dict[Any, str] = {}
        self.inputs: dict[str, dict[str, Any]] = {}
        self._taken = {*GIVEN, "y", _RESULT, *results}

        self.before: list[Statement] = []
        self.own = [self._statement(call, self._results, self.before, by_name=by_name)]
        # What the later calls need is made first, while nothing is closed or destroyed yet.
        for needed in (one for later in call.after for one in later.calls()):
            if not any(one.name == _RESULT or one in call.after for one in needed.calls()):
                self._add(needed, self.before)
        for earlier in call.before if call.builder == "open" else (_closing(call.builder), *call.before):
            self._add(earlier, self.before)
        self.after: list[Statement] = []
        for later in call.after:
            self._add(later, self.after if call.waits else self.own)

    def _add(self, one: Call | Tensor, statements: list[Statement]) -> None:
        if one in self.names:
            return
        if isinstance(one, Tensor):
            self.inputs[self._new_name(one, one.name or "x")] = one.as_input()
        elif one.name in (*GIVEN, _RESULT):
            self.names[one] = self._results[0] if one.name == _RESULT else one.name
        else:
            outputs = [self._new_name(one, one.name)] if one.name else []
            statements.append(self._statement(one, outputs, statements))

    def _new_name(self, one: Call | Tensor, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        self.names[one] = name
        return name

    def _statement(
        self, call: Call, outputs: list[str], earlier: list[Statement], *, by_name: bool = False
    ) -> Statement:
        for needed in call.objects:
            self._add(needed, earlier)
        on = self.names[call.on] if call.on else BUILDER
        if call.verb == "await":
            return Statement(on, verb="await")
        arguments = encoded(call.passed, self.names)
        return Statement(
            call.method, arguments, outputs, "" if on == BUILDER else on, call.verb, call.waits, by_name
        )


def given_context() -> Call:
    return Call(pinned_model().roles.create_context, name=CONTEXT, kind=pinned_model().roles.context)


def combined(first: Any, second: Any, name: str = "") -> Call:
    """The plainest operator of two operands."""
    return Call(pinned_model().roles.combining, (first, second), name=name)


def followed_by_use(program: Program, operand: str) -> Program:
    """A case sees an operand only through what is made of it."""
    use = Statement(pinned_model().roles.combining, [{"operand": operand}] * 2, [AFTERWARDS])
    return replace(program, statements=[*program.statements, use])


def output_names(count: int) -> list[str]:
    return ["y"] if count == 1 else [f"y{position}" for position in range(count)]


def _closing(state: BuilderState) -> Call:
    roles = pinned_model().roles
    if state == "lost":
        return Call(roles.destroy, on=given_context(), kind=NOTHING)
    source = Tensor(roles.data_types[0], (1,), name="built")
    outputs = Options.of({"output": combined(source, source, "builtOutput")})
    return Call(roles.build, (outputs,), kind=roles.graph)


def _children(value: Any) -> Iterable[tuple[int | str, Any]]:
    kind = type(value)
    if kind is Tensor:
        return ("data_type", value.data_type), ("shape", value.shape)
    return value.entries if kind is Options else enumerate(value.arguments) if kind is Call else ()


def _collect(children: Iterable[tuple[int | str, Any]], parent: Path, parts: list[tuple[Path, Any]]) -> None:
    for key, value in children:
        path, kind = (*parent, key), type(value)
        if kind is Tensor:
            parts += _parts_of_tensor(path, value)
            continue
        parts.append((path, value))
        if kind is tuple:
            _collect(enumerate(value[:SMALL_LENGTH]), path, parts)
        elif kind is Options or kind is Call:
            _collect(_children(value), path, parts)


@lru_cache(maxsize=1024)
def _parts_of_tensor(path: Path, tensor: Tensor) -> list[tuple[Path, Any]]:
    parts: list[tuple[Path, Any]] = [(path, tensor)]
    _collect(_children(tensor), path, parts)
    return parts


def _measures(values: Iterable[Any]) -> tuple[int, int, int]:
    """The number of options, the number of items in lists, and the weight of all else."""
    options = items = weight = 0
    for value in values:
        kind = type(value)
        if kind is int and value >= 0:
            weight += value
        elif kind in (Tensor, tuple, Options, Call):
            if kind is tuple:
                items, inner = items + len(value), _measures(value[:SMALL_LENGTH])
            elif kind is Options:
                options, inner = options + len(value.entries), _measures(value.by_key.values())
            else:
                inner = _measures_of_tensor(value) if kind is Tensor else _measures(value.arguments)
            options, items, weight = options + inner[0], items + inner[1], weight + inner[2]
        elif isinstance(value, int | float):
            weight += int(abs(value)) + (0 if kind is bool else 3)
        elif kind is Tagged:
            weight += 9
    return options, items, weight


@lru_cache(maxsize=1024)
def _measures_of_tensor(tensor: Tensor) -> tuple[int, int, int]:
    _, items, weight = _measures([tensor.shape])
    return (
        0,
        items,
        weight + (*PLAINEST_TYPES, tensor.data_type).index(tensor.data_type) + 9 * tensor.is_dynamic,
    )


def _collect_objects(values: Iterable[Any], found: dict[Any, None]) -> None:
    for value in values:
        kind = type(value)
        if kind is int:
            continue
        if kind is Tensor:
            found[value] = None
        elif kind is Call:
            found |= dict.fromkeys((*value.objects, value))
        elif kind is tuple or kind is Options:
            _collect_objects(value if kind is tuple else value.by_key.values(), found)


def _is_small(values: Iterable[Any]) -> bool:
    for value in values:
        kind = type(value)
        if (
            ((kind is Tensor or kind is Call) and not value.is_small)
            or ((kind is int or kind is float) and abs(value) > SMALL_NUMBER)
            or (kind is tuple and (len(value) > SMALL_LENGTH or not _is_small(value)))
            or (kind is Options and not _is_small(value.by_key.values()))
        ):
            return False
    return True


def _with_value(parent: Any, path: Path, value: Any) -> Any:
    if not path:
        return value
    if type(parent) is Call:
        return parent.with_value(path, value)
    key, rest = path[0], path[1:]
    if isinstance(key, int):
        item = _with_value(parent[key], rest, value) if rest else value
        return parent[:key] + (() if item is None else (item,)) + parent[key + 1 :]
    if type(parent) is not Tensor:
        return Options.of(parent.by_key | {key: _with_value(parent.by_key.get(key), rest, value)})
    data_type, shape = (
        (value, parent.shape)
        if key == "data_type"
        else (parent.data_type, _with_value(parent.shape, rest, value))
    )
    return Tensor(data_type, shape, parent.foreign, parent.name, parent.constant)


def _with_objects(value: Any, new: Callable[[Any], Any]) -> Any:
    if type(value) is tuple:
        return tuple(_with_objects(item, new) for item in value)
    if type(value) is Options:
        return Options(tuple((key, _with_objects(item, new)) for key, item in value.entries))
    return new(value) if type(value) in (Tensor, Call) else value
