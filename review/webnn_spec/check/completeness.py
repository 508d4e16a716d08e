"""What the editors write for every operator besides its IDL, table and steps. This needs the source."""

import re
from collections.abc import Iterator

from webnn_generator.ratings import Severity, Theme
from webnn_generator.read.sections import normalise
from webnn_generator.specs import Spec, pinned_model
from webnn_generator.syntax.idl import Field, Operation
from webnn_generator.syntax.idl_index import SUPPORT_LIMITS, IdlIndex
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.rule import Rule

UNDESCRIBED = Rule(
    "undescribed",
    Severity.EDITORIAL,
    Theme.DOCUMENTATION,
    "An operator is not listed, or an argument or a member is not described.",
    """The table of categories lacks the operator, or an argument, an option or a member of its limits has no
    `<dfn>`. It needs `SPEC`. For a [proposal](../proposals.md) these are listed as `to_do` before merging,
    and fail only `--strict`.""",
)

_TAG = re.compile(r"<(/?)(div|dl|dfn)\b([^<>]*)>(\w*)")
_OWNERS = re.compile(r"""\b(?:dfn-)?for=(?:"([^"]*)"|'([^']*)'|(\S+))""")
_OWNER = re.compile(r"(?:\w+/)?(\w+)(?:\([^()]*\))?")
_CATEGORIES = re.compile(r"<caption>[^<>]*\bcategor.*?</table>", re.DOTALL | re.IGNORECASE)
_METHOD_LINK = re.compile(r"\{\{\w+/(\w+)\(")


def undescribed(spec: Spec) -> Iterator[Finding]:
    """A whole spec is held only to the customs that it has. A proposal is held to the pin's."""
    if spec.source is None:
        return
    text, index = normalise(spec.source.text), spec.written.index
    defined = set(_definitions(text))
    table = _CATEGORIES.search(text)
    listed = set(_METHOD_LINK.findall(table[0] if table else ""))
    owners = {owner for owner, _ in defined}
    describes_arguments = spec.is_proposal or not owners.isdisjoint(index.operators)
    limits = {field.name: field for field in index.fields(SUPPORT_LIMITS)}
    for name, operation in index.operators.items():
        is_new = operation.span.in_proposal and name not in pinned_model().index.operators
        if name not in listed and (is_new or (table and not spec.is_proposal)):
            message = f"{name}() is not in the table of categories"
            yield UNDESCRIBED.at(Location(operation.span), message, operations=(name,))
        wanted = {f"{name}()": [(name, field) for field in operation.arguments] * describes_arguments}
        wanted |= {SUPPORT_LIMITS: [(SUPPORT_LIMITS, limits[name])] if name in limits else []}
        for owner, field in _members(operation, limits.get(name), index):
            wanted.setdefault(owner, []).append((owner, field))
        for title, fields in wanted.items():
            own = (pair for pair in fields if pair[1].span.in_proposal == spec.is_proposal)
            if missing := [field for owner, field in own if (owner, field.name) not in defined]:
                names = tuple(field.name for field in missing)
                message = f"nothing describes {', '.join(names)} of {title}"
                yield UNDESCRIBED.at(Location(missing[0].span), message, operations=(name,), names=names)


def _members(operation: Operation, limits: Field | None, index: IdlIndex) -> Iterator[tuple[str, Field]]:
    """Those of the dictionaries that an operator takes, returns and reports its limits in."""
    types = [*(argument.type for argument in operation.arguments), operation.returns]
    for type_ in [*types, limits.type] if limits else types:
        for dictionary in index.ancestry(index.expand(type_).name):
            yield from ((dictionary.name, m) for m in dictionary.members if isinstance(m, Field))


def _definitions(text: str) -> Iterator[tuple[str, str]]:
    """Each <dfn>, with each dictionary or method that it or an element around it is for."""
    around: list[list[str]] = [[]]
    for is_end, tag, attributes, name in _TAG.findall(text):
        if is_end:
            del around[max(len(around) - (tag != "dfn"), 1) :]
            continue
        given = _OWNERS.search(attributes)
        owners = _OWNER.findall("".join(given.groups(""))) if given else around[-1]
        if tag == "dfn":
            yield from ((owner, name) for owner in owners)
        else:
            around.append(owners)
