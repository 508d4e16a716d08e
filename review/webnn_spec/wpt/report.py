"""The wptreport format, as `wpt run --log-wptreport` writes it."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from webnn_spec.wpt.harness import Result


def wptreport(results: Sequence[Result], revision: str, started: float, ended: float) -> dict[str, Any]:
    """`revision` is the tests' commit. Times are seconds since the epoch, and statuses are as observed."""
    return {
        "run_info": {
            "product": "webnn-spec",
            "browser_version": version("webnn-spec"),
            "revision": revision,
            "os": platform.system().lower(),
        },
        "time_start": round(started * 1000),
        "time_end": round(ended * 1000),
        "results": [
            {
                "test": result.test.url,
                "status": result.status,
                "message": result.message or None,
                "duration": round(result.seconds * 1000),
                "subtests": [
                    {"name": subtest.name, "status": subtest.status, "message": subtest.message or None}
                    for subtest in result.subtests
                ],
            }
            for result in results
        ],
    }
