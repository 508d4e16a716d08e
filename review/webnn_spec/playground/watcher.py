"""Watches a run of the user's code, to show its last operator's operands and its steps."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from webnn_generator.syntax.idl_index import OPERAND
from webnn_runtime.errors import KernelError, SpecError
from webnn_runtime.graph import graph_of
from webnn_runtime.objects import Dictionary
from webnn_runtime.promises import Promise
from webnn_spec.analysis.trace.recorder import Recorder
from webnn_spec.analysis.trace.records import Frame
from webnn_spec.engine.reference import Reference
from webnn_spec.playground.document import Document
from webnn_spec.playground.views import Json, entry_name

MOST_COMPUTED = 2**22
MOST_SHOWN = 1024
_QUEUED = "steps queued by "


class Watcher(Recorder):
    def __init__(self, reference: Reference, document: Document) -> None:
        super().__init__(reference)
        self._reference, self._document = reference, document
        self._arguments: list[tuple[Any, ...]] = []
        self._last_call: tuple[str, dict[str, Any], Any] | None = None
        self._focus: int | None = None
        self._reads: list[tuple[Any, Promise, Any]] = []

    def enter(self, site: int, arguments: tuple[Any, ...]) -> None:
        super().enter(site, arguments)
        self._arguments.append(arguments)

    def leave(self, site: int, result: Any, error: BaseException | None) -> None:
        super().leave(site, result, error)
        arguments, algorithm = self._arguments.pop(), self._reference.sites[site].node
        if self._arguments or not self.roots:
            return
        name = entry_name(algorithm, self._reference.spec.resolved)
        if name != algorithm.name:
            named = {p.name: value for p, value in zip(algorithm.parameters, arguments, strict=False)}
            self._last_call, self._focus = (name, named, result), len(self.roots) - 1
        elif isinstance(result, Promise) and result.error and not self.is_cut_short:
            frame = self.roots[-1]
            frame.error = f"rejects with {getattr(result.error, 'name', 'an error')}"
            for step in frame.steps[-1:]:
                step.error = frame.error
        elif isinstance(result, Promise) and algorithm.title == "readTensor":
            self._reads.append((arguments[1], result, arguments[-1]))

    def summary(self) -> Json:
        """`focus` is the call whose trace matters most: the last that failed, or the last operator's."""
        failed = [position for position, frame in enumerate(self.roots) if frame.error]
        return {
            "calls": [frame.algorithm for frame in self.roots],
            "focus": failed[-1] if failed else len(self.roots) - 1 if self._focus is None else self._focus,
            "isCutShort": self.is_cut_short,
            "reads": [
                _tensor("readTensor", tensor, data)
                for tensor, promise, buffer in self._reads[-8:]
                if (data := getattr(buffer, "written", promise.value)) is not None
            ],
            **self._operands(),
        }

    def trace(self, call: int) -> list[Json]:
        """The steps of one call and of all that it calls, in the order taken."""
        return list(self._flattened(self.roots[call], 0)) if 0 <= call < len(self.roots) else []

    def _flattened(self, frame: Frame, depth: int) -> Iterator[Json]:
        name = frame.algorithm.removeprefix(_QUEUED)
        algorithm = self._reference.spec.corrected.model.by_name[name]
        for position, taken in enumerate(frame.steps):
            step = algorithm.step(taken.number) or algorithm
            yield {
                "algorithm": name,
                "depth": depth,
                "step": taken.number,
                "text": taken.text,
                "erratum": taken.erratum,
                "arguments": None if position else frame.arguments,
                "variables": taken.variables,
                "tests": [asdict(test) for test in taken.tests],
                "taken": taken.taken,
                "error": taken.error,
                "result": frame.result if position == len(frame.steps) - 1 else None,
                **self._document.place(step.span),
            }
            for called in taken.calls:
                yield from self._flattened(called, depth + 1)

    def _operands(self) -> Json:
        if self._last_call is None:
            return {"operator": None, "inputs": [], "outputs": []}
        operator, arguments, result = self._last_call
        builder, outputs = next(iter(arguments.values())), dict(_operands_in("output", result))
        constants = graph_of(builder).constants
        values, remark = self._computed(builder, outputs)
        return {
            "operator": operator,
            "inputs": [
                _tensor(name, operand, constants.get(operand))
                for argument in arguments.items()
                for name, operand in _operands_in(*argument)
            ][:16],
            "outputs": [_tensor(name, operand, values.get(name)) for name, operand in outputs.items()][:16],
            **remark,
        }

    def _computed(self, builder: Any, outputs: dict[str, Any]) -> tuple[dict[str, Any], Json]:
        """Builds and runs the graph, unless the code has built it itself."""
        if not outputs:
            return {}, {}
        if vars(builder).get("_has_built"):
            return {}, {} if self._reads else {"note": "To see values, dispatch the graph and read a tensor."}
        try:
            if any(math.prod(operand._descriptor.shape) > MOST_COMPUTED for operand in outputs.values()):
                return {}, {"note": f"The page computes at most {MOST_COMPUTED:,} values."}
            graph = self._reference.api.call(builder, "build", outputs)
            if graph._input_descriptors:
                return {}, {"note": "To see values, make the operands with builder.constant()."}
            return builder._context.compute(graph, {}), {}
        except NotImplementedError as missing:
            return {}, {"note": str(missing)}
        except SpecError as error:
            return {}, {"failure": error.reason}
        except (KernelError, AttributeError, TypeError, MemoryError) as error:
            return {}, {"failure": str(error) or type(error).__name__}


def _operands_in(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if type(value).__name__ == OPERAND:
        yield name, value
    elif isinstance(value, list):
        for position, item in enumerate(value):
            yield from _operands_in(f"{name}[{position}]", item)
    elif isinstance(value, Dictionary):
        for member in value.__members__:
            yield from _operands_in(f"{name}.{member.name}", getattr(value, member.attribute, None))


def _tensor(name: str, holder: Any, data: Any) -> Json:
    """Edited steps can leave anything in a descriptor, so all of it is passed as text."""
    descriptor = vars(holder).get("_descriptor")
    data_type, shape = getattr(descriptor, "data_type", "no type"), getattr(descriptor, "shape", None)
    sizes = [str(size) for size in shape] if isinstance(shape, list) else [str(shape)]
    return {"name": name, "dataType": str(data_type), "shape": sizes, "values": _values(data, data_type)}


def _values(data: Any, data_type: Any) -> list[str] | None:
    if data is None:
        return None
    try:
        is_number = isinstance(data, int | float)
        array = np.array([data], data_type) if is_number else np.frombuffer(data, data_type)
    except (TypeError, ValueError, OverflowError):
        return None
    return [shown_number(number) for number in array[:MOST_SHOWN]]


def shown_number(number: np.generic) -> str:
    """The shortest text that names the value in its own type, spelled as in JavaScript."""
    return str(number).removesuffix(".0").replace("nan", "NaN").replace("inf", "Infinity")
