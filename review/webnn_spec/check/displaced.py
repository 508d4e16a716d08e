"""Errata whose step was edited. Left out in silence, their defect would hide what the edit does."""

from collections.abc import Iterator
from dataclasses import replace

from webnn_generator.errata.edits import Displaced, displaced
from webnn_generator.errata.targets import ALREADY_CORRECTED
from webnn_generator.specs import Spec, pinned_model
from webnn_generator.syntax.document import Model
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.check.scope import operations_reaching
from webnn_spec.engine.programs import methods_in
from webnn_spec.engine.reference import Kernels, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge


def with_errata_merged(spec: Spec, base: Spec | None, kernels: Kernels) -> tuple[Spec, list[Gap]]:
    """An erratum is merged with an edit only where its witness shows that the defect is still there."""
    origin = base.written if base else pinned_model()
    stale = (e for e in spec.errata if spec.corrected.stale.get(e.id) not in (None, ALREADY_CORRECTED))
    found = [edited for erratum in stale if (edited := displaced(erratum, origin, spec.written))]
    if witnesses := [edited.erratum.witness for edited in found if edited.erratum.witness]:
        runner = Runner(compile_spec(spec, kernels=kernels, operators=methods_in(witnesses)).module)
        found = [each for each in found if not each.erratum.witness or judge(runner, each.erratum.witness)]
    found = [each if each.erratum.witness else replace(each, merged=None) for each in found]
    merged = {each.erratum.id: each.merged for each in found if each.merged}
    followed = spec.with_errata(merged.get(erratum.id, erratum) for erratum in spec.errata)
    return followed if merged else spec, list(_gaps(spec, origin, found))


def _gaps(spec: Spec, origin: Model, found: list[Displaced]) -> Iterator[Gap]:
    for edited in found:
        operations = operations_reaching(spec, [edited.algorithm or ""])
        operations += [c.table or c.idl.partition(".")[2] for c in edited.erratum.changes if not c.algorithm]
        name, identifier, message = edited.algorithm or "", edited.erratum.id, edited.message
        if name in origin.by_name and origin.by_name[name] == spec.written.by_name.get(name):
            reason = spec.corrected.stale[identifier]
            message = f"our erratum {identifier} would break here, so it was left out: {reason}"
        yield Gap(
            Reason.ERRATUM,
            message,
            tuple(dict.fromkeys(operations)),
            edited.span,
            edited.algorithm,
            edited.step,
        )
