"""What `generate` writes for JavaScript and Rust: the code, its origin, and the reference's answers."""

import hashlib
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count, islice
from typing import Any

from webnn_generator.pin import current_pin
from webnn_generator.specs import Spec
from webnn_generator.syntax.span import Span
from webnn_generator.targets.cut import Cut, Gap
from webnn_generator.targets.files import Example, Origin
from webnn_generator.targets.javascript import package as javascript
from webnn_generator.targets.rust import package as rust
from webnn_runtime.errors import DOMException, Stuck, ValidationError
from webnn_spec.engine.case_values import decode
from webnn_spec.engine.outcomes import SHORTCOMINGS
from webnn_spec.engine.programs import Program
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.generation import Unread, unread_parts
from webnn_spec.search.explorer import Search

TARGETS = {"javascript": javascript.package_files, "rust": rust.package_files}

_MOST_TRIES = 40
_MOST_REFUSALS = 3
_MOST_INPUTS = 100


class Descriptor(dict[str, Any]):
    """Stands for an operand among a call's arguments."""


def target_files(spec: Spec, target: str) -> tuple[dict[str, str], list[Unread]]:
    """The files by their paths, and the parts of the text that have no reading or that it cannot express."""
    cut = Cut(spec.core)
    parts = [*unread_parts(spec), *(_located(spec, gap) for gap in cut.gaps)]
    parts.sort(key=lambda one: one.span.line)
    gaps = (
        f"line {one.span.line}: {one.algorithm}" + f", step {one.step}" * bool(one.step)
        for one in parts
        if one.algorithm in cut.functions or not one.step
    )
    errata = [_plain(one.id) for one in spec.corrected.applied]
    origin = Origin(_revision(spec), errata, list(map(_plain, gaps)))
    return TARGETS[target](cut, origin, _examples(spec, cut)), parts


def _located(spec: Spec, gap: Gap) -> Unread:
    algorithm = spec.corrected.model.by_name.get(gap.algorithm)
    step = algorithm.step(gap.step.partition(" ")[0]) if algorithm and gap.step else None
    span = gap.span or (step.span if step else algorithm.span if algorithm else Span(0, 0))
    return Unread(gap.algorithm, gap.step or None, span, f"the target cannot express this: {gap.problem}")


def _plain(text: str) -> str:
    """For a line of Markdown."""
    return re.sub(r"[^\w ,./:-]", "?", text, flags=re.ASCII)


def _revision(spec: Spec) -> str:
    pin, source = current_pin(), spec.source
    pinned = f"`index.bs` of {pin.repository} at commit `{pin.commit}`"
    digest = hashlib.sha256(source.exact_text.encode(errors="replace")).hexdigest() if source else pin.sha256
    if source is None or digest == pin.sha256:
        return pinned
    revision = f" at `{_plain(source.revision)}`" if source.revision else ""
    own = f"`{_plain(source.file_name)}`{revision}, with the SHA-256 `{digest}`"
    return f"{pinned}, and the proposal {own}" if spec.is_proposal else own


def _examples(spec: Spec, cut: Cut) -> Iterator[Example]:
    """For each operator a call that it accepts, and a few near it that different steps refuse."""
    reference = compile_spec(spec, instrumented=True)
    runner = Runner(reference.module)
    for operator in (one.name for one in cut.operators if not cut.has_gaps(one)):
        search, by_code = Search(reference, operator), dict[str, Example]()
        plain = trial.call if (trial := search.plainest()) else search.domain.plain(2, 1)
        for call in (plain, *islice(search.neighbours(plain), _MOST_TRIES)):
            arguments = None if call.is_odd else arguments_of(call.program(), runner)
            example = None if arguments is None else answer(runner, operator, arguments)
            if example and example.error != "stuck" and (example.code or _is_valid(example.result, runner)):
                by_code.setdefault(example.code, example)
        yield from islice(by_code.values(), 1 + _MOST_REFUSALS)


def _is_valid(result: Any, runner: Runner) -> bool:
    """Whether a test can make the outputs as inputs, to compare them."""
    try:
        return bool(result) and _with_operands(result, runner) is not None
    except (ValidationError, DOMException, Stuck):
        return False


def arguments_of(program: Program, runner: Runner) -> list[Any] | None:
    """Those of a program that only calls an operator on operands of its own builder."""
    if len(program.statements) != 1 or any(one.get("foreign") for one in program.inputs.values()):
        return None
    operands = {
        name: Descriptor(runner.roles.describing(one["dataType"], decode(one["shape"], {})))
        for name, one in program.inputs.items()
    }
    (statement,) = program.statements
    is_operator = statement.is_builder_call and statement.subject in runner.api.operators
    return (
        decode(list(statement.arguments), operands)
        if is_operator and set(statement.needs[1:]) <= operands.keys()
        else None
    )


def answer(runner: Runner, operator: str, arguments: list[Any]) -> Example | None:
    """None if the reference itself lacks something."""
    try:
        builder, given = _with_operands(arguments, runner)
        result = runner.api.invoke(builder, operator, given)
        described = _mapped(
            result,
            lambda one: type(one).__name__ == runner.roles.operand,
            lambda one: _descriptor(one, runner),
        )
        return Example(operator, arguments, described)
    except (ValidationError, DOMException) as error:
        return Example(operator, arguments, None, error.name, error.code, str(error))
    except Stuck as error:
        return Example(operator, arguments, None, "stuck", error.code, str(error))
    except SHORTCOMINGS:
        return None


@lru_cache(maxsize=1)
def _context_of(runner: Runner) -> Any:
    return runner.new_context()


def _with_operands(value: Any, runner: Runner) -> tuple[Any, Any]:
    """A new builder, and the value with an input of that builder for each descriptor."""
    builder, numbers, made = runner.new_builder(_context_of(runner)), count(), dict[str, Any]()

    def operand(descriptor: Descriptor) -> Any:
        """Each input's name is compared with all others, so in a long list equal ones are one operand."""
        if (number := next(numbers)) < _MOST_INPUTS:
            return runner.api.call(builder, runner.roles.input, f"x{number}", descriptor)
        if (key := repr(descriptor)) not in made:
            made[key] = runner.api.call(builder, runner.roles.input, key, descriptor)
        return made[key]

    return builder, _mapped(value, lambda one: isinstance(one, Descriptor), operand)


def _descriptor(operand: Any, runner: Runner) -> Descriptor:
    described = runner.tensor_of(operand).descriptor()
    return Descriptor(runner.roles.describing(described["dataType"], described["shape"]))


def _mapped(value: Any, is_wanted: Callable[[Any], bool], change: Callable[[Any], Any]) -> Any:
    if is_wanted(value):
        return change(value)
    if isinstance(value, dict):
        return {key: _mapped(item, is_wanted, change) for key, item in value.items()}
    return [_mapped(item, is_wanted, change) for item in value] if isinstance(value, list | tuple) else value
