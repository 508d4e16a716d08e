"""The dimensions that only some specs allow: empty ones, and dynamic ones that have a name or a bound."""

from collections.abc import Callable, Iterator
from typing import Any

from webnn_runtime.webidl import types
from webnn_spec.engine.values import Options, Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.trials import Caller
from webnn_spec.search.values import ordinary

# Is given the size that it stands in for, and a name.
Dimension = Callable[[int, str], Any]

_NAMES = ("n", "m")


def empty(_size: int, _name: str) -> int:
    return 0


def dynamic_kinds(caller: Caller) -> Iterator[Dimension]:
    """Each form that the IDL has for an item of a shape, besides a number."""
    for form in caller.api.dimension.alternatives():
        if isinstance(form, types.String):
            yield lambda _size, name: name
        elif isinstance(form, types.Dictionary):
            yield _dictionary(form)


def probe(caller: Caller, kind: Dimension) -> Tensor:
    """If input() does not take this, the spec has no such dimension."""
    return Tensor(caller.api.data_types[0], (kind(2, _NAMES[0]),))


def variants(call: Call, kind: Dimension) -> Iterator[tuple[Call, Path]]:
    """The call with such a dimension in place of all sizes that are alike, and in place of each by itself."""
    alike: dict[int, list[Path]] = {}
    for path, value in call.parts:
        if type(value) is int and (kind is empty or call.is_size(path)):
            alike.setdefault(value, []).append(path)
    for size, paths in alike.items():
        sizes = [path for path in paths if call.is_size(path)]
        on_one_axis = ([p for p in sizes if p[-1] == axis] for axis in dict.fromkeys(p[-1] for p in sizes))
        for group in dict.fromkeys(map(tuple, [paths, sizes, *on_one_axis, *([path] for path in sizes)])):
            # The last may also have another name, and with it another bound.
            lasts = [(size, _NAMES[0]), (size, _NAMES[1]), (size + 1, _NAMES[1])]
            for last in lasts if len(group) > 1 else lasts[:1]:
                new = {path: kind(*last if path == group[-1] else lasts[0]) for path in group}
                if sizes:
                    yield call.with_values(new), group[0]


def _dictionary(form: types.Dictionary) -> Dimension:
    """Its strings are the name and its integers the bound, but for a lower bound, which has a default."""

    def made(size: int, name: str) -> Options:
        entries = {m.name: v for m in form.kind.__members__ if m.required for v in ordinary(m.type)[:1]}
        for member in form.kind.__members__:
            if isinstance(member.type, types.String | types.Integer) and member.default is None:
                entries[member.name] = name if isinstance(member.type, types.String) else size
        return Options.of(entries)

    return made
