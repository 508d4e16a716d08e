"""Each erratum and each finding as the pages tell of it: the text, what it gives, and what it should give."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property

from webnn_generator.errata.erratum import FORMER_IDS
from webnn_generator.errata.targets import Match
from webnn_generator.pin import UNKNOWN_COMMIT, current_pin
from webnn_generator.python.names import Namer
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.span import Span
from webnn_spec.analysis.evidence import erratum_sentence, recorded_browser
from webnn_spec.check.finding import Finding, worst_first
from webnn_spec.check.identity import identify, quote
from webnn_spec.check.known import ERRATUM, errata_as_findings, listed_findings
from webnn_spec.check.report import Report
from webnn_spec.check.scripts.witnesses import script_runner
from webnn_spec.engine.cases import Case
from webnn_spec.engine.runner import Runner
from webnn_spec.patching.evidence import difference, place_of
from webnn_spec.playground.examples import call_code
from webnn_spec.playground.links import fragment
from webnn_spec.rendering.javascript import as_javascript
from webnn_spec.site.errata import unreached_errata, witness_outcomes
from webnn_spec.site.facts import Facts

_HIDDEN = "The call shows it once the earlier faults of the same script are corrected."
_VERBS = {"replace": "Replaces", "delete": "Deletes", "precede": "Adds before", "follow": "Adds after"}


@dataclass(frozen=True)
class Passage:
    """A place in the spec. With a `verb`, `text` is an erratum's change to it, as a diff."""

    place: str
    address: str
    entry: str
    span: Span
    text: str
    verb: str = ""


@dataclass(frozen=True)
class Defect:
    """`why_left` says why no erratum corrects it. `link` is the playground's fragment that shows it.

    `patch` is the editorial erratum that corrects it upstream.
    """

    finding: Finding
    anchor: str
    passages: list[Passage]
    gives: str
    should_give: str
    in_browser: str
    link: str
    why_left: str = ""
    is_new: bool = False
    former_ids: tuple[str, ...] = ()
    patch: str = ""

    @property
    def erratum(self) -> str | None:
        return self.finding.erratum if self.finding.rule == ERRATUM else None


class Defects:
    def __init__(self, facts: Facts, report: Report) -> None:
        self._facts, self._report, self._spec = facts, report, report.spec
        self._listed = {listed.identity: listed for listed in listed_findings()}
        self._outcomes = witness_outcomes(self._spec)
        self._anchors = Namer()
        # The report on a proposal has only the errata that bear on it.
        uncorrected = (finding for finding in (*report.findings, *report.known) if finding.rule != ERRATUM)
        self.all = [
            self._corrected(finding) if finding.rule == ERRATUM else self._uncorrected(finding)
            for finding in worst_first([*errata_as_findings(self._spec), *uncorrected])
        ]

    def of(self, operator: str) -> list[Defect]:
        """Of the errata in shared helpers, only those at a step that its calls are found to reach."""
        unreached = self._unreached.get(operator, ())
        return [
            one for one in self.all if operator in one.finding.operations and one.erratum not in unreached
        ]

    @cached_property
    def _unreached(self) -> dict[str, list[str]]:
        return unreached_errata(self._spec)

    @cached_property
    def commit(self) -> str | None:
        """The commit in which lines count, if they count in the pin."""
        pin, source = current_pin(), None if self._spec.is_proposal else self._spec.source
        is_pin = source is None or hashlib.sha256(source.exact_text.encode()).hexdigest() == pin.sha256
        return pin.commit if is_pin and pin.commit != UNKNOWN_COMMIT else None

    def upstream(self, span: Span | None = None) -> str | None:
        """The address of the pin's file, or of a line in it."""
        if not self.commit or (span and span.in_proposal):
            return None
        line = f"#L{span.line}" if span else ""
        return f"https://github.com/{current_pin().repository}/blob/{self.commit}/index.bs{line}"

    def _corrected(self, finding: Finding) -> Defect:
        identifier = finding.erratum or ""
        passages = list(map(self._change, self._spec.matches_of(identifier)))
        gives, should_give = self._outcomes.get(identifier, ("", ""))
        return Defect(
            finding,
            identifier,
            passages,
            gives,
            should_give,
            erratum_sentence(identifier),
            fragment(passages[0].entry, self._code(finding), [identifier], at=identifier),
            former_ids=tuple(former for former, now in FORMER_IDS.items() if now == identifier),
        )

    def _uncorrected(self, finding: Finding) -> Defect:
        passage, listed = self._quoted(finding), self._listed.get(identify(self._spec, finding))
        is_hidden = self._is_hidden(finding)
        link = fragment(passage.entry, self._code(finding), at=finding.step or "")
        words = re.sub(r"[\W_]+", " ", f"{finding.rule} {passage.place}").lower()
        return Defect(
            finding,
            self._anchors(repr(finding), "_".join(words.split())).replace("_", "-"),
            [passage],
            finding.actual,
            finding.expected,
            f"Its witness has not been run on {recorded_browser()}." if finding.witness else "",
            link if (passage.entry or finding.witness) and not is_hidden else "",
            " ".join([listed.reason if listed else "", *[_HIDDEN] * is_hidden]).strip(),
            finding in self._report.findings,
            patch=listed.erratum if listed else "",
        )

    def _code(self, finding: Finding) -> str:
        """The page makes inputs constants, to show values. But build() takes other steps for those."""
        if not finding.witness:
            return ""
        roles = self._facts.model.roles
        is_in_build = finding.algorithm == f"{roles.builder}.{roles.build}"
        return as_javascript(finding.witness) if is_in_build else call_code(finding.witness)

    def _is_hidden(self, finding: Finding) -> bool:
        """Whether its witness stops at another fault of the emulation, which the search had got round."""
        if not (finding.witness and _calls_emulation(finding.witness)):
            return False
        outcome = self._script_runner.run(finding.witness)
        # A message may name several arguments, and the witness only the first.
        return outcome.is_rejected and not _words(outcome.reason) <= _words(finding.message)

    @cached_property
    def _script_runner(self) -> Runner:
        """It is told of every witness, so that one which never ends is not run in this process."""
        witnesses = (finding.witness for finding in (*self._report.findings, *self._report.known))
        cases = [case for case in witnesses if case and _calls_emulation(case)]
        return Runner(self._facts.runner.webnn, scripts=script_runner(self._spec, None, cases))

    def _quoted(self, finding: Finding) -> Passage:
        text = quote(self._spec, finding)
        if finding.algorithm in self._facts.model.by_name:
            return Passage(*self._at_step(finding.algorithm, finding.step), finding.span, text)
        operator = next((name for name in finding.operations if name in self._facts.operators), "")
        place = ", ".join(finding.operations[:4]) or f"line {finding.span.line}"
        return Passage(place, self._page(operator), operator, finding.span, text)

    def _change(self, match: Match) -> Passage:
        change, target = match.change, match.target
        if isinstance(target, Step):
            where = self._at_step(match.algorithm, target.number)
        else:
            entry = change.table or change.idl.partition(".")[2]
            where = place_of(match), self._page(entry), entry if entry in self._facts.operators else ""
        return Passage(*where, target.span, difference(self._spec, match), _VERBS[change.verb])

    def _at_step(self, name: str, step: str | None) -> tuple[str, str, str]:
        facts = self._facts
        algorithm = facts.model.by_name[name]
        place = facts.title(algorithm) + (f", step {step}" if step else "")
        return place, facts.address(algorithm, step), facts.entry(algorithm)

    def _page(self, operator: str) -> str:
        return f"operators/{self._facts.page_of(operator)}/" if operator in self._facts.operators else ""


def _words(text: str) -> set[str]:
    return {*re.findall(r"\w+", text)}


def _calls_emulation(case: Case) -> bool:
    return any(call.get("script", {}).get("function") for call in case["calls"])
