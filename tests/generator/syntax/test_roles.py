from dataclasses import replace

from tests.generator.support import proposal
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


def test_a_new_method_takes_no_role():
    spec = proposal("<script type=idl>\npartial interface MLContext { undefined flush(); };\n</script>")
    flushing = replace(spec.written, idl=spec.written.idl[::-1])
    assert next(iter(flushing.index.operations("MLContext"))) == "flush"
    assert flushing.roles.destroy == "destroy"


def test_a_role_has_the_name_of_an_older_revision_or_none():
    def renamed(node):
        name = {"shape": "dimensions", "dispatch": "compute"}.get(getattr(node, "name", ""))
        return replace(node, name=name) if name else node

    roles = rewrite(replace(pinned_model(), algorithms=(), tables=()), renamed).roles
    assert (roles.shape, roles.dispatch) == ("dimensions", "")
