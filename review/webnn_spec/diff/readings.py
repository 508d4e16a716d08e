"""Readings that let calls get past what would hide a change. Both sides are always read the same way."""

from webnn_generator.errata.targets import without_articles
from webnn_generator.specs import Spec
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Place
from webnn_spec.analysis.repairs import Repair, Repaired, plain_repairs, repaired

SIZE_LIMIT = "is_byte_length_unsupported"


def read_alike(old: Spec, new: Spec, *, mends: bool) -> tuple[Repaired, Repaired]:
    """With `mends`, a slip that both sides have is read as it was plainly meant."""

    def slip(repair: Repair) -> tuple[str, str]:
        return without_articles(repair.place.algorithm), repair.kind

    before, after = (
        [
            r
            for found in model.algorithms
            if mends
            for step in found.all_steps()
            for r in plain_repairs(model, found, step)
        ]
        for model in (old.resolved, new.resolved)
    )
    shared = set(map(slip, before)) & set(map(slip, after))
    return repaired(old, (r for r in before if slip(r) in shared)), repaired(
        new, (r for r in after if slip(r) in shared)
    )


def without_size_limit(spec: Spec) -> Repaired:
    """The reference's own limit on a tensor's bytes is lower than some limits that the text can state."""
    assumption = "the implementation supports tensors of any size"
    return repaired(
        spec,
        (
            Repair(assumption, Place(algorithm.name, step.number), {host: x.FALSE})
            for algorithm in spec.resolved.algorithms
            for step in algorithm.all_steps()
            for host in find(step.clause, x.Host)
            if host.primitive == SIZE_LIMIT
        ),
    )
