"""What the runs of a script tell the process that makes findings of them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from webnn_runtime.errors import KernelError, SpecError
from webnn_spec.analysis.gaps import Reason
from webnn_spec.engine.cases import Case
from webnn_spec.engine.outcomes import SHORTCOMINGS

THROWS, DIFFERS, SYNTAX, LIMIT = "throws", "differs", "script-syntax", "script-limit"
NAMES = "\0"
# What the steps or a kernel raise. That is for other rules to report.
NO_ANSWER = (SpecError, *SHORTCOMINGS)


@dataclass(frozen=True, eq=False)
class Fault:
    """`statement` says what the script does at `line`, and holds nothing that changes from call to call.

    Where it holds `NAMES`, the `names` of all faults with that statement are listed.
    """

    kind: str
    line: int
    statement: str
    names: tuple[str, ...] = ()
    expected: str = ""
    actual: str = ""
    witness: Case | None = None


@dataclass(frozen=True)
class Attempt:
    """A run is about to start. If it never ends, this is its witness."""

    witness: Case | None = None


@dataclass(frozen=True)
class Run:
    """`facts` describe the call in words. A run that is not complete says nothing of faults that it lacks."""

    faults: tuple[Fault, ...]
    facts: tuple[str, ...] = ()
    is_complete: bool = True


@dataclass(frozen=True)
class Called:
    """All runs of a script have ended, and these are the methods that they called."""

    methods: frozenset[str]


@dataclass(frozen=True)
class Omission:
    """Something could not be examined, through no fault of the script."""

    message: str
    reason: Reason

    @staticmethod
    def of(error: Exception) -> "Omission":
        if isinstance(error, SpecError):
            return Omission(str(error), Reason.NO_CALL)
        return Omission(
            str(error), Reason.NO_KERNEL if isinstance(error, KernelError) else Reason.UNSUPPORTED
        )


Reports = Iterator[Attempt | Run | Omission]
# Limits the CPU seconds of what runs inside it.
Limited = Callable[[float], AbstractContextManager[Any]]
