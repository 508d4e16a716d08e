"""Keeps the suite clear of the limits that each implementation sets for itself."""

from webnn_generator.core.nodes import Effect, Intrinsic
from webnn_generator.syntax.walk import find
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor
from webnn_spec.search.trials import Trial

# One more than any table requires, so that a cell "to N" is told from a cell "to 5".
MOST_RANK = 6
MOST_BYTES = 2**24


def is_modest(tensor: Tensor) -> bool:
    return len(tensor.shape) <= MOST_RANK and tensor.byte_length <= MOST_BYTES


class Bounds:
    def __init__(self, reference: Reference) -> None:
        self._refusals_by_host = {
            (position, True)
            for position, site in enumerate(reference.sites)
            if site.kind == "branch" and any(one.effect is Effect.HOST for one in find(site.core, Intrinsic))
        }

    def can_assert(self, trial: Trial) -> bool:
        """Whether the text alone decides how the call ends, and a case can say so."""
        return (
            trial.is_made
            and trial.call.is_builder_only
            and (trial.is_accepted or trial.is_rejected)
            and all(map(is_modest, (*trial.call.tensors(), *trial.outputs)))
            and (trial.is_accepted or trial.covered.isdisjoint(self._refusals_by_host))
        )
