"""`webnn-spec prove`"""

import argparse
import json
from functools import partial

from webnn_generator.problems import UnusableInput
from webnn_spec.commands.options import add_format, add_only, add_spec, add_strict, spec_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    add_only(parser, "only this operator")
    parser.add_argument(
        "--widths", action="store_true", help="also find the integer type that each step needs"
    )
    add_strict(parser)
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    from webnn_generator.specs import Spec, pinned_model
    from webnn_spec.analysis.coverage.points import chosen_operators
    from webnn_spec.analysis.proof_report import as_json, as_text
    from webnn_spec.check.scope import changed_operations
    from webnn_spec.engine.reference import compile_spec
    from webnn_spec.prover.decisions import NO_SOLVER
    from webnn_spec.prover.smt import is_available
    from webnn_spec.prover.summaries import summary_of
    from webnn_spec.search.parallel import spread

    spec = spec_from(options)
    operators = chosen_operators(spec, options.only)
    if spec.is_proposal and not options.only:
        changed = changed_operations(Spec(pinned_model(), spec.errata), spec)
        operators = [name for name in operators if name in changed]
    if not is_available():
        raise UnusableInput(f"{NO_SOLVER}; install the package z3-solver")
    operators += [spec.resolved.roles.input] * (options.widths and not options.only)
    work = partial(summary_of, with_widths=options.widths, with_agreement=True)
    summaries = spread(partial(compile_spec, spec), work, operators, "proving")
    print(
        json.dumps(as_json(spec, summaries), indent=2)
        if options.format == "json"
        else as_text(spec, summaries)
    )
    results = {claim.decision.result for summary in summaries for claim in summary.claims}
    return int("refuted" in results or (options.strict and "unknown" in results))
