"""Finds what the IDL and the table offer, the kernel can compute, and the steps always reject."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from webnn_spec.check.dynamic.meaning import Oracle
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.corpus import Exploration
from webnn_spec.search.explorer import Search
from webnn_spec.search.trials import Trial

_MOST_CANDIDATES = 400


class Offer(NamedTuple):
    """Something that some call should be able to do. `row` and `column` are set if the table says so."""

    description: str
    path: Path | None = None
    row: str = ""
    column: str = ""


PLAIN = Offer("without options")


def offers_in(call: Call, label: str) -> Iterator[Offer]:
    options = [path for path in call.options() if path[-1] != label]
    if not options:
        yield PLAIN
    elif len(options) == 1:
        yield Offer(f"that gives only {options[0][-1]}", options[0])
    for path, value in call.parts:
        if type(value) is Tensor:
            yield from _table_offers(path, value.name, value.data_type, len(value.shape))
        elif type(value) in (bool, str) and path in options:
            yield Offer(f"with {path[-1]} = {_spelled(value)}", path)


def refused_offers(search: Search, found: Exploration, oracle: Oracle) -> dict[Offer, Trial]:
    """Each with the call that gets furthest. A call that is stuck takes its offers out of the question."""
    label = search.domain.label
    met = {one for trial in found.trials if not trial.is_rejected for one in offers_in(trial.call, label)}
    has_table = search.caller.reference.spec.resolved.table_for(search.domain.method) is not None
    candidates: dict[Offer, list[Trial]] = {}
    for trial in found.trials:
        if (
            trial.is_rejected
            and trial.record.steps
            and trial.call.is_small
            and not (trial.call.is_odd or trial.call.is_dynamic)
        ):
            for offer in offers_in(trial.call, label):
                if (
                    offer not in met
                    and (has_table or not offer.row)
                    and (offer == PLAIN or found.accepted)
                    and search.domain.is_within_table(trial.call.tensors())
                ):
                    candidates.setdefault(offer, []).append(trial)
    refused = {}
    for offer, trials in candidates.items():
        trials.sort(key=lambda trial: (-len(trial.record.steps), trial.call.size))
        valid = next((t for t in trials[:_MOST_CANDIDATES] if is_valid(t.call, search, oracle)), None)
        repaired = valid and search.repair(valid.call, offer.path)
        if valid and not (repaired and offer in offers_in(repaired.call, label)):
            refused[offer] = valid
    return refused


def is_valid(call: Call, search: Search, oracle: Oracle) -> bool:
    """Whether the kernel computes a call, and the table allows its operands and results."""
    outputs, data_types = oracle.meaning(call).outputs, search.domain.data_types
    tensors = [*call.tensors(), *search.domain.named(outputs)]
    if not (outputs and search.domain.is_within_table(tensors)):
        return False

    def is_heeded(path: Path, asked: str) -> bool:
        """A kernel that takes no notice of the data type that it is asked for cannot vouch for it."""
        others = (oracle.meaning(call.with_value(path, name)).outputs for name in data_types)
        pairs = (pair for other in others for pair in zip(outputs, other, strict=False))
        return any(own.data_type == asked != other.data_type for own, other in pairs)

    return all(is_heeded(path, v) for path, v in call.parts if v in data_types and path[-1] != "data_type")


@lru_cache(maxsize=1024)
def _table_offers(path: Path, name: str, data_type: str, rank: int) -> tuple[Offer, Offer]:
    is_item = isinstance(path[-1], int) and len(path) > 1
    row = name.rstrip("0123456789") if is_item else name
    return (
        Offer(f"in which {row} is {data_type}", (*path, "data_type"), row, "allowed data types"),
        Offer(f"in which {row} has rank {rank}", (*path, "shape"), row, "allowed ranks"),
    )


def _spelled(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else f'"{value}"'
