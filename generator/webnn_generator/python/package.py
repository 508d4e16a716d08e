"""The files of `webnn_ref`, as text."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from webnn_generator.cache import remembered
from webnn_generator.core.program import Core
from webnn_generator.core.sites import Site
from webnn_generator.python import api
from webnn_generator.python.attributes import kernel_names
from webnn_generator.python.environment import HEADER, render
from webnn_generator.python.functions import emit_function
from webnn_generator.python.layout import Layout
from webnn_generator.python.reasons import Reasons
from webnn_generator.python.scope import Imports
from webnn_generator.python.signatures import kernel_signature

_API_FILES = ("bindings", "dictionaries", "enums", "interfaces", "kernel_stubs", "recipes", "tables")


@dataclass(frozen=True)
class Package:
    """`files` are by their paths in the package. `sites` is empty unless the code is instrumented."""

    files: dict[str, str]
    sites: tuple[Site, ...]
    layout: Layout


def emit_package(core: Core, *, instrumented: bool = False) -> Package:
    """Correct Python, though its imports and line breaks are not tidied yet."""
    layout = Layout(core)
    files = {"steps/__init__.py": HEADER + '"""One module for each section of the spec that has steps."""\n'}
    sites: list[Site] = []
    first_sites, explained = {}, []
    for name in layout.modules:
        key = "python", instrumented, layout.key_of(name)
        section = remembered(key, partial(_section, name, layout, instrumented))
        files[f"steps/{name}.py"], first_sites[name] = section.steps, len(sites)
        sites += section.sites
        if section.reasons:
            files[f"reasons/{name}.py"] = section.reasons
            explained.append(name)
    imports = "".join(f"from . import {name} as {name}\n" for name in explained)
    files["reasons/__init__.py"] = f'{HEADER}"""The messages of the steps\' errors."""\n\n{imports}'
    interfaces = api.interfaces(layout)
    files["__init__.py"] = render(
        "__init__.py", core=core, interfaces=interfaces, first_sites=first_sites if instrumented else None
    )
    facts = interfaces, layout.function_of, layout.module_of, vars(core.roles), core.tables, core.pair_tables
    api_key = "python api", core.declarations, repr((*facts, core.bindings))
    files |= remembered(api_key, partial(_api_files, layout, interfaces))
    return Package(files, tuple(sites), layout)


def _api_files(layout: Layout, interfaces: list[api.Interface]) -> dict[str, str]:
    core, index = layout.core, layout.core.index
    context = {
        "core": core,
        "layout": layout,
        "interfaces": interfaces,
        "dictionaries": api.dictionaries(index),
        "bindings": {name: api.bindings(own) for name, own in core.bindings.items()},
        "kernel_names": kernel_names(index),
        "kernels": {name: kernel_signature(operation, index) for name, operation in index.operators.items()},
    }
    return {f"{name}.py": render(f"{name}.py", **context) for name in _API_FILES}


class _Section(NamedTuple):
    """Its code counts `sites` from 0, so that it does not change with the sections before it."""

    steps: str
    reasons: str
    sites: list[Site]


def _section(module: str, layout: Layout, instrumented: bool) -> _Section:
    own, imports, reasons, sites = layout.modules[module], Imports({"Section"}), Reasons(), list[Site]()
    functions = [emit_function(one, layout, imports, sites if instrumented else None, reasons) for one in own]
    rendered = partial(render, module=module, section=own[0].section)
    steps = rendered("steps.py", imports=imports, functions=functions, instrumented=instrumented)
    reasons.imports.modules.add(module)
    said = reasons.functions and rendered("reasons.py", imports=reasons.imports, functions=reasons.functions)
    return _Section(steps, said or "", sites)
