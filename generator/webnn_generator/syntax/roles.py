"""What the tools must know of the API: the name of each part that they use."""

from collections.abc import Container, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from webnn_generator.syntax.expressions import Term
from webnn_generator.syntax.idl import Type
from webnn_generator.syntax.idl_index import BUILDER, DATA_TYPE, OPERAND

if TYPE_CHECKING:
    from webnn_generator.syntax.document import Model


class Roles:
    """Each role is the first of its names that the spec has, or "". Later names are of older revisions.

    An operand keeps a `descriptor` in its `descriptor_slot`. That has a `data_type`, which is one of the
    `data_types`, and a `shape`, whose items are of the IDL type `dimension`. `combining` is an operator
    that takes any two operands, and `label` the option that names a call and bears on no outcome.
    """

    def __init__(self, model: "Model") -> None:
        index, interfaces, methods = model.index, model.index.interfaces, model.index.operations
        self.root = _first(interfaces, "ML")
        self.context = _first(interfaces, "MLContext")
        self.builder = _first(interfaces, BUILDER)
        self.operand = _first(interfaces, OPERAND)
        self.graph = _first(interfaces, "MLGraph")
        self.tensor = _first(interfaces, "MLTensor", "MLBuffer")
        self.create_context = _first(methods(self.root), "createContext")
        self.input = _first(methods(self.builder), "input")
        self.constant = _first(methods(self.builder), "constant")
        self.build = _first(methods(self.builder), "build")
        self.combining = _first(methods(self.builder), "add")
        self.create_tensor = _first(methods(self.context), "createTensor", "createBuffer")
        self.create_constant = _first(methods(self.context), "createConstantTensor")
        self.write_tensor = _first(methods(self.context), "writeTensor", "writeBuffer")
        self.read_tensor = _first(methods(self.context), "readTensor", "readBuffer")
        self.dispatch = _first(methods(self.context), "dispatch")
        self.destroy = _first(methods(self.context), "destroy")
        self.label = _first([one.name for one in index.fields("MLOperatorOptions")], "label")
        self.data_type_enum = _first(index.enums, DATA_TYPE, "MLOperandType")

        slots = {one.name: one.type.name for one in model.slots if one.interface == OPERAND and one.type}
        inputs = (one.arguments for one in index.overloads(self.builder, self.input))
        self.input_descriptor = next((index.expand(one[1].type).name for one in inputs if one[1:]), "")
        self.descriptor_slot = _first(slots, "descriptor")
        self.descriptor = slots.get(self.descriptor_slot, self.input_descriptor)
        fields = index.fields(self.input_descriptor or self.descriptor)
        members = {one.name: index.expand(one.type) for one in fields}
        self.data_type = _first(members, "dataType", "type") or _only(members, self.data_type_enum)
        self.shape = _first(members, "shape", "dimensions") or _only(members, "sequence")
        self.data_types = index.enums[self.data_type_enum].values if self.data_type_enum else ()
        self.dimension = next(iter(members.get(self.shape, Type("")).parameters), Type(""))

        terms = [one.title for one in model.algorithms if (one.kind, one.scope) == ("helper", OPERAND)]
        self.data_type_term = Term(OPERAND, _first(terms, "dataType", self.data_type))
        self.shape_term = Term(OPERAND, _first(terms, "shape", self.shape))
        self.rank_term = Term(OPERAND, _first(terms, "rank"))

    def describing(self, data_type: str, shape: Sequence[Any]) -> dict[str, Any]:
        """A descriptor, as script passes it."""
        return {self.data_type: data_type, self.shape: list(shape)}


def _only(members: Mapping[str, Type], type_name: str) -> str:
    """A draft may rename a descriptor's member. It keeps its role if no other is of its type."""
    fitting = [name for name, type_ in members.items() if type_.name == type_name]
    return fitting[0] if len(fitting) == 1 else ""


def _first(present: Container[str], *names: str) -> str:
    return next((name for name in names if name in present), "")
