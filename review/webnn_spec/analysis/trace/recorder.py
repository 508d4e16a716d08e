"""Runs a case and records what the instrumented steps report."""

from typing import Any

from webnn_generator.core.resolve.model import THIS_PARAMETER
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.idl_index import BUILDER
from webnn_generator.syntax.printer.expressions import is_condition
from webnn_runtime.describing import describe
from webnn_runtime.errors import SpecError
from webnn_runtime.infra import MISSING
from webnn_runtime.probe import Listener
from webnn_spec.analysis.trace.records import Comparison, Frame, TakenStep, Trace
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Runner, output_names
from webnn_spec.rendering.steps import phrase, step_text

MAX_EVENTS = 50_000


def trace_case(reference: Reference, case: Case, *, with_setup: bool = False) -> Trace:
    """`reference` must be instrumented. The setup is making the context, the builder and the inputs."""
    recorder = Recorder(reference)
    has_data = all("data" in tensor for tensor in case.get("inputs", {}).values())
    with reference.probe.listening(recorder):
        run = Runner(reference.module).run(case, compute=output_names(case) if has_data else ())
    frames = recorder.roots
    if not with_setup:
        methods = [frame for frame in frames if _is_builder_method(reference, frame)]
        own = {id(frame) for frame in methods[len(case.get("inputs", {})) :][: len(case["calls"])]}
        frames = [frame for frame in frames if frame.error or id(frame) in own]
    if run.error:  # Python's own error has been put in words only on its way out
        for record in recorder.crash:
            record.error = _described(run.error)
    error = f"{type(run.error).__name__}: {run.error}" if run.error else None
    return Trace(case.get("name", ""), frames, run.outcome(), error, recorder.is_cut_short)


def _is_builder_method(reference: Reference, frame: Frame) -> bool:
    algorithm = reference.spec.resolved.by_name.get(frame.algorithm)
    return algorithm is not None and (algorithm.kind, algorithm.scope) == ("method", BUILDER)


def _described(error: BaseException) -> str:
    if not isinstance(error, SpecError):
        return "stuck"
    return f"{f'throws {error.name}' if hasattr(error, 'name') else 'stuck'}: {error.reason}"


def _defined_as(algorithm: Algorithm) -> x.Expr | None:
    """The value of a definition in one sentence."""
    match algorithm.steps:
        case [a.Step([a.Return(value)], span=span)] if span.line == algorithm.span.line:
            return value
    return None


class Recorder(Listener):
    """`roots` are the algorithms that were called from outside, in order."""

    def __init__(self, reference: Reference) -> None:
        self.roots: list[Frame] = []
        self._events = 0
        self.crash: list[Frame | TakenStep] = []
        self._spec = reference.spec
        self._sites = reference.sites
        self._stack: list[Frame] = []
        self._queued: Frame | None = None
        self._error: BaseException | None = None

    @property
    def is_cut_short(self) -> bool:
        return self._events > MAX_EVENTS

    def enter(self, site: int, arguments: tuple[Any, ...]) -> None:
        algorithm = self._sites[site].node
        given = zip(algorithm.parameters, arguments, strict=False)
        described = {p.name: describe(v) for p, v in given if p.name != THIS_PARAMETER and v is not MISSING}
        frame = Frame(algorithm.name, algorithm.span.line, described)
        if algorithm.kind != "helper":
            self._queued = None
        if self._has_room():
            self._siblings().append(frame)
        self._stack.append(frame)

    def leave(self, site: int, result: Any, error: BaseException | None) -> None:
        frame, algorithm = self._stack.pop(), self._sites[site].node
        if error is None:
            frame.result = describe(result)
            if (value := _defined_as(algorithm)) is not None:
                self._fold(frame, is_test=is_condition(value) or isinstance(value, x.Conditional))
            return
        is_origin = error is not self._error and not self.is_cut_short
        failed: list[Frame | TakenStep] = [frame, *(frame.steps[-1:] if is_origin else [])]
        for record in failed:
            record.error = _described(error)
        if not isinstance(error, SpecError):
            self.crash += failed
        self._error = error

    def step(self, site: int) -> None:
        self._step_at(site, is_new=True)

    def branch(self, site: int, taken: bool) -> None:
        if step := self._step_at(site):
            step.taken = taken

    def compare(self, site: int, left: Any, right: Any, holds: bool) -> None:
        if step := self._step_at(site):
            relation = self._sites[site].node.operator
            step.tests.append(Comparison(f"{describe(left)} {relation} {describe(right)}", holds))

    def assign(self, site: int, value: Any) -> None:
        if step := self._step_at(site):
            step.variables[phrase(self._sites[site].node)] = describe(value)

    def _fold(self, definition: Frame, *, is_test: bool) -> None:
        """A reader takes a test such as "can build" as one step, and an operand's rank as a mere value."""
        definition.steps.clear()
        if not is_test and (siblings := self._siblings()) and siblings[-1] is definition:
            siblings.pop()

    def _has_room(self) -> bool:
        self._events += 1
        return not self.is_cut_short

    def _siblings(self) -> list[Frame]:
        caller = self._stack[-1] if self._stack else self._queued
        return caller.steps[-1].calls if caller and caller.steps else self.roots

    def _step_at(self, site: int, *, is_new: bool = False) -> TakenStep | None:
        """A loop's step comes again for each item."""
        if not self._has_room():
            return None
        place = self._sites[site]
        frame = self._frame_of(place.algorithm)
        if is_new or not frame.steps or frame.steps[-1].number != place.step:
            frame.steps.append(self._taken(place.algorithm, place.step))
        return frame.steps[-1]

    def _frame_of(self, algorithm: str) -> Frame:
        """Queued steps run after their algorithm has returned, and get a frame of their own."""
        if self._stack and self._stack[-1].algorithm == algorithm:
            return self._stack[-1]
        name = f"steps queued by {algorithm}"
        if self._queued is None or self._queued.algorithm != name:
            self._queued = Frame(name, self._spec.resolved.by_name[algorithm].span.line, {})
            self.roots.append(self._queued)
        return self._queued

    def _taken(self, name: str, number: str) -> TakenStep:
        algorithm = self._spec.resolved.by_name[name]
        step = algorithm.step(number) or algorithm.steps[0]
        file, text = self._spec.file_of(step.span), step_text(self._spec, name, number)
        return TakenStep(number, file, step.span.line, step.span.end_line, text, step.erratum or None)
