"""A trace as text: a line for each step, with its line number in the margin."""

import json
from collections.abc import Iterator

from webnn_spec.analysis.trace.records import Frame, TakenStep, Trace
from webnn_spec.rendering.terminal import printable

_INDENT = "  "
_MOST_TESTS = 8


def as_text(trace: Trace) -> str:
    rows = [row for frame in trace.calls for row in _frame(frame, "")]
    lines = [f"case: {trace.name}", *(f"{line or '':>6}  {text}" for line, text in rows)]
    if trace.is_cut_short:
        lines.append("The case takes more steps than a trace holds; the rest is left out.")
    lines.append(f"outcome: {trace.error or json.dumps(trace.outcome)}")
    return "\n".join(map(printable, lines))


def _frame(frame: Frame, indent: str) -> Iterator[tuple[int, str]]:
    heading = f"{frame.algorithm}({', '.join(f'{name} = {v}' for name, v in frame.arguments.items())})"
    if frame.result and not frame.steps:  # a definition in one sentence
        yield frame.line, f"{indent}{heading} → {frame.result}"
        return
    yield frame.line, indent + heading
    for step in frame.steps:
        yield from _step(step, indent + _INDENT * (step.number.count(".") + 1))
    if frame.result:
        yield 0, f"{indent}{_INDENT}→ {frame.result}"


def _step(step: TakenStep, indent: str) -> Iterator[tuple[int, str]]:
    erratum = f"  [erratum {step.erratum}]" if step.erratum else ""
    yield step.line, f"{indent}{step.number}{'. ' * bool(step.number)}{step.text}{erratum}"
    indent += _INDENT * 2
    for frame in step.calls:
        yield from _frame(frame, indent)
    if step.taken is not None:
        tests = [f"{test.text} is {str(test.holds).lower()}" for test in step.tests]
        shown = ["..."] * (len(tests) > _MOST_TESTS) + tests[-_MOST_TESTS:]
        yield 0, f"{indent}{'yes' if step.taken else 'no'}{': ' * bool(shown)}{'; '.join(shown)}"
    for name, value in step.variables.items():
        yield 0, f"{indent}{name} = {value}"
    if step.error:
        yield 0, f"{indent}✗ {step.error}"
