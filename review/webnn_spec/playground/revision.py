"""Where the steps, IDL and tables of a text differ from the pin's."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.printer.steps import print_clause
from webnn_generator.syntax.span import Span
from webnn_spec.analysis.declarations import cell_lines, idl_lines
from webnn_spec.analysis.footprints import with_depths
from webnn_spec.rendering.steps import plain
from webnn_spec.rendering.terminal import counted


@dataclass(frozen=True)
class Difference:
    """`spans` are in the new text. What is gone has none. `were` are the old steps, at their new places."""

    subject: str
    detail: str
    spans: tuple[Span, ...] = ()
    were: tuple[tuple[Span, str], ...] = ()


def differences(old: Model, new: Model) -> list[Difference]:
    """Algorithms come first."""
    return [*_of_algorithms(old, new), *_of_idl(old, new), *_of_cells(old, new)]


def _of_algorithms(old: Model, new: Model) -> Iterator[Difference]:
    for name, algorithm in new.by_name.items():
        if name not in old.by_name:
            yield Difference(name, "is new", (algorithm.span,))
        elif algorithm != old.by_name[name]:
            yield _of_steps(old.by_name[name], algorithm)
    yield from (Difference(name, "is gone") for name in old.by_name if name not in new.by_name)


def _of_steps(old: Algorithm, new: Algorithm) -> Difference:
    before, after = ([(depth, step.clause) for depth, step in with_depths(a.steps)] for a in (old, new))
    steps, edited, followers, gone = list(new.all_steps()), [], [], 0
    were = list[tuple[Span, str]]()
    for verb, start, end, new_start, new_end in SequenceMatcher(None, before, after, False).get_opcodes():
        gone += max(end - start - (new_end - new_start), 0)
        if verb != "equal" and steps:
            here = steps[min(new_start, len(steps) - 1)].span
            were += ((here, plain(print_clause(clause))) for _, clause in before[start:end])
        if verb == "delete":
            followers += steps[new_start : new_start + 1]
        elif verb != "equal":
            edited += steps[new_start:new_end]
    details = [
        f"step{'s' * (len(edited) > 1)} {', '.join(step.number for step in edited)}" * bool(edited),
        f"{counted(gone, 'step')} deleted" * bool(gone),
    ]
    heading = Span(new.span.line, new.span.line, 0, new.span.in_proposal)
    spans = tuple(step.span for step in edited or followers) or (heading,)
    return Difference(new.name, "; ".join(filter(None, details)) or "its heading", spans, tuple(were))


def _of_idl(old: Model, new: Model) -> Iterator[Difference]:
    before, after = idl_lines(old.index), idl_lines(new.index)
    for name in after | before:
        owner = name.partition(".")[0]
        if before.get(name) != after.get(name) and (name == owner or (owner in before) == (owner in after)):
            spans = (after[name].span,) if name in after else ()
            was, now = (side[name].text if name in side else "" for side in (before, after))
            yield Difference(f"the IDL of {name}", _transition(was, now), spans)


def _of_cells(old: Model, new: Model) -> Iterator[Difference]:
    before, after = cell_lines(old), cell_lines(new)
    tabled = {operator for operator, _, _ in before}
    sharing: dict[Difference, list[str]] = defaultdict(list)
    for key, line in after.items():
        if key[0] in tabled and before.get(key) != line:
            detail = _transition(before[key].text if key in before else "", line.text)
            sharing[Difference(f"{key[2]} of {key[1]}", detail, (line.span,))].append(key[0])
    for cell, operators in sharing.items():
        yield Difference(f"{', '.join(operators)}: {cell.subject}", cell.detail, cell.spans)


def _transition(old: str, new: str) -> str:
    return f"{old} → {new}" if old and new else "is new" if new else "is gone"
