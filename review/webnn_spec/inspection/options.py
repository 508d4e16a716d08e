"""Finds the options that Web IDL drops in silence."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from webnn_runtime.api import Api
from webnn_runtime.objects import Interface
from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload

_CLOSE = 0.7


def _unknown_options(method: str, overload: Overload, given: Sequence[Any]) -> Iterator[str]:
    for argument, value in zip(overload.arguments, given, strict=False):
        if isinstance(argument.type, types.Dictionary) and isinstance(value, Interface):
            members = argument.type.kind.__members__
            # An operand has the members of a descriptor, so it can stand for one.
            if not any(value.__api__.get(value, member.name) is not None for member in members):
                places = [member.name for member in members if isinstance(member.type, types.Interface)]
                hint = f"; did you mean {{{' or '.join(places)}: ...}}?" if places else ""
                kind = "an operand" if type(value).__name__ == value.__roles__.operand else "an object"
                yield f"{method}() has {kind} where its {argument.name} belong, and ignores it{hint}"
        if isinstance(argument.type, types.Dictionary) and isinstance(value, Mapping):
            known = [member.name for member in argument.type.kind.__members__]
            for key in (str(key) for key in value if key not in known):
                likeness, closest = max(((_likeness(key, name), name) for name in known), default=(0, ""))
                hint = f"; did you mean {closest}?" if likeness >= _CLOSE else ""
                yield f"{method}() has no option {key!r}, and ignores it{hint}"
    if (count := len(overload.arguments)) < len([value for value in given if value is not None]):
        yield f"{method}() takes at most {count} arguments, and ignores the rest"


def _likeness(first: str, second: str) -> float:
    """A renamed option often keeps only one word of its name."""
    words = [{word.lower() for word in re.findall(r"[A-Z]?[a-z]{4,}", name)} for name in (first, second)]
    return SequenceMatcher(None, first.lower(), second.lower()).ratio() + _CLOSE * bool(words[0] & words[1])


def warn_of_unknown_options(api: Api, warn: Callable[[str], None]) -> None:
    """From now on, once for each."""
    seen: set[str] = set()

    def observe(
        _target: object, method: str, overload: Overload, given: Sequence[Any], _values: object
    ) -> None:
        for message in (
            message for message in _unknown_options(method, overload, given) if message not in seen
        ):
            seen.add(message)
            warn(message)

    api.observer = observe
