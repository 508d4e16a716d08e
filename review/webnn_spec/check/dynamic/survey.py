"""One search of one method, with what the rules need to turn its calls into findings."""

from collections.abc import Callable, Iterator

from webnn_runtime.errors import Place
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.check.blame.places import algorithms_of, finding_at, location_of, makes_operator, step_at
from webnn_spec.check.blame.settlement import Suspicion
from webnn_spec.check.dynamic.meaning import Oracle, data_for
from webnn_spec.check.dynamic.refusals import is_valid
from webnn_spec.engine.cases import Case, Expectation
from webnn_spec.engine.reference import Reference
from webnn_spec.search.calls import Call
from webnn_spec.search.corpus import Exploration
from webnn_spec.search.explorer import Search
from webnn_spec.search.shrinker import shrink
from webnn_spec.search.trials import Caller, Trial


class Survey:
    """`skipped` holds the steps that recovery has left out, and whether each is only a check."""

    def __init__(
        self, reference: Reference, method: str, skipped: dict[Place, bool], earlier: "Survey | None" = None
    ) -> None:
        self.reference = reference
        self.search = Search(reference, method, dynamic=True)
        self.as_written: Caller = earlier.as_written if earlier else self.search.caller
        # What the earlier text accepted is the best proof of a defect that lies behind no other.
        for trial in earlier.found.accepted if earlier and skipped else ():
            self.search.attempt(trial.call)
        self.found: Exploration = self.search.explore()
        self.oracle = Oracle(self.search.caller)
        self.method = method
        self.model = reference.spec.resolved
        self.skipped = {
            index: skipped[place]
            for index, site in enumerate(reference.sites if skipped else ())
            if site.kind == "step" and (place := Place(site.algorithm, site.step)) in skipped
        }

    def judged_algorithms(self) -> frozenset[str]:
        is_judged = any(self.oracle.meaning(trial.call).arrays for trial in self.found.accepted)
        return frozenset(algorithms_of(self.model, self.method) if is_judged else ())

    def gaps(self) -> Iterator[Gap]:
        if gaps := {self.oracle.meaning(trial.call).gap for trial in self.found.accepted} - {""}:
            yield Gap(
                Reason.NO_KERNEL, f"the rules that need a kernel did not run: {min(gaps)}", (self.method,)
            )
        if not self.found.accepted:
            message = f"no call of {self.method}() gets through the steps, so its output was not examined"
            yield Gap(Reason.NO_CALL, message, (self.method,))

    def is_valid(self, trial: Trial) -> bool:
        return trial.is_made and not trial.call.is_odd and is_valid(trial.call, self.search, self.oracle)

    def is_masked(self, trial: Trial) -> bool:
        """Whether a call is only accepted because a check has been left out."""
        return self.is_behind_skip(trial) and self.as_written.attempt(trial.call).is_rejected

    def is_behind_skip(self, trial: Trial) -> bool:
        return not self.skipped.keys().isdisjoint(trial.record.steps)

    def shrunk(self, call: Call, holds: Callable[[Call], bool]) -> Call:
        """A witness within the table stays there, so that it shows one thing."""
        is_within = self.search.domain.is_within_table
        may_leave = not is_within(call.tensors())
        return shrink(call, lambda other: (may_leave or is_within(other.tensors())) and holds(other))

    def witness(self, call: Call, intended: Expectation | None, *, edges: bool = False) -> Case:
        intended = None if call.is_dynamic and "outputs" in (intended or {}) else intended
        outputs = list((intended or {}).get("outputs", {}).values())
        names = self.search.caller.names(self.method, len(outputs) or None)
        case = call.case(names)
        if any("data" in output for output in outputs):
            for tensor, name in call.operand_names(names).items():
                case["inputs"][name]["data"] = data_for(tensor, edges)
        intended = {"outputs": dict(zip(names, outputs, strict=True))} if outputs else intended
        return case | {"expect": intended} if intended else case

    def suspicion(
        self, stack: list[Place], rule: str, message: str, expected: str, actual: str, witness: Case | None
    ) -> Suspicion:
        steps = ((place, step_at(self.model, place)) for place in reversed(stack))
        erratum = next((step.erratum for _, step in steps if step and step.erratum), None)
        fields = {
            "erratum": erratum,
            "operations": (self.method,),
            "expected": expected,
            "actual": actual,
            "witness": witness,
        }
        algorithms = self.model.by_name
        own = [p for p in stack if p.algorithm in algorithms and makes_operator(self.model, p.algorithm)]
        caller = location_of(self.model, own[-1]) if own and own[-1] != stack[-1] else None
        return Suspicion(finding_at(self.model, stack[-1], rule, message, **fields), caller)
