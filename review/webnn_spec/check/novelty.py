"""Tells the findings that are new from those that are listed, or that the base has too."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from webnn_generator.errata.alignment import Alignment
from webnn_generator.errata.targets import algorithm_named
from webnn_generator.specs import Spec, open_spec
from webnn_runtime.errors import Place
from webnn_spec.analysis.change import Change
from webnn_spec.analysis.edits import edits_between
from webnn_spec.analysis.errata import runner_for
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.analysis.parts import lines_of
from webnn_spec.analysis.repairs import made_readable
from webnn_spec.check.families import RETURNED_DEFECT, examine, rules_by_family
from webnn_spec.check.finding import Finding, worst_first
from webnn_spec.check.identity import Identity, identify, quote, recognise
from webnn_spec.check.known import errata_as_findings, listed_findings
from webnn_spec.check.places import step_at
from webnn_spec.check.request import Request
from webnn_spec.check.scope import all_operations, operations_reaching, script_at
from webnn_spec.check.static import check_statically
from webnn_spec.check.static.dead import DEAD_STEP
from webnn_spec.check.static.tables import TABLE_MISMATCH
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import methods_in
from webnn_spec.engine.reference import Kernels, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge, outputs_with_values
from webnn_spec.rendering.steps import plain

# The findings that are new, and the others.
Split = tuple[list[Finding], list[Finding]]


def split_off_listed(spec: Spec, findings: Sequence[Finding]) -> Split:
    return _split(spec, findings, [known.identity for known in listed_findings()] if spec.errata else [])


def gaps_at_errata(change: Change) -> Iterator[Gap]:
    """Left out in silence, an erratum's defect would hide what the edit of its step does."""
    base, head = change.base.written, change.head.written
    for edit in change.errata.displaced:
        name, identifier, message = edit.algorithm or "", edit.erratum.id, edit.message
        operations = operations_reaching(change.head, [name])
        operations += [c.table or c.idl.partition(".")[2] for c in edit.erratum.changes if not c.algorithm]
        if name in base.by_name and base.by_name[name] == head.by_name.get(name):
            reason = change.head.corrected.stale[identifier]
            message = f"our erratum {identifier} would break here, so it was left out: {reason}"
        yield Gap(
            Reason.ERRATUM, message, tuple(dict.fromkeys(operations)), edit.span, edit.algorithm, edit.step
        )


def returned_defects(change: Change) -> Iterator[Finding]:
    """An erratum corrects its defect in silence, also where the change has brought that defect in.

    If the base never had the corrected step, nothing has returned, and the rule that sees it reports it.
    """
    head, returned = change.head, change.errata.returned
    as_written = head.with_errata(e for e in head.errata if e.id not in returned)
    for known in (k for k in (errata_as_findings(head) if returned else ()) if k.erratum in returned):
        place, rule = Place(known.algorithm or "", known.step or ""), RETURNED_DEFECT.id
        corrected, earlier = (
            step_at(head.corrected.model, place),
            algorithm_named(change.base.written, place.algorithm),
        )
        if corrected and not (earlier and corrected.clause in (step.clause for step in earlier.all_steps())):
            seen = (f for f in check_statically(as_written, known.operations) if f.span == known.span)
            rule = next((finding.rule for finding in worst_first(seen)), rule)
        first = head.matches_of(known.erratum or "")[0].change
        rule = TABLE_MISMATCH.id if first.table else rule
        yield replace(
            known, rule=rule, erratum=None, expected=plain(first.text) if first.verb == "replace" else ""
        )


def split_off_displaced(
    change: Change, request: Request, findings: list[Finding], families: Collection[str]
) -> Split:
    """An erratum stops matching when its step is reworded, but its defect is no more new for that."""
    if not (findings and change.errata.left_out):
        return findings, []
    lost = [k for k in errata_as_findings(open_spec()) if k.erratum in change.errata.left_out]
    affected = {name for known in lost for name in known.operations}
    affected &= {name for finding in findings for name in finding.operations}
    request = replace(request, operations=tuple(name for name in request.operations if name in affected))
    new = Base(change.base, request, set(families) - {"scripts"}).lacks(findings)

    def with_erratum(finding: Finding) -> Finding:
        near = [known for known in lost if set(known.operations) & set(finding.operations)]
        nearest = max(near, key=lambda known: known.algorithm == finding.algorithm, default=None)
        return replace(finding, erratum=nearest.erratum if nearest else None)

    return new, [with_erratum(finding) for finding in findings if finding not in new]


class Base:
    """Another revision than the one in `request`. It is examined only as far as a question needs."""

    def __init__(self, spec: Spec, request: Request, families: Collection[str]) -> None:
        self.spec, self._head, self._request, self._families = spec, request.spec, request, families
        self._edits = edits_between(spec, request.spec)
        self._findings: list[Finding] | None = None

    def lacks(self, findings: Sequence[Finding]) -> list[Finding]:
        """That a finding is listed as known is no proof that the base has it: it may have come back."""
        untouched = [f for f in split_off_listed(self._head, findings)[1] if self._is_untouched(f)]
        others = [finding for finding in findings if finding not in untouched]
        shown = list(self._failing_otherwise(others))
        doubtful = [finding for finding in others if finding not in shown]
        if not doubtful:
            return shown
        earlier = self._examined_for(doubtful) if self._findings is None else self._findings
        identities = [identify(self.spec, finding) for finding in earlier]
        # Unchanged findings are matched first, so that none of theirs is taken for a reworded one.
        new = _split(self._head, [*untouched, *doubtful], identities)[0]
        new += [f for f in doubtful if not any(self._may_have_become(old, f) for old in earlier)]
        return shown + [finding for finding in doubtful if finding in new]

    def _may_have_become(self, old: Finding, new: Finding) -> bool:
        """A place holds many defects of one rule, so the step, the message or the line must stay too."""
        if old.rule != new.rule or not set(new.names) <= set(old.names):
            return False
        before = self.spec.corrected.model.by_name.get(old.algorithm or "")
        after = algorithm_named(self._head.corrected.model, before.name) if before else None
        if before and after and old.step and new.step and after.name == new.algorithm:
            is_in_place = new.step in Alignment(before, after).successors(old.step)
            return is_in_place or identify(self.spec, old) == identify(self._head, new)
        return old.message == new.message or quote(self.spec, old) == quote(self._head, new)

    def only_has(self, findings: Sequence[Finding], focus: Collection[str] | None) -> list[Finding]:
        """What the base has besides `findings`. Ask this first, and the base is examined only once."""
        self._findings = self._examined(focus, self._families)
        return _split(self.spec, self._findings, [identify(self._head, finding) for finding in findings])[0]

    def _is_edited(self, finding: Finding) -> bool:
        """Whether its own script or step is, or a step on which its witness depends."""
        script = script_at(self._head, finding.span)
        spans = [script.span] if script else [place.span for place in (finding.location, *finding.causes)]
        edited = {
            (e.in_proposal, n)
            for e in self._edits
            if e.kind == ("script" if script else "step")
            for n in e.lines
        }
        return any((span.in_proposal, line) in edited for span in spans for line in lines_of(span))

    def _is_untouched(self, finding: Finding) -> bool:
        if script_at(self._head, finding.span):
            return not self._is_edited(finding)
        # The stored pin has no descriptions in which to look for a finding.
        can_look = finding.algorithm or self.spec.source
        section = self._head.written.section_at(finding.span)
        edits = (edit for edit in self._edits if can_look and edit.kind != "layout")
        is_near = any(e.section == section or (e.part and e.part.name == finding.algorithm) for e in edits)
        return not is_near and set(finding.operations).isdisjoint(self._request.operations)

    def _failing_otherwise(self, findings: list[Finding]) -> Iterator[Finding]:
        """Those whose witness the base passes or, in an edited step or script, fails in another way."""
        witnessed = [
            (finding, finding.witness)
            for finding in findings
            if finding.witness and (self._is_edited(finding) or not script_at(self._head, finding.span))
        ]
        cases, kernels = [case for _, case in witnessed], self._request.kernels
        if not cases:
            return
        runners = [_runner(side, kernels, cases) for side in (self.spec, self._head)]
        if any(
            runners[0].run(case).is_stuck for case in cases
        ):  # a defect of both says nothing of the change
            runners = [_runner(made_readable(side), kernels, cases) for side in (self.spec, self._head)]
        for finding, case in witnessed:
            # An example's witness holds the head's code, so it fails alike on any base.
            old, new = (runner.run(case, outputs_with_values(case)) for runner in runners)
            is_alike = (old.is_stuck and new.is_stuck) or old.as_json() == new.as_json()
            is_alike &= bool(finding.step) or old.reason == new.reason
            if judge(runners[1], case) and (
                not judge(runners[0], case) or (self._is_edited(finding) and not is_alike)
            ):
                yield finding

    def _examined_for(self, doubtful: Sequence[Finding]) -> list[Finding]:
        rules = {finding.rule for finding in doubtful}
        needed = {"static", *(family for family, own in rules_by_family().items() if rules & own.keys())}
        if needed == {"static"} and not (self._request.operations and DEAD_STEP.id in rules):
            return _read_from(self.spec)
        focus = {name for finding in doubtful for name in finding.operations}
        is_general = not all(finding.operations for finding in doubtful)
        return self._examined(None if is_general else focus, needed.intersection(self._families))

    def _examined(self, focus: Collection[str] | None, families: Collection[str]) -> list[Finding]:
        existing = set(all_operations(self.spec))
        operations = tuple(name for name in self._request.operations if name in existing)
        request = replace(self._request, spec=self.spec, operations=operations, base=None)
        return examine(request, focus, families).findings


@lru_cache(maxsize=1)
def _read_from(base: Spec) -> list[Finding]:
    """What needs neither a search nor a proof. While an editor types, the base stays the same."""
    return examine(Request(base, ()), None, ["static"]).findings


def _runner(spec: Spec, kernels: Kernels, cases: list[Case]) -> Runner:
    if not (scripted := [case for case in cases if methods_in([case]) is None]):
        return runner_for(spec, cases, kernels)
    from webnn_spec.check.scripts.witnesses import script_runner  # a browser cannot import it

    return Runner(
        compile_spec(spec, instrumented=True, kernels=kernels).module,
        scripts=script_runner(spec, kernels, scripted),
    )


def _split(spec: Spec, findings: Sequence[Finding], earlier: Sequence[Identity]) -> Split:
    old = recognise(spec, findings, earlier)
    return [f for position, f in enumerate(findings) if position not in old], [findings[n] for n in old]
