"""Tells the findings that are new from those that are listed, or that another revision has too."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from webnn_generator.errata.erratum import Erratum
from webnn_generator.errata.targets import ALREADY_CORRECTED
from webnn_generator.specs import Spec, pinned_model
from webnn_spec.analysis.repairs import made_readable
from webnn_spec.check.causes import without_echoes
from webnn_spec.check.families import RETURNED_DEFECT, examine, rules_by_family
from webnn_spec.check.finding import Finding
from webnn_spec.check.identity import Identity, identify, quote, recognise
from webnn_spec.check.known import errata_as_findings, listed_findings
from webnn_spec.check.request import Observer, Request
from webnn_spec.check.scope import all_operations, script_at
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import methods_in
from webnn_spec.engine.reference import Kernels, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

# The findings that are new, and the others.
Split = tuple[list[Finding], list[Finding]]


def with_same_errata(base: Spec, spec: Spec) -> Spec:
    """An erratum that a change has displaced must not make its old defect look new."""
    kept = [erratum for erratum in base.errata if erratum.id not in spec.corrected.stale]
    return base if len(kept) == len(base.errata) else base.with_errata(kept)


def split_off_listed(spec: Spec, findings: Sequence[Finding]) -> Split:
    return _split(spec, findings, [known.identity for known in listed_findings()] if spec.errata else [])


def split_off_displaced(request: Request, findings: list[Finding], families: Collection[str]) -> Split:
    """An erratum stops matching when its step is reworded, but its defect is no more new for that."""
    spec = request.spec
    if not (findings and spec.corrected.stale):
        return findings, []
    pin = Spec(pinned_model(), spec.errata)
    displaced = [known for known in errata_as_findings(pin) if known.erratum in spec.corrected.stale]
    affected = {name for known in displaced for name in known.operations}
    affected &= {name for finding in findings for name in finding.operations}
    request = replace(request, operations=tuple(name for name in request.operations if name in affected))
    new = Base(with_same_errata(pin, spec), request, set(families) - {"scripts"}).lacks(findings)

    def with_erratum(finding: Finding) -> Finding:
        near = [known for known in displaced if set(known.operations) & set(finding.operations)]
        nearest = max(near, key=lambda known: known.algorithm == finding.algorithm, default=None)
        return replace(finding, erratum=nearest.erratum if nearest else None)

    return new, [with_erratum(finding) for finding in findings if finding not in new]


class Base:
    """Another revision than the one in `request`. It is examined only as far as a question needs."""

    def __init__(self, spec: Spec, request: Request, families: Collection[str]) -> None:
        self.spec, self._request, self._families = spec, request, families
        self._findings: list[Finding] | None = None

    def lacks(self, findings: Sequence[Finding]) -> list[Finding]:
        """That a finding is listed as known is no proof that the base has it: it may have come back."""
        spec = self._request.spec
        listed = split_off_listed(spec, findings)[1]
        untouched = [finding for finding in listed if self._has_text_of(finding)]
        proved = self._gets_right([finding for finding in findings if finding not in untouched])
        doubtful = [
            f for f in findings if f not in (*untouched, *proved) and f in without_echoes([*proved, f])
        ]
        if not doubtful:
            return proved
        earlier = self._examined_for(doubtful) if self._findings is None else self._findings
        identities = [identify(self.spec, finding) for finding in earlier]
        # The untouched ones use up their twins, which would else be taken for rewordings.
        new = _split(spec, [*untouched, *doubtful], identities)[0]
        return proved + [f for f in doubtful if f in new or not self._may_be_among(f, earlier)]

    def _may_be_among(self, finding: Finding, earlier: Sequence[Finding]) -> bool:
        """A section holds many defects of one rule, so outside the steps a message or a line must stay."""
        text = quote(self._request.spec, finding)
        return bool(finding.algorithm) or any(
            old.rule == finding.rule and (old.message == finding.message or quote(self.spec, old) == text)
            for old in earlier
        )

    def only_has(self, findings: Sequence[Finding], focus: Collection[str] | None) -> list[Finding]:
        """What the base has besides `findings`. Ask this first, and the base is examined only once."""
        self._findings = self._examined(focus, self._families)
        identities = [identify(self._request.spec, finding) for finding in findings]
        return _split(self.spec, self._findings, identities)[0]

    def returned_defects(self) -> Iterator[Finding]:
        """An erratum corrects its defect in silence, also where the base had got rid of it."""
        spec, kernels = self._request.spec, self._request.kernels
        returned = {
            erratum.id
            for erratum in spec.corrected.applied
            if self.spec.corrected.stale.get(erratum.id) == ALREADY_CORRECTED
            or (
                erratum.witness
                and self._may_do_without(erratum)
                and _holds(erratum.witness, _without(erratum, self.spec), kernels)
                and not _holds(erratum.witness, _without(erratum, spec), kernels)
            )
        }
        for known in errata_as_findings(spec) if returned else ():
            if known.erratum in returned:
                message = f"the base has no need of the erratum {known.erratum}, and this text has: "
                yield replace(known, rule=RETURNED_DEFECT, message=message + known.message, erratum=None)

    def _may_do_without(self, erratum: Erratum) -> bool:
        """Whether it does not match the base, or the base has more steps where it applies."""
        spec = self._request.spec
        names = {match.algorithm for match in spec.corrected.matches if match.erratum is erratum}
        return erratum.id in self.spec.corrected.stale or any(
            len([*old.all_steps()]) > len([*spec.written.by_name[name].all_steps()])
            for name in names
            if (old := self.spec.written.by_name.get(name))
        )

    def _has_text_of(self, finding: Finding) -> bool:
        spec = self._request.spec
        if script := script_at(spec, finding.span):
            # The pin's stored scripts have no text, and are those that the list was made for.
            scripts = (found for found in self.spec.written.scripts if found.section == script.section)
            return any(earlier.code in ("", script.code) for earlier in scripts)
        if set(finding.operations) & set(self._request.operations):
            return False
        if finding.algorithm:
            return spec.written.by_name.get(finding.algorithm) == self.spec.written.by_name.get(
                finding.algorithm
            )
        place = identify(spec, finding).place
        return self.spec.source is None or _section_text(spec, place) == _section_text(self.spec, place)

    def _gets_right(self, findings: list[Finding]) -> list[Finding]:
        """Those with a witness that the base passes, and the new spec fails."""
        spec = self._request.spec
        witnessed = [(f, f.witness) for f in findings if f.witness and not script_at(spec, f.span)]
        if not witnessed:
            return []
        cases, kernels = [case for _, case in witnessed], self._request.kernels
        old, new = (_runner(side, kernels, cases) for side in (self.spec, spec))
        if any(old.run(case).is_stuck for case in cases):  # a slip that both have says nothing of the change
            old, new = (_runner(made_readable(side), kernels, cases) for side in (self.spec, spec))
        return [finding for finding, case in witnessed if not judge(old, case) and judge(new, case)]

    def _examined_for(self, doubtful: Sequence[Finding]) -> list[Finding]:
        rules = {finding.rule for finding in doubtful}
        needed = {"static", *(family for family, own in rules_by_family().items() if rules & own.keys())}
        focus = {name for finding in doubtful for name in finding.operations}
        is_general = not all(finding.operations for finding in doubtful)
        return self._examined(None if is_general else focus, needed.intersection(self._families))

    def _examined(self, focus: Collection[str] | None, families: Collection[str]) -> list[Finding]:
        # The same operations as in the new spec, since blame weighs them against each other.
        existing = set(all_operations(self.spec))
        operations = tuple(name for name in self._request.operations if name in existing)
        request = replace(
            self._request, spec=self.spec, operations=operations, observer=Observer(), earlier=None
        )
        return examine(request, focus, families)


def _section_text(spec: Spec, identifier: str) -> str | None:
    return next((spec.text_of(found.span) for found in spec.written.sections if found.id == identifier), None)


def _without(erratum: Erratum, spec: Spec) -> Spec:
    is_applied = erratum in spec.corrected.applied
    return spec.with_errata(other for other in spec.errata if other.id != erratum.id) if is_applied else spec


def _runner(spec: Spec, kernels: Kernels, cases: list[Case]) -> Runner:
    return Runner(compile_spec(spec, instrumented=True, kernels=kernels, operators=methods_in(cases)).module)


def _holds(witness: Case, spec: Spec, kernels: Kernels) -> bool:
    """A text that lacks a method throws too, and has fixed nothing."""
    has_methods = {call["method"] for call in witness["calls"] if "method" in call} <= set(
        all_operations(spec)
    )
    return has_methods and not judge(_runner(spec, kernels, [witness]), witness)


def _split(spec: Spec, findings: Sequence[Finding], earlier: Sequence[Identity]) -> Split:
    old = recognise(spec, findings, earlier)
    return [f for position, f in enumerate(findings) if position not in old], [findings[n] for n in old]
