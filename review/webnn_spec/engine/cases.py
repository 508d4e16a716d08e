"""A case is the JSON of a program and of what it should do. An expectation is the JSON of an outcome."""

from typing import Any

Case = dict[str, Any]
Expectation = dict[str, Any]
