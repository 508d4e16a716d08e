"""Runs cases on an instrumented reference, and notes what each one reaches."""

from webnn_runtime.probe import Listener
from webnn_spec.analysis.coverage.points import Hit
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge


class Recorder(Listener):
    def __init__(self) -> None:
        self.hits: set[Hit] = set()

    def step(self, site: int) -> None:
        self.hits.add((site, True))

    def branch(self, site: int, taken: bool) -> None:
        self.hits.add((site, taken))

    def condition(self, site: int, holds: bool) -> None:
        self.hits.add((site, holds))


def judge_and_record(reference: Reference, runner: Runner, case: Case) -> tuple[str | None, set[Hit]]:
    """Why the case fails, if it does, and what it reaches. `runner` runs `reference`."""
    recorder = Recorder()
    with reference.probe.listening(recorder):
        return judge(runner, case), recorder.hits
