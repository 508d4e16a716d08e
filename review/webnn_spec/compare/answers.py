"""What an implementation does with a case, set against what the spec does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from webnn_spec.compare.questions import Question

AGREE, UNSUPPORTED, NO_ANSWER = "agree", "unsupported", "no-answer"
OVERDUE = "no answer within"
TAB_CRASHED, CONTEXT_LOST = "the tab crashed", "the context was lost"


@dataclass(frozen=True)
class Answer:
    """`kind` is agree, unsupported or a disagreement's. `position` is the wrong element's or call's.

    `used` is the largest share of a tolerance that a value uses. `unenforced` are the limits that the case
    goes beyond, if it was accepted all the same.
    """

    kind: str
    message: str = ""
    actual: dict[str, Any] | None = None
    position: int = 0
    used: float | None = None
    unenforced: Sequence[str] = ()

    @property
    def differs(self) -> bool:
        return self.kind not in (AGREE, UNSUPPORTED)

    @property
    def is_overdue(self) -> bool:
        return self.kind == NO_ANSWER and self.message.startswith(OVERDUE)


def is_browser_crash(answer: dict[str, Any]) -> bool:
    """Of an answer in a report. A browser loses a context when the process of its back end crashes."""
    return answer["kind"] == NO_ANSWER and answer["message"] in (TAB_CRASHED, CONTEXT_LOST)


class Implementation(Protocol):
    """A browser or a program. `seconds_lost` adds up the time spent on cases that got no answer."""

    name: str
    seconds_lost: float

    def ask(self, questions: Sequence[Question]) -> Iterator[Answer]: ...
