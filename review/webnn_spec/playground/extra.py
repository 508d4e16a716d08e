"""The libraries that come with the `site` extra."""

from importlib.util import find_spec

from webnn_generator.problems import UnusableInput


def require_modules(*names: str) -> None:
    for name in names:
        if find_spec(name) is None:
            raise UnusableInput(
                f'this needs the site extra ({name}): run pip install ".[site]" in a clone of webnn-spec'
            )
