"""Where the steps, IDL and tables of an opened file differ from the pin's."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from webnn_generator.specs import pinned_model
from webnn_generator.syntax.tables import Row
from webnn_spec.analysis.parts import Pair, differing_parts, parts_of
from webnn_spec.playground.document import Document
from webnn_spec.rendering.terminal import counted

_SUBJECTS = {"step": "{}", "heading": "{}", "idl": "the IDL of {}", "cell": "the limits of {}"}


def differences(document: Document) -> Iterator[dict[str, Any]]:
    """Algorithms come first. What is gone has no place. `were` are the old steps, at their new places."""
    by_subject: dict[str, list[Pair]] = defaultdict(list)
    pairs = differing_parts(parts_of(pinned_model()), parts_of(document.written))
    for pair in sorted(pairs, key=lambda pair: pair.part.kind not in ("step", "heading")):
        if subject := _SUBJECTS.get(pair.part.kind):
            by_subject[subject.format(pair.part.name)].append(pair)
    for subject, own in by_subject.items():
        placed = [(pair, document.place(here.span)) for pair in own if (here := pair.new or pair.near)]
        marks = [place for pair, place in placed if pair.new]
        were = [
            {"text": pair.old.text, "isDeleted": not pair.new, **place}
            for pair, place in placed
            if pair.old and pair.old.kind == "step"
        ]
        yield {
            "subject": subject,
            "detail": _detail(own),
            "marks": marks,
            "were": were,
            **next(iter(marks or (place for _, place in placed)), {}),
        }


def _detail(pairs: list[Pair]) -> str:
    first = pairs[0]
    if first.part.kind == "cell":
        rows = [pair for pair in pairs if isinstance(pair.part.node, Row)]
        return "; ".join(
            map(
                _transition,
                rows + [pair for pair in pairs if pair.old and pair.new and pair not in rows] or pairs,
            )
        )
    if first.part.kind != "step" and not (first.old and first.new):
        return "is new" if first.new else "is gone"
    if first.part.kind == "idl":
        return _transition(first)
    numbers = [pair.new.node.number for pair in pairs if pair.new and pair.new.kind == "step"]
    gone = sum(not pair.new for pair in pairs)
    details = [
        "its heading" * (first.part.kind == "heading"),
        f"step{'s' * (len(numbers) > 1)} {', '.join(numbers)}" * bool(numbers),
        f"{counted(gone, 'step')} deleted" * bool(gone),
    ]
    return "; ".join(filter(None, details))


def _transition(pair: Pair) -> str:
    if pair.old and pair.new:
        return f"{pair.old.text} → {pair.new.text}"
    return f"{pair.part.text} is {'new' if pair.new else 'gone'}"
