"""`webnn_spec.Recording`"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

from webnn_generator.problems import UnusableInput
from webnn_runtime.data_types import Array
from webnn_runtime.objects import Interface
from webnn_runtime.webidl.overloads import Overload
from webnn_spec.engine.case_files import write_cases
from webnn_spec.engine.cases import Case
from webnn_spec.engine.runner import Runner
from webnn_spec.inspection.drawing import as_dot
from webnn_spec.inspection.graphs import Graphs
from webnn_spec.inspection.operators import Operator, first_non_finite, operators_of, values_labelled, was_fed
from webnn_spec.writing import write_file


class Recording:
    """The graphs that are built with `webnn` inside a `with` block, each with its latest dispatch.

    `webnn` is `webnn_ref` or a loaded module. Values are computed anew from that dispatch's inputs.
    """

    def __init__(self, webnn: Any) -> None:
        self._runner = Runner(webnn)
        self._graphs = Graphs(self._runner.api)

    def __enter__(self) -> Self:
        self._outer, self._runner.api.observer = self._runner.api.observer, self._observe
        return self

    def __exit__(self, *_error: object) -> None:
        self._runner.api.observer = self._outer

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a case for each graph. Large tensors go in a safetensors file beside it."""
        write_cases(Path(path), self._cases())

    def draw(self, path: str | PathLike[str]) -> None:
        """Writes the graphs for Graphviz."""
        with self._paused():
            drawn = [
                as_dot(case, operators_of(self._runner, case, with_values=False)) for case in self._cases()
            ]
        write_file(Path(path), "".join(drawn))

    def read(self, label: str) -> Array:
        """The result of the operator with this label."""
        return values_labelled(self._computed(), label)

    def first_non_finite(self) -> dict[str, Any] | None:
        """The `call`, `method` and `label` of the first to make NaN or infinity from finite values."""
        found = first_non_finite(self._computed())
        return found.as_json() if found else None

    def _observe(
        self, target: Interface, method: str, overload: Overload, given: Sequence[Any], values: list[Any]
    ) -> Callable[[Any], None] | None:
        inner = self._graphs.observe(target, method, overload, values)
        outer = self._outer and self._outer(target, method, overload, given, values)

        def finish(result: Any) -> None:
            for each in filter(None, (inner, outer)):
                each(result)

        return finish

    def _cases(self) -> list[Case]:
        if not (cases := self._graphs.cases()):
            raise UnusableInput("no graph has been built while recording")
        return cases

    def _computed(self) -> list[Operator]:
        if not (cases := list(filter(was_fed, self._cases()))):
            raise UnusableInput("no graph has been dispatched while recording")
        with self._paused():
            return [each for case in cases for each in operators_of(self._runner, case, with_values=True)]

    @contextmanager
    def _paused(self) -> Iterator[None]:
        """What is run to answer a question is not part of the program."""
        observer, self._runner.api.observer = self._runner.api.observer, None
        try:
            yield
        finally:
            self._runner.api.observer = observer
