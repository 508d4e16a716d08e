"""The spec's programming model: a builder's graph, and the operators in it."""

from itertools import count
from typing import Any

from webnn_runtime.catalog import Catalog
from webnn_runtime.errors import Cause, Stuck, Unset
from webnn_runtime.infra import MISSING, List, Map, OrderedSet, Queue
from webnn_runtime.objects import Dictionary, Interface

_serial_numbers = count()


class Graph:
    """`constants` maps each constant operand to its bytes, tensor or number."""

    def __init__(self, api: Catalog) -> None:
        self.api = api
        self.inputs = OrderedSet()
        self.constants = Map()


class Operator:
    """Holds only what the steps record. `given` is keyed by the steps' own variables."""

    def __init__(self, name: str, /, **given: Any) -> None:
        self.name = name
        self.serial_number = next(_serial_numbers)
        self.given = given
        self.inputs = List()
        self.outputs = List()
        self.origin: Any = None  # a `deferred.Origin`, if the operator depends on a dynamic dimension
        self._activations: List | None = None
        self._label = given.get("label")

    @property
    def activations(self) -> List:
        if self._activations is None:
            raise Unset(
                "the operator's activations are read, but have no value",
                cause=Cause.UNSET,
                subject=("Operator", "activations"),
            )
        return self._activations

    @activations.setter
    def activations(self, activations: List) -> None:
        self._activations = activations

    @property
    def label(self) -> str:
        labels = (getattr(one, "label", "") for one in self.given.values() if isinstance(one, Dictionary))
        return str(self._label or next(filter(None, labels), ""))

    @label.setter
    def label(self, label: str) -> None:
        self._label = label

    def __repr__(self) -> str:
        return f"<operator {self.name}>"


def graph_of(builder: Interface) -> Graph:
    graph: Graph | None = vars(builder).get("__graph__")
    if graph is None:
        graph = vars(builder)["__graph__"] = Graph(builder.__api__)
    return graph


def operands_in(*values: Any) -> List:
    """One flat list of what the steps connect. MISSING is an item whose condition did not hold."""
    operands = List()
    for value in values:
        if isinstance(value, (List, OrderedSet, Queue)):
            operands += value
        elif value is not MISSING:
            operands.append(value)
    return operands


def named_dimensions(first: str, second: str, shape: List, layout: str) -> List:
    """The sizes of two dimensions that a layout such as "nchw" names by their initials."""
    if first[:1] not in layout or second[:1] not in layout:
        raise Stuck(f"the layout {layout} has no {first} and {second}", cause=Cause.NO_ITEM)
    return List([shape[layout.index(first[0])], shape[layout.index(second[0])]])
