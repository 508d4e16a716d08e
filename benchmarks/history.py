"""Scores `diff` on labelled commits and edits, or runs it over a repository's history.

Run as `python -m benchmarks.history --labels SHARED`, or `python -m benchmarks.history --repository CLONE`.
"""

import argparse
import subprocess
from collections import Counter
from contextlib import chdir
from pathlib import Path

from benchmarks.labels import Label, edited_spec, labels
from webnn_generator.specs import Spec, open_spec
from webnn_spec.analysis.errata import settled
from webnn_spec.diff.comparison import compare
from webnn_spec.diff.report import Difference, Report, member_of
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner, output_names


def named(report: Report) -> set[str]:
    return {member_of(change.operation) for change in report.changes}


def replays(change: Difference, old: Spec, new: Spec) -> bool:
    """Whether the witness has the reported outcomes when each spec is loaded by itself."""
    if change.witness is None:
        return False
    has_data = change.kind == "value" or any("data" in x for x in change.witness["inputs"].values())
    wanted = output_names(change.witness) if has_data else ()
    runners = (Runner(compile_spec(settled(spec)).module) for spec in (old, new))
    outcomes = [runner.run(change.witness, wanted).as_json() for runner in runners]
    return outcomes == [change.old, change.new] and change.old != change.new


def is_commit_right(shared: Path, entry: Label) -> bool:
    old, new = (open_spec(shared / "spec/revisions" / entry[side]) for side in ("before", "after"))
    found = named(compare(old, new))
    return not found if entry["behaviour"] == "none" else bool(found & set(entry["operations"]))


def is_edit_right(source: str, edit: Label) -> bool:
    old, new = open_spec(), edited_spec(source, edit)
    changes = compare(old, new).changes
    if edit["kind"] == "neutral":
        return not changes
    own = [c for c in changes if member_of(c.operation) == edit["operation"] and c.witness]
    return bool(own) and all(replays(change, old, new) for change in own)


def score(shared: Path) -> None:
    source = (shared / "spec/index.bs").read_text("utf-8")
    totals: Counter[tuple[str, bool]] = Counter()

    def count(group: str, name: object, is_right: bool) -> None:
        totals[group, is_right] += 1
        print(f"{'right' if is_right else 'WRONG'}  {group}: {name}", flush=True)

    for entry in labels(shared, "history.json"):
        count(f"commits labelled {entry['behaviour']}", entry["pr"], is_commit_right(shared, entry))
    for edit in labels(shared, "edits.json"):
        group = "neutral edits" if edit["kind"] == "neutral" else "behavioural edits"
        count(group, edit["id"], is_edit_right(source, edit))
    for group in dict.fromkeys(group for group, _ in totals):
        print(f"{group}: {totals[group, True]} of {totals[group, True] + totals[group, False]}")


def survey(repository: Path, since: str) -> None:
    log = [
        "git",
        "log",
        "--first-parent",
        "--reverse",
        f"--since={since}",
        "--format=%h %s",
        "--",
        "index.bs",
    ]
    verdicts: Counter[str] = Counter()
    with chdir(repository):
        for line in subprocess.check_output(log, text=True).splitlines():
            commit = line.partition(" ")[0]
            report = compare(open_spec(f"{commit}^:index.bs"), open_spec(f"{commit}:index.bs"))
            verdicts[report.verdict] += 1
            print(f"{line}\n    {report.verdict} {' '.join(sorted(named(report)))}", flush=True)
    print(dict(verdicts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--labels", type=Path, help="the folder that holds defects/ and spec/")
    source.add_argument("--repository", type=Path, help="a clone of the spec's repository")
    parser.add_argument("--since", default="2025-01-01")
    options = parser.parse_args()
    if options.labels:
        score(options.labels)
    else:
        survey(options.repository, options.since)


if __name__ == "__main__":
    main()
