"""The words for a method's documentation, in any language."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from webnn_generator.core.program import Core
from webnn_generator.core.tables import Limit


def summary_of(interface: str, method: str) -> str:
    """From `spec/summaries.toml`, or ""."""
    return _summaries().get(interface, {}).get(method, "")


def limits_of(core: Core, operator: str) -> list[str]:
    """A line for each operand. It has no character that could end a comment or a string."""
    rows = core.tables[operator].rows if operator in core.tables else {}
    lines = (f"{name}: {_types(row.data_types, core)}; {_ranks(row.ranks)}" for name, row in rows.items())
    return [re.sub(r"[^A-Za-z0-9_ :;,-]", "?", line) for line in lines]


def _types(limit: Limit, core: Core) -> str:
    if limit.same_as:
        return " or ".join([*limit.own_names, f"the data type of {limit.same_as}"])
    if not limit.is_exact:
        return "a data type that the steps decide"
    return "any data type" if limit.names == core.roles.data_types else ", ".join(limit.names)


def _ranks(limit: Limit) -> str:
    if not limit.is_exact:
        return f"the rank of {limit.same_as}" if limit.same_as else "a rank that the steps decide"
    if limit.high is None:
        return f"rank {limit.low} or more" if limit.low else "any rank"
    return f"rank {limit.low}" + f" to {limit.high}" * (limit.high != limit.low)


@cache
def _summaries() -> dict[str, dict[str, str]]:
    return tomllib.loads(files("webnn_generator.spec").joinpath("summaries.toml").read_text("utf-8"))
