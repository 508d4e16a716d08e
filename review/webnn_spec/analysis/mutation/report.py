"""The score of a mutation test and its survivors, as text and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from webnn_generator.specs import Spec
from webnn_spec.analysis.coverage.measures import Tally
from webnn_spec.analysis.mutation.scores import Verdict


def score(verdicts: Sequence[Verdict]) -> Tally:
    """An equivalent mutant does not count, even if it is only listed and a case happens to kill it."""
    counted = [verdict for verdict in verdicts if not verdict.reason]
    return Tally(sum(verdict.killer is not None for verdict in counted), len(counted))


def survivors(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return [verdict for verdict in verdicts if verdict.killer is None and not verdict.reason]


def as_json(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    def entry(verdict: Verdict) -> dict[str, Any]:
        place = {"algorithm": verdict.algorithm, "step": verdict.step, "line": verdict.span.line}
        return {**place, "change": verdict.change}

    tally = score(verdicts)
    return {
        "total": tally.total,
        "killed": tally.covered,
        "survivors": [entry(verdict) for verdict in survivors(verdicts)],
        "equivalent": [{**entry(v), "reason": v.reason.text} for v in verdicts if v.reason],
    }


def as_lines(verdicts: Sequence[Verdict], spec: Spec) -> Iterator[str]:
    for verdict in survivors(verdicts):
        place = f"{spec.file_of(verdict.span)}:{verdict.span.line}: {verdict.algorithm}, step {verdict.step}"
        yield f"SURVIVED {place}: {verdict.change}"
    tally = score(verdicts)
    yield f"Mutants killed: {tally}; {len(verdicts) - tally.total} more are left out as equivalent"
