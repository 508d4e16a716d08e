"""The state of emitting one algorithm: its names, its imports and its probes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from webnn_generator.emit.layout import Layout
from webnn_generator.emit.naming import Namer, class_name, snake_case
from webnn_generator.emit.outside import Outside
from webnn_generator.emit.sites import Site, SiteKind
from webnn_generator.model.document import Algorithm
from webnn_generator.resolve.model import THIS_PARAMETER

SITE_MARK = "\0"


@dataclass
class Imports:
    """What a module of steps has used."""

    vocabulary: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)
    interfaces: set[str] = field(default_factory=set)
    dictionaries: set[str] = field(default_factory=set)
    tables: bool = False
    any: bool = False

    def add(self, other: "Imports") -> None:
        for name, used in vars(other).items():
            setattr(self, name, getattr(self, name) | used)


class Scope:
    """With `sites`, the code is instrumented, and each probe's site is added to it."""

    def __init__(
        self, layout: Layout, algorithm: Algorithm, imports: Imports, sites: list[Site] | None
    ) -> None:
        self.outside = Outside(layout)
        self.algorithm = algorithm
        self.imports = imports
        self.sites = sites
        self.module = self._place_of(algorithm.name)[0]
        self.names = Namer(self.outside.names_in(self.module))
        self._variables = {THIS_PARAMETER: "this"}
        self.unread: set[str] = set()
        self.step = ""
        # The Python names of the item and index of each enclosing "any" or "each".
        self.items: list[tuple[str, str]] = []
        self.is_describing = False

    def variable(self, name: str) -> str:
        if name not in self._variables:
            self._variables[name] = self.names(name, "_" * (name in self.unread) + snake_case(name))
        return self._variables[name]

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
        module, function = self._place_of(algorithm)
        if module == self.module or self.is_describing:
            return function
        self.imports.modules.add(module)
        return f"{module}.{function}"

    def _place_of(self, algorithm: str) -> tuple[str, str]:
        place = self.outside.place_of(algorithm)
        assert place is not None
        return place

    def idl_class(self, name: str) -> str:
        is_interface = self.outside.kind_of(name) == "interface"
        (self.imports.interfaces if is_interface else self.imports.dictionaries).add(class_name(name))
        return class_name(name)

    def site(self, kind: SiteKind, node: Any, text: Callable[[], str] = str) -> str | None:
        """The number of a new site between `SITE_MARK`s, or None where the code is not instrumented."""
        if self.sites is None or self.is_describing:
            return None
        with self.describing():
            self.sites.append(Site(kind, self.algorithm.name, self.step, node, text()))
        return f"{SITE_MARK}{len(self.sites) - 1}{SITE_MARK}"

    @contextmanager
    def describing(self) -> Iterator[None]:
        """Code made meanwhile is for people to read: it has no probes, and imports nothing."""
        previous, self.is_describing = self.is_describing, True
        try:
            yield
        finally:
            self.is_describing = previous
