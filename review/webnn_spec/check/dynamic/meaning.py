"""What a call means, by its kernel alone."""

import traceback
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any

from webnn_runtime.buffers import VIEW_TYPES
from webnn_runtime.data_types import DATA_TYPES, name_of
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
    outputs: tuple[Tensor, ...] = ()
    refusal: str = ""
    complaint: tuple[str, ...] = ()
    gap: str = ""


class Oracle:
    """A dynamic dimension is taken at its bound. A data type that is only renamed is computed as before."""

    def __init__(self, caller: Caller) -> None:
        self._caller, self._api = caller, caller.api
        self._meanings: dict[Call, Meaning] = {}
        views = (pair for table in caller.reference.spec.written.pair_tables for pair in table.pairs)
        usual = {name: VIEW_TYPES[view].name for name, view in views if view in VIEW_TYPES}
        self._stand_ins = {
            name: known
            for name, known in usual.items()
            if name not in DATA_TYPES and known not in self._api.data_types
        }
        self._names = {known: name for name, known in self._stand_ins.items()}
        self._unused: dict[Call, tuple[Stage, KernelCall | None]] = {}

    def meaning(self, call: Call) -> Meaning:
        if call not in self._meanings:
            stage, direct = self.staged(call)
            self._unused = {call: (stage, direct)}
            meaning = self.run(direct, stage) if direct else Meaning()
            # What cannot be computed at the bounds may work at other sizes.
            self._meanings[call] = Meaning() if meaning.refusal and call.is_dynamic else meaning
        return self._meanings[call]

    def staged(self, call: Call) -> tuple[Stage, KernelCall | None]:
        """A call that is yet to be made, and what it asks of the kernel."""
        if call in self._unused:
            return self._unused.pop(call)
        stage = self._caller.stage(call)
        return stage, self._direct(call, stage)

    def _direct(self, call: Call, stage: Stage) -> KernelCall | None:
        """None for a call that Web IDL refuses, or that would take long to compute."""
        if call.method not in self._api.operators or not all(tensor.is_small for tensor in stage.operands):
            return None
        try:
            converted = self._api.operators[call.method].signature.convert(stage.arguments)
        except SpecError:
            return None
        return (
            direct_call(self._api, call.method, converted) if all(map(self._is_modest, converted)) else None
        )

    def run(self, kernel_call: KernelCall, stage: Stage, *, edges: bool = False) -> Meaning:
        def known(value: Any) -> Any:
            return self._stand_ins.get(value, value) if isinstance(value, str) else value

        if self._stand_ins:
            keywords = {name: known(value) for name, value in kernel_call.keywords.items()}
            kernel_call = KernelCall(kernel_call.name, tuple(map(known, kernel_call.positional)), keywords)
        try:
            arrays = {
                operand: _array_for(known(tensor.data_type), tensor.sizes, tensor.name, edges)
                for tensor, operand in stage.operands.items()
            }
            with element_limit(16 * SMALL_ELEMENTS):
                results = tuple(kernel_call.run(self._api, arrays.__getitem__))
        except (TooLarge, MemoryError):
            return Meaning()
        except Meaningless as refusal:
            return _refused(refusal, refusal)
        except KernelError as failure:
            origin = failure.__cause__
            return _refused(failure, origin) if isinstance(origin, _REFUSALS) else Meaning(gap=str(failure))
        except NotImplementedError as gap:
            return Meaning(gap=str(gap))
        names = (name_of(array.dtype, self._api.data_types) for array in results)
        outputs = (
            Tensor(self._names.get(n, n), array.shape) for n, array in zip(names, results, strict=True)
        )
        return Meaning(results, tuple(outputs))

    def _is_modest(self, value: Any) -> bool:
        if isinstance(value, Dictionary):
            return all(map(self._is_modest, vars(value).values()))
        if isinstance(value, list):
            has_sizes = not any(type(n) is not int and self._caller.runner.is_dynamic(n) for n in value)
            return has_sizes and len(value) <= SMALL_LENGTH and all(map(self._is_modest, value))
        return type(value) is not int or abs(value) <= SMALL_NUMBER


def _refused(error: Exception, origin: Exception) -> Meaning:
    lines = (f"{frame.f_code.co_name}:{line}" for frame, line in traceback.walk_tb(origin.__traceback__))
    return Meaning(refusal=str(error), complaint=(" ".join(lines),))


def data_for(tensor: Tensor, edges: bool) -> Any:
    return small_values(tensor.data_type, list(tensor.shape), Random(tensor.name), False, edges)


@lru_cache(maxsize=2048)
def _array_for(data_type: str, shape: tuple[int, ...], name: str, edges: bool) -> Array:
    tensor = Tensor(data_type, shape, name=name)
    array = to_array(tensor.descriptor() | {"data": data_for(tensor, edges)})
    array.flags.writeable = False
    return array
