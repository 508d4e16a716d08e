"""Examines one builder method: searches, reports what stops the search, mends it, and searches again."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from webnn_generator.syntax import actions as a
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Cause, Place
from webnn_spec.analysis.gaps import Gap
from webnn_spec.analysis.repairs import Repair, guesses, repaired, skipping
from webnn_spec.check.blame.places import is_check, is_definition, makes_operator, step_at
from webnn_spec.check.blame.settlement import Suspicion
from webnn_spec.check.dynamic.acceptances import accepted_calls, beyond_table
from webnn_spec.check.dynamic.claims import refutations, try_claims, unproved
from webnn_spec.check.dynamic.obstacles import (
    is_in_the_way,
    is_meaningless,
    refusal,
    refusal_by_erratum,
    refusal_of_everything,
    refused_dimensions,
    stuck,
    stuck_at,
    stuck_calls,
    unwhole_output,
)
from webnn_spec.check.dynamic.refusals import PLAIN, refused_offers
from webnn_spec.check.dynamic.survey import Survey
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor
from webnn_spec.engine.verdicts import judge
from webnn_spec.search.calls import Call
from webnn_spec.search.dimensions import dynamic_kinds, empty, probe
from webnn_spec.search.trials import Caller, Trial

_MOST_ROUNDS = 8
_MOST_OBSTACLES = 12


@dataclass
class Examination:
    """`reached` names the algorithms in which the kernel could judge what the steps do."""

    suspicions: list[Suspicion] = field(default_factory=list)
    reached: frozenset[str] = frozenset()
    gaps: list[Gap] = field(default_factory=list)
    calls: int = 0


def examine(reference: Reference, method: str) -> Examination:
    return _Examiner(reference, method).run()


class _Examiner:
    def __init__(self, reference: Reference, method: str) -> None:
        self._reference = reference
        self._method = method
        self._result = Examination()
        self._reported: set[tuple[str, str]] = set()
        # The steps that have been left out, and whether each is known to be only a check.
        self._skipped: dict[Place, bool] = {}

    def run(self) -> Examination:
        caller = Caller(self._reference)
        for tensor in (probe(caller, kind) for kind in (empty, *dynamic_kinds(caller))):
            self._admit(tensor)
        is_admitted = self._reference is not caller.reference
        survey = Survey(self._reference, self._method, {})
        for _ in range(_MOST_ROUNDS):
            self._result.calls += len(survey.found.trials)
            self._pass_stuck_steps(survey)
            if self._reference is survey.reference:
                self._pass_refusals(survey)
            if self._reference is survey.reference:
                break
            survey = Survey(self._reference, self._method, self._skipped, survey)
        was_stuck, claims = stuck_calls(survey), try_claims(survey)
        if not was_stuck:
            self._pass_stuck_steps(survey)
        self._result.suspicions += [
            *accepted_calls(survey),
            *beyond_table(survey),
            *refused_dimensions(survey),
            *self._caught_by_errata(survey),
        ]
        self._result.suspicions = self._result.suspicions or list(refutations(survey, claims))
        if is_admitted:  # What the erratum does refuse is no more of a defect for that.
            shown = (
                s
                for s in self._result.suspicions
                if not s.finding.witness or judge(caller.runner, s.finding.witness)
            )
            self._result.suspicions = list(shown)
        self._result.reached = survey.judged_algorithms()
        self._result.gaps += survey.gaps()
        if not (self._result.gaps or self._result.suspicions):
            self._result.gaps += unproved(claims)
        return self._result

    def _admit(self, tensor: Tensor) -> None:
        """Gets a kind of dimension past the unread steps of input(), and past the errata's checks."""
        reference, refusals = self._reference, list[Suspicion]()
        for _ in range(_MOST_ROUNDS):
            caller, model = Caller(reference), reference.spec.resolved
            if (trial := caller.attempt(caller.making(tensor))).is_accepted:
                self._reference = reference
                self._result.suspicions += refusals if self._method == caller.roles.input else []
                return
            for place in reversed(trial.stack):
                step = step_at(model, place)
                if step and (trial.cause is Cause.UNPARSED or (step.erratum and is_check(step))):
                    refusals += [refusal_by_erratum(model, trial, place)] if step.erratum else []
                    reference = reference.recompiled(
                        repaired(reference.spec, [skipping(step, place)]), [self._method]
                    )
                    break
            else:
                return

    def _pass_stuck_steps(self, survey: Survey) -> None:
        for trial in stuck_calls(survey)[:_MOST_OBSTACLES]:
            caller = Caller(self._reference)
            stack = stuck_at(caller, trial.call)
            if not stack:
                continue
            guess = None if trial.call.is_dynamic else self._mend(trial, stack)
            place = guess.place if guess else self._culprit(stack, trial, is_meaningless(survey, trial))
            if self._is_new(place.algorithm, guess.kind if guess else place.step):
                self._result.suspicions.append(stuck(survey, caller, trial.call, place, guess))
            # What a dynamic dimension meets next shows once the editors have seen to this step.
            if not guess and not trial.call.is_dynamic and is_in_the_way(survey, trial.call):
                self._skip(place)

    def _pass_refusals(self, survey: Survey) -> None:
        refused = refused_offers(survey.search, survey.found, survey.oracle)
        for offer, trial in sorted(refused.items(), key=lambda item: (item[0] != PLAIN, bool(item[0].row))):
            place = trial.stack[-1]
            if self._is_new(place.algorithm, place.step):
                self._result.suspicions.append(refusal(survey, offer, trial))
                if not offer.row:
                    self._skip(place)
        if not refused and not self._skipped:
            self._result.suspicions += refusal_of_everything(survey)

    def _caught_by_errata(self, survey: Survey) -> Iterator[Suspicion]:
        """An erratum's check of the output also refuses a size such as 3/2, where the text has no answer."""
        refused: dict[Place, list[Call]] = {}
        for trial in survey.found.trials:
            if trial.is_rejected and trial.record.steps and trial.call.is_small and not trial.call.is_odd:
                refused.setdefault(trial.stack[-1], []).append(trial.call)
        for place, calls in refused.items():
            step = step_at(survey.model, place)
            if not (step and step.erratum and is_check(step)):
                continue
            if calls := [c for c in calls if not (c.is_dynamic or survey.oracle.meaning(c).refusal)]:
                unchecked = Caller(self._mended(skipping(step, place)))
                yield from unwhole_output(survey, unchecked, calls, step.erratum)

    def _mend(self, trial: Trial, stack: list[Place]) -> Repair | None:
        """Takes up the first guess with which the call gets through, or else past its step."""
        partial: list[tuple[Repair, Reference]] = []
        unread = stack[-1:] * (trial.cause in (Cause.UNPARSED, Cause.UNRESOLVED))
        places = dict.fromkeys([*self._suspects(stack), *unread])
        for guess in (guess for place in places for guess in guesses(self._reference.spec.resolved, place)):
            candidate = self._mended(guess)
            remaining = stuck_at(Caller(candidate), trial.call)
            if not remaining:
                self._reference = candidate
                return guess
            if guess.place not in remaining:
                partial.append((guess, candidate))
        if not partial:
            return None
        guess, self._reference = partial[0]
        return guess

    def _skip(self, place: Place) -> None:
        spec = self._reference.spec
        step = step_at(spec.resolved, place)
        if step is None or place in self._skipped:
            return
        unparsed = next(find(step.clause, a.Unparsed), None)
        if is_check(step) or (unparsed and not unparsed.binds and not step.substeps):
            self._skipped[place] = is_check(step) or "throw" in (spec.text_of(step.span) or "")
            self._reference = self._mended(skipping(step, place))

    def _suspects(self, stack: list[Place]) -> list[Place]:
        algorithms = self._reference.spec.resolved.by_name
        return [
            p
            for p in reversed(stack)
            if p.algorithm in algorithms and not is_definition(algorithms[p.algorithm])
        ]

    def _culprit(self, stack: list[Place], trial: Trial, is_meaningless: bool) -> Place:
        """A call that has no result should have been refused before it came to a helper."""
        resolved = self._reference.spec.resolved
        if trial.cause in (Cause.UNPARSED, Cause.UNRESOLVED):
            return stack[-1]
        suspects = self._suspects(stack)
        own = [place for place in suspects if is_meaningless and makes_operator(resolved, place.algorithm)]
        return [*own, *suspects, stack[-1]][0]

    def _is_new(self, algorithm: str, what: str) -> bool:
        is_new = (algorithm, what) not in self._reported
        self._reported.add((algorithm, what))
        return is_new

    def _mended(self, repair: Repair) -> Reference:
        return self._reference.recompiled(repaired(self._reference.spec, [repair]), [self._method])
