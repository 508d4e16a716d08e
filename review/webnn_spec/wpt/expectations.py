"""Sorts results into passes, failures, and the failures that an expectations file explains."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from webnn_generator.problems import UnusableInput
from webnn_spec.wpt.harness import Result, Subtest

FORMAT = 1
LISTED = Path(__file__).with_name("expectations.toml")
WHOLE_FILE = "(the file as a whole)"


@dataclass(frozen=True)
class Expectation:
    """`subtests` has the names of the subtests that fail for this reason, by file."""

    reason: str
    subtests: dict[str, list[str]]

    def covers(self, file: str, subtest: str) -> bool:
        return subtest in self.subtests.get(file, ())


@dataclass(frozen=True)
class Verdict:
    """`reason` explains a skip. On a pass it is that of an expectation which no longer holds."""

    kind: Literal["passed", "failed", "skipped"]
    url: str
    subtest: Subtest
    reason: str | None


def read_expectations(path: Path) -> list[Expectation]:
    try:
        stored = tomllib.loads(path.read_text("utf-8"))
    except ValueError as error:
        raise UnusableInput(f"{path}: this is not TOML: {error}") from None
    failures = stored.get("failure", [])
    if stored.get("format") != FORMAT or not isinstance(failures, list):
        raise UnusableInput(f"{path}: an expectations file has format = {FORMAT} and [[failure]] tables")
    expectations = []
    for position, failure in enumerate(failures, 1):
        match failure:
            case {"reason": str(reason), "subtests": dict(files)} if all(map(_is_names, files.values())):
                expectations.append(Expectation(" ".join(reason.split()), files))
            case _:
                raise UnusableInput(
                    f"{path}: failure {position} needs a reason, and a list of subtests for each file"
                )
    return expectations


def _is_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def verdicts(result: Result, expectations: Sequence[Expectation]) -> Iterator[Verdict]:
    whole = [] if result.status == "OK" else [Subtest(WHOLE_FILE, result.status, result.message)]
    for subtest in [*result.subtests, *whole]:
        reason = next((e.reason for e in expectations if e.covers(result.test.name, subtest.name)), None)
        if subtest.status == "PASS":
            yield Verdict("passed", result.test.url, subtest, reason)
        elif subtest.status == "PRECONDITION_FAILED":
            yield Verdict("skipped", result.test.url, subtest, "The test needs an optional feature.")
        else:
            yield Verdict("skipped" if reason else "failed", result.test.url, subtest, reason)
