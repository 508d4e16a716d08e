"""What `generate` writes, and how much of a spec it has compiled."""

from dataclasses import dataclass

from webnn_generator.cache import CACHE_FILE, built_in_file, sealed_entries
from webnn_generator.errata.targets import fragment_of
from webnn_generator.parse.document import first_lines
from webnn_generator.pin import MODEL_FILE
from webnn_generator.python.package import emit_package
from webnn_generator.specs import Spec
from webnn_generator.syntax.actions import Unparsed
from webnn_generator.syntax.expressions import Host
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.storage import model_to_json
from webnn_generator.syntax.tables import UnparsedCell
from webnn_generator.syntax.walk import find
from webnn_spec.analysis.hunks import DIGESTS_FILE, stored_digests


@dataclass(frozen=True)
class Unread:
    """A step, a cell or IDL that has no reading, or markup that is not published as it reads."""

    algorithm: str
    step: str | None
    span: Span
    problem: str
    fault: tuple[str, int] | None = None


def package_files(spec: Spec) -> dict[str, str]:
    from webnn_generator.python.formatter import tidy  # a browser has no Ruff

    code = tidy(emit_package(spec.core).files)
    model = model_to_json(spec.written)
    return {
        **code,
        MODEL_FILE: model,
        DIGESTS_FILE: stored_digests(spec),
        CACHE_FILE: _cache_file(spec, model),
        "py.typed": "",
    }


def _cache_file(spec: Spec, model: str) -> str:
    """Saves whoever has this package from parsing its sections, the errata and the grammar."""
    from webnn_generator.parse.earley import grammar_entry  # the parser is slow to import

    if spec.source is None:
        sections = sealed_entries()[0]
    else:
        sections = {} if spec.is_proposal or spec.source.included else first_lines(spec.source.text)
    fragments = (fragment_of(match.change, match.target) for match in spec.corrected.matches)
    others = [grammar_entry(), *(fragment.cache_entry() for fragment in fragments)]
    return built_in_file(model, sections, dict(others))


def unread_parts(spec: Spec) -> list[Unread]:
    model = spec.corrected.model
    steps = [
        Unread(
            algorithm.name, step.number, step.span, action.problem or "this step has no reading", action.fault
        )
        for algorithm in model.algorithms
        for step in algorithm.all_steps()
        for action in find(step.clause, Unparsed)
    ]
    cells = [
        Unread(
            f"the table for {', '.join(table.operators)}",
            None,
            entry.span,
            entry.cell.problem,
            entry.cell.fault,
        )
        for table in model.tables
        for row in table.rows
        for entry in row.entries
        if isinstance(entry.cell, UnparsedCell)
    ]
    mistakes = [
        Unread(
            "the IDL" if mistake.kind == "idl-error" else "the markup", None, mistake.span, mistake.message
        )
        for mistake in model.mistakes
        if mistake.kind in ("markup", "idl-error")
    ]
    return sorted(steps + cells + mistakes, key=lambda part: part.span.line)


def counts(spec: Spec) -> dict[str, int]:
    """Each step is compiled, unparsed, or one that uses a host primitive."""
    model = spec.corrected.model
    steps = [step for algorithm in model.algorithms for step in algorithm.all_steps()]
    parsed = [step for step in steps if not any(find(step.clause, Unparsed))]
    host = sum(any(find(step.clause, Host)) for step in parsed)
    return {
        "operators": len(model.index.operators),
        "algorithms": len(model.algorithms),
        "steps": len(steps),
        "compiled": len(parsed) - host,
        "host": host,
        "errata": len(spec.corrected.applied),
    }
