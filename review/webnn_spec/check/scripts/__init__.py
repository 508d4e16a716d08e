"""Runs the spec's own JavaScript: emulations against their operators, examples against what they print."""

from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.check.finding import Finding
from webnn_spec.check.request import Request
from webnn_spec.js.realm import NEEDS_EXTRA, has_engine

RULES = {
    "emulation-throws": "An emulation throws on a call that its operator accepts.",
    "emulation-differs": "An emulation gives another result than its operator.",
    "example-throws": "A worked example throws.",
    "example-differs": "A worked example makes other values than those printed beside it.",
    "script-syntax": "A script is not valid JavaScript.",
    "script-limit": "A script does not end, or needs too much memory.",
}


def find_defects(request: Request) -> list[Finding]:
    if request.spec.source is None:
        message = "the scripts did not run, and descriptions were not read: neither is stored, so give SPEC"
        request.observer.not_examined(Gap(Reason.NO_SOURCE, message))
    elif not has_engine():
        message = f"the emulations and examples did not run. {NEEDS_EXTRA}"
        request.observer.not_examined(Gap(Reason.NOT_INSTALLED, message))
    else:
        # It starts processes, which a browser cannot even import.
        from webnn_spec.check.scripts.rules import run_scripts

        return run_scripts(request)
    return []
