"""How a program ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from webnn_generator.syntax.immutable import cached_property
from webnn_runtime.data_types import Array
from webnn_runtime.errors import Cause, DOMException, KernelError, Place, SpecError, Stuck, ValidationError
from webnn_spec.engine.case_values import encode_data
from webnn_spec.engine.cases import Expectation
from webnn_spec.engine.values import Tensor

# What this reference lacks. None of these says anything about the text.
SHORTCOMINGS = (NotImplementedError, KernelError, MemoryError)
INPUTS, COMPUTING = "inputs", "compute"


class Unsettled(Stuck):
    """A program waits for a promise that no step is left to settle."""


@lru_cache(maxsize=1024)
def _without_sections(stack: tuple[Place, ...]) -> tuple[Place, ...]:
    return tuple(Place(place.algorithm, place.step) for place in stack)


@dataclass(eq=False)
class Outcome:
    """Exactly one of `is_accepted`, `is_rejected`, `is_stuck` and `is_unsupported` holds.

    `outputs` are the operands that have `names`, and `values` their data where it was computed. `stage` is
    where it ended: `INPUTS`, the index of a statement, or `COMPUTING`. `returned` holds the JSON of the last
    statement's result, if that statement is no call of the builder.
    """

    error: Exception | None = None
    outputs: tuple[Tensor, ...] = ()
    names: Sequence[str] = ()
    values: dict[str, Array] = field(default_factory=dict)
    stage: str | int = INPUTS
    output_count: int = 0
    returned: tuple[Any, ...] = ()

    @property
    def is_accepted(self) -> bool:
        return self.error is None

    @property
    def is_rejected(self) -> bool:
        return isinstance(self.error, (ValidationError, DOMException))

    @property
    def is_stuck(self) -> bool:
        return isinstance(self.error, Stuck)

    @property
    def is_unsupported(self) -> bool:
        return isinstance(self.error, SHORTCOMINGS)

    @cached_property
    def stack(self) -> tuple[Place, ...]:
        """The steps under way when it threw or got stuck. The one that decides is last."""
        stack = self.error.stack if isinstance(self.error, SpecError) else ()
        return _without_sections(stack)

    @property
    def cause(self) -> Cause | None:
        return self.error.cause if isinstance(self.error, SpecError) else None

    @property
    def subject(self) -> tuple[str, ...]:
        """What the cause is about, as `Cause` describes it."""
        return self.error.subject if isinstance(self.error, SpecError) else ()

    @property
    def reason(self) -> str:
        """For people to read. Nothing may branch on it."""
        if isinstance(self.error, MemoryError):
            return "there is not enough memory to run it"
        return self.error.reason if isinstance(self.error, SpecError) else str(self.error or "")

    @property
    def descriptors(self) -> dict[str, dict[str, Any]]:
        return {name: output.descriptor() for name, output in zip(self.names, self.outputs, strict=True)}

    def as_json(self) -> Expectation:
        if isinstance(self.error, ValidationError | DOMException):
            return {"error": self.error.name}
        if self.error:
            return {"unsupported": self.reason} if self.is_unsupported else {"stuck": str(self.error)}
        if self.returned:
            return {"returns": self.returned[0]}
        data = {name: {"data": encode_data(array)} for name, array in self.values.items()}
        for name, output in self.descriptors.items():
            if name in data and output["shape"] != list(self.values[name].shape):
                data[name]["sizes"] = list(self.values[name].shape)
        return {"outputs": {name: output | data.get(name, {}) for name, output in self.descriptors.items()}}
