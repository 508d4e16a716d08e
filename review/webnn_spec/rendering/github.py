"""The workflow commands that annotate a file in GitHub Actions."""

from typing import Literal

from webnn_spec.rendering.terminal import printable


def annotation(
    level: Literal["error", "warning", "notice"],
    message: str,
    *,
    file: str = "",
    line: int = 0,
    end_line: int = 0,
    title: str = "",
) -> str:
    """One line, however many `message` has."""
    properties = {"file": file, "line": line, "endLine": end_line, "title": title}
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items() if value)
    return f"::{level}{' ' * bool(listed)}{listed}::{_data(message)}"


def _data(text: str) -> str:
    return "%0A".join(map(printable, text.replace("%", "%25").split("\n")))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
