"""The state of emitting one function: its names, its imports and its probes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from webnn_generator.core import nodes as n
from webnn_generator.python.layout import Layout
from webnn_generator.python.names import Namer, class_name, snake_case
from webnn_generator.python.sites import Site, SiteKind


@dataclass
class Imports:
    """What a module has used."""

    vocabulary: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)
    interfaces: set[str] = field(default_factory=set)
    dictionaries: set[str] = field(default_factory=set)
    tables: bool = False


class Scope:
    """With `sites`, the code is instrumented, and each probe's site is added to it."""

    def __init__(
        self,
        layout: Layout,
        function: n.Function,
        imports: Imports | None = None,
        sites: list[Site] | None = None,
    ) -> None:
        self.layout, self.function, self.imports, self.sites = layout, function, imports or Imports(), sites
        self.module = layout.module_of[function.name]
        self.names = Namer(layout.taken_in[self.module])
        self.is_describing = False
        self.reason: Callable[[], str] = lambda: (
            '""'
        )  # the arguments that tell an error why the steps have got here
        self.bounded: set[int] = set()  # the sums and products that could grow without end
        self.loops = int(function.name in layout.guards.repeated)  # that the code at hand runs in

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

    def table(self, identifier: str) -> str:
        self.imports.tables |= not self.is_describing
        return f"tables.{self.layout.table_constant(identifier)}"

    def idl_class(self, name: str) -> str:
        is_interface = name in self.layout.model.index.interfaces
        (self.imports.interfaces if is_interface else self.imports.dictionaries).add(class_name(name))
        return class_name(name)

    def site(self, kind: SiteKind, node: n.Node, text: Callable[[], str] = str) -> int | None:
        """A new site, or None where the code is not instrumented."""
        if self.sites is None or self.is_describing:
            return None
        with self.describing():
            self.sites.append(Site(kind, self.function.name, node.step, node.source, text(), node))
        return len(self.sites) - 1

    @contextmanager
    def describing(self) -> Iterator[None]:
        """Code made meanwhile is for people to read: it has no probes or guards, and imports nothing."""
        previous, self.is_describing = self.is_describing, True
        yield
        self.is_describing = previous
