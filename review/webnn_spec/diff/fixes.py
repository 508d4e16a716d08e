"""Shows what a change does to the text as written where it fixes an erratum, or needs one anew.

Both sides run corrected, so no search can see that. The erratum's own witness does.
"""

from collections.abc import Iterator

from webnn_spec.analysis.change import Change
from webnn_spec.analysis.errata import runner_for
from webnn_spec.diff.outcomes import kind_of_difference
from webnn_spec.diff.report import Cause, Difference, SideName
from webnn_spec.diff.sides import is_unread
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program
from webnn_spec.engine.verdicts import outputs_with_values
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.rendering.steps import plain


def differences_as_written(change: Change) -> Iterator[Difference]:
    for name in (*change.errata.fixed, *change.errata.partly_fixed, *change.errata.returned):
        sides = [side.without_erratum(name) for side in (change.base, change.head)]
        needy: SideName = "new" if name in change.errata.returned else "old"
        spec, other = (change.head, change.base) if needy == "new" else (change.base, change.head)
        rid = other.fates[name]
        causes = tuple(
            Cause(
                needy, spec.file_of(span), span.line, plain(spec.text_of(span) or rid.erratum.reason), *step
            )
            for match in spec.matches_of(name)
            for span, step in [
                (match.target.span, (match.algorithm or None, getattr(match.target, "number", None)))
            ]
        )
        for witness in rid.erratum.witnesses if rid.state == "unneeded" else rid.passed:
            case = {"name": name} | {key: value for key, value in witness.items() if key != "expect"}
            old, new = (runner_for(side, [case]).run(case, outputs_with_values(witness)) for side in sides)
            if (kind := kind_of_difference(old, new)) and not (is_unread(old) or is_unread(new)):
                shown = call_text(case), as_javascript(case), case, old.as_json(), new.as_json(), causes
                assumption = f"the text is taken without the erratum {name}"
                yield Difference(_operation(change, case), kind, *shown, (assumption,), name)


def _operation(change: Change, case: Case) -> str:
    """The method that a case calls last."""
    index = change.head.written.index
    subjects = reversed([statement.subject for statement in Program.of(case).statements])
    owners = sorted(index.interfaces, key=lambda name: name != change.head.written.roles.builder)
    named = (f"{owner}.{name}" for name in subjects for owner in owners if name in index.operations(owner))
    return next(named, owners[0])
