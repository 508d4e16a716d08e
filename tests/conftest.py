"""Fixtures for the shared data, and the Hypothesis profiles."""

import gc
import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=25, derandomize=True, **_COMMON)
settings.register_profile("long", max_examples=1000, derandomize=False, **_COMMON)
settings.load_profile("quick")

# A shell's background job ignores Ctrl-C, and so would the commands that tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ["WEBNN_SPEC_TRACEBACK"] = "1"  # so that a test which fails on status 3 shows why
gc.set_threshold(20_000, 100, 100)  # as the command does: the default rescans every model that tests keep


@pytest.fixture(scope="session")
def shared():
    """The folder that holds spec/, wpt/ and defects/."""
    if folder := os.environ.get("WEBNN_SPEC_SHARED"):
        return Path(folder).resolve()
    if os.environ.get("CI"):
        pytest.fail("WEBNN_SPEC_SHARED must be set in CI")
    pytest.skip("needs the shared data: set WEBNN_SPEC_SHARED to its folder")


@pytest.fixture(scope="session")
def pin_source(shared):
    return (shared / "spec/index.bs").read_text("utf-8")
