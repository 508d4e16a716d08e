"""Where each algorithm goes in the package, and what is known of it from outside."""

from collections import defaultdict
from collections.abc import Hashable

from webnn_generator.core import nodes as n
from webnn_generator.core.program import Core
from webnn_generator.python.attributes import member_names
from webnn_generator.python.names import BUILTINS, VOCABULARY, Namer, snake_case
from webnn_generator.syntax.walk import closure

_OUR_NAMES = {
    "annotations", "bindings", "dictionaries", "error", "first_site", "idl", "interfaces", "probe", "section",
    "step", "tables", "this",
}  # fmt: skip


class Layout:
    """One module for each section of the text, and one function for each algorithm."""

    def __init__(self, core: Core) -> None:
        self.core = core
        self.modules: dict[str, list[n.Function]] = defaultdict(list)
        self.module_of: dict[str, str] = {}
        self.function_of: dict[str, str] = {}
        modules = Namer(VOCABULARY | BUILTINS | _OUR_NAMES)
        for algorithm in core.functions.values():
            module = modules(algorithm.section, snake_case(algorithm.section.partition("-")[2] or "general"))
            self.modules[module].append(algorithm)
            self.module_of[algorithm.name] = module
        self.taken_in: dict[str, frozenset[str]] = {}
        for module, algorithms in self.modules.items():
            reserved = (
                VOCABULARY | BUILTINS | _OUR_NAMES | {self.module_of[one] for one in self._reached(module)}
            )
            functions = Namer(reserved)
            for algorithm in algorithms:
                suffix = "" if algorithm.kind == "helper" else "_steps"
                self.function_of[algorithm.name] = functions.fresh(
                    snake_case(algorithm.title + suffix.title())
                )
            self.taken_in[module] = reserved | {self.function_of[algorithm.name] for algorithm in algorithms}
        self._tables = Namer({"DATA_TYPES"})
        self._pair_tables = tuple(map(self.table_constant, core.pair_tables))
        slots = Namer()
        self._slots = {slot: f"_{slots(slot)}" for own in core.declarations.slots.values() for slot in own}

    def _reached(self, module: str) -> list[str]:
        own = (function.name for function in self.modules[module])
        return closure(own, lambda name: self.core.functions[name].callees)

    def key_of(self, module: str) -> Hashable:
        """All that a module's code is made from."""
        core, guards = self.core, self.core.guards
        own, names_reached = (function.identity for function in self.modules[module]), self._reached(module)
        guarded = guards.metered, guards.repeated, guards.changing
        reached = (
            (self.qualified(name), one.scope, one.title, one.says_no, *(name in names for names in guarded))
            for name in names_reached
            for one in [core.functions[name]]
        )
        spelled_out = (core.functions[name].identity for name in names_reached if name in core.definitions)
        return core.declarations.key, self._pair_tables, *own, *reached, *spelled_out

    def qualified(self, algorithm: str) -> str:
        return f"{self.module_of[algorithm]}.{self.function_of[algorithm]}"

    def attribute(self, name: str, is_slot: bool) -> str:
        """Where a dictionary keeps a member, or an object an internal slot."""
        declared = self._slots if is_slot else member_names(self.core.index)
        return declared.get(name) or "_" * is_slot + snake_case(name)

    def table_constant(self, identifier: str) -> str:
        return self._tables(identifier, snake_case(identifier.lower()).upper())
