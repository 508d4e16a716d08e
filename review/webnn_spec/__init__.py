"""Tools for the WebNN specification. The names in `__all__` and the command line are public."""

# This file imports nothing: under `python -m`, the working folder is still on the path.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from webnn_spec.analysis.errata import load
    from webnn_spec.inspection.recording import Recording

__all__ = ["Recording", "load"]

_MODULES = {"Recording": "inspection.recording", "load": "analysis.errata"}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `--help` does not wait for the compiler.
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
