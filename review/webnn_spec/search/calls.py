"""One call of a builder method as an immutable value, which belongs to no one spec."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from webnn_generator.specs import pinned_model
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import CONTEXT, Program, Statement
from webnn_spec.engine.values import SMALL_LENGTH, SMALL_NUMBER, Options, Tagged, Tensor, encoded, frozen

Path = tuple[int | str, ...]
BuilderState = Literal["open", "built", "lost"]

# The kernels' names for the types that read best in a witness. A spec need not have them.
PLAINEST_TYPES = ("float32", "int32", "uint8")
AFTERWARDS = "afterwards"
_BUILT = "built"


@dataclass(frozen=True)
class Call:
    """A path leads into `arguments` by position and key, and into a tensor by the name of a field."""

    method: str
    arguments: tuple[Any, ...]
    builder: BuilderState = "open"

    def at(self, path: Path) -> Any:
        """None where there is no value."""
        value: Any = self.arguments
        for key in path:
            value = dict(_children(value)).get(key)
        return value

    def with_value(self, path: Path, value: Any) -> "Call":
        """None leaves an item or a member out."""
        return Call(self.method, _with_value(self.arguments, path, value), self.builder)

    @cached_property
    def parts(self) -> tuple[tuple[Path, Any], ...]:
        """Every value with its path, parents first. Of a long list, only the first items."""
        parts: list[tuple[Path, Any]] = []
        _collect(enumerate(self.arguments), (), parts)
        return tuple(parts)

    def is_size(self, path: Path) -> bool:
        """Whether a path leads to an item of an operand's shape."""
        return len(path) > 2 and type(self.at(path[:-2])) is Tensor

    def tensors(self) -> list[Tensor]:
        return list(self._tensors)

    @cached_property
    def _tensors(self) -> dict[Tensor, None]:
        return dict.fromkeys(_tensors(self.arguments))

    def options(self) -> list[Path]:
        """The paths of the dictionary members that are given."""
        return [
            (*path, key)
            for path, value in self.parts
            if type(value) is Options and not self.is_size(path)
            for key, _ in value.entries
        ]

    @cached_property
    def size(self) -> tuple[int, ...]:
        """Orders calls from the simplest."""
        values = [value for _, value in self.parts]
        oddities = (self.builder != "open") + sum(tensor.foreign for tensor in self.tensors())
        length = sum(len(value) for value in values if type(value) is tuple)
        return (
            not self.is_builder_only,
            not self.is_small,
            oddities,
            len(self.options()),
            length,
            sum(map(_weight, values)),
        )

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

    def program(self, outputs: int | Sequence[str] = 1) -> Program:
        """`outputs` is their number, or their names."""
        results = output_names(outputs) if isinstance(outputs, int) else list(outputs)
        names = self.operand_names(results)
        inputs = {
            name: t.descriptor() | ({"foreign": True} if t.foreign else {}) for t, name in names.items()
        }
        given = self.arguments[:-1] if self.arguments[-1:] == (Options(),) else self.arguments
        by_name = results != output_names(len(results))
        statements = [Statement(self.method, encoded(given, names), results, by_name=by_name)]
        if self.builder != "open":
            roles, source = pinned_model().roles, {"operand": _BUILT}
            closing = [Statement(roles.destroy, on=CONTEXT)]
            if self.builder == "built":
                inputs[_BUILT] = Tensor(roles.data_types[0], (1,)).descriptor()
                closing = [
                    Statement(roles.combining, [source, source], ["builtOutput"]),
                    Statement(roles.build, [{"output": {"operand": "builtOutput"}}]),
                ]
            statements[:0] = closing
        return Program(statements, inputs)

    def case(self, outputs: int | Sequence[str] = 1) -> Case:
        return self.program(outputs).case(self.method)

    def operand_names(self, taken: Sequence[str] = ()) -> dict[Tensor, str]:
        names: dict[Tensor, str] = {}
        for tensor in self.tensors():
            name = tensor.name or "x"
            while name in names.values() or name in ("y", _BUILT, CONTEXT, *taken):
                name += "_"
            names[tensor] = name
        return names

    @staticmethod
    def from_case(case: Case) -> "Call":
        """The last call of a case, which must take only the case's inputs."""
        program, roles = Program.of(case), pinned_model().roles
        tensors = {
            name: Tensor(tensor["dataType"], frozen(tensor["shape"], {}), tensor.get("foreign", False), name)
            for name, tensor in program.inputs.items()
        }
        *earlier, last = program.statements
        states: Mapping[str, BuilderState] = {roles.build: "built", roles.destroy: "lost"}
        state: BuilderState = "open"
        for statement in earlier:
            state = states.get(statement.subject, state)
        return Call(last.subject, frozen(last.arguments, tensors), state)


def followed_by_use(program: Program, operand: str) -> Program:
    """A case sees an operand only through what is made of it."""
    use = Statement(pinned_model().roles.combining, [{"operand": operand}] * 2, [AFTERWARDS])
    return replace(program, statements=[*program.statements, use])


def output_names(count: int) -> list[str]:
    return ["y"] if count == 1 else [f"y{position}" for position in range(count)]


def _children(value: Any) -> tuple[tuple[int | str, Any], ...]:
    kind = type(value)
    if kind is tuple:
        return tuple(enumerate(value))
    if kind is Tensor:
        return ("data_type", value.data_type), ("shape", value.shape)
    return value.entries if kind is Options else ()


def _collect(children: Iterable[tuple[int | str, Any]], parent: Path, parts: list[tuple[Path, Any]]) -> None:
    for key, value in children:
        parts.append((path := (*parent, key), value))
        if type(value) is tuple:
            _collect(enumerate(value[:SMALL_LENGTH]), path, parts)
        elif type(value) in (Tensor, Options):
            _collect(_children(value), path, parts)


def _is_small(values: Iterable[Any]) -> bool:
    for value in values:
        kind = type(value)
        if (
            (kind is Tensor and not value.is_small)
            or ((kind is int or kind is float) and abs(value) > SMALL_NUMBER)
            or (kind is tuple and (len(value) > SMALL_LENGTH or not _is_small(value)))
            or (kind is Options and not _is_small(item for _, item in value.entries))
        ):
            return False
    return True


def _tensors(value: Any) -> Iterator[Tensor]:
    if type(value) is Tensor:
        yield value
    elif type(value) in (tuple, Options):
        for _, child in _children(value):
            yield from _tensors(child)


def _with_value(parent: Any, path: Path, value: Any) -> Any:
    if not path:
        return value
    key, rest = path[0], path[1:]
    if isinstance(key, int):
        item = _with_value(parent[key], rest, value)
        return parent[:key] + (() if item is None else (item,)) + parent[key + 1 :]
    if type(parent) is Tensor:
        return replace(parent, **{key: _with_value(getattr(parent, key), rest, value)})
    entries = dict(parent.entries)
    return Options.of(entries | {key: _with_value(entries.get(key), rest, value)})


def _weight(value: Any) -> int:
    match value:
        case Tensor(data_type):
            return (*PLAINEST_TYPES, data_type).index(data_type) + 9 * value.is_dynamic
        case int() if value >= 0:
            return value
        case int() | float():
            return int(abs(value)) + 3
    return 9 if type(value) is Tagged else 0
