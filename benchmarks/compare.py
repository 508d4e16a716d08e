"""Times a whole `compare` on the locked Chromium, and holds it to the recorded report.

Run as `python -m benchmarks.compare`, after `npm ci && npm run chromium`.
"""

import resource
import sys
import time

from benchmarks.suite import report_of
from webnn_spec.analysis.evidence import recorded_causes, recorded_report

MOST_ENTRIES_FOR_A_CAUSE, MOST_SECONDS = 1.6, 240


def main() -> int:
    start = time.perf_counter()
    report = report_of("compare", "--browser", ".tools/chromium/chromium", "--public")
    seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    entries, most = report["disagreements"], int(MOST_ENTRIES_FOR_A_CAUSE * len(recorded_causes()))
    print(f"{report['cases']} cases, {len(entries)} entries (limit {most})")
    print(f"{seconds:.0f} s (limit {MOST_SECONDS}), {used.ru_utime + used.ru_stime:.0f} s of CPU")
    found, recorded = (
        {(name, entry["kind"]) for entry in each["disagreements"] for name in entry["operations"]}
        for each in (report, recorded_report())
    )
    recorded = {pair for pair in recorded if pair[1] != "no-answer"}  # a hang depends on the machine's load
    for name, kind in sorted(recorded - found):
        print(f"not found again: {name}, {kind}")
    return int(len(entries) > most or seconds > MOST_SECONDS or not recorded <= found)


if __name__ == "__main__":
    sys.exit(main())
