"""Makes one finding of each fault that a script's runs show, and says when it shows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from webnn_generator.syntax.document import Script
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.scripts import RULES
from webnn_spec.check.scripts.faults import DIFFERS, NAMES, THROWS, Fault, Run

WHEN = ", when "

_FUNCTION = re.compile(r"^(?:async )?function (\w+)", re.MULTILINE)
_MOST_FACTS = 2


def findings_of(
    runs: Sequence[Run], script: Script, function: str, scripts: Sequence[Script]
) -> Iterator[Finding]:
    """`function` is the emulation that was run, or "" for an example. A fault may lie in its helper."""
    causes: dict[tuple[str, int, str], list[Fault]] = {}
    for fault in (fault for run in runs for fault in run.faults):
        causes.setdefault(_cause(fault), []).append(fault)
    for cause, (first, *others) in causes.items():
        owners = (s for s in (script, *scripts) if s.code and s.span.line <= first.line <= s.span.end_line)
        owner, line = next(((found, first.line) for found in owners), (script, script.span.line))
        culprit = _function_at(owner, line) if function else ""
        names = sorted({name for fault in (first, *others) for name in fault.names})
        subject = f"the emulation {culprit}()" if function else "the example"
        message = f"{subject} {first.statement.replace(NAMES, _listed(names))}"
        yield RULES[f"{script.kind}-{first.kind}" if first.kind in (THROWS, DIFFERS) else first.kind].at(
            Location(replace(owner.span, line=line, end_line=line)),
            message + (_condition(cause, runs) if culprit == function else ""),
            expected=first.expected,
            actual=first.actual,
            witness=first.witness,
        )


def _cause(fault: Fault) -> tuple[str, int, str]:
    return fault.kind, fault.line, fault.statement


def _function_at(script: Script, line: int) -> str:
    before = "\n".join(script.code.split("\n")[: line - script.span.line + 1])
    return str([*script.functions[:1], *_FUNCTION.findall(before)][-1])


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
            return WHEN + " and ".join(telling[0]) if len(telling) == 1 else ""
    return ""
