"""Lists all that a profile of limits refuses in a case, where a run stops at the first."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from webnn_runtime import profiles
from webnn_runtime.webidl.overloads import Overload
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program, Statement
from webnn_spec.engine.runner import Runner, Session
from webnn_spec.engine.verdicts import outputs_with_values


def refusals_in(runner: Runner, case: Case) -> list[str]:
    """`runner` has the limits. The case runs without them, and computes nothing."""
    program, build = Program.of(case), runner.roles.build
    profile, found = runner.new_context().op_support_limits(), list[str]()
    statements = list(program.statements)
    if (wanted := outputs_with_values(case)) and all(each.subject != build for each in statements):
        statements.append(Statement(build, [{name: {"operand": name} for name in wanted}]))
    parts = {f"input {name}": Program(inputs={name: tensor}) for name, tensor in program.inputs.items()}
    parts |= {f"call {position}, {each.subject}": Program([each]) for position, each in enumerate(statements)}

    def observe(
        target: object, method: str, overload: Overload, _given: Sequence[Any], converted: list[Any]
    ) -> Callable[[Any], None] | None:
        if type(target).__name__ != runner.roles.builder:
            return None
        reasons = partial(profiles.refusals, profile, target, method, overload, converted)
        return lambda result: found.extend(f"{place}: {reason}" for reason in dict.fromkeys(reasons(result)))

    session = Session(Runner(runner.webnn, scripts=runner.scripts))
    earlier, runner.api.observer = runner.api.observer, observe
    try:
        for place, part in parts.items():  # noqa: B007  (the observer names it)
            if session.run(part).error:
                break
    finally:
        runner.api.observer = earlier
    return found
