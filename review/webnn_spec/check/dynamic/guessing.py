"""The one loop that gets a search past the steps which stop it: report, guess a fix, and search again."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from webnn_generator.syntax.document import Model
from webnn_runtime.errors import Cause, Place
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.analysis.repairs import LEFT_OUT, Repair, guesses, leaving_out, repaired
from webnn_spec.check.finding import Finding
from webnn_spec.check.places import is_check, is_definition, location_of, step_at
from webnn_spec.engine.outcomes import Outcome
from webnn_spec.engine.reference import Reference
from webnn_spec.search.calls import Call
from webnn_spec.search.trials import Caller

_MOST_ROUNDS = 10


@dataclass(frozen=True)
class Stop:
    """A call that ends at `place` with `outcome`. `report` is told the guess that gets it further, if any."""

    outcome: Outcome
    call: Call
    place: Place
    guesses: Iterable[Repair]
    report: Callable[[Repair | None], Finding | None]


class Guesser:
    """`reference` has each guess so far, of which those in `guessed` are. Only `operators` are compiled."""

    def __init__(self, reference: Reference, operators: Collection[str]) -> None:
        self.reference, self._operators = reference, operators
        self.guessed: list[Repair] = []
        self.findings: list[Finding] = []
        self.gaps: list[Gap] = []
        self._seen: set[tuple[Place, tuple[Place, ...]]] = set()

    def get_past(self, search: Callable[[], Iterable[Stop]]) -> None:
        for _ in range(_MOST_ROUNDS):
            searched = self.reference
            for stop in search():
                key = stop.place, stop.outcome.stack
                if key not in self._seen and (
                    self.reference is searched
                    or not _is_past(stop, Caller(self.reference).attempt(stop.call).last)
                ):
                    self._seen.add(key)
                    self._report(stop, self._guess(stop))
            if self.reference is searched:
                return

    def _guess(self, stop: Stop) -> Repair | None:
        """The first with which the call gets an answer, or else the first that gets it further."""
        further: list[tuple[Repair, Reference]] = []
        for guess in stop.guesses:
            candidate = self.reference.recompiled(repaired(self.reference.spec, [guess]), self._operators)
            outcome = Caller(candidate).attempt(stop.call).last
            if _is_past(stop, outcome) and not outcome.is_stuck and not (further and guess.kind == LEFT_OUT):
                further = [(guess, candidate)]
                break
            if _is_past(stop, outcome) and guess.place not in outcome.stack:
                further.append((guess, candidate))
        for guess, self.reference in further[:1]:
            self.guessed.append(guess)
            return guess
        return None

    def _report(self, stop: Stop, guess: Repair | None) -> None:
        if (finding := stop.report(guess)) is None:
            return
        self.findings.append(finding)
        # A step that cannot be read has a gap already.
        if stop.outcome.cause is not Cause.UNPARSED and (guess is None or guess.kind == LEFT_OUT):
            behind = "the calls that it should refuse" if guess else "the steps behind it, for such calls,"
            message = f"{stop.place} stops some calls, so {behind} were not examined"
            place = location_of(self.reference.spec.resolved, stop.place)
            self.gaps.append(Gap(Reason.NO_CALL, message, finding.operations, **vars(place)))


def suspects(model: Model, stack: Sequence[Place], cause: Cause | None) -> list[Place]:
    """The steps that may have got a call stuck, innermost first. A definition is only given a wrong value."""
    known = [place for place in reversed(stack) if place.algorithm in model.by_name]
    unread = known[:1] * (cause in (Cause.UNPARSED, Cause.UNRESOLVED))
    own = [place for place in known if not is_definition(model.by_name[place.algorithm])]
    return list(dict.fromkeys(unread + own)) or [*stack[-1:]] or [Place("", "")]


def fixes_at(model: Model, places: Sequence[Place], *, may_leave_out: bool) -> Iterator[Repair]:
    for place in places:
        yield from guesses(model, place)
    if may_leave_out and (step := step_at(model, places[0])) and is_check(step):
        yield leaving_out(step, places[0])


def _is_past(stop: Stop, outcome: Outcome) -> bool:
    was = stop.outcome
    return outcome.is_stuck < was.is_stuck or (outcome.stack != was.stack and stop.place not in outcome.stack)
