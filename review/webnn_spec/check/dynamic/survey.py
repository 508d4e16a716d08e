"""One search of one method, with what the rules need to turn its calls into findings."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from webnn_generator.specs import Spec
from webnn_runtime.errors import Place
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.analysis.repairs import LEFT_OUT, Repair
from webnn_spec.check.dynamic.meaning import Oracle, data_for
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.places import location_of, step_at
from webnn_spec.check.rule import Rule
from webnn_spec.engine.cases import Case, Expectation
from webnn_spec.engine.log import Visit
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.scripts import emulation_of, scripts_of
from webnn_spec.rendering.steps import plain
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.explorer import Search
from webnn_spec.search.shrinker import shrink
from webnn_spec.search.trials import Caller, Trial

TYPE_ERROR: Expectation = {"error": "TypeError"}


class Survey:
    """`reference` is the `given` one with the fixes that were `guessed`."""

    def __init__(
        self,
        given: Reference,
        reference: Reference,
        guessed: Sequence[Repair],
        method: str,
        base: Spec | None,
    ) -> None:
        self.reference, self.model, self.method = reference, reference.spec.resolved, method
        self.search = Search(reference, method, dynamic=True)
        self.caller, self.oracle = self.search.caller, Oracle(self.search.caller)
        self.found = self.search.explore()
        self._given, self._guessed = Caller(given), {guess.place for guess in guessed}
        self._base = base if base and method in base.written.index.operators else None
        self._base_caller = cache(lambda spec: Caller(given.recompiled(spec, [method])))
        places = {guess.place for guess in guessed if guess.kind == LEFT_OUT}
        sites = enumerate(reference.sites if places else ())
        self.left_out = {number for number, site in sites if Place(site.algorithm, site.step) in places}

    @cached_property
    def refusals(self) -> dict[tuple[Place, ...], list[Trial]]:
        """The ordinary calls that each step throws on, simplest first."""
        by_stack: dict[tuple[Place, ...], list[Trial]] = {}
        refused = (t for t in self.found.trials if t.is_rejected and t.record.steps and t.call.is_small)
        for trial in sorted((t for t in refused if t.stack and not t.call.is_odd), key=lambda t: t.call.size):
            by_stack.setdefault(trial.stack, []).append(trial)
        return by_stack

    @cached_property
    def emulation(self) -> Location | None:
        """Its place, if it serves as the kernel."""
        is_emulated = self.method in self.reference.api.emulated
        script = emulation_of(self.method, scripts_of(self.reference.spec.written)) if is_emulated else None
        return Location(script.span) if script else None

    def gaps(self) -> Iterator[Gap]:
        if self.emulation:
            message = (
                f"{self.method} has no kernel, so its values are its emulation's, and nothing tests them"
            )
            yield Gap(Reason.EMULATED, message, (self.method,))
        if gaps := {self.oracle.meaning(trial.call).gap for trial in self.found.accepted} - {""}:
            message = f"the rules that need a kernel did not run: {min(gaps)}"
            yield Gap(Reason.NO_KERNEL, message, (self.method,))
        if not self.found.accepted:
            message = f"no call of {self.method}() gets through the steps, so its output was not examined"
            yield Gap(Reason.NO_CALL, message, (self.method,))

    def is_valid(self, trial: Trial) -> bool:
        """Whether the kernel computes a call, and the table allows its operands and results."""
        call, domain = trial.call, self.search.domain
        outputs = self.oracle.meaning(call).outputs if trial.is_made and not call.is_odd else ()
        if not (outputs and domain.is_within_table([*call.tensors(), *domain.named(outputs)])):
            return False

        def is_heeded(path: Path, asked: str) -> bool:
            """A kernel that takes no notice of the data type that it is asked for cannot vouch for it."""
            others = (self.oracle.meaning(call.with_value(path, name)).outputs for name in domain.data_types)
            pairs = (pair for other in others for pair in zip(outputs, other, strict=False))
            return any(own.data_type == asked != other.data_type for own, other in pairs)

        asked = ((path, v) for path, v in call.parts if v in domain.data_types and path[-1] != "data_type")
        return all(is_heeded(*pair) for pair in asked)

    def is_changed(self, trial: Trial) -> bool:
        """Whether the base gives a call another outcome, so that its fault is not one of the base."""
        if self._base is None:
            return False
        old, new = self._base_caller(self._base).attempt(trial.call), self._given.attempt(trial.call)
        return (type(old.error), old.outputs) != (type(new.error), new.outputs)

    def is_examined(self, trial: Trial) -> bool:
        """False for a call that passed a check which was left out, and which may be there to refuse it."""
        if self.left_out.isdisjoint(trial.record.steps) or self.is_valid(trial):
            return True
        as_given = self._given.attempt(trial.call)
        is_refused = as_given.is_made and as_given.is_rejected
        return not (is_refused or trial.call.is_odd or self.oracle.meaning(trial.call).refusal)

    def shrunk(self, trial: Trial, holds: Callable[[Trial], object]) -> Trial:
        """A witness within the table stays there, so that it shows one thing."""
        is_within, attempt = self.search.domain.is_within_table, self.search.attempt
        may_leave = not is_within(trial.call.tensors())
        return attempt(
            shrink(
                trial.call,
                lambda call: (may_leave or is_within(call.tensors())) and bool(holds(attempt(call))),
            )
        )

    def witness(self, call: Call, intended: Expectation | None, *, edges: bool = False) -> Case:
        outputs = list((intended or {}).get("outputs", {}).values())
        names = self.caller.names(self.method, len(outputs) or None)
        case = call.case(names)
        if outputs and call.is_dynamic:
            return case
        if any("data" in output for output in outputs):
            for tensor, name in call.operand_names(names).items():
                case["inputs"][name]["data"] = data_for(tensor, edges)
        intended = {"outputs": dict(zip(names, outputs, strict=True))} if outputs else intended
        return case | {"expect": intended} if intended else case

    def finding(
        self, rule: Rule, at: Sequence[Place] | Location, message: str, causes: Iterable[Visit], **fields: Any
    ) -> Finding:
        """`at` is a cell, or the steps under way. A step with a guessed fix is no cause of other faults."""
        places = dict.fromkeys(Place(visit.frame.algorithm.name, visit.step) for visit in causes)
        fields["causes"] = tuple(location_of(self.model, p) for p in places if p not in self._guessed)
        message, fields["actual"] = _in_the_specs_words(message), _in_the_specs_words(fields["actual"])
        if isinstance(at, Location):
            return rule.at(at, message, operations=(self.method,), **fields)
        finding = rule.at(location_of(self.model, at[-1]), message, operations=(self.method,), **fields)
        written = self.reference.spec.written
        added = [
            s.erratum for p in at if (s := step_at(self.model, p)) and not step_at(written, p) and s.erratum
        ]
        if not added:
            return finding
        if step_at(written, at[-1]):
            return replace(finding, message=f"{message}; calls come here through our erratum {added[-1]}")
        # The editors must not be sent to a step that only an erratum has.
        message = f"this is in a step that our erratum {added[-1]} adds, not in the text: {message}"
        return replace(finding, message=message, step=None, erratum=added[-1])


def _in_the_specs_words(text: str) -> str:
    """Without markup, and with the IDL's spelling of the names that a kernel uses."""
    return re.sub(r"(?<=[a-z])_([a-z])", lambda found: found[1].upper(), plain(text))
