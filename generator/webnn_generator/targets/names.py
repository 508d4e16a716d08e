"""Identifiers for the spec's names. Spec text enters code only through these, or as an escaped literal."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from textwrap import wrap

from webnn_generator.core.docs import limits_of, summary_of
from webnn_generator.core.nodes import Function
from webnn_generator.core.program import Core
from webnn_generator.python.names import Namer, anchor, words_in
from webnn_generator.targets.cut import Cut, Operator

_COMMENT_WIDTH = 100


def snake_case(name: str) -> str:
    return "_".join(words_in(name)).lower()


def pascal_case(name: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in words_in(name))


def camel_case(name: str) -> str:
    first, *others = words_in(name)
    return first.lower() + "".join(word[0].upper() + word[1:] for word in others)


def remark(text: str) -> str:
    """For a comment on one line."""
    return re.sub(r"[^A-Za-z0-9 .,/_-]", "", text)


def link(section: str) -> str:
    return "https://www.w3.org/TR/webnn/" + f"#{anchor(section)}" * bool(section)


def place_members(function: Function, string: Callable[[str], str]) -> list[str]:
    """Those of the constant that names a function in errors."""
    return [f"name: {string(function.name)}", f"section: {string(function.section)}"]


class Names:
    """One module for each section of the text, and a name of its own for each function."""

    def __init__(self, cut: Cut, spelled: Callable[[str], str], reserved: Collection[str]) -> None:
        self.modules: dict[str, list[str]] = {}
        self.functions: dict[str, str] = {}
        self.module_of: dict[str, str] = {}
        # Windows has no files of some names.
        modules, functions = Namer({*reserved, "mod", "aux", "con", "nul", "prn"}), Namer(reserved)
        order = {name: position for position, name in enumerate(cut.core.functions)}
        titles = Counter(one.title for one in cut.functions.values() if one.kind == "helper")
        for name in sorted(cut.functions, key=lambda name: order.get(name, len(order))):
            function = cut.functions[name]
            wanted = function.title if function.kind == "helper" else f"{function.title} steps"
            if function.kind == "helper" and (titles[wanted] > 1 or spelled(wanted) in reserved):
                wanted = name if name != wanted else f"{wanted} steps"
            self.functions[name] = functions.fresh(spelled(wanted))
            module = modules(function.section, snake_case(function.section.partition("-")[2] or "general"))
            self.modules.setdefault(module, []).append(name)
            self.module_of[name] = module


def documentation(core: Core, operator: Operator) -> list[str]:
    """The lines of its comment, in Markdown."""
    summary, limits = summary_of(core.roles.builder, operator.name), limits_of(core, operator.name)
    rows = [f"- `{name}`: {rest}" for name, _, rest in (line.partition(": ") for line in limits)]
    parts = wrap(summary, _COMMENT_WIDTH), rows, [f"<{link(operator.steps.section)}>"]
    return [line for part in parts if part for line in ("", *part)][1:]
