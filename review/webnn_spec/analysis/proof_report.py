"""What `prove` found, as JSON and as text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from textwrap import fill
from typing import Any

from webnn_generator.specs import Spec
from webnn_runtime.errors import Place
from webnn_spec.prover.claims import STATEMENTS, Claim
from webnn_spec.prover.summaries import Summary
from webnn_spec.prover.widths import TYPES, Width
from webnn_spec.rendering.javascript import call_text
from webnn_spec.rendering.steps import step_text
from webnn_spec.rendering.terminal import counted, printable

_LINE = 110


def as_json(spec: Spec, summaries: Sequence[Summary]) -> dict[str, Any]:
    report: dict[str, Any] = {
        "claims": [_claim_as_json(spec, claim) for one in summaries for claim in one.claims]
    }
    if any(one.widths is not None for one in summaries):
        report["widths"] = [
            _width_as_json(spec, one.operation, w) for one in summaries for w in one.widths or ()
        ]
    return report


def _claim_as_json(spec: Spec, claim: Claim) -> dict[str, Any]:
    decision = claim.decision
    witness = next(iter(decision.witnesses), None)
    return {
        "operation": claim.operation,
        "claim": claim.name,
        "statement": STATEMENTS[claim.name],
        "result": decision.result,
        "bounds": decision.bounds or None,
        "reason": (witness.fault if witness else decision.reason) or None,
        "witness": witness.program.case(claim.operation) if witness else None,
        **_place_as_json(spec, witness.place if witness else None),
    }


def _width_as_json(spec: Spec, operation: str, width: Width) -> dict[str, Any]:
    overflows = [
        {"type": found.type, "value": str(found.value), "witness": found.program.case(operation)}
        for found in width.overflows
    ]
    place = _place_as_json(spec, width.place)
    return {
        "operation": operation,
        **place,
        "type": width.type,
        "bounds": width.bounds,
        "overflows": overflows,
    }


def _place_as_json(spec: Spec, place: Place | None) -> dict[str, Any]:
    step = spec.resolved.by_name[place.algorithm].step(place.step) if place else None
    if not (place and step):
        return dict.fromkeys(("algorithm", "step", "line"))
    return {"algorithm": place.algorithm, "step": place.step, "line": step.span.line}


def as_text(spec: Spec, summaries: Sequence[Summary]) -> str:
    claims = [claim for summary in summaries for claim in summary.claims]
    count = len({claim.operation for claim in claims})
    alike: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for claim in (claim for claim in claims if not claim.decision.witnesses):
        alike[claim.decision.result, claim.name, claim.decision.bounds or claim.decision.reason].append(
            claim.operation
        )
    parts = [list(_refutation(spec, claim)) for claim in claims if claim.decision.witnesses]
    for (result, name, detail), operations in sorted(alike.items(), key=lambda item: item[0][0] == "proved"):
        names = f"all {len(operations)} operators" if len(operations) == count > 8 else ", ".join(operations)
        heading = f"Proved for {detail}" if result == "proved" else f"Unknown, since {detail}"
        parts.append(
            [
                f"{heading}: {STATEMENTS[name]}",
                *fill(names, _LINE, initial_indent="  ", subsequent_indent="  ").split("\n"),
            ]
        )
    parts += [list(_width_lines(spec, summary)) for summary in summaries if summary.widths]
    results = Counter(claim.decision.result for claim in claims)
    tally = ", ".join(f"{results[result]} {result}" for result in ("proved", "refuted", "unknown"))
    parts.append([f"{counted(len(claims), 'claim')} about {counted(count, 'operator')}: {tally}."])
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts)


def _refutation(spec: Spec, claim: Claim) -> Iterator[str]:
    witness = claim.decision.witnesses[0]
    yield f"Refuted for {claim.operation}: {STATEMENTS[claim.name]}"
    yield f"  call  {call_text(witness.program.case())}"
    yield f"  but   {witness.fault}"
    if witness.place:
        yield f"  at    {_located(spec, witness.place)}"


def _located(spec: Spec, place: Place) -> str:
    step = spec.resolved.by_name[place.algorithm].step(place.step)
    where = f"{spec.file_of(step.span)}:{step.span.line}: " if step else ""
    return f"{where}{place.algorithm}, step {place.step}: {step_text(spec, place.algorithm, place.step)}"


def _width_lines(spec: Spec, summary: Summary) -> Iterator[str]:
    for position, width in enumerate(summary.widths or ()):
        if not position:
            yield f"Integer widths in {summary.operation}, for {width.bounds}:"
        overflows_all = any(found.type == TYPES[-1] for found in width.overflows)
        yield f"  {width.type or ('none' if overflows_all else 'unknown'):8}{_located(spec, width.place)}"
        for found in width.overflows:
            yield f"{'':10}{found.value} is outside {found.type} in {call_text(found.program.case())}"
