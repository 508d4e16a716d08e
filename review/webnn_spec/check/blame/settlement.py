"""Settles where each finding of the search belongs, and makes one of all that have the same cause."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from webnn_generator.specs import Spec
from webnn_runtime.errors import Cause, Place
from webnn_spec.check.blame.edits import Edits
from webnn_spec.check.blame.places import step_at
from webnn_spec.check.finding import Finding, Location

# The rules that blame by following a call. Of two findings for one edit, the earlier rule says more.
_FOLLOWING = (
    "wrong-shape", "wrong-type", "wrong-values", "rejects-valid", "stuck", "not-computable", "invalid-output",
)  # fmt: skip
_MAY_BE_THE_CALLERS = ("wrong-shape", "not-computable")


@dataclass(frozen=True)
class Suspicion:
    """`finding` stands where its call goes wrong. In a helper, `caller` is the operator's own step."""

    finding: Finding
    caller: Location | None = None
    cause: Cause | None = field(default=None, kw_only=True)


def settled(
    spec: Spec, suspicions: Sequence[Suspicion], judged: Mapping[str, Collection[str]], edits: Edits | None
) -> list[Finding]:
    """`judged` gives the algorithms in which the kernel could judge each operation. The first of these holds:

    1. The one edit that a witness meets, if an earlier text gives it another outcome.
    2. A loop whose range also gets other calls stuck.
    3. The step that calls a helper, if the helper's other callers are known not to go wrong.
    4. The step at which the call goes wrong.
    """
    by_cause: dict[tuple[Location, str], list[Finding]] = {}
    apart: Counter[tuple[Location, tuple[str, ...]]] = Counter()
    for suspicion in suspicions:
        finding = suspicion.finding
        if (
            edits
            and finding.rule in _FOLLOWING
            and finding.witness
            and (edit := edits.met_by(finding.witness))
        ):
            by_cause.setdefault((edit, ""), []).append(finding)
        elif loop := next(
            (s.finding for s in suspicions if _is_echo(finding, s) or _is_echo(s.finding, suspicion)), None
        ):
            outer = finding if suspicion.cause is Cause.NO_RANGE else loop
            by_cause.setdefault((_place(outer), ""), []).append(_moved(finding, _place(outer)))
        else:
            place = (
                suspicion.caller
                if suspicion.caller and _is_the_callers(finding, suspicions, judged)
                else None
            )
            place = place or _place(finding)
            # Checks that are missing all show at one step. Those that the earlier text has are each told.
            is_apart = edits and finding.rule == "not-computable" and edits.base_passes(finding.witness)
            apart[place, finding.operations] += bool(is_apart)
            kind = f"{finding.rule} {apart[place, finding.operations] if is_apart else 0}"
            by_cause.setdefault((place, kind), []).append(_moved(finding, place))
    joined = (_in_the_text(spec, _joined(place, findings)) for (place, _), findings in by_cause.items())
    return sorted(joined, key=lambda f: (f.span.line, f.algorithm or "", f.step or "", f.rule))


def _is_echo(finding: Finding, loop: Suspicion) -> bool:
    """A loop over the wrong range gets some calls stuck, and gives others a wrong answer."""
    stuck = loop.finding
    is_inside = finding.algorithm == stuck.algorithm and f"{finding.step}.".startswith(f"{stuck.step}.")
    is_alike = finding.rule in _MAY_BE_THE_CALLERS and finding.operations == stuck.operations
    return loop.cause is Cause.NO_RANGE and is_inside and is_alike


def _is_the_callers(
    finding: Finding, suspicions: Sequence[Suspicion], judged: Mapping[str, Collection[str]]
) -> bool:
    alike = [
        s for s in suspicions if (s.finding.rule, s.finding.algorithm) == (finding.rule, finding.algorithm)
    ]
    callers = {s.caller.algorithm for s in alike if s.caller}
    affected = {operation for s in alike for operation in s.finding.operations}
    sound = [
        name
        for name, algorithms in judged.items()
        if finding.algorithm in algorithms and name not in affected
    ]
    return finding.rule in _MAY_BE_THE_CALLERS and len(callers) == 1 and len(sound) > len(affected)


def _joined(cause: Location, findings: list[Finding]) -> Finding:
    """The best witness is one that should succeed."""

    def preference(finding: Finding) -> tuple[object, ...]:
        expected = (finding.witness or {}).get("expect", {})
        rank = (*_FOLLOWING, finding.rule).index(finding.rule)
        return rank, bool(finding.erratum), not finding.witness, "outputs" not in expected, finding.operations

    first = min(findings, key=preference)
    places = (place for found in findings for place in (_place(found), *found.related) if place != cause)
    operations = sorted({name for finding in findings for name in finding.operations})
    return replace(_moved(first, cause), operations=tuple(operations), related=tuple(dict.fromkeys(places)))


def _in_the_text(spec: Spec, finding: Finding) -> Finding:
    """The editors must not be sent to a step that only an erratum has."""
    place = Place(finding.algorithm or "", finding.step or "")
    step, is_stopped = step_at(spec.resolved, place), finding.rule in ("stuck", "rejects-valid")
    if step and step.erratum and step_at(spec.written, place) is None:
        message = (
            f"this is in a step that our erratum {step.erratum} adds, not in the text: {finding.message}"
        )
        return replace(finding, message=message, step=None, erratum=step.erratum)
    through = f"; calls come here through our erratum {finding.erratum}" * bool(
        finding.erratum and is_stopped
    )
    return replace(finding, message=finding.message + through, erratum=None)


def _place(finding: Finding) -> Location:
    return Location(finding.span, finding.algorithm, finding.step)


def _moved(finding: Finding, place: Location) -> Finding:
    return replace(finding, **vars(place))
