"""What the runs of a script tell the process that makes findings of them."""

from dataclasses import dataclass

from webnn_spec.engine.cases import Case

THROWS, DIFFERS, SYNTAX, LIMIT = "throws", "differs", "script-syntax", "script-limit"
NAMES = "\0"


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
class Omission:
    """Something could not be examined, through no fault of the script."""

    reason: str
