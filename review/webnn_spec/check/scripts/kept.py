"""Keeps the runs of a script in the cache, until it or a method that it calls is edited."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from webnn_generator.cache import key_of
from webnn_generator.specs import Spec
from webnn_generator.syntax.document import Script
from webnn_spec.analysis.reuse import Kept, program_key
from webnn_spec.check.scripts.faults import Attempt, Called, Fault, Run
from webnn_spec.engine.claims import condition_of
from webnn_spec.engine.scripts import with_helpers


class KeptRuns:
    """`scripts` each come with the function to run. `runs` are those that were kept, by position.

    A script may work out the name of a method, so only running it tells all that it depends on.
    """

    def __init__(self, spec: Spec, scripts: Sequence[tuple[Script, str]]) -> None:
        self._spec, self._scripts = spec, scripts
        self._names = [self._key(script, function) for script, function in scripts]
        self._kept = Kept("script", dict.fromkeys(self._names, ""))
        self.runs = {
            position: [_restored(run, scripts[position][0].span.line) for run in entry["runs"]]
            for position, name in enumerate(self._names)
            if (entry := self._kept.values.get(name)) and entry["key"] == program_key(spec, entry["methods"])
        }

    def add(self, position: int, reports: list[Any]) -> None:
        """Only if all ran to its end."""
        *others, last = reports
        if self._scripts and isinstance(last, Called) and all(isinstance(r, Run | Attempt) for r in others):
            runs = [asdict(report) for report in others if isinstance(report, Run)]
            for fault in (fault for run in runs for fault in run["faults"]):
                fault["line"] -= self._scripts[position][0].span.line
            entry = {"methods": sorted(last.methods), "key": program_key(self._spec, last.methods)}
            self._kept.add(self._names[position], entry | {"runs": runs})

    def _key(self, script: Script, function: str) -> str:
        needed = with_helpers(script, self._spec.written.scripts)
        texts = [f"{one.span.line - script.span.line}\n{one.code}" for one in needed]
        named = program_key(self._spec, {function, *re.findall(r"\w+", " ".join(texts))})
        return key_of(function, script.kind, script.section, condition_of(self._spec, script), named, *texts)


def _restored(run: dict[str, Any], first_line: int) -> Run:
    faults = (
        Fault(**f | {"line": f["line"] + first_line, "names": tuple(f["names"])}) for f in run["faults"]
    )
    return Run(tuple(faults), tuple(run["facts"]), run["is_complete"])
