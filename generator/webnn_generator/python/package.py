"""The files of `webnn_ref`, as text."""

from dataclasses import dataclass

from webnn_generator.core.lowering import Core
from webnn_generator.python import api
from webnn_generator.python.attributes import kernel_names
from webnn_generator.python.environment import HEADER, render
from webnn_generator.python.layout import Layout
from webnn_generator.python.modules import emit_section
from webnn_generator.python.signatures import kernel_signature
from webnn_generator.python.sites import Site

_API_FILES = (
    "__init__",
    "bindings",
    "dictionaries",
    "enums",
    "interfaces",
    "kernel_stubs",
    "recipes",
    "tables",
)


@dataclass(frozen=True)
class Package:
    """`files` are by their paths in the package. `sites` is empty unless the code is instrumented."""

    files: dict[str, str]
    sites: tuple[Site, ...]
    layout: Layout


def emit_package(core: Core, *, instrumented: bool = False) -> Package:
    """Correct Python, though its imports and line breaks are not tidied yet."""
    layout, resolved, index = Layout(core), core.model, core.model.index
    files = {"steps/__init__.py": HEADER + '"""One module for each section of the spec that has steps."""\n'}
    sites: list[Site] = []
    first_sites, explained = {}, []
    for name in layout.modules:
        section = emit_section(name, layout, instrumented=instrumented)
        files[f"steps/{name}.py"], first_sites[name] = section.steps, len(sites)
        sites += section.sites
        if section.reasons:
            files[f"reasons/{name}.py"] = section.reasons
            explained.append(name)
    imports = "".join(f"from . import {name} as {name}\n" for name in explained)
    files["reasons/__init__.py"] = f'{HEADER}"""The messages of the steps\' errors."""\n\n{imports}'
    context = {
        "model": resolved,
        "layout": layout,
        "first_sites": first_sites if instrumented else None,
        "interfaces": api.interfaces(layout),
        "dictionaries": api.dictionaries(index),
        "data_types": resolved.roles.data_types,
        "kernel_names": kernel_names(index),
        "kernels": {name: kernel_signature(operation, index) for name, operation in index.operators.items()},
    }
    files |= {f"{name}.py": render(f"{name}.py", **context) for name in _API_FILES}
    return Package(files, tuple(sites), layout)
