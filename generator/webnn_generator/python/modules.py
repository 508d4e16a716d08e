"""The two modules for one section: its steps, and their reasons."""

from dataclasses import dataclass, replace

from webnn_generator.cache import remembered
from webnn_generator.python.environment import render
from webnn_generator.python.functions import emit_function
from webnn_generator.python.layout import Layout
from webnn_generator.python.reasons import Reasons
from webnn_generator.python.scope import Imports
from webnn_generator.python.sites import Site


@dataclass(frozen=True)
class Section:
    """Its code counts `sites` from 0, so that it does not change with the sections before it."""

    steps: str
    reasons: str
    sites: list[Site]


def emit_section(module: str, layout: Layout, *, instrumented: bool) -> Section:
    algorithms = layout.modules[module]
    functions = tuple(layout.core.functions[algorithm.name].identity for algorithm in algorithms)
    key = "python", instrumented, layout.shared, functions
    section = remembered(key, lambda: _emitted(module, layout, instrumented))
    if not instrumented:
        return section
    # Only these nodes know their lines, so they come from the model at hand.
    placed: dict[tuple[str, str], object] = {(one.name, ""): one for one in algorithms}
    placed |= {(one.name, step.number): step for one in algorithms for step in one.all_steps()}
    sites = [
        site if site.node else site._replace(node=placed[site.algorithm, site.step]) for site in section.sites
    ]
    return replace(section, sites=sites)


def _emitted(module: str, layout: Layout, instrumented: bool) -> Section:
    algorithms, imports, reasons = layout.modules[module], Imports(), Reasons()
    sites: list[Site] = []
    functions = [
        emit_function(
            layout.core.functions[one.name], layout, imports, sites if instrumented else None, reasons
        )
        for one in algorithms
    ]
    context = {"module": module, "section": algorithms[0].section}
    names = {layout.function_of[algorithm.name]: algorithm.name for algorithm in algorithms}
    steps = render(
        "steps.py", **context, imports=imports, names=names, functions=functions, instrumented=instrumented
    )
    reasons.imports.modules.add(module)
    reasons.imports.vocabulary.add("explain")
    said = (
        render("reasons.py", **context, imports=reasons.imports, functions=reasons.functions)
        if reasons.functions
        else ""
    )
    return Section(steps, said, sites)
