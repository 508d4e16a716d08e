"""The lines that an erratum needs in order to point at a step, a table cell or an IDL member."""

import json
from collections import Counter
from collections.abc import Iterator

from webnn_generator.errata.targets import digest_of, steps_with_parents
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.span import Span

Keys = dict[str, str | int]


def changes_at(model: Model, line: int, in_proposal: bool) -> list[str]:
    """A `[[change]]` table for everything on that line that an erratum can correct."""
    return [
        "\n".join(["[[change]]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())])
        for span, keys in _targets(model)
        if span.line <= line <= span.end_line and span.in_proposal == in_proposal
    ]


def _targets(model: Model) -> Iterator[tuple[Span, Keys]]:
    for algorithm in model.algorithms:
        yield from _steps(algorithm)
    for table in model.tables:
        for row in table.rows if table.operators else ():
            for entry in row.entries:
                place: Keys = {"table": table.operators[0], "row": row.name, "column": entry.column}
                yield entry.span, {**place, "replace": digest_of(entry)}
    for container in (*model.index.interfaces.values(), *model.index.dictionaries.values()):
        for member in container.members:
            yield member.span, {"idl": f"{container.name}.{member.name}", "replace": digest_of(member)}


def _steps(algorithm: Algorithm) -> Iterator[tuple[Span, Keys]]:
    def names(step: Step, parent: Step | None) -> tuple[str, str]:
        return digest_of(step), digest_of(parent) if parent else ""

    steps = [(step, *names(step, parent)) for step, parent in steps_with_parents(algorithm.steps)]
    alike = Counter(digest for _, digest, _ in steps)
    siblings = Counter((digest, parent) for _, digest, parent in steps)
    seen: Counter[str] = Counter()
    for step, digest, parent in steps:
        seen[digest] += 1
        keys: Keys = {"algorithm": algorithm.name}
        if alike[digest] > 1:
            keys |= {"parent": parent} if parent and siblings[digest, parent] == 1 else {"nth": seen[digest]}
        yield step.span, {**keys, "replace": digest}
