"""The Python names of dictionary members and of kernels. Two spec names never share one."""

from functools import lru_cache

from webnn_generator.python.names import Namer
from webnn_generator.syntax.idl_index import IdlIndex


@lru_cache(maxsize=8)
def member_names(index: IdlIndex) -> dict[str, str]:
    """For the members of all dictionaries. The first to be defined gets the plain name."""
    names = Namer()
    return {field.name: names(field.name) for owner in index.dictionaries.values() for field in owner.members}


def kernel_names(index: IdlIndex) -> dict[str, str]:
    names = Namer()
    return {operator: names(operator) for operator in index.operators}
