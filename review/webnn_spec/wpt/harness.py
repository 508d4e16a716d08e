"""Runs each test in a realm of its own, in child processes."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from webnn_generator.specs import Spec
from webnn_spec.engine.reference import Kernels, compile_spec
from webnn_spec.js.host import Host
from webnn_spec.js.realm import Realm, ScriptError, source_of
from webnn_spec.pool import Channel, Stopped, run_isolated
from webnn_spec.wpt.checkout import Test

# In the order of testharness.js's own numbers.
_SUBTEST_STATUSES = ("PASS", "FAIL", "TIMEOUT", "NOTRUN", "PRECONDITION_FAILED")
_HARNESS_STATUSES = ("OK", "ERROR", "TIMEOUT", "PRECONDITION_FAILED")
_MEMORY_BYTES = 3 * 2**30


@dataclass(frozen=True)
class Subtest:
    name: str
    status: str
    message: str


@dataclass
class Result:
    """`status` is that of the file as a whole, in the words of a wptreport."""

    test: Test
    status: str
    message: str = ""
    subtests: list[Subtest] = field(default_factory=list)
    seconds: float = 0.0


def run_tests(
    tests: Sequence[Test], spec: Spec, kernels: Kernels, *, cpu_seconds: float, workers: int
) -> Iterator[Result]:
    start = partial(_Runner, spec, kernels, cpu_seconds)
    for test, (*subtests, last) in zip(tests, run_isolated(start, tests, workers), strict=True):
        if not isinstance(last, Stopped):
            yield last
        elif last.is_out_of_time:
            yield Result(
                test, "TIMEOUT", f"stopped after {cpu_seconds:g} s of CPU time", subtests, cpu_seconds
            )
        else:
            yield Result(test, "CRASH", "the process that ran it has died", subtests)


class _Runner:
    """Reports each subtest as it ends, so that they outlive a test that has to be stopped."""

    def __init__(self, spec: Spec, kernels: Kernels, cpu_seconds: float, channel: Channel) -> None:
        self._webnn = compile_spec(spec, kernels=kernels).module
        self._cpu_seconds, self._channel = cpu_seconds, channel

    def __call__(self, test: Test) -> None:
        result, started = Result(test, ""), time.perf_counter()

        def ended(*fields: Any) -> None:
            result.subtests.append(_subtest(*fields))
            self._channel.report(result.subtests[-1])

        def complete(status: int, message: str, subtests: list[Any]) -> None:
            result.status, result.message = _HARNESS_STATUSES[status], message
            result.subtests = [_subtest(*fields) for fields in subtests]

        host = Host(self._webnn)
        host.services.update(read=test.read, result=ended, complete=complete)
        with self._channel.limited(self._cpu_seconds):
            errors = _run(Realm(host, _MEMORY_BYTES), result)
        if errors or not result.status:
            result.status, result.message = "ERROR", (errors or ["testharness.js never completed"])[0]
        result.seconds = time.perf_counter() - started
        self._channel.report(result)


def _subtest(name: str, status: int, message: str) -> Subtest:
    return Subtest(name, _SUBTEST_STATUSES[status], message)


def _run(realm: Realm, result: Result) -> list[str]:
    """Returns the uncaught errors. As in a page, the tests that exist still run after one."""
    test, errors = result.test, []
    page = test.url.removesuffix(test.variant)
    attach = realm.evaluate(source_of(__package__, "window.js"))(realm.ask, page, test.variant, test.title)
    for address in test.scripts:
        if (code := test.read(address)) is None:
            return [f"the script {address} is missing"]
        try:
            realm.evaluate(code)
            if address == test.scripts[0]:
                realm.call(attach)
        except ScriptError as error:
            errors.append(f"{address}: {error}")
    while True:
        try:
            realm.run_until(lambda: bool(result.status))
            break
        except ScriptError as error:
            errors.append(str(error))
    if not result.status:
        # Nothing is left to run, so waiting longer would change nothing.
        with suppress(ScriptError):
            realm.evaluate("timeout()")
    return errors
