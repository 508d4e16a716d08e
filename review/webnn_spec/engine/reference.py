"""Compiles a spec in memory, into a package with the interface of `webnn_ref`."""

import importlib
import runpy
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.abc import InspectLoader, MetaPathFinder
from importlib.machinery import ModuleSpec
from itertools import count
from os import PathLike, fspath
from types import CodeType, ModuleType
from typing import Any

from webnn_generator.core.lowering import lower
from webnn_generator.core.program import Core
from webnn_generator.core.resolve.model import reachable
from webnn_generator.core.sites import Site
from webnn_generator.problems import UnusableInput
from webnn_generator.python.package import Package, emit_package
from webnn_generator.specs import Spec, open_spec
from webnn_generator.syntax.document import Model
from webnn_runtime.api import Api
from webnn_runtime.probe import Probe
from webnn_spec.engine.options import fit_kernels, with_other_options

Kernels = Mapping[str, Callable[..., Any]] | ModuleType | str | PathLike[str] | None

_serial_numbers = count(1)


@dataclass(frozen=True, eq=False)
class Reference:
    """A compiled spec. `sites` and `probe` are only there if it is instrumented."""

    spec: Spec
    package: Package
    module: Any

    @property
    def api(self) -> Api:
        return api_of(self.module)

    @property
    def core(self) -> Core:
        """Of what was compiled, which may be only a part of the spec."""
        return self.package.layout.core

    @property
    def sites(self) -> tuple[Site, ...]:
        return self.package.sites

    @property
    def probe(self) -> Probe:
        probe: Probe = self.module._probe
        return probe

    def recompiled(self, spec: Spec, operators: Collection[str]) -> "Reference":
        """Another spec with the same kernels, in which only these operators are compiled."""
        compiled = compile_spec(spec, instrumented=True, operators=operators)
        compiled.api.kernels, compiled.api.emulated = self.api.kernels, self.api.emulated
        return compiled


def compile_spec(
    spec: Spec,
    *,
    instrumented: bool = False,
    kernels: Kernels = None,
    operators: Collection[str] | None = None,
) -> Reference:
    """With `operators`, the others are left out, apart from the one that programs combine operands with."""
    package = emit_package(core_of(spec, operators), instrumented=instrumented)
    module = import_files(package.files)
    api = api_of(module)
    # A guess that serves a review, but not a reference.
    if instrumented and (refitted := with_other_options(spec, api)):
        fit_kernels(api, _pinned_api(*refitted), refitted)
    kernel_names = {entry.kernel: entry.kernel for entry in api.operators.values()}
    kernel_names |= {name: entry.kernel for name, entry in api.operators.items()}
    for name, kernel in _functions_in(kernels).items():
        if name in kernel_names and callable(kernel):
            api.kernels[kernel_names[name]] = kernel
        elif isinstance(kernels, Mapping):
            raise UnusableInput(f"kernels: {name} is not a function for an operator of this spec")
    if lacking := [name for name, entry in api.operators.items() if entry.kernel not in api.kernels]:
        _add_emulations(spec, api, lacking, kernels)
    return Reference(spec, package, module)


def _add_emulations(spec: Spec, api: Api, operators: list[str], kernels: Kernels) -> None:
    from webnn_spec.engine.claims import read_claim
    from webnn_spec.engine.emulated import EmulatedKernel
    from webnn_spec.engine.scripts import emulation_of, scripts_of, whole_code

    scripts, whole = scripts_of(spec.written), cache(lambda: compile_spec(spec, kernels=kernels).module)
    for name in operators:
        if (script := emulation_of(name, scripts)) and (code := whole_code(script, scripts)):
            entry = api.operators[name]
            claim = read_claim(spec, script, entry.signature)
            api.kernels[entry.kernel] = EmulatedKernel(name, entry, code, claim, whole)
            api.emulated += (name,)


@lru_cache(maxsize=8)
def _pinned_api(*operators: str) -> Api:
    return compile_spec(open_spec(), operators=operators).api


def core_of(spec: Spec, operators: Collection[str] | None) -> Core:
    """With `operators`, the others are left out, as in `compile_spec`."""
    return spec.core if operators is None else lower(_part(spec.resolved, operators))


def _part(model: Model, operators: Collection[str]) -> Model:
    roles = model.roles
    others = model.index.operators.keys() - {*operators, roles.combining}
    entries = (
        f
        for f in model.algorithms
        if f.kind != "helper" and not (f.scope == roles.builder and f.title in others)
    )
    kept = reachable(model, *(entry.name for entry in entries))
    return replace(model, algorithms=tuple(found for found in model.algorithms if found.name in kept))


def api_of(module: Any) -> Api:
    api: Api = module.bindings.API
    return api


def import_files(files: Mapping[str, str]) -> ModuleType:
    """Imports a package from its files' text. It leaves nothing in `sys.modules`, so it can be freed."""
    finder = _MemoryFinder(f"webnn_ref_{next(_serial_numbers)}", files)
    sys.meta_path.insert(0, finder)
    try:
        return importlib.import_module(finder.package)
    finally:
        sys.meta_path.remove(finder)
        for name in finder.paths:
            sys.modules.pop(name, None)


class _MemoryFinder(MetaPathFinder, InspectLoader):
    def __init__(self, package: str, files: Mapping[str, str]) -> None:
        self.package = package
        self.paths = {
            f"{package}/{path}".removesuffix(".py").removesuffix("/__init__").replace("/", "."): path
            for path in files
        }
        self._files = files

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname not in self.paths:
            return None
        return ModuleSpec(fullname, self, is_package=self.paths[fullname].endswith("__init__.py"))

    def get_source(self, fullname: str) -> str:
        return self._files[self.paths[fullname]]

    def get_code(self, fullname: str) -> CodeType:
        return _compiled(self.get_source(fullname), self.paths[fullname])


@lru_cache(maxsize=512)
def _compiled(source: str, path: str) -> CodeType:
    return compile(source, f"<webnn_ref>/{path}", "exec", dont_inherit=True)


def _functions_in(kernels: Kernels) -> Mapping[str, Any]:
    if kernels is None or isinstance(kernels, Mapping):
        return kernels or {}
    try:
        names = vars(kernels) if isinstance(kernels, ModuleType) else runpy.run_path(fspath(kernels))
    except Exception as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise UnusableInput(f"{kernels}: the kernels cannot be loaded: {reason}") from error
    # What the file only imports, such as NumPy's `floor`, and its private helpers are no kernels.
    return {
        name: value
        for name, value in names.items()
        if not name.startswith("_") and getattr(value, "__module__", None) == names["__name__"]
    }
