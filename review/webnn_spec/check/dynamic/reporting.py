"""One search of one method, and the findings that it gives, each with its smallest witness."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from webnn_generator.model.expressions import Column
from webnn_runtime.errors import Place, Stuck
from webnn_spec.cases import Case, Outcome
from webnn_spec.check.dynamic.blame import Blame
from webnn_spec.check.dynamic.history import History
from webnn_spec.check.dynamic.meaning import Oracle, data_for
from webnn_spec.check.dynamic.places import algorithms_of, finding_at, in_table, makes_operator
from webnn_spec.check.dynamic.recovery import Guess
from webnn_spec.check.dynamic.refusals import Offer, is_valid, offers_in
from webnn_spec.check.dynamic.symptoms import DEFAULT, TYPE_ERROR, Symptom, listed, symptoms_of
from webnn_spec.check.finding import Finding
from webnn_spec.loading import Reference
from webnn_spec.search.calls import Call, Tensor
from webnn_spec.search.enlarging import growth
from webnn_spec.search.exploring import Search
from webnn_spec.search.shrinking import shrink
from webnn_spec.search.trials import Caller, Trial, outcome_of

_MOST_COMPLAINTS = 8
_MOST_SIMILAR = 300
_SAMPLE = 15
_MAY_BE_THE_CALLERS = ("wrong-shape", "not-computable")
_ENDLESS = "the steps have not ended"
# What may be the doing of a check that has been left out, and what may be that of any other step.
_BEHIND_A_CHECK = ("not-computable", "foreign-operand", "closed-builder")
_BEHIND_ANY_STEP = (*_BEHIND_A_CHECK, "wrong-shape", "wrong-type", "wrong-values", "not-recorded")


@dataclass(frozen=True)
class Suspicion:
    """If the finding lies in a shared helper, `at_caller` is the same finding at the step that calls it."""

    finding: Finding
    at_caller: Finding | None = None


class Reporter:
    """`skipped` holds the steps that recovery has left out, and whether each is only a check."""

    def __init__(self, reference: Reference, method: str, skipped: dict[Place, bool]) -> None:
        self.reference = reference
        self.search = Search(reference, method)
        self.found = self.search.explore()
        self.oracle = Oracle(self.search.caller)
        self._method = method
        self._model = reference.spec.resolved
        self._skipped = {
            index: skipped[place]
            for index, site in enumerate(reference.sites if skipped else ())
            if site.kind == "step" and (place := Place(site.algorithm, site.step)) in skipped
        }

    def stuck_calls(self) -> list[Trial]:
        """For each step that gets stuck, a call that shows it: one that has a result, if there is one."""
        by_stack: dict[tuple[Place, ...], list[Trial]] = {}
        for trial in self.found.trials if self.found.trials else self.search.failures:
            error = trial.error
            is_cut_short = error and error.reason.startswith(_ENDLESS) and not trial.call.is_small
            if isinstance(error, Stuck) and not trial.changed and not is_cut_short:
                by_stack.setdefault(error.stack, []).append(trial)
        chosen = []
        for trials in by_stack.values():
            trials.sort(key=lambda trial: trial.call.size)
            valid = next((trial for trial in trials[:_MOST_SIMILAR] if self._is_valid(trial)), None)
            if valid or not self._is_behind_skip(trials[0]):
                chosen.append(valid or trials[0])
        return chosen

    def is_in_the_way(self, call: Call) -> bool:
        return not self.found.accepted or is_valid(call, self.search, self.oracle)

    def is_meaningless(self, trial: Trial) -> bool:
        return trial.is_made and bool(self.oracle.meaning(trial.call).refusal)

    def stuck(self, caller: Caller, call: Call, place: Place, guess: Guess | None) -> Suspicion:
        first = caller.attempt(call)
        assert first.error
        stack, is_meaningful = first.error.stack, self._is_valid(first)

        def is_alike(other: Call) -> bool:
            trial = caller.attempt(other)
            is_stuck = isinstance(trial.error, Stuck) and trial.error.stack == stack
            return is_stuck and (self._is_valid(trial) or not is_meaningful)

        trial = caller.attempt(self._shrunk(call, is_alike))
        assert trial.error
        meaning = self.oracle.meaning(trial.call) if trial.is_made else None
        intended = TYPE_ERROR if meaning and meaning.refusal else None
        expected = "a TypeError" if intended else "an outcome"
        if meaning and self._is_valid(trial):
            intended, expected = outcome_of(meaning.outputs), listed(meaning.outputs)
        witness = self._witness(trial.call, intended)
        message = f"the steps get stuck: {trial.error.reason}" + (f"; {guess.kind}" if guess else "")
        return self._suspicion([place], "stuck", message, expected, "no answer", witness)

    def refusal(self, offer: Offer, first: Trial) -> Suspicion:
        assert first.error
        stack = first.error.stack

        def is_alike(call: Call) -> bool:
            trial = self.search.attempt(call)
            is_thrown = trial.error is not None and trial.error.stack == stack
            return is_thrown and offer in offers_in(call) and self._is_valid(trial)

        trial = self.search.attempt(self._shrunk(first.call, is_alike))
        assert trial.error
        outputs = self.oracle.meaning(trial.call).outputs
        message = f"the steps reject every call {offer.description}"
        witness = self._witness(trial.call, outcome_of(outputs))
        actual = f"a TypeError: {trial.error.reason}"
        finding = self._suspicion(
            [stack[-1]], "rejects-valid", message, listed(outputs), actual, witness
        ).finding
        if offer.row:
            message = f"the table allows what {stack[-1]} rejects: a call {offer.description}"
            # Either of the two may be the one that is right.
            finding = replace(finding, message=message, witness=self._witness(trial.call, None))
            finding = in_table(finding, self._model, offer.row, offer.column)
        return Suspicion(finding)

    def beyond_table(self) -> Iterator[Suspicion]:
        """Calls that the steps and the kernel agree on, and that the table says cannot be."""
        simplest: dict[tuple[str, Column], Call] = {}
        for trial in sorted(self.found.accepted, key=lambda trial: trial.call.size):
            for cell in self._exceeded(trial):
                simplest.setdefault(cell, trial.call)
        if simplest:
            (row, column), first = next(iter(simplest.items()))
            call = shrink(first, lambda call: (row, column) in self._exceeded(self.search.attempt(call)))
            trial = self.search.attempt(call)
            tensor = self._exceeded(trial)[row, column]
            message = f"the steps let {row} be {tensor}, which is outside the table's {column}"
            fields = (
                "a TypeError, or a table that allows it",
                listed(trial.outputs),
                self._witness(call, None),
            )
            finding = self._suspicion([Place("", "")], "beyond-table", message, *fields).finding
            yield Suspicion(in_table(finding, self._model, row, column))

    def _exceeded(self, trial: Trial) -> dict[tuple[str, Column], Tensor]:
        domain, call = self.search.domain, trial.call
        if not trial.is_accepted or self._is_behind_skip(trial) or call.is_odd:
            return {}
        cells = dict(domain.exceeded([*call.tensors(), *domain.named(trial.outputs)]))
        meaning = self.oracle.meaning(call)
        return cells if meaning.gap or meaning.outputs == trial.outputs else {}

    def refusal_of_everything(self) -> Iterator[Suspicion]:
        """This needs no kernel, and so it cannot say which call is the valid one."""
        trials = self.found.trials
        if trials and all(trial.is_rejected for trial in trials):
            trial = min(trials, key=lambda trial: (-len(trial.record.steps), trial.call.size))
            assert trial.error
            message = "the steps reject every call that the search has tried; none gets further than this"
            actual, witness = f"a TypeError: {trial.error.reason}", self._witness(trial.call, None)
            yield self._suspicion(
                [trial.error.stack[-1]], "rejects-valid", message, "an operand", actual, witness
            )

    def accepted_calls(self) -> list[Suspicion]:
        simplest: dict[Symptom, Trial] = {}
        for trial in self.found.trials:
            for symptom in self._symptoms(trial):
                if symptom not in simplest or trial.call.size < simplest[symptom].call.size:
                    simplest[symptom] = trial
        # A call that lacks a check may get stuck instead, and that has been reported.
        told = {self.oracle.meaning(trial.call).complaint for trial in self.stuck_calls() if trial.is_made}
        symptoms = [s for s in simplest if s.rule != "not-computable" or s.detail not in told]
        rules = {symptom.rule for symptom in symptoms}
        return [
            self._from_symptom(symptom, simplest[symptom])
            for symptom in symptoms[:_MOST_COMPLAINTS]
            if not self._is_consequence(symptom, simplest[symptom], rules)
        ]

    def judged_algorithms(self) -> frozenset[str]:
        is_judged = any(self.oracle.meaning(trial.call).arrays for trial in self.found.accepted)
        return frozenset(algorithms_of(self._model, self._method) if is_judged else ())

    def not_run(self) -> str:
        if gaps := {self.oracle.meaning(trial.call).gap for trial in self.found.accepted} - {""}:
            return f"the rules that need a kernel did not run: {min(gaps)}"
        if not self.found.accepted:
            return f"no call of {self._method}() gets through the steps, so its output was not examined"
        return ""

    def _symptoms(self, trial: Trial) -> Iterator[Symptom]:
        skipped = [is_a_check for site, is_a_check in self._skipped.items() if site in trial.record.steps]
        doubtful = () if not skipped else _BEHIND_A_CHECK if all(skipped) else _BEHIND_ANY_STEP
        for symptom in symptoms_of(trial, self.search.caller, self.oracle):
            if symptom.rule not in doubtful and not (
                skipped and (_is_empty(trial) or symptom.detail == DEFAULT)
            ):
                yield symptom

    def _from_symptom(self, symptom: Symptom, first: Trial) -> Suspicion:
        call = self._shrunk(first.call, lambda call: symptom in self._symptoms(self.search.attempt(call)))
        symptom = next(found for found in self._symptoms(self.search.attempt(call)) if found == symptom)
        stack = self._weak_check(symptom) or symptom.cause(Blame(History(self.search.caller, call)))
        witness = self._witness(call, symptom.intended, edges=symptom.needs_edge_data)
        if changed := self.search.attempt(call).changed:
            witness = witness and _with_later_use(witness, call, changed[0][0])
        return self._suspicion(
            stack, symptom.rule, symptom.message, symptom.expected, symptom.actual, witness
        )

    def _weak_check(self, symptom: Symptom) -> list[Place]:
        """The step that rejects other calls of which the kernel has the same complaint."""
        if symptom.rule != "not-computable":
            return []
        by_step: dict[tuple[Place, ...], list[Trial]] = {}
        for trial in self.found.trials:
            if trial.error and trial.record.steps and trial.call.is_small and not trial.call.is_odd:
                by_step.setdefault(trial.error.stack, []).append(trial)
        for trials in sorted(by_step.values(), key=lambda trials: -min(len(t.record.steps) for t in trials)):
            sample = sorted(trials, key=lambda trial: trial.call.size)[:_SAMPLE]
            alike = [t for t in sample if self.oracle.meaning(t.call).complaint == symptom.detail]
            if 2 * len(alike) > len(sample):
                return Blame(History(self.search.caller, alike[0].call)).rejection()
        return []

    def _is_consequence(self, symptom: Symptom, trial: Trial, rules: set[str]) -> bool:
        if symptom.rule == "not-computable":
            # A check that compares with a wrong size lets the wrong calls through.
            return "wrong-shape" in rules and bool(self._weak_check(symptom))
        if symptom.rule != "invalid-output":
            return False
        if _is_empty(trial):
            return "wrong-shape" in rules
        can_grow = any(growth(other) > 1 and self._is_valid(other) for other in self.found.accepted)
        return "not-computable" in rules and not can_grow

    def _is_valid(self, trial: Trial) -> bool:
        return trial.is_made and not trial.call.is_odd and is_valid(trial.call, self.search, self.oracle)

    def _is_behind_skip(self, trial: Trial) -> bool:
        return not self._skipped.keys().isdisjoint(trial.record.steps)

    def _shrunk(self, call: Call, holds: Callable[[Call], bool]) -> Call:
        """A witness within the table stays there, so that it shows one thing."""
        is_within = self.search.domain.is_within_table
        may_leave = not is_within(call.tensors())
        return shrink(call, lambda other: (may_leave or is_within(other.tensors())) and holds(other))

    def _witness(self, call: Call, intended: Outcome | None, *, edges: bool = False) -> Case | None:
        if not call.has_case:
            return None
        outputs = (intended or {}).get("outputs", {})
        case = call.case(len(outputs) or 1)
        if any("data" in output for output in outputs.values()):
            for tensor, name in call.operand_names().items():
                case["inputs"][name]["data"] = data_for(tensor, edges)
        return case | {"expect": intended} if intended else case

    def _suspicion(
        self, stack: list[Place], rule: str, message: str, expected: str, actual: str, witness: Case | None
    ) -> Suspicion:
        fields = {"operations": (self._method,), "expected": expected, "actual": actual, "witness": witness}
        algorithms = self._model.by_name
        own = [p for p in stack if p.algorithm in algorithms and makes_operator(self._model, p.algorithm)]
        places = [
            stack[-1],
            *(own[-1:] if own and own[-1] != stack[-1] and rule in _MAY_BE_THE_CALLERS else []),
        ]
        return Suspicion(*(finding_at(self._model, place, rule, message, **fields) for place in places))


def _is_empty(trial: Trial) -> bool:
    return any(size < 1 for output in trial.outputs for size in output.shape)


def _with_later_use(case: Case, call: Call, tensor: Tensor) -> Case:
    """A case sees an operand only through what is made of it."""
    operand = {"operand": call.operand_names()[tensor]}
    use = {"method": "add", "arguments": [operand, operand], "outputs": ["afterwards"]}
    return case | {"calls": [*case["calls"], use], "expect": {"outputs": {"afterwards": tensor.descriptor()}}}
