"""Makes a trace of a run's log."""

from collections.abc import Iterable

from webnn_generator.core.nodes import THIS
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.printer.expressions import is_condition
from webnn_runtime.errors import SpecError
from webnn_runtime.infra import MISSING
from webnn_spec.analysis.trace.records import Comparison, Frame, TakenStep, Trace
from webnn_spec.engine import log as events
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Runner, ScriptRunner, Session
from webnn_spec.rendering.steps import phrase, step_text


def trace_case(
    reference: Reference, case: Case, *, with_setup: bool = False, scripts: ScriptRunner | None = None
) -> Trace:
    """`reference` must be instrumented. The setup is making the context, the builder and the inputs."""
    program, session, log = (
        Program.of(case),
        Session(Runner(reference.module, scripts=scripts)),
        events.Log(reference),
    )
    run = session.run(Program(inputs=program.inputs), listener=log, later=program.statements)
    first = len(log.roots)
    run = run if run.error else session.run(Program(program.statements), listener=log)
    own = range(first, len(log.roots))
    run = run if run.error or not program.observed else session.run(Program(), program.observed, log)
    chosen = [
        frame for position, frame in enumerate(log.roots) if with_setup or frame.error or position in own
    ]
    error = f"{type(run.error).__name__}: {run.error}" if run.error else None
    return Trace(
        case.get("name", ""), as_records(log, chosen, run.error), run.as_json(), error, log.is_cut_short
    )


def as_records(
    log: events.Log, frames: Iterable[events.Frame], ending: Exception | None = None
) -> list[Frame]:
    """Python's own error is put in words only on its way out of the steps, as `ending`."""
    spec = log.reference.spec

    def of_frame(frame: events.Frame) -> Frame:
        algorithm, visits = frame.algorithm, frame.visits
        given = zip(algorithm.parameters, frame.arguments, frame.shown, strict=False)
        arguments = {p.name: shown for p, v, shown in given if p.name != THIS and v is not MISSING}
        error = (
            _described(frame.error if isinstance(frame.error, SpecError) else ending) if frame.error else None
        )
        # A reader takes a test such as "can build" as one step.
        steps = [] if _defined_as(algorithm) and not error else list(map(of_visit, visits))
        if steps and not log.is_cut_short and all(call.error is not frame.error for call in visits[-1].calls):
            steps[-1].error = error
        name = "steps queued by " * frame.is_queued + algorithm.name
        return Frame(name, algorithm.span.line, arguments, steps, frame.shown_result, error)

    def of_visit(visit: events.Visit) -> TakenStep:
        algorithm = visit.frame.algorithm
        step = algorithm.step(visit.step) or algorithm.steps[0]
        return TakenStep(
            visit.step,
            spec.file_of(step.span),
            step.span.line,
            step.span.end_line,
            step_text(spec, algorithm.name, visit.step),
            step.erratum or None,
            {phrase(write.target.source): write.shown for write in visit.writes if write.target.source},
            [Comparison(*test) for test in visit.tests],
            visit.taken,
            as_records(log, visit.calls, ending),
        )

    return [of_frame(frame) for frame in frames if frame.error or not _is_mere_value(frame.algorithm)]


def _described(error: BaseException | None) -> str:
    if not isinstance(error, SpecError):
        return "stuck"
    return f"{f'throws {error.name}' if hasattr(error, 'name') else 'stuck'}: {error.reason}"


def _defined_as(algorithm: Algorithm) -> x.Expr | None:
    """The value of a definition in one sentence."""
    match algorithm.steps:
        case [a.Step([a.Return(value)], span=span)] if span.line == algorithm.span.line:
            return value
    return None


def _is_mere_value(algorithm: Algorithm) -> bool:
    """Such as an operand's rank."""
    value = _defined_as(algorithm)
    return value is not None and not (is_condition(value) or isinstance(value, x.Conditional))
