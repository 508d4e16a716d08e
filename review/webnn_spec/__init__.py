"""Tools for the WebNN specification. The names in `__all__` and the command line are public."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from webnn_spec.engine.reference import load

__all__ = ["load"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` does not wait for the compiler.
    if name != "load":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from webnn_spec.engine.reference import load

    return load
