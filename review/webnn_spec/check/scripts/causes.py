"""Makes one finding of all the faults that have the same cause."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from webnn_generator.syntax.document import Script
from webnn_spec.check.finding import Finding
from webnn_spec.check.scripts.faults import DIFFERS, NAMES, THROWS, Fault, Run

_FUNCTION = re.compile(r"^(?:async )?function (\w+)", re.MULTILINE)
_MOST_FACTS = 2


def findings_of(
    runs: Sequence[Run], script: Script, function: str, scripts: Sequence[Script]
) -> Iterator[tuple[Hashable, bool, Finding]]:
    """Each after its cause, and whether it lies in the script itself: it may lie in a helper.

    `function` is the emulation that was run, or "" for an example.
    """
    causes: dict[tuple[str, int, str], list[Fault]] = {}
    for fault in (fault for run in runs for fault in run.faults):
        causes.setdefault(_cause(fault), []).append(fault)
    for cause, faults in causes.items():
        first = faults[0]
        owner = next(
            (s for s in (script, *scripts) if s.code and s.span.line <= first.line <= s.span.end_line), None
        )
        owner, line = (owner, first.line) if owner else (script, script.span.line)
        culprit = _function_at(owner, line) if function else ""
        names = list(dict.fromkeys(sorted(name for fault in faults for name in fault.names)))
        message = f"{_subject(culprit)} {first.statement.replace(NAMES, _listed(names))}"
        yield (
            (cause, culprit),
            culprit == function,
            Finding(
                f"{script.kind}-{first.kind}" if first.kind in (THROWS, DIFFERS) else first.kind,
                message + (_condition(cause, runs) if culprit == function else ""),
                replace(owner.span, line=line, end_line=line),
                expected=first.expected,
                actual=first.actual,
                witness=first.witness,
            ),
        )


def _cause(fault: Fault) -> tuple[str, int, str]:
    return fault.kind, fault.line, fault.statement


def _function_at(script: Script, line: int) -> str:
    before = "\n".join(script.code.split("\n")[: line - script.span.line + 1])
    return str([*script.functions[:1], *_FUNCTION.findall(before)][-1])


def _subject(function: str) -> str:
    return f"the emulation {function}()" if function else "the example"


def _listed(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _condition(cause: tuple[str, int, str], runs: Sequence[Run]) -> str:
    """The fewest facts that hold for every call with the fault, and for no call that was seen without it."""
    failing = [run for run in runs if cause in map(_cause, run.faults)]
    others = [{*run.facts} for run in runs if run.is_complete and cause not in map(_cause, run.faults)]
    common = [fact for fact in failing[0].facts if all(fact in run.facts for run in failing)]
    for count in range(1, _MOST_FACTS + 1 if others else 0):
        telling = [
            facts for facts in combinations(common, count) if not any(o.issuperset(facts) for o in others)
        ]
        if telling:
            # Where the calls cannot tell two explanations apart, one of them is an accident.
            return f", when {' and '.join(telling[0])}" if len(telling) == 1 else ""
    return ""
