"""Puts a changed function of the core into a compiled spec, by recompiling that one function."""

from collections.abc import Iterator
from contextlib import contextmanager
from inspect import unwrap
from types import CodeType

from webnn_generator.core.nodes import Function
from webnn_generator.python.functions import emit_function
from webnn_generator.python.scope import Imports
from webnn_runtime import vocabulary
from webnn_spec.engine.reference import Reference


class Patch:
    """`function` calls nothing that the original does not.

    If it is `instrumented`, it reports sites of its own, beyond those that the reference lists.
    """

    def __init__(self, reference: Reference, function: Function, *, instrumented: bool = False) -> None:
        layout, imports = reference.package.layout, Imports()
        module = getattr(reference.module.steps, layout.module_of[function.name])
        source = emit_function(function, layout, imports, list(reference.sites) if instrumented else None)
        compiled = compile(source, "<mutant>", "exec")
        self._function = unwrap(getattr(module, layout.function_of[function.name]))
        self._code = next(
            constant
            for constant in compiled.co_consts
            if isinstance(constant, CodeType) and constant.co_name == self._function.__name__
        )
        vars(module).update({name: getattr(vocabulary, name) for name in imports.vocabulary})

    @contextmanager
    def applied(self) -> Iterator[None]:
        # The bindings hold the function itself, so its code is what has to change.
        original, self._function.__code__ = self._function.__code__, self._code
        try:
            yield
        finally:
            self._function.__code__ = original
