"""Chooses the operations to examine."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache

from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec
from webnn_generator.syntax.document import Script
from webnn_generator.syntax.span import Span
from webnn_runtime.objects import folded
from webnn_spec.analysis.edits import edits_between, operations_at
from webnn_spec.analysis.footprints import edited_operations


def all_operations(spec: Spec) -> list[str]:
    """Every method, and every function that the emulations define."""
    model = spec.resolved
    methods = (name for interface in model.index.interfaces for name in model.index.operations(interface))
    functions = (name for script in model.scripts if script.kind == "emulation" for name in script.functions)
    return list(dict.fromkeys((*methods, *functions)))


def named_operations(spec: Spec, names: Sequence[str]) -> list[str]:
    """The IDL's spelling of each name. Python's is accepted too."""
    spellings = {folded(name): name for name in all_operations(spec)}
    for name in names:
        if folded(name) not in spellings:
            close = [
                f"; did you mean {spellings[key]}?" for key in get_close_matches(folded(name), spellings, 1)
            ]
            raise UnusableInput(f"the spec has no operation {name!r}{''.join(close)}")
    return list(dict.fromkeys(spellings[folded(name)] for name in names))


def changed_operations(old: Spec, new: Spec) -> list[str]:
    """Those whose steps, IDL, table or emulation differ, or that are new."""
    edits = [edit for edit in edits_between(old, new) if edit.kind in ("cell", "script")]
    names = [
        *edited_operations(old, new),
        *(name for edit in edits for name in operations_at(edit, old, new)),
    ]
    changed = {name.partition(".")[2] for name in names}
    changed |= {name for edit in edits if (script := script_at(new, edit.span)) for name in script.functions}
    return [name for name in all_operations(new) if name in changed]


def operations_reaching(spec: Spec, algorithms: Iterable[str]) -> list[str]:
    wanted = set(algorithms)
    return [title for title, reached in _reached(spec) if wanted & reached]


def script_at(spec: Spec, span: Span) -> Script | None:
    scripts = (script for script in spec.written.scripts if script.span.in_proposal == span.in_proposal)
    return next((s for s in scripts if s.span.line <= span.line <= s.span.end_line), None)


@lru_cache(maxsize=3)
def _reached(spec: Spec) -> list[tuple[str, set[str]]]:
    methods = (found for found in spec.resolved.algorithms if found.kind == "method")
    return [(method.title, set(spec.core.reachable(method.name))) for method in methods]
