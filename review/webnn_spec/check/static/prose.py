"""Descriptions and links outside the steps that contradict the IDL. These need the source."""

import re
from collections.abc import Iterator

from webnn_generator.read.sections import normalise
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import walk
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.static.members import member_names
from webnn_spec.check.static.review import Review

_ARGUMENT_LIST = re.compile(r"""dfn-for=["'](\w+)/(\w+)\([^<>]*dfn-type=["']?argument""")
_ARGUMENT = re.compile(r"\s*- <dfn>(\w+)</dfn>: (?:an? )?(?:optional )?(?:\{\{([\w ]+)\}\})?")
_MEMBER_LINK = re.compile(r"\{\{(\w+)/(\w+)(?:\([^(){}]*\))?\}\}")


def prose_against_idl(review: Review) -> Iterator[Finding]:
    source = review.spec.source
    in_steps = {
        line
        for algorithm in review.model.algorithms
        for step in algorithm.all_steps()
        if (span := step.span).in_proposal == review.spec.is_proposal
        for line in range(span.line, span.end_line + 1)
    }
    heading = None
    for number, line in enumerate(normalise(source.text).split("\n") if source else (), 1):
        location = Location(Span(number, number, 0, review.spec.is_proposal))
        heading = None if "</div>" in line else _ARGUMENT_LIST.search(line) or heading
        argument = _ARGUMENT.match(line)
        if (
            heading
            and argument
            and (message := _argument_problem(review, *heading.groups(), *argument.groups()))
        ):
            yield review.at(location, "prose-mismatch", message, operations=[heading[2]])
        for owner, name in _MEMBER_LINK.findall(line) if number not in in_steps else ():
            is_ours = owner in review.index.interfaces or owner in review.index.dictionaries
            if is_ours and name not in member_names(review.model, owner) | {owner}:
                yield review.at(
                    location, "prose-mismatch", f"this links to {name}, which {owner} does not have"
                )


def _argument_problem(review: Review, interface: str, method: str, name: str, said: str | None) -> str | None:
    overloads = review.index.operations(interface).get(method, [])
    declared = [field.type for overload in overloads for field in overload.arguments if field.name == name]
    if said and declared and said not in (part.name for part in walk(tuple(declared))):
        return f"{name} is described as {said}, but the IDL declares it as {declared[0].name}"
    return None
