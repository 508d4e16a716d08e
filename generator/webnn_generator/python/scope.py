"""The state of emitting one function: its names, its imports and its probes."""

from dataclasses import dataclass, field

from webnn_generator.core import nodes as n
from webnn_generator.core.messages import Refusal
from webnn_generator.core.sites import SiteKind
from webnn_generator.python.layout import Layout
from webnn_generator.python.names import Namer, class_name, snake_case, string


@dataclass
class Imports:
    """What a module has used."""

    vocabulary: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)
    interfaces: set[str] = field(default_factory=set)
    dictionaries: set[str] = field(default_factory=set)
    tables: bool = False


class Scope:
    """`sites` and `refusals` are by their nodes' identities. Only instrumented code has `sites`."""

    def __init__(self, layout: Layout, function: n.Function, imports: Imports | None = None) -> None:
        self.layout, self.function, self.imports = layout, function, imports or Imports()
        self.module = layout.module_of[function.name]
        self.names = Namer(layout.taken_in[self.module])
        self.is_describing = False  # code for people to read has no probes or guards, and imports nothing
        self.sites: dict[tuple[SiteKind, int], int] = {}
        self.refusals: dict[int, Refusal] = {}
        self.bounded: set[int] = set()  # the sums and products that could grow without end
        self.loops = int(function.name in layout.core.guards.repeated)  # that the code at hand runs in

    def variable(self, name: str) -> str:
        if name == n.THIS:
            return "this"
        return self.names(name, "_" * (name in self.function.unread) + snake_case(name))

    def use(self, name: str) -> str:
        if not self.is_describing:
            self.imports.vocabulary.add(name)
        return name

    def call(self, function: str, *arguments: str) -> str:
        return f"{self.use(function)}({', '.join(arguments)})"

    def callee(self, algorithm: str) -> str:
        module = self.layout.module_of[algorithm]
        if module == self.module or self.is_describing:
            return self.layout.function_of[algorithm]
        self.imports.modules.add(module)
        return self.layout.qualified(algorithm)

    def table(self, constant: str) -> str:
        self.imports.tables |= not self.is_describing
        return f"tables.{constant}"

    def idl_class(self, name: str) -> str:
        is_interface = name in self.layout.core.index.interfaces
        (self.imports.interfaces if is_interface else self.imports.dictionaries).add(class_name(name))
        return class_name(name)

    def site(self, kind: SiteKind, node: n.Node | None) -> str | None:
        """The code for its index among the sites of all modules."""
        own = None if self.is_describing else self.sites.get((kind, id(node)))
        return None if own is None else f"first_site + {own}"

    def refusing(self, method: str, node: n.Node, *first: str) -> str:
        """The call that makes an error or a helper's no, with what its message needs."""
        _, code, variables, _ = self.refusals.get(id(node), (node, "", (), ()))
        return f"section.{method}({', '.join([*first, string(code), *map(self.variable, variables)])})"
