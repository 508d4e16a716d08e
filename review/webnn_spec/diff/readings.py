"""Readings that let calls get past what would hide a change. Both sides are always read the same way."""

from functools import lru_cache

from webnn_generator.errata.targets import without_articles
from webnn_generator.specs import Spec
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Place
from webnn_spec.analysis.repairs import Repair, Repaired, plain_repairs, repaired

SIZE_LIMIT = "is_byte_length_unsupported"


@lru_cache(maxsize=1)  # the playground compares two specs briefly, and then in full
def read_alike(old: Spec, new: Spec) -> tuple[Repaired, Repaired]:
    """A mistake that both sides have is read as it was plainly meant, unless they are taken as written."""

    def repairs(spec: Spec) -> list[Repair]:
        model = spec.resolved
        steps = ((found, step) for found in model.algorithms for step in found.all_steps())
        return (
            [one for found, step in steps for one in plain_repairs(model, found, step)] if spec.errata else []
        )

    def mistake(repair: Repair) -> tuple[str, str]:
        return without_articles(repair.place.algorithm), repair.kind

    before, after = repairs(old), repairs(new)
    shared = set(map(mistake, before)) & set(map(mistake, after))
    before, after = ([one for one in own if mistake(one) in shared] for own in (before, after))
    return repaired(old, before), repaired(new, after)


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
