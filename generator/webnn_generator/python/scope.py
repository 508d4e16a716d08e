"""The state of emitting one algorithm: its names, its imports and its probes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from webnn_generator.core.resolve.model import THIS_PARAMETER
from webnn_generator.python.layout import Layout
from webnn_generator.python.names import Namer, class_name, snake_case
from webnn_generator.python.sites import Site, SiteKind
from webnn_generator.syntax.document import Algorithm


@dataclass
class Imports:
    """What a module of steps has used."""

    vocabulary: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)
    interfaces: set[str] = field(default_factory=set)
    dictionaries: set[str] = field(default_factory=set)
    tables: bool = False
    any: bool = False


class Scope:
    """With `sites`, the code is instrumented, and each probe's site is added to it."""

    def __init__(
        self, layout: Layout, algorithm: Algorithm, imports: Imports, sites: list[Site] | None
    ) -> None:
        self.layout = layout
        self.algorithm = algorithm
        self.imports = imports
        self.sites = sites
        self.module = layout.module_of[algorithm.name]
        self.names = Namer(
            layout.reserved | {layout.function_of[a.name] for a in layout.modules[self.module]}
        )
        self.unread: set[str] = set()
        self.step = ""
        # The Python names of the item and index of each enclosing "any" or "each".
        self.items: list[tuple[str, str]] = []
        self.is_describing = False

    def variable(self, name: str) -> str:
        if name == THIS_PARAMETER:
            return "this"
        return self.names(name, "_" * (name in self.unread) + snake_case(name))

    def own(self, name: str) -> str:
        """A variable of the emitter's, which no variable of the spec can collide with."""
        return self.names(f"[{name}]", name)

    def use(self, name: str) -> str:
        if not self.is_describing:
            self.imports.vocabulary.add(name)
        return name

    def call(self, function: str, *arguments: str) -> str:
        return f"{self.use(function)}({', '.join(arguments)})"

    def function(self, algorithm: str) -> str:
        module = self.layout.module_of[algorithm]
        if module == self.module or self.is_describing:
            return self.layout.function_of[algorithm]
        self.imports.modules.add(module)
        return self.layout.qualified(algorithm)

    def idl_class(self, name: str) -> str:
        is_interface = name in self.layout.model.index.interfaces
        (self.imports.interfaces if is_interface else self.imports.dictionaries).add(class_name(name))
        return class_name(name)

    def site(self, kind: SiteKind, node: Any, text: Callable[[], str] = str) -> int | None:
        """A new site, or None where the code is not instrumented."""
        if self.sites is None or self.is_describing:
            return None
        with self.describing():
            self.sites.append(Site(kind, self.algorithm.name, self.step, node, text()))
        return len(self.sites) - 1

    @contextmanager
    def describing(self) -> Iterator[None]:
        """Code made meanwhile is for people to read: it has no probes, and imports nothing."""
        previous, self.is_describing = self.is_describing, True
        try:
            yield
        finally:
            self.is_describing = previous
