"""Every name that compiled steps may use, in one place."""

# isort: off
# fmt: off
from webnn_runtime import host
from webnn_runtime.budget import spend
from webnn_runtime.buffers import Buffer, array_buffer
from webnn_runtime.deferred import shape_again, shapes_again
from webnn_runtime.execution import graph_part
from webnn_runtime.graph import Operator, graph_of, named_dimensions, operands_in
from webnn_runtime.infra import (
    FAILURE, MISSING, Between, Failure, List, Map, MapValues, Missing, OrderedSet, Queue, concatenated,
    each, has_duplicates, has_entry, in_order, in_reverse, index_of, indices_from, joined, lowercase,
    map_from, repeated, sliced, unpacked, uppercase, without_last,
)
from webnn_runtime.kinds import expect, is_a
from webnn_runtime.numbers import (
    INFINITY, NAN, Number, bounded, ceil, divide, exact, floor, greatest, in_range_of, is_nan,
    is_negative, is_negative_zero, least, modulo, power, product_of, rounded, type_max, type_min,
)
from webnn_runtime.objects import clone, instances_of, new, realm_of, with_members
from webnn_runtime.promises import Promise, Task, enqueue, rejected
from webnn_runtime.throwing import (
    Attempt, Section, followed, no_answer, no_result, say, unparsed, unresolved,
)

__all__ = [
    "FAILURE", "INFINITY", "MISSING", "NAN", "Attempt", "Between", "Buffer", "Failure", "List", "Map",
    "MapValues", "Missing", "Number", "Operator", "OrderedSet", "Promise", "Queue", "Section", "Task",
    "array_buffer", "bounded", "ceil", "clone", "concatenated", "divide", "each", "enqueue", "exact",
    "expect", "floor", "followed", "graph_of", "graph_part", "greatest", "has_duplicates", "has_entry",
    "host", "in_order", "in_range_of", "in_reverse", "index_of", "indices_from", "instances_of", "is_a",
    "is_nan", "is_negative", "is_negative_zero", "joined", "least", "lowercase", "map_from", "modulo",
    "named_dimensions", "new", "no_answer", "no_result", "operands_in", "power", "product_of", "realm_of",
    "rejected", "repeated", "rounded", "say", "shape_again", "shapes_again", "sliced", "spend", "type_max",
    "type_min", "unpacked", "unparsed", "unresolved", "uppercase", "with_members", "without_last",
]
