"""What a call means, by its kernel alone."""

import traceback
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any

from webnn_runtime.data_types import DATA_TYPES
from webnn_runtime.errors import KernelError, SpecError
from webnn_runtime.kernels.arguments import Array, Meaningless, TooLarge, element_limit
from webnn_runtime.objects import Dictionary
from webnn_runtime.wiring import KernelCall, direct_call
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.values import SMALL_ELEMENTS, SMALL_LENGTH, SMALL_NUMBER, Tensor
from webnn_spec.search.calls import Call
from webnn_spec.search.data import small_values
from webnn_spec.search.trials import Caller, Stage

# A proposal's kernel seldom tests its arguments: it refuses them by failing so. Anything else is its own bug.
_REFUSALS = (ArithmeticError, AssertionError, LookupError, ValueError)


@dataclass(frozen=True)
class Meaning:
    """The results, or why there are none. With neither, the kernel cannot tell, and `gap` may say why.

    `complaint` is where the kernel refused, which is the same for all calls that lack the same check.
    """

    arrays: tuple[Array, ...] = ()
    refusal: str = ""
    complaint: tuple[tuple[str, int], ...] = ()
    gap: str = ""

    @property
    def outputs(self) -> tuple[Tensor, ...]:
        return tuple(Tensor(array.dtype.name, array.shape) for array in self.arrays)


class Oracle:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._meanings: dict[Call, Meaning] = {}

    def meaning(self, call: Call) -> Meaning:
        if call not in self._meanings:
            self._meanings[call] = Meaning()
            stage = self._caller.stage(call)
            if direct := self.direct(call, stage):
                self._meanings[call] = self.run(direct, stage)
        return self._meanings[call]

    def direct(self, call: Call, stage: Stage) -> KernelCall | None:
        """None for a call that Web IDL refuses, or that would take long to compute."""
        api = self._caller.api
        tensors = stage.operands
        if call.method not in api.operators or not all(
            t.is_small and t.data_type in DATA_TYPES for t in tensors
        ):
            return None
        try:
            converted = api.operators[call.method].signature.convert(stage.arguments)
        except SpecError:
            return None
        return direct_call(api, call.method, converted) if all(map(_is_modest, converted)) else None

    def run(self, kernel_call: KernelCall, stage: Stage, *, edges: bool = False) -> Meaning:
        arrays = {operand: array_for(tensor, edges) for tensor, operand in stage.operands.items()}
        try:
            with element_limit(16 * SMALL_ELEMENTS):
                return Meaning(tuple(kernel_call.run(self._caller.api, arrays.__getitem__)))
        except (TooLarge, MemoryError):
            return Meaning()
        except Meaningless as refusal:
            return _refused(refusal, refusal)
        except KernelError as failure:
            origin = failure.__cause__
            return _refused(failure, origin) if isinstance(origin, _REFUSALS) else Meaning(gap=str(failure))
        except NotImplementedError as gap:
            return Meaning(gap=str(gap))


def _refused(error: Exception, origin: Exception) -> Meaning:
    lines = tuple((frame.f_code.co_name, line) for frame, line in traceback.walk_tb(origin.__traceback__))
    return Meaning(refusal=str(error), complaint=lines)


def data_for(tensor: Tensor, edges: bool) -> Any:
    return small_values(tensor.data_type, list(tensor.shape), Random(tensor.name), False, edges)


@lru_cache(maxsize=2048)
def array_for(tensor: Tensor, edges: bool) -> Array:
    array = to_array(tensor.descriptor() | {"data": data_for(tensor, edges)})
    array.flags.writeable = False
    return array


def _is_modest(value: Any) -> bool:
    if isinstance(value, Dictionary):
        return all(map(_is_modest, vars(value).values()))
    if isinstance(value, list):
        return len(value) <= SMALL_LENGTH and all(map(_is_modest, value))
    return type(value) is not int or abs(value) <= SMALL_NUMBER
