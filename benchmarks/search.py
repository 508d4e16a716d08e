"""How much of the operators' steps the search covers, and how long it takes."""

import time

from webnn_generator.specs import open_spec
from webnn_spec.engine.reference import compile_spec
from webnn_spec.search.explorer import Search


def main() -> None:
    reference = compile_spec(open_spec(), instrumented=True)
    seconds, calls, covered, algorithms = {}, 0, set(), set()
    for method in reference.api.operators:
        start = time.process_time()
        trials = Search(reference, method).explore().trials
        seconds[method] = time.process_time() - start
        calls += len(trials)
        covered.update(*(trial.covered for trial in trials))
        algorithms.update(reference.core.reachable(f"{reference.api.roles.builder}.{method}"))
    outcomes = [
        (index, holds)
        for index, site in enumerate(reference.sites)
        if site.kind in ("branch", "condition") and site.algorithm in algorithms
        for holds in (True, False)
    ]
    missed = [outcome for outcome in outcomes if outcome not in covered]
    for index, holds in missed:
        site = reference.sites[index]
        print(f"never {holds}: {site.algorithm}, step {site.step}: {site.text}")
    slowest = max(seconds, key=seconds.__getitem__)
    print(f"{len(outcomes) - len(missed)} of {len(outcomes)} outcomes of conditions, in {calls} calls")
    print(f"CPU: {sum(seconds.values()):.1f} s in all; most for {slowest}, {seconds[slowest]:.1f} s")


if __name__ == "__main__":
    main()
