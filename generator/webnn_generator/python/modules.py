"""The module of steps for one section. It is emitted again only when it can have changed."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from webnn_generator.python.environment import render
from webnn_generator.python.functions import emit_function
from webnn_generator.python.layout import Layout
from webnn_generator.python.scope import Imports
from webnn_generator.python.sites import Site
from webnn_generator.reuse import Recent, identity_of, is_turned_off
from webnn_generator.syntax.document import Algorithm


@dataclass(frozen=True)
class Module:
    """Its code counts `sites` from 0, so that it does not change with the modules before it."""

    code: str
    sites: list[Site]
    algorithms: list[Algorithm]


_modules: Recent[Module] = Recent()


def emit_module(name: str, layout: Layout, *, instrumented: bool) -> Module:
    algorithms = layout.modules[name]
    key = instrumented, layout.shared_names, tuple(_inputs_of(found, layout) for found in algorithms)
    module = _modules.take(key)
    if module is None or is_turned_off():
        module = _emitted(name, layout, instrumented)
    _modules.put(key, module)
    return module if module.algorithms is algorithms else _moved_to(algorithms, module)


def _inputs_of(algorithm: Algorithm, layout: Layout) -> Hashable:
    operation = layout.model.index.operators.get(algorithm.title)
    return identity_of(algorithm), operation, layout.result_type(algorithm), algorithm.name in layout.metered


def _emitted(name: str, layout: Layout, instrumented: bool) -> Module:
    algorithms, imports = layout.modules[name], Imports()
    sites: list[Site] = []
    functions = [
        emit_function(found, layout, imports, sites if instrumented else None) for found in algorithms
    ]
    code = render(
        "steps.py",
        module=name,
        section=algorithms[0].section,
        names={layout.function_of[algorithm.name]: algorithm.name for algorithm in algorithms},
        functions=functions,
        imports=imports,
        instrumented=instrumented,
    )
    return Module(code, sites, algorithms)


def _moved_to(algorithms: list[Algorithm], module: Module) -> Module:
    """The same steps may stand on other lines now."""
    now = {
        id(old): new
        for before, after in zip(module.algorithms, algorithms, strict=True)
        for old, new in zip((before, *before.all_steps()), (after, *after.all_steps()), strict=True)
    }
    sites = [
        replace(site, node=now[id(site.node)]) if id(site.node) in now else site for site in module.sites
    ]
    return Module(module.code, sites, algorithms)
