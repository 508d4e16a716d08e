"""Finds the step that generated code is at. Each of its statements ends in a comment with the number."""

import re
import traceback
from collections.abc import Iterable
from types import FrameType

from webnn_runtime.errors import Place

_STEP_COMMENT = re.compile(r"  # ([0-9][0-9a-z.]*)$")


def stack_at(frame: FrameType | None) -> tuple[Place, ...]:
    """The steps under way in a running frame and its callers."""
    frames = []
    while frame:  # `walk_stack` would work out the line of every frame, which is slow
        if "SECTION" in frame.f_globals:
            frames.append((frame, frame.f_lineno))
        frame = frame.f_back
    return _places(reversed(frames))


def stack_of(error: BaseException) -> tuple[Place, ...]:
    """The steps that an exception has passed through."""
    return _places(traceback.walk_tb(error.__traceback__))


def function_of(frame: FrameType) -> str:
    """A task belongs to the function that defines it."""
    return frame.f_code.co_qualname.partition(".")[0]


def _places(frames: Iterable[tuple[FrameType, int]]) -> tuple[Place, ...]:
    places = []
    for frame, line in frames:
        module = frame.f_globals
        if "SECTION" in module and (algorithm := module.get("ALGORITHMS", {}).get(function_of(frame))):
            if "__steps__" not in module:
                module["__steps__"] = _step_of_each_line(module["__loader__"].get_source(module["__name__"]))
            places.append(Place(algorithm, module["__steps__"][line - 1], module["SECTION"]))
    return tuple(places)


def _step_of_each_line(source: str) -> list[str]:
    steps = [""]
    for line in reversed(source.split("\n")):
        comment = _STEP_COMMENT.search(line)
        steps.append(comment[1] if comment else steps[-1] if line else "")
    return steps[::-1]
