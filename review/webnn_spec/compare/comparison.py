"""Asks an implementation, and turns its answers into a report."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.compare.answers import AGREE, NO_ANSWER, UNSUPPORTED, Answer, Implementation, is_browser_crash
from webnn_spec.compare.calls import questions_for
from webnn_spec.compare.causes import Departure, Finding, by_cause
from webnn_spec.compare.cuts import cuts
from webnn_spec.compare.questions import NoOutcome, Question, operation_of, question_of, specified
from webnn_spec.compare.report import FORMAT, entry_of
from webnn_spec.compare.steps import decision_for
from webnn_spec.compare.witnesses import Shrinker, is_one_call, is_small_graph
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program
from webnn_spec.engine.reference import Kernels, Reference, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import outputs_with_values, tolerance_of, within
from webnn_spec.rendering.progress import with_progress
from webnn_spec.search.parallel import streamed
from webnn_spec.settings import settings_of
from webnn_spec.suite.choices import choices
from webnn_spec.suite.graphs import graph_cases, seed_batches
from webnn_spec.suite.tolerances import Tolerances

_MOST_AHEAD = 48
# Cases that get no answer are slow. This is the time that they may take, for one operator.
_SECONDS_TO_LOSE = 45
_SECONDS_TO_LOSE_SHRINKING = 10


def graph_questions(operators: Sequence[str], reference: Reference, seeds: range) -> list[Question]:
    return [question_of(reference.api, case) for case in graph_cases(reference, seeds, operators)]


def _generated(
    of: Sequence[str], reference: Reference, job: str | range
) -> tuple[list[Question], str | None]:
    return (
        questions_for(reference, job) if isinstance(job, str) else (graph_questions(of, reference, job), None)
    )


def _output_that_may_be_zeros(case: Case) -> str | None:
    for name in outputs_with_values(case):
        values = to_array(case["expect"]["outputs"][name])
        zeros = np.zeros_like(values)
        if (
            not within(zeros, values).all()
            and within(zeros, values, tolerance_of(case["expect"], name)).all()
        ):
            return name
    return None


class Comparison:
    """`reference` is instrumented."""

    def __init__(self, reference: Reference, implementation: Implementation) -> None:
        self._reference, self._implementation = reference, implementation
        self._runner = Runner(reference.module)
        self._tolerances = Tolerances(self._runner, settings_of(reference.spec.source).tolerances)
        self._shrinker = Shrinker(
            reference, self._tolerances, self._ask_while_shrinking, partial(self._known, is_shrunk=True)
        )
        self._counts: Counter[str] = Counter()
        self._lacks: Counter[str] = Counter()
        self._unenforced: Counter[str] = Counter()
        self._operators: list[dict[str, Any]] = []
        self._errata: dict[str, dict[str, str]] = {}
        self._choices: dict[str, dict[str, Any]] = {}
        self._gaps: list[Gap] = []
        self._emulated: set[str] = set()
        self._shrinking_ends = 0.0
        self.findings: list[Finding] = []

    def add_generated(
        self, operators: Sequence[str], graphs: int, of: Sequence[str], kernels: Kernels = None
    ) -> None:
        """The cases of `operators`, and then so many seeded graphs: `of` those operators, if that has any."""
        prepare = partial(compile_spec, self._reference.spec, instrumented=True, kernels=kernels)
        jobs, missing = list[str | range]([*operators, *seed_batches(graphs)]), 0
        with streamed(prepare, partial(_generated, of), jobs, "comparing", ahead=_MOST_AHEAD) as made:
            for (questions, problem), job in zip(made, jobs, strict=True):
                if isinstance(job, range):
                    missing += len(job) - len(questions)
                elif problem:
                    self._gaps.append(Gap(Reason.NO_CALL, f"{job} has no value cases: {problem}", (job,)))
                self.add_questions(questions)
        if missing:
            message = f"{missing} of {graphs} graphs could not be made or computed"
            self._gaps.append(Gap(Reason.NO_CALL, message, tuple(of)))

    def add_each_operator(self, case: Case, only: Sequence[str] = ()) -> None:
        """Each operator of a graph is a case, fed with the values that the reference has there."""
        for cut, operator in with_progress(list(next(cuts(self._runner, case), ())), "comparing operators"):
            origin = {"case": case["name"]} | operator.as_json()
            for answer in self.add_cases([cut], origin) if not only or operator.method in only else ():
                self._operators.append(
                    origin | {"kind": answer.kind, "message": answer.message, "used": answer.used}
                )

    def add_errata(self, only: Sequence[str] = ()) -> None:
        """An erratum with several witnesses has the answer of the one that agrees least."""
        for erratum in self._reference.spec.corrected.applied:
            cases = [
                witness | {"name": f"the erratum {erratum.id}"}
                for witness in erratum.witnesses
                if not only or operation_of(witness) in only
            ]
            if answers := self.add_cases(cases):
                answer = max(answers, key=lambda answer: (answer.differs, answer.kind == AGREE))
                self._errata[erratum.id] = {"kind": answer.kind, "message": answer.message}

    def add_choices(self, only: Sequence[str] = ()) -> None:
        """What it gives where the spec leaves a value open. Only giving no answer is a disagreement."""
        for choice in (choice for choice in choices() if not only or choice.call[0] in only):
            if found := self.recheck(choice.case()):
                answer = found.answer
                self._choices[choice.id] = {
                    "kind": answer.kind,
                    "message": answer.message,
                    "actual": answer.actual,
                }
                if answer.kind == NO_ANSWER:
                    self._counts[NO_ANSWER] += 1
                    self._finding(found).cases += 1

    def add_cases(self, cases: Sequence[Case], origin: dict[str, Any] | None = None) -> list[Answer]:
        questions = []
        for case in with_progress(cases, "running the reference"):
            try:
                questions.append(specified(self._tolerances, case))
            except NoOutcome as reason:
                message = f"{case['name']}: the spec gives no outcome to compare with: {reason}"
                self._gaps.append(Gap(Reason.UNSUPPORTED, message, (operation_of(case),)))
        answers = self.add_questions(questions, origin)
        for question, answer in zip(questions, answers, strict=False):
            case = question["case"]
            if answer.kind == AGREE and len(case["calls"]) > 1 and (name := _output_that_may_be_zeros(case)):
                message = f"{case['name']}: the tolerance of {name} is so wide that zeros would agree"
                self._gaps.append(Gap(Reason.LIMIT, f"{message}; try --each-operator"))
        return answers

    def add_questions(
        self, questions: Sequence[Question], origin: dict[str, Any] | None = None
    ) -> list[Answer]:
        answers = self._answers(questions)
        if emulated := self._reference.api.emulated:
            valued = (question["case"] for question in questions if outputs_with_values(question["case"]))
            self._emulated |= {call.get("method") for case in valued for call in case["calls"]} & {*emulated}
        self._counts.update(answer.kind for answer in answers)
        self._lacks.update(answer.message for answer in answers if answer.kind == UNSUPPORTED)
        self._unenforced.update(limit for answer in answers for limit in answer.unenforced)
        pairs = zip(questions, answers, strict=False)
        departures = [Departure(question["case"], answer) for question, answer in pairs if answer.differs]
        for departure in sorted(departures, key=lambda departure: len(departure.traits)):
            for finding in [self._finding(departure, origin)] if origin else self._findings_in(departure):
                finding.cases += 1
        return answers

    def recheck(self, case: Case) -> Departure | None:
        """What a witness of another report does here. It is not counted."""
        with suppress(NoOutcome):
            question = specified(self._tolerances, case)
            return Departure(question["case"], next(self._implementation.ask([question])))
        return None

    def report(self, findings: Iterable[Finding] | None = None) -> dict[str, Any]:
        spec = self._reference.spec
        groups = by_cause(self.findings if findings is None else findings)
        entries = [entry_of(spec, group) for group in groups]
        emulated = (
            Gap(Reason.EMULATED, f"{name} has no kernel, so its values come from its emulation", (name,))
            for name in sorted(self._emulated)
        )
        return {
            "format": FORMAT,
            "implementation": self._implementation.name,
            "cases": self._counts.total(),
            "agree": self._counts[AGREE],
            "unsupported": self._counts[UNSUPPORTED],
            "disagreements": entries,
            "crashes": sum(map(is_browser_crash, entries)),
            "lacks": dict(sorted(self._lacks.items())),
            "unenforced": dict(sorted(self._unenforced.items())),
            "errata": self._errata,
            "choices": self._choices,
            "not_examined": [gap.as_json(spec) for gap in (*self._gaps, *emulated)],
        } | ({"operators": self._operators} if self._operators else {})

    def _answers(self, questions: Sequence[Question]) -> list[Answer]:
        answers: list[Answer] = []
        operators = {operation_of(question["case"]) for question in questions}
        end = self._implementation.seconds_lost + _SECONDS_TO_LOSE * len(operators)
        for answer in self._implementation.ask(questions):
            answers.append(answer)
            if self._implementation.seconds_lost > end and (left := len(questions) - len(answers)):
                message = f"{left} cases were not sent, after many others that got no answer"
                self._gaps.append(
                    Gap(Reason.LIMIT, f"{', '.join(sorted(operators))}: {message}", (*operators,))
                )
                break
        return answers

    def _findings_in(self, departure: Departure) -> list[Finding]:
        """In a graph, those of single operators; failing that, of a few together, as when they are fused."""
        case, answer = departure.case, departure.answer
        if not Program.of(case).is_builder_only:
            calls = case["calls"][: answer.position + 1 if "error" in (answer.actual or {}) else None]
            shorter = self.recheck(case | {"calls": calls})
            departure = shorter if shorter and shorter.answer.differs else departure
        elif not is_one_call(case):
            if known := self._known(departure):
                return [known]
            # A small graph is shrunk as a whole, which also keeps its other outputs and shared operands.
            for layer in islice(cuts(self._runner, case), 1 if is_small_graph(departure) else None):
                parts = ((self.recheck(cut), {"case": case["name"]} | last.as_json()) for cut, last in layer)
                if found := [
                    self._finding(part, origin) for part, origin in parts if part and part.answer.differs
                ]:
                    return list(dict.fromkeys(found))
        return [self._finding(departure)]

    def _finding(self, departure: Departure, origin: dict[str, Any] | None = None) -> Finding:
        """A known one that explains it, or else a new one."""
        if known := self._known(departure):
            return known
        self._shrinking_ends = self._implementation.seconds_lost + _SECONDS_TO_LOSE_SHRINKING
        shrunk = departure if departure.answer.is_overdue else self._shrinker.shrunk(departure)
        if known := self._known(shrunk, is_shrunk=True):
            known.needless |= departure.traits
            return known
        words = shrunk.named_traits or shrunk.traits
        decision = decision_for(self._reference, shrunk.case, shrunk.answer.kind, words)
        self.findings.append(Finding(shrunk, decision, self._shrinker.is_open(shrunk), origin))
        self.findings[-1].needless |= departure.traits
        return self.findings[-1]

    def _known(self, departure: Departure, *, is_shrunk: bool = False) -> Finding | None:
        """Wrong values say nothing of their cause, so each further trait must have proved needless."""
        found = [finding for finding in self.findings if finding.shrunk.explains(departure)]
        if found and departure.answer.kind == "value":
            if any(finding.is_open for finding in found) and not self._shrinker.is_open(departure):
                found = [finding for finding in found if not finding.is_open]
            found = [
                f for f in found if departure.traits <= f.shrunk.traits | (set() if is_shrunk else f.needless)
            ]
        if found and departure.answer.kind == "accepts":
            decision = decision_for(self._reference, departure.case, "accepts", ())
            found = [finding for finding in found if finding.decision == decision]
        return next(iter(found), None)

    def _ask_while_shrinking(self, question: Question) -> Answer | None:
        has_time = self._implementation.seconds_lost < self._shrinking_ends
        return next(self._implementation.ask([question])) if has_time else None
