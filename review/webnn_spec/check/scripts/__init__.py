"""Runs the spec's own JavaScript: emulations against their operators, examples against what they print."""

from webnn_generator.ratings import Severity, Theme
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.check.request import Examination, Request
from webnn_spec.check.rule import Rule
from webnn_spec.js.realm import NEEDS_EXTRA, has_engine

_RULES = (
    Rule(
        "emulation-throws",
        Severity.EDITORIAL,
        Theme.EMULATIONS,
        "An emulation throws on a call that its operator accepts.",
        "So does one that writes to an operand's frozen `shape`. See [scripts](scripts.md#emulations).",
    ),
    Rule(
        "emulation-differs",
        Severity.EDITORIAL,
        Theme.EMULATIONS,
        "An emulation returns nothing, or another shape, data type or values than its operator.",
    ),
    Rule("example-throws", Severity.EDITORIAL, Theme.EXAMPLES, "A worked example throws."),
    Rule(
        "example-differs",
        Severity.EDITORIAL,
        Theme.EXAMPLES,
        "An argument, a result or a logged array of an example is not the one printed beside it.",
        "See [scripts](scripts.md#examples).",
    ),
    Rule("script-syntax", Severity.EDITORIAL, Theme.EXAMPLES, "A script is not valid JavaScript."),
    Rule(
        "script-limit",
        Severity.EDITORIAL,
        Theme.EXAMPLES,
        "A script takes more than 2 s of CPU time or 256 MiB, or waits for ever.",
    ),
)
RULES = {rule.id: rule for rule in _RULES}


def find_defects(request: Request) -> Examination:
    if request.spec.source is None:
        message = "the scripts did not run, and descriptions were not read: give SPEC, an index.bs with both"
        return Examination(gaps=[Gap(Reason.NO_SOURCE, message)])
    if not has_engine():
        message = f"the emulations and examples did not run. {NEEDS_EXTRA}"
        return Examination(gaps=[Gap(Reason.NOT_INSTALLED, message)])
    # It starts processes, which a browser cannot even import.
    from webnn_spec.check.scripts.rules import run_scripts

    return run_scripts(request)
