"""Where each algorithm goes in the package, and what is known of it from outside."""

from collections import defaultdict
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from webnn_generator.python.attributes import member_names
from webnn_generator.python.names import BUILTINS, VOCABULARY, Namer, class_name, snake_case
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.walk import find

CONDITIONS = (x.Compare, x.In, x.Is, x.IsType, x.InRangeOf, x.Outcome, x.Not, x.Logical, x.Quantified)
_OUR_NAMES = {"annotations", "this", "tables", "probe", "interfaces", "dictionaries", "bindings", "idl"}
_MOST_UNMETERED_CALLS = 2000
_DEEPEST_INFERENCE = 20


class Layout:
    """One module for each section of a resolved model, and one function for each algorithm."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.modules: dict[str, list[Algorithm]] = defaultdict(list)
        self.module_of: dict[str, str] = {}
        self.function_of: dict[str, str] = {}
        modules = Namer(VOCABULARY | BUILTINS | _OUR_NAMES)
        for algorithm in model.by_name.values():
            module = modules(algorithm.section, snake_case(algorithm.section.partition("-")[2] or "general"))
            self.modules[module].append(algorithm)
            self.module_of[algorithm.name] = module
        self.reserved = VOCABULARY | BUILTINS | _OUR_NAMES | set(self.modules)
        for algorithms in self.modules.values():
            functions = Namer(self.reserved)
            for algorithm in algorithms:
                suffix = "" if algorithm.kind == "helper" else "_steps"
                self.function_of[algorithm.name] = functions.fresh(
                    snake_case(algorithm.title + suffix.title())
                )
        self._tables = Namer({"DATA_TYPES"})
        slots = Namer()
        self._slots = {slot.name: f"_{slots(slot.name)}" for slot in model.slots}
        tables = [*(table.section for table in model.pair_tables), *(table.id for table in model.tables)]
        self._result_types: dict[str, str] = {}
        index = model.index
        # All that one module's code takes from outside its own algorithms. A string keeps its hash.
        self.shared_names = repr([
            self.function_of, self.module_of, [(table, self.table_constant(table)) for table in tables],
            len(model.pair_tables), list(index.interfaces), list(index.dictionaries), list(index.enums),
            member_names(index), self._slots,
        ])  # fmt: skip

    def qualified(self, algorithm: str) -> str:
        return f"{self.module_of[algorithm]}.{self.function_of[algorithm]}"

    def attribute(self, name: str, is_slot: bool) -> str:
        """Where a dictionary keeps a member, or an object an internal slot."""
        declared = self._slots if is_slot else member_names(self.model.index)
        return declared.get(name) or "_" * is_slot + snake_case(name)

    def table_constant(self, identifier: str) -> str:
        return self._tables(identifier, snake_case(identifier.lower()).upper())

    @cached_property
    def metered(self) -> set[str]:
        """The algorithms that spend budget on entry: they recurse, or fan out into very many calls."""
        calls = {
            algorithm.name: [call.algorithm for call in find(algorithm.steps, x.Invoke)]
            for algorithm in self.model.algorithms
        }
        cost: dict[str, int] = {}
        try:
            for name in TopologicalSorter(calls).static_order():
                cost[name] = 1 + sum(cost[callee] for callee in calls[name])
        except CycleError:
            return {name for name, callees in calls.items() if callees}
        return {name for name, total in cost.items() if total > _MOST_UNMETERED_CALLS}

    def result_type(self, algorithm: Algorithm, depth: int = 0) -> str:
        """The annotation of a function's result: exact where every return plainly agrees, else Any."""
        if depth > _DEEPEST_INFERENCE:
            return "Any"
        if algorithm.name not in self._result_types:
            self._result_types[algorithm.name] = "Any"
            found = {
                self._type_of(returned.value, algorithm, depth)
                for returned in find(algorithm.steps, a.Return)
            }
            self._result_types[algorithm.name] = (
                "None" if not found else found.pop() if len(found) == 1 else "Any"
            )
        return self._result_types[algorithm.name]

    def _type_of(self, value: x.Expr, algorithm: Algorithm, depth: int, *, follow: bool = True) -> str:
        index = self.model.index
        match value:
            case x.Constant("true" | "false"):
                return "bool"
            case x.New("promise") | x.Rejected():
                return "Promise"
            case x.New(name) if name in index.interfaces or name in index.dictionaries:
                return class_name(name)
            case x.Invoke(name):
                return self.result_type(self.model.by_name[name], depth + 1).replace("None", "Any")
            case x.Variable() if follow and all(p.name != value.name for p in algorithm.parameters):
                sources = (step.value for step in find(algorithm.steps, a.Assign) if step.target == value)
                found = {self._type_of(source, algorithm, depth, follow=False) for source in sources}
                return found.pop() if len(found) == 1 else "Any"
        return "Any"
