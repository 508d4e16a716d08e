"""Chooses the scripts to run, runs each where it can be stopped, and gathers the findings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from webnn_generator.errata.erratum import listed_errata
from webnn_generator.specs import Spec
from webnn_generator.syntax.document import Script
from webnn_spec.analysis.gaps import Gap
from webnn_spec.analysis.repairs import made_readable
from webnn_spec.analysis.reuse import is_worth_keeping
from webnn_spec.check.finding import Finding, joined
from webnn_spec.check.request import Examination, Request
from webnn_spec.check.scripts.causes import WHEN, findings_of
from webnn_spec.check.scripts.emulations import examine_emulation, line_of
from webnn_spec.check.scripts.examples import examine_example
from webnn_spec.check.scripts.faults import LIMIT, Attempt, Called, Fault, Omission, Run
from webnn_spec.check.scripts.inputs import is_recipe
from webnn_spec.check.scripts.kept import KeptRuns
from webnn_spec.engine.reference import Kernels, compile_spec
from webnn_spec.engine.scripts import CPU_SECONDS, scripts_of
from webnn_spec.pool import Channel, Stopped, run_isolated
from webnn_spec.rendering.progress import with_progress


@dataclass(frozen=True)
class _Job:
    """`function` is empty for an example."""

    script: Script
    function: str
    operations: tuple[str, ...]

    def __str__(self) -> str:
        return (
            f"the emulation {self.function}()" if self.function else f"an example in #{self.script.section}"
        )


def run_scripts(request: Request) -> Examination:
    # As written, the steps stop most scripts.
    spec = request.spec if request.spec.errata else request.spec.with_errata(listed_errata())
    jobs = list(_jobs(spec, {*request.operations}))
    findings, gaps = list[Finding](), list[Gap]()
    for job, reports in zip(jobs, _reports(request, spec, jobs), strict=True):
        if left := next((report for report in reports if isinstance(report, Omission)), None):
            message = f"{job} was not fully examined: {left.message}"
            gaps.append(Gap(left.reason, message, job.operations, job.script.span))
        found = findings_of(list(_runs(job, reports)), job.script, job.function, spec.written.scripts)
        findings += [replace(finding, operations=job.operations) for finding in found]
    # The functions that use a helper each come upon its defects. Only its own run says when they show.
    findings.sort(key=lambda finding: WHEN not in finding.message)
    return Examination(joined(findings, lambda f: (f.location, f.message.partition(WHEN)[0])), gaps)


def _reports(request: Request, spec: Spec, jobs: list[_Job]) -> Iterator[list[Any]]:
    scripts = [(job.script, job.function) for job in jobs]
    earlier = KeptRuns(spec, scripts if is_worth_keeping(len(jobs), request.kernels) else [])
    missing = {n: job for n, job in enumerate(jobs) if n not in earlier.runs}
    results = run_isolated(partial(_Examiner, spec, request.kernels), list(missing.values()), request.workers)
    titles = with_progress(
        [job.function or job.script.section for job in missing.values()], "running scripts"
    )
    fresh = {n: reports for _, n, reports in zip(titles, missing, results, strict=True)}
    for n, reports in fresh.items():
        earlier.add(n, reports)
    return (fresh[n] if n in fresh else earlier.runs[n] for n in range(len(jobs)))


def _jobs(spec: Spec, wanted: set[str]) -> Iterator[_Job]:
    model = spec.resolved
    methods = [algorithm for algorithm in model.algorithms if algorithm.kind == "method"]
    for script in (script for script in scripts_of(spec.written) if script.code):
        own = [method.title for method in methods if method.section == script.section]
        if script.kind == "emulation":
            named = [name for name in script.functions if name in model.index.operators or is_recipe(name)]
            helpers = {*script.functions} - {*named}
            yield from (_Job(script, name, (name,)) for name in named if wanted & {name, *helpers})
            continue
        called = [method.title for method in methods if f".{method.title}(" in script.code]
        if wanted & {*(own or called)} or not (own or called):
            operations = [name for name in own if name in called] or own or called
            yield _Job(script, "", tuple(dict.fromkeys(operations)))


def _runs(job: _Job, reports: list[Any]) -> Iterator[Run]:
    attempt = Attempt()
    for report in reports:
        match report:
            case Run():
                yield report
            case Attempt():
                attempt = report
            case Stopped(is_out_of_time):
                statement = (
                    f"does not end within {CPU_SECONDS} s"
                    if is_out_of_time
                    else "crashes the process that runs it"
                )
                yield Run(
                    (Fault(LIMIT, line_of(job.script, job.function), statement, witness=attempt.witness),)
                )


class _Examiner:
    def __init__(self, spec: Spec, kernels: Kernels, channel: Channel) -> None:
        self._reference = compile_spec(made_readable(spec), instrumented=True, kernels=kernels)
        self._channel, self._called = channel, set[str]()
        self._reference.api.observer = lambda _target, name, *_: self._called.add(name)

    def __call__(self, job: _Job) -> None:
        reference, limited = self._reference, self._channel.limited
        if job.function:
            reports = examine_emulation(reference, job.script, job.function, limited)
        else:
            reports = examine_example(reference.module, job.script, limited)
        for report in reports:
            self._channel.report(report)
        self._channel.report(Called(frozenset(self._called)))
        self._called.clear()
