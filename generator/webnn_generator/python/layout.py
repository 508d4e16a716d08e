"""Where each algorithm goes in the package, and what is known of it from outside."""

from collections import defaultdict

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.lowering import Core
from webnn_generator.python.attributes import member_names
from webnn_generator.python.guards import Guards
from webnn_generator.python.names import BUILTINS, VOCABULARY, Namer, snake_case
from webnn_generator.syntax.document import Algorithm

_OUR_NAMES = {"annotations", "this", "tables", "probe", "interfaces", "dictionaries", "bindings", "idl"}


class Layout:
    """One module for each section of the text, and one function for each algorithm."""

    def __init__(self, core: Core) -> None:
        self.core, self.model, self.guards = core, (model := core.model), Guards(core.functions)
        self.modules: dict[str, list[Algorithm]] = defaultdict(list)
        self.module_of: dict[str, str] = {}
        self.function_of: dict[str, str] = {}
        modules = Namer(VOCABULARY | BUILTINS | _OUR_NAMES)
        for algorithm in model.by_name.values():
            module = modules(algorithm.section, snake_case(algorithm.section.partition("-")[2] or "general"))
            self.modules[module].append(algorithm)
            self.module_of[algorithm.name] = module
        reserved = VOCABULARY | BUILTINS | _OUR_NAMES | set(self.modules)
        self.taken_in: dict[str, frozenset[str]] = {}
        for module, algorithms in self.modules.items():
            functions = Namer(reserved)
            for algorithm in algorithms:
                suffix = "" if algorithm.kind == "helper" else "_steps"
                self.function_of[algorithm.name] = functions.fresh(
                    snake_case(algorithm.title + suffix.title())
                )
            self.taken_in[module] = reserved | {self.function_of[algorithm.name] for algorithm in algorithms}
        self._tables = Namer({"DATA_TYPES"})
        slots = Namer()
        self._slots = {slot.name: f"_{slots(slot.name)}" for slot in model.slots}
        tables = [*(table.section for table in model.pair_tables), *(table.id for table in model.tables)]
        # The tests that are defined in one sentence, which a reason spells out.
        self.definitions = {
            name: last.value
            for name, function in core.functions.items()
            if function.result == t.BOOLEAN and len(function.body) == 2
            if isinstance(last := function.body[1], n.Return)
            and last.value
            and not function.all(n.Quantifier)
        }
        # All that one module's code takes from outside its own functions. A string keeps its hash.
        guards, lowered = self.guards, core.functions
        names = repr([
            self.function_of, self.module_of, [(table, self.table_constant(table)) for table in tables],
            [(one.title, one.section, lowered[one.name].says_no) for one in model.algorithms],
            *map(sorted, (guards.metered, guards.repeated, guards.changing)),
        ])  # fmt: skip
        self.shared = names, core.declarations, *(lowered[name].identity for name in self.definitions)

    def qualified(self, algorithm: str) -> str:
        return f"{self.module_of[algorithm]}.{self.function_of[algorithm]}"

    def attribute(self, name: str, is_slot: bool) -> str:
        """Where a dictionary keeps a member, or an object an internal slot."""
        declared = self._slots if is_slot else member_names(self.model.index)
        return declared.get(name) or "_" * is_slot + snake_case(name)

    def table_constant(self, identifier: str) -> str:
        return self._tables(identifier, snake_case(identifier.lower()).upper())
