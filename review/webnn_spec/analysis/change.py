"""A change from one text to another, as every command sees it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from webnn_generator.errata.edits import Displaced
from webnn_generator.errata.erratum import Erratum
from webnn_generator.specs import Spec, pinned_model
from webnn_spec.analysis.edits import Edit, edits_between
from webnn_spec.analysis.errata import Settled, settled


@dataclass(frozen=True)
class ErrataUse:
    """What a change does to the errata, by id.

    The head needs the `returned` ones, and the base does not. The `left_out` ones fit only one side, although
    the other may have their defect, so both sides go without them.
    """

    applied: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    partly_fixed: tuple[str, ...] = ()
    returned: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    displaced: tuple[Displaced, ...] = ()


class Change:
    """`base` and `head` are each text as it runs by itself, less the errata that are `left_out`."""

    def __init__(self, base: Spec, head: Spec) -> None:
        own = settled(base), settled(head)
        self.errata = _errata_use(*own)
        self.base, self.head = (_without(self.errata.left_out, side) for side in own)

    @property
    def edits(self) -> list[Edit]:
        return edits_between(self.base, self.head)


@lru_cache(maxsize=2)
def change_of(base: Spec | None, head: Spec) -> Change:
    """None is the pin. Commands that work on the same two specs share their `Change`."""
    listed = settled(head).listed
    return Change(base or _pin(listed.printed_pin, listed.errata), head)


@lru_cache(maxsize=2)
def _pin(printed: Callable[[], Spec] | None, errata: tuple[Erratum, ...]) -> Spec:
    return (printed() if printed else Spec(pinned_model())).with_errata(errata)


def _without(names: tuple[str, ...], spec: Settled) -> Settled:
    kept = tuple(e for e in spec.errata if e.id not in names or e.id in spec.corrected.stale)
    return spec if kept == spec.errata else replace(spec, errata=kept)


def _errata_use(base: Settled, head: Settled) -> ErrataUse:
    pairs = {name: (base.fates[name], new) for name, new in head.fates.items() if name in base.fates}

    def going(*ways: tuple[str, str]) -> tuple[str, ...]:
        return tuple(name for name, (old, new) in pairs.items() if (old.state, new.state) in ways)

    def left_to_correct(name: str, spec: Settled) -> tuple[int, int]:
        return len(spec.matches_of(name)), -len(spec.fates[name].passed)

    def displaced() -> Iterator[Displaced]:
        for name in going(("applied", "applied"), ("applied", "lost")):
            changes = ([match.change for match in side.matches_of(name)] for side in (base, head))
            if (edit := head.fates[name].edit) and next(changes) != next(changes):
                yield edit

    both = going(("applied", "applied"))
    return ErrataUse(
        applied=going(("applied", "applied"), ("applied", "absent"), ("absent", "applied")),
        fixed=going(("applied", "unneeded")),
        partly_fixed=tuple(n for n in both if left_to_correct(n, head) < left_to_correct(n, base)),
        returned=going(("unneeded", "applied"))
        + tuple(n for n in both if left_to_correct(n, head) > left_to_correct(n, base)),
        left_out=going(("applied", "lost"), ("lost", "applied")),
        displaced=tuple(displaced()),
    )
