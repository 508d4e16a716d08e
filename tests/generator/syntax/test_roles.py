from dataclasses import replace

from webnn_generator.specs import pinned_model
from webnn_generator.syntax.walk import rewrite

_NAMES = {
    "root": "ML",
    "create_context": "createContext",
    "context": "MLContext",
    "builder": "MLGraphBuilder",
    "operand": "MLOperand",
    "graph": "MLGraph",
    "tensor": "MLTensor",
    "input": "input",
    "constant": "constant",
    "build": "build",
    "create_tensor": "createTensor",
    "write_tensor": "writeTensor",
    "read_tensor": "readTensor",
    "dispatch": "dispatch",
    "destroy": "destroy",
    "descriptor": "MLOperandDescriptor",
    "descriptor_slot": "descriptor",
    "data_type": "dataType",
    "data_type_enum": "MLOperandDataType",
    "shape": "shape",
    "label": "label",
}


def test_the_roles_of_the_pin():
    roles = pinned_model().roles
    assert {role: getattr(roles, role) for role in _NAMES} == _NAMES
    assert [term.text for term in (roles.data_type_term, roles.shape_term, roles.rank_term)] == [
        "dataType",
        "shape",
        "rank",
    ]
    assert (roles.data_types[0], roles.dimension.name) == ("float32", "unsigned long")


def test_no_role_depends_on_a_name():
    def renamed(node):
        names = {key: getattr(node, key, "") for key in ("name", "parent", "interface")}
        return replace(node, **{key: f"my{name}" for key, name in names.items() if name in _NAMES.values()})

    roles = rewrite(replace(pinned_model(), algorithms=(), tables=()), renamed).roles
    assert {role: getattr(roles, role) for role in _NAMES} == {role: f"my{n}" for role, n in _NAMES.items()}
