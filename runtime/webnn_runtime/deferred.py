"""Runs the steps that made an operator again, on the sizes of one dispatch. It knows no operator."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple

from webnn_runtime.catalog import Catalog
from webnn_runtime.describing import describe
from webnn_runtime.dimensions import copied, is_static, name_of_dimension
from webnn_runtime.errors import Cause, SpecError, Stuck, ValidationError
from webnn_runtime.graph import Operator
from webnn_runtime.infra import List
from webnn_runtime.objects import Dictionary, Interface, new
from webnn_runtime.roles import shape_of
from webnn_runtime.webidl.overloads import Overload

Shapes = Mapping[Any, Sequence[Any]]  # by operand

_SPARE_BUILDER = "__spare__"


class Rerun(NamedTuple):
    """The operator that the steps make for other sizes. `originals` has the operand behind each stand-in."""

    operator: Operator
    originals: dict[Any, Any]


class Origin:
    """A builder call as it was before its steps ran, since they change their arguments."""

    def __init__(self, builder: Interface, method: str, overload: Overload, arguments: Sequence[Any]) -> None:
        self._api: Catalog = builder.__api__
        self._builder, self._method, self._overload = builder, method, overload
        self._operands: list[Interface] = []
        self._dimensions: list[Any] = []
        self._arguments = self._copied(arguments, self._noted)
        self._names = list(filter(None, map(name_of_dimension, self._dimensions)))
        self._latest: tuple[object, Rerun] | None = None

    def attach(self, result: Any) -> None:
        """To the operator behind the call's result, if it has anything to do with a dynamic dimension."""
        shapes = (shape_of(operand) or () for operand in self._operands)
        if (self._dimensions or not all(map(is_static, shapes))) and (operator := _operator_of(result)):
            operator.origin = self

    def again(self, shapes: Shapes) -> Rerun:
        """Raises what the steps throw. In a decoder most sizes stay, so the latest result is kept."""
        sizes = {name: size_named(name, shapes) for name in self._names}
        key = [tuple(shapes.get(operand, ())) for operand in self._operands], sizes
        if (latest := self._latest) is None or latest[0] != key:
            latest = self._latest = key, self._run(shapes, sizes)
        return latest[1]

    def _noted(self, value: Any) -> Any:
        (self._operands if isinstance(value, Interface) else self._dimensions).append(value)
        return copy(value) if isinstance(value, Dictionary) else value

    def _copied(self, arguments: Sequence[Any], replace: Callable[[Any], Any]) -> list[Any]:
        pairs = zip(arguments, self._overload.arguments, strict=True)
        return [copied(value, member.type, self._api.dimension, replace) for value, member in pairs]

    def _run(self, shapes: Shapes, sizes: Mapping[str, Any]) -> Rerun:
        builder = self._spare_builder()
        stand_ins = {operand: self._stand_in(operand, builder, shapes) for operand in self._operands}

        def bound(value: Any) -> Any:
            if isinstance(value, Interface):
                return stand_ins[value]
            size = sizes.get(name_of_dimension(value))
            return copy(value) if size is None else size

        try:
            result = self._overload.steps(builder, *self._copied(self._arguments, bound))
        except ValidationError as error:
            given = " and ".join(describe(shape_of(stand_ins[operand])) for operand in self._operands)
            error.reason = f"{self._method}() cannot take {given}: {error.reason}"
            raise
        if (operator := _operator_of(result)) is None:
            raise Stuck(f"the steps of {self._method} make no operator this time", cause=Cause.NOT_RECORDED)
        return Rerun(operator, {stand_in: operand for operand, stand_in in stand_ins.items()})

    def _spare_builder(self) -> Any:
        """The call's own builder has built, and would refuse."""
        slots, api = vars(self._builder), self._api
        if _SPARE_BUILDER not in slots:
            spare = new(type(self._builder))
            api.methods[api.roles.builder, "constructor"][0].steps(spare, slots["_context"])
            slots[_SPARE_BUILDER] = spare
        return slots[_SPARE_BUILDER]

    def _stand_in(self, operand: Interface, builder: Any, shapes: Shapes) -> Interface:
        roles, stand_in = self._api.roles, object.__new__(type(operand))
        slots = vars(stand_in)
        slots.update(
            {slot: builder if held is self._builder else held for slot, held in vars(operand).items()}
        )
        descriptor = slots[roles.descriptor] = object.__new__(type(slots[roles.descriptor]))
        vars(descriptor).update(vars(vars(operand)[roles.descriptor]))
        vars(descriptor)[roles.attributes[1]] = List(shapes.get(operand, shape_of(operand)))
        return stand_in


def rerun(operator: Operator, shapes: Shapes) -> Rerun:
    """An operator with no dynamic dimension stays as it is."""
    if operator.origin is None:
        return Rerun(operator, {})
    try:
        made: Rerun = operator.origin.again(shapes)
    except SpecError as error:
        error.label = operator.label
        raise
    if len(made.operator.outputs) != len(operator.outputs):
        raise Stuck(f"the number of outputs of {operator.name} depends on a dynamic dimension")
    return made


def shapes_again(operator: Operator, shapes: Shapes) -> List:
    """Those of its outputs. An operand that `shapes` lacks keeps its own."""
    return List([List(shape_of(output)) for output in rerun(operator, shapes).operator.outputs])


def shape_again(operator: Operator, shapes: Shapes) -> Any:
    if len(found := shapes_again(operator, shapes)) != 1:
        raise Stuck(f"{operator.name} has {len(found)} outputs, and not one shape", cause=Cause.NO_ITEM)
    return found[0]


def size_named(name: str, shapes: Shapes) -> Any:
    """None if no operand so far has a dimension of that name."""
    pairs = (
        pair for operand, sizes in shapes.items() for pair in zip(shape_of(operand), sizes, strict=False)
    )
    return next((size for dimension, size in pairs if name and name_of_dimension(dimension) == name), None)


def _operator_of(result: Any) -> Operator | None:
    outputs = vars(result).values() if isinstance(result, Dictionary) else result
    first = next(iter(outputs), None) if isinstance(result, Dictionary | list) else result
    operator = getattr(first, "_operator", None)
    return operator if isinstance(operator, Operator) else None
