"""Runs cases on an instrumented reference, and notes what each one reaches."""

from webnn_spec.analysis.coverage.points import Hit
from webnn_spec.engine.cases import Case
from webnn_spec.engine.marks import Tape
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge


def judge_and_record(runner: Runner, case: Case) -> tuple[str | None, set[Hit]]:
    """Why the case fails, if it does, and what it reaches."""
    problem = judge(runner, case, tape := Tape())
    marks = tape.marks()
    return problem, {*marks.outcomes, *((site, True) for site in marks.steps)}
