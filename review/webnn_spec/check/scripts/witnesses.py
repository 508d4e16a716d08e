"""Runs the `script` of a case: an emulation function on the case's operands, or a worked example."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

from webnn_generator.specs import Spec
from webnn_generator.syntax.document import Script
from webnn_generator.syntax.span import Span
from webnn_runtime.errors import Stuck, ValidationError
from webnn_spec.check.scripts.examples import examine_example
from webnn_spec.check.scripts.faults import NAMES, Fault, Omission, Run
from webnn_spec.check.scripts.sandbox import Sandbox
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import BUILDER, Program
from webnn_spec.engine.reference import Kernels, compile_spec
from webnn_spec.engine.runner import Runner, ScriptRunner, Session
from webnn_spec.engine.scripts import CPU_SECONDS, emulation_of, whole_code
from webnn_spec.js.realm import NEEDS_EXTRA, has_engine
from webnn_spec.pool import Channel, run_isolated


def script_runner(spec: Spec, kernels: Kernels, cases: Sequence[Case]) -> ScriptRunner:
    """For these cases. Nothing can stop a script in this process, so each is first tried in another."""
    tried = list(cases) if has_engine() else []
    endings = run_isolated(partial(_trial, spec, kernels), tried, 1)
    endless = [
        call["script"]
        for case, stop in zip(tried, endings, strict=True)
        if stop
        for call in case["calls"]
        if "script" in call
    ]

    def run(session: Session, script: Any, arguments: list[Any]) -> Any:
        if not has_engine():
            raise NotImplementedError(NEEDS_EXTRA)
        if any(script is stopped for stopped in endless):
            raise Stuck(f"the script does not end within {CPU_SECONDS} s")
        return _run(spec, nullcontext, session, script, arguments)

    return run


def _trial(spec: Spec, kernels: Kernels, channel: Channel) -> Callable[[Case], Any]:
    runner = Runner(compile_spec(spec, kernels=kernels).module, scripts=partial(_run, spec, channel.limited))
    return lambda case: runner.run(Program.of(case))


def _run(spec: Spec, limited: Any, session: Session, script: Any, arguments: list[Any]) -> Any:
    webnn, name, code = session.runner.webnn, str(script.get("function", "")), str(script.get("code", ""))
    if not name:
        example = Script("example", (), code, "", Span(1, code.count("\n") + 1))
        for report in examine_example(webnn, example, limited):
            if isinstance(report, Omission):
                raise Stuck(report.message)
            for fault in report.faults if isinstance(report, Run) else ():
                if script.get("line", fault.line) == fault.line:
                    raise _failure("the example", fault)
        return []
    # The spec's own function, where its text is at hand, so that a corrected one passes.
    if own := emulation_of(name, spec.written.scripts):
        code = whole_code(own, spec.written.scripts) or code
    sandbox = Sandbox(webnn)
    with limited(CPU_SECONDS):
        function = sandbox.evaluate(f"{code}\n;{name}", 1)
        if isinstance(function, Fault):
            raise _failure(f"{name}()", function)
        ending = sandbox.run(function, [session.given(BUILDER), *arguments], 1)
    for fault in sandbox.host.faults:
        raise _failure(f"{name}()", fault)
    return ending.value


def _failure(subject: str, fault: Fault) -> ValidationError:
    shown = f": {fault.actual}, not {fault.expected}" if fault.expected else ""
    return ValidationError(f"{subject} {fault.statement.replace(NAMES, ' or '.join(fault.names))}{shown}")
