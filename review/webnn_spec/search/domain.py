"""The values that a method's IDL and table suggest for its arguments."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import Any, NamedTuple

from webnn_runtime.data_types import DATA_TYPES
from webnn_runtime.limits import MAX_RANK
from webnn_runtime.numbers import INTEGER_RANGES
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Member, Type
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import SMALL_LENGTH, Options, Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.signature import Signature, is_operand
from webnn_spec.search.values import EDGE_SHAPES, NAN, edges, is_number, ordinary

EXTREME, UP, DOWN = "extreme", "up", "down"
_DEEPEST = 4
_PLAIN_SIZES = (2, 3, 4, 5)
_ORDINARY_RANK = 5

# The data type and the rank of a call's first operand, which a new operand or list takes after.
Like = tuple[str, int]


class Change(NamedTuple):
    """An ordinary change can be part of a valid call, so it is worth repairing the rest around it.

    A change with a `kind` stands for a mistake that a caller can make there, such as a list that is "longer".
    """

    path: Path
    value: Any
    is_ordinary: bool = False
    kind: str = ""

    def made(self, call: Call) -> tuple[Call, Path]:
        return call.with_value(self.path, self.value), self.path


class Domain(Signature):
    def __init__(self, reference: Reference, method: str, arguments: Sequence[Member] | None = None) -> None:
        super().__init__(reference, method, arguments)
        self._known: dict[tuple[Path, type, Any, Like], list[Change]] = {}

    def plain(self, rank: int, number: int) -> Call:
        """A first guess without options: tensors and lists are near `rank`, and integers are `number`."""
        values = (self._plain(member.type, member.name, rank, number, 0) for member in self.arguments)
        return Call(self.method, tuple(values))

    def changes(self, call: Call) -> list[Change]:
        """Each single change of a call that the types suggest."""
        first = next(iter(call.tensors()), Tensor("", (1,)))
        like, found = (first.data_type, min(len(first.shape), SMALL_LENGTH)), []
        for position, (member, value) in enumerate(zip(self.arguments, call.arguments, strict=False)):
            found += self._changes(member.type, member.name, (position,), value, like)
        return found

    def ordinary_changes(self, call: Call) -> list[list[Change]]:
        """One list for each place that can bear on the outcome."""
        by_path: dict[Path, list[Change]] = {}
        for change in self.changes(call):
            if change.is_ordinary and change.path[-1] != self.label:
                by_path.setdefault(change.path, []).append(change)
        return list(by_path.values())

    def _plain(self, type_: Type, name: str, rank: int, number: int, depth: int) -> Any:
        match type_ := type_.alternatives()[-1 if is_number(type_) else 0]:
            case types.Interface() if is_operand(type_):
                limits = self.limits(name)
                low, high = limits.allowed_ranks.low, limits.allowed_ranks.high
                rank = min(max(low, rank if high is None else min(rank, high)), MAX_RANK)
                data_type = min(
                    limits.allowed_data_types or self.data_types, key=lambda n: n not in DATA_TYPES
                )
                return Tensor(data_type, tuple(islice(cycle(_PLAIN_SIZES), rank)), name=name)
            case types.Sequence(item) if is_operand(item):
                return tuple(self._plain(item, f"{name}{n}", rank, number, depth) for n in range(2))
            case types.Sequence(item):
                return (self._plain(item, name, rank, number, depth + 1),) * rank
            case types.Dictionary(kind) if depth < _DEEPEST:
                required = (member for member in kind.__members__ if member.required)
                return Options.of(
                    {m.name: self._plain(m.type, m.name, rank, number, depth + 1) for m in required}
                )
            case types.Integer():
                return number
        return next(iter(ordinary(type_)), Options())

    def _changes(self, type_: Type, name: str, path: Path, value: Any, like: Like) -> list[Change]:
        """One call differs from the next in few places, so those of each value are kept."""
        key = path, type(value), value, like
        if (known := self._known.get(key)) is None:
            known = self._known[key] = list(self._new_changes(type_, name, path, value, like))
        return known

    def _new_changes(self, type_: Type, name: str, path: Path, value: Any, like: Like) -> Iterator[Change]:
        for alternative in type_.alternatives():
            if not _is_of(alternative, value):
                yield from (Change(path, new, True) for new in self._fresh(alternative, name, like))
                yield from _edge_changes(alternative, path, None) if _is_any_number(alternative) else ()
                continue
            match alternative:
                case types.Interface():
                    yield from self._tensor_changes(path, value)
                case types.Sequence(item):
                    yield from _list_changes(path, value, self._plain(item, name, 1, 1, 0))
                    for index, child in enumerate(value[:SMALL_LENGTH]):
                        changes = self._changes(item, name, (*path, index), child, like)
                        is_varied = index == 0 or not isinstance(item, types.Integer)
                        yield from (c for c in changes if c.is_ordinary or is_varied or c.kind in (UP, DOWN))
                case types.Dictionary(kind):
                    for member in kind.__members__ if len(path) < _DEEPEST else ():
                        yield from self._member_changes(member, (*path, member.name), value, like)
                case _:
                    yield from (Change(path, new, True) for new in ordinary(alternative))
                    yield from _edge_changes(alternative, path, value)
        if len(path) <= 2 and isinstance(type_, types.Interface | types.Sequence | types.Dictionary):
            yield Change(path, 1, kind="no object" * (path == (0,)))

    def _member_changes(self, member: Member, path: Path, given: Options, like: Like) -> Iterator[Change]:
        value = given.by_key.get(member.name)
        if value is not None:
            yield Change(path, None, not member.required, "missing" * member.required)
        yield from self._changes(member.type, member.name, path, value, like)

    def _fresh(self, type_: Type, name: str, like: Like) -> Iterator[Any]:
        """Values for a place that has none of this type yet."""
        data_type, rank = like
        match type_:
            case types.Interface() if is_operand(type_):
                tensor = self._plain(type_, name, 1, 1, 0)
                is_allowed = data_type in self.limits(name).allowed_data_types
                yield replace(tensor, data_type=data_type) if is_allowed else tensor
            case types.Sequence(types.Integer()):
                indices = tuple(range(rank))
                lists = (1, 1), (2, 3), (1, 2, 0, 3), indices, indices[::-1], indices[1:] + indices[:1]
                yield from dict.fromkeys((*lists, indices[-2:], indices[-1:], (0,), ()))
            case types.Sequence(item) if ordinary(item):
                yield from (tuple(islice(cycle(ordinary(item)), length)) for length in (2, 3))
            case types.Sequence() | types.Dictionary():
                yield self._plain(type_, name, rank, 1, 1)
            case _:
                yield from ordinary(type_)

    def _tensor_changes(self, path: Path, tensor: Tensor) -> Iterator[Change]:
        limits, shape = self.limits(tensor.name), tensor.shape
        yield Change(path, replace(tensor, foreign=not tensor.foreign), kind="foreign")
        for data_type in self.data_types:
            yield Change((*path, "data_type"), data_type, data_type in limits.allowed_data_types, "type")
        ranks = limits.allowed_ranks
        beyond = () if ranks.high is None else (ranks.high, ranks.high + 1)
        for rank in dict.fromkeys((*range(_ORDINARY_RANK + 1), *beyond, ranks.low, MAX_RANK)):
            if rank <= MAX_RANK:
                is_ordinary = rank in ranks and rank <= SMALL_LENGTH
                yield Change((*path, "shape"), with_rank(shape, rank), is_ordinary)
        for axis, size in enumerate(shape[:SMALL_LENGTH]):
            for new, kind in {1: "", size * 2: "", size + 1: UP, max(size - 1, 1): DOWN}.items():
                yield Change((*path, "shape", axis), new, True, kind)
        yield Change((*path, "shape"), shape[1:], len(shape) - 1 in ranks, "shorter")
        yield Change((*path, "shape"), shape[:-1], kind="shorter")
        yield from (Change((*path, "shape"), longer, kind="longer") for longer in ((1, *shape), (*shape, 1)))
        yield Change((*path, "shape"), shape[::-1], True)


def with_rank(shape: tuple[int, ...], rank: int) -> tuple[int, ...]:
    extra = (2, 3) if rank <= _ORDINARY_RANK else ()
    return (*shape, *extra, *(1,) * rank)[:rank]


def resized(items: tuple[Any, ...], length: int, filler: Any = 1) -> tuple[Any, ...]:
    """A long list repeats one operand, which keeps its case short."""
    filler = items[-1] if items else filler
    added = [filler] * (length - len(items))
    if isinstance(filler, Tensor) and length <= SMALL_LENGTH:
        stem = filler.name.rstrip("0123456789")
        added = [replace(filler, name=f"{stem}{index}") for index in range(len(items), length)]
    return (*items, *added)[:length]


def _list_changes(path: Path, items: tuple[Any, ...], filler: Any) -> Iterator[Change]:
    yield Change(path, resized(items, len(items) + 1, filler), len(items) < SMALL_LENGTH, "longer")
    yield from (Change(path, shorter, True, "shorter") for shorter in (items[:-1], ()))
    yield Change(path, items[1:], kind="shorter")
    yield Change(path, items[1:] + items[:1], True)
    yield Change(path, resized(items, SMALL_LENGTH + 1, filler))
    if type(filler) is int:
        yield Change(path, (1, *items), True, "longer")
        yield from (Change(path, (*items, last), kind="longer") for last in (0, len(items)))
        yield Change(path, (*items[:-1], *items[:1]), kind="repeated")
        yield from (Change(path, (*items, *(1,) * length)[:length]) for length in (MAX_RANK, MAX_RANK + 1))
        yield from (Change(path, shape) for shape in EDGE_SHAPES)


def _edge_changes(type_: Type, path: Path, value: Any) -> Iterator[Change]:
    """The values next to one, and those at and beyond the limits of its type."""
    if type(value) is int:
        yield from (Change(path, value + step, value > 0, kind) for step, kind in ((-1, DOWN), (1, UP)))
    match type_:
        case types.Integer(name) if type(value) is int:
            # Web IDL refuses these, where clamping or wrapping them would give a valid call.
            low, high = INTEGER_RANGES[name]
            yield Change(path, max(low - 1, -(2**53) + 1), kind="below")
            yield Change(path, value + min(high - low + 1, 2**52), kind="wraps")
        case types.Floating():
            kinds = {0: "zero", -0.5: "negative", 2.0**-10: "tiny", NAN: "not a number"}
            yield from (Change(path, new, kind=kind) for new, kind in kinds.items())
        case types.Enum():
            yield Change(path, "unknown", kind="unknown")
    yield from (Change(path, new, kind=EXTREME * _is_any_number(type_)) for new in edges(type_))


def _is_any_number(type_: Type) -> bool:
    return isinstance(type_, types.Floating | types.BigInteger)


def _is_of(type_: Type, value: Any) -> bool:
    match type_:
        case types.Interface():
            return type(value) is Tensor
        case types.Sequence():
            return type(value) is tuple
        case types.Dictionary():
            return type(value) is Options
    return value is not None and type(value) not in (Tensor, tuple, Options)
