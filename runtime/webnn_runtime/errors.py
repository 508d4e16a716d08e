"""The three ways in which a call can end badly."""

from enum import Enum, auto
from typing import NamedTuple

SPEC_URL = "https://www.w3.org/TR/webnn/"


class Place(NamedTuple):
    """A step of an algorithm, and the id of the section that holds it."""

    algorithm: str
    step: str
    section: str = ""

    def __str__(self) -> str:
        return f"{self.algorithm}, step {self.step}" if self.step else self.algorithm


class Cause(Enum):
    """Why a call ends as it does. The comments say what the error's `subject` then holds."""

    THROWN = auto()  # by a step
    UNPARSED = auto()
    UNRESOLVED = auto()  # a phrase refers to nothing: the kind of problem, such as "undefined-name"
    UNSET = auto()  # a slot or a member is read: its class, and its attribute in Python
    UNBOUND = auto()  # a variable is read: its name in Python
    WRONG_KIND = auto()
    NO_ITEM = auto()
    NO_RANGE = auto()
    ARITHMETIC = auto()
    ASSERTION = auto()
    NO_RESULT = auto()
    NO_SHAPE = auto()  # an output's is no list of integers
    ENDLESS = auto()  # past a limit on work, or on the size of a number
    NOT_CONNECTED = auto()  # an operand is no input of its operator: the argument
    NOT_RECORDED = auto()  # an operator was not given something: the argument, if it is one
    NOT_VALIDATED = auto()  # dispatch() lets through sizes for which the graph has no result
    OTHER = auto()  # also what Web IDL throws


class SpecError(Exception):
    """An outcome that the text leads to. `stack` holds the steps under way, innermost last.

    `code` tells the check that threw it from all others, and stays the same when steps are renumbered.
    """

    def __init__(
        self,
        reason: str,
        stack: tuple[Place, ...] = (),
        *,
        cause: Cause = Cause.OTHER,
        subject: tuple[str, ...] = (),
        code: str = "",
    ) -> None:
        super().__init__(reason)
        self.reason, self.stack, self.cause, self.subject = reason, stack, cause, subject
        self.code, self.label = code, ""

    @property
    def algorithm(self) -> str | None:
        return self.stack[-1].algorithm if self.stack else None

    @property
    def step(self) -> str | None:
        return (self.stack[-1].step or None) if self.stack else None

    def __str__(self) -> str:
        label = f"[{_printable(self.label)}] " if self.label else ""
        if not self.stack:
            return label + self.reason
        outer, inner = self.stack[0], self.stack[-1]
        place = str(inner) if outer.algorithm == inner.algorithm else f"{outer.algorithm}: {inner}"
        link = f" ({SPEC_URL}#{inner.section})" if inner.section else ""
        return f"{label}{place}: {self.reason}{link}"


class ValidationError(SpecError, TypeError):
    """A step or a Web IDL conversion threw a TypeError."""

    name = "TypeError"


class DOMException(SpecError):
    """A step threw a DOMException, or rejected a promise with one."""

    def __init__(
        self,
        reason: str,
        name: str = "Error",
        stack: tuple[Place, ...] = (),
        *,
        cause: Cause = Cause.OTHER,
        code: str = "",
    ) -> None:
        super().__init__(reason, stack, cause=cause, code=code)
        self.name = name

    def __str__(self) -> str:
        return f"{self.name}: {super().__str__()}"


class Stuck(SpecError):
    """The text gives no answer, or the steps and the kernel disagree."""


class Unset(Stuck, AttributeError):
    """Only for `hasattr`, which is how steps ask whether a slot or a member has a value."""


class KernelError(RuntimeError):
    """A kernel crashed. This says nothing about the text."""


def _printable(label: str) -> str:
    """A label must not be able to break a line, or to reorder the text around it."""
    return "".join(c if c.isprintable() else f"\\u{ord(c):04X}" for c in label)
