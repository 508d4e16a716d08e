"""The settings of an operator's options and numbers, and the values that stand for each."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations, product
from typing import Any

from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Member
from webnn_spec.engine.values import Tagged
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.domain import Change
from webnn_spec.search.signature import Signature, choices, item_type, takes_any_number
from webnn_spec.search.trials import Trial

# The values of a member that have one setting are alike. A goal is one setting, or two together.
Setting = tuple[Path, Hashable]
Goal = tuple[Setting, ...]

ABSENT, GIVEN, ODD = "absent", "given", "tiny or not a number"
_LEAST_TELLING = 2**-4
_WHOLE = (-2, -1, 0, 1, 2, 3)
_REAL = (-1.5, -0.125, 0, 0.375, 1, 2.5)
_REAL_LISTS = ((0.5, 2.5), (1.5, 0.75), (0.75, 0.5), (2, 1.5))


class Settings:
    def __init__(self, signature: Signature) -> None:
        self.members = {
            path: member
            for path, member in signature.members.items()
            if not member.required or (values_to_try(member) and choices(member.type) != signature.data_types)
        }

    def goals(self, call: Call) -> set[Goal]:
        return set(self._goals([self._setting(path, call.at(path)) for path in self.members]))

    def crossed(self, call: Call, longest: int) -> set[Hashable]:
        """Each given option with each rank and each length of a list, which count up to `longest`."""
        given = [
            (p, v if choices(m.type) else GIVEN)
            for p, m in self.members.items()
            if (v := call.at(p)) is not None
        ]
        lengths = {(path, min(len(items), longest)) for path, items in call.values_of(tuple).items()}
        return set(
            product([(path, value) for path, value in given if not self.members[path].required], lengths)
        )

    def combinations(self, trials: Iterable[Trial]) -> Iterator[list[Change]]:
        """For each goal, the changes that give a call its settings. Lists and operands come from `trials`."""
        examples: dict[Setting, Any] = {}
        for path, member in self.members.items():
            given = (value for trial in trials if (value := trial.call.at(path)) != ())
            for value in (*values_to_try(member), *given):
                examples.setdefault(self._setting(path, value), value)
        for goal in self._goals(list(examples)):
            yield [Change(setting[0], examples[setting], is_ordinary=True) for setting in goal]

    def rivals(self, call: Call, path: Path) -> list[Call]:
        """The call with each value that an implementation could mistake a member's for."""
        member, given = self.members[path], call.at(path)
        value = member.default if given is None else given
        others = [other for other in choices(member.type) if other != value]
        others += [None] * (not others and value != member.default and not member.required)
        if type(value) in (int, float) and not takes_any_number(member):
            others += (
                [value + 1, value - 1] if isinstance(member.type, types.Integer) else [value * 1.1 or 0.01]
            )
        return [call.with_value(path, other) for other in others]

    def _setting(self, path: Path, value: Any) -> Setting:
        """A word is its own setting, and numbers are sorted by `_magnitude`."""
        if value is None or choices(self.members[path].type):
            return path, ABSENT if value is None else value
        if type(value) is tuple and value and _is_real(self.members[path], value):
            return path, (_magnitude(value[0]), _magnitude(value[-1]))
        return path, _magnitude(value) if type(value) in (int, float, Tagged) else GIVEN

    def _goals(self, settings: list[Setting]) -> list[Goal]:
        paired = [(path, one) for path, one in settings if _is_paired(self.members[path], one)]
        return [*((a, b) for a, b in combinations(paired, 2) if a[0] != b[0]), *((one,) for one in settings)]


def values_to_try(member: Member) -> tuple[Any, ...]:
    """For a choice or a number. Other members take their values from calls that have them."""
    if isinstance(member.type, types.Sequence):
        return _REAL_LISTS * _is_real(member, ())
    return choices(member.type) or (
        _REAL if _is_real(member, 0) else _WHOLE * isinstance(member.type, types.Integer)
    )


def _is_paired(member: Member, setting: Hashable) -> bool:
    """Whether it is wanted with each setting of the other options. A factor of 0 would hide those."""
    is_plain_real = setting in ("0", "1", "below 0", ODD) and _is_real(member, 0)
    return not (member.required or is_plain_real or setting == member.default)


def _is_real(member: Member, value: Any) -> bool:
    return takes_any_number(member) or isinstance(item_type(member.type, value), types.Floating)


def _magnitude(number: Any) -> str:
    if type(number) not in (int, float) or 0 < abs(number) < _LEAST_TELLING:
        return ODD
    if number in (0, 1):
        return str(int(number))
    return "below -1" if number < -1 else "below 0" if number < 0 else "below 1" if number < 1 else "above 1"
