"""Every name that compiled steps may use, in one place."""

from webnn_runtime import host
from webnn_runtime.budget import spend
from webnn_runtime.buffers import array_buffer
from webnn_runtime.errors import Stuck
from webnn_runtime.graph import Operator, graph_of, named_dimensions, operands_in
from webnn_runtime.infra import (
    FAILURE, MISSING, Between, List, Map, MapValues, OrderedSet, Queue,
    concatenated, each, has_duplicates, has_entry, indices_from, unpacked,
)
from webnn_runtime.numbers import (
    INFINITY, NAN, bounded, ceil, divide, floor, in_range_of, is_nan, is_negative, is_negative_zero,
    power, product_of, type_max, type_min,
)
from webnn_runtime.objects import clone, instances_of, is_a, new, realm_of
from webnn_runtime.promises import Promise, enqueue, rejected
from webnn_runtime.throwing import Attempt, dom_exception, failed_assertion, invalid, no_answer

__all__ = ['Attempt', 'Between', 'FAILURE', 'INFINITY', 'List', 'MISSING', 'Map', 'MapValues', 'NAN', 'Operator', 'OrderedSet', 'Promise', 'Queue', 'Stuck', 'array_buffer', 'bounded', 'ceil', 'clone', 'concatenated', 'divide', 'dom_exception', 'each', 'enqueue', 'failed_assertion', 'floor', 'graph_of', 'has_duplicates', 'has_entry', 'host', 'in_range_of', 'indices_from', 'instances_of', 'invalid', 'is_a', 'is_nan', 'is_negative', 'is_negative_zero', 'named_dimensions', 'new', 'no_answer', 'operands_in', 'power', 'product_of', 'realm_of', 'rejected', 'spend', 'type_max', 'type_min', 'unpacked']
