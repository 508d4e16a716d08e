"""Cuts a graph into small cases, each fed with the values that the reference has there."""

from collections.abc import Iterator

from webnn_spec.engine.case_files import as_data
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.cases import Case
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import outputs_with_values
from webnn_spec.inspection.operators import Operator, operators_of

_DEEPEST = 3


def cuts(runner: Runner, case: Case) -> Iterator[Iterator[tuple[Case, Operator]]]:
    """Each operator by itself; then with those just before it, as a back end may fuse them; and so on."""
    if "error" in case["expect"]:
        return
    # A graph that is only built is cut with zeros for its inputs, so that the cuts are built too.
    is_built = bool(outputs_with_values(case)) or case["calls"][-1]["method"] == runner.roles.build
    operators = operators_of(runner, case, with_values=is_built)
    makers = {name: operator for operator in operators for name in operator.outputs}

    def cut(last: Operator, depth: int) -> Case:
        kept = {last.position: last}
        for _ in range(depth - 1):
            sources = [
                makers[name] for operator in kept.values() for name in operator.inputs if name in makers
            ]
            kept |= {source.position: source for source in sources}
        inputs = {
            name: tensor | ({"data": as_data(to_array(tensor))} if is_built else {})
            for operator in kept.values()
            for name, tensor in operator.inputs.items()
            if name not in makers or makers[name].position not in kept
        }
        calls = [kept[position].call for position in sorted(kept)]
        return {"name": case["name"], "inputs": inputs, "calls": calls} | (
            {} if is_built else {"expect": {"outputs": {}}}
        )

    for depth in range(1, _DEEPEST + 1):
        yield ((cut(operator, depth), operator) for operator in operators)
