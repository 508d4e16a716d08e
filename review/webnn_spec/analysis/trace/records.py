"""A trace as data. Values are descriptions, so `dataclasses.asdict` gives plain JSON."""

from __future__ import annotations

from dataclasses import dataclass, field

from webnn_spec.engine.cases import Expectation


@dataclass
class Comparison:
    text: str
    holds: bool


@dataclass
class TakenStep:
    """`variables` are those that the step has set, and `taken` is how its condition came out.

    `error` is set only on the step that threw or got stuck, not on those that called it.
    """

    number: str
    file: str
    line: int
    end_line: int
    text: str
    erratum: str | None
    variables: dict[str, str] = field(default_factory=dict)
    tests: list[Comparison] = field(default_factory=list)
    taken: bool | None = None
    calls: list[Frame] = field(default_factory=list)
    error: str | None = None


@dataclass
class Frame:
    """One run of an algorithm. `steps` are in the order taken; their numbers show how they nest."""

    algorithm: str
    line: int
    arguments: dict[str, str]
    steps: list[TakenStep] = field(default_factory=list)
    result: str | None = None
    error: str | None = None


@dataclass
class Trace:
    """`is_cut_short` says that the case took more steps than a trace holds. The outcome is still its own."""

    name: str
    calls: list[Frame]
    outcome: Expectation
    error: str | None = None
    is_cut_short: bool = False
