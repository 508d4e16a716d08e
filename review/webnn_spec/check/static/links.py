"""Links and descriptions that contradict the IDL, and exceptions that Web IDL does not have."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache

from webnn_generator.ratings import Severity, Theme
from webnn_generator.read.markup import line_at
from webnn_generator.read.sections import normalise
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import find_in, walk
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.rule import Rule
from webnn_spec.check.static.members import member_names
from webnn_spec.check.static.review import Review

PROSE_MISMATCH = Rule(
    "prose-mismatch",
    Severity.EDITORIAL,
    Theme.DOCUMENTATION,
    "A description or a link disagrees with the IDL.",
    """An argument is described as another type than the IDL declares, or a `{{link}}` names a type, member,
    method, argument, slot, enum value or exception that does not exist. It needs `SPEC`.""",
)
UNKNOWN_EXCEPTION = Rule(
    "unknown-exception",
    Severity.MINOR,
    Theme.VALIDATION,
    "A step throws a DOMException under a name that Web IDL does not list.",
)

# https://webidl.spec.whatwg.org/#idl-DOMException-error-names
_DOM_EXCEPTIONS = {
    f"{name}Error"
    for name in (
        "IndexSize", "HierarchyRequest", "WrongDocument", "InvalidCharacter", "NoModificationAllowed",
        "NotFound", "NotSupported", "InUseAttribute", "InvalidState", "Syntax", "InvalidModification",
        "InvalidAccess", "TypeMismatch", "Security", "Network", "Abort", "URLMismatch", "QuotaExceeded",
        "Timeout", "InvalidNodeType", "DataClone", "Encoding", "NotReadable", "Unknown", "Constraint", "Data",
        "TransactionInactive", "ReadOnly", "Version", "Operation", "NotAllowed", "OptOut", "Namespace",
    )
}  # fmt: skip
_EXCEPTIONS = {
    *_DOM_EXCEPTIONS,
    "DOMException",
    "TypeError",
    "RangeError",
    "ReferenceError",
    "EvalError",
    "URIError",
}
_ARGUMENT_LIST = re.compile(r"""dfn-for=["'](\w+)/(\w+)\([^<>]*dfn-type=["']?argument(?s:.*?)(?:</div>|\Z)""")
_ARGUMENT = re.compile(r"- <dfn>(\w+)</dfn>: (?:an? )?(?:optional )?\{\{([\w ]+)\}\}")
_LINK = re.compile(r"\{\{([^{}|!\n]+)[^{}\n]*\}\}")
_TARGET = re.compile(r'(\w+)(?:/(?:\[\[(\w+)\]\]|"([^"]*)"|([\w-]+)(?:\(([^()]*)\))?(?:/(\w+))?))?')
_NEARLY = 0.85


def unknown_exceptions(review: Review) -> Iterator[Finding]:
    for algorithm, _ in review.algorithms():
        for step in algorithm.all_steps():
            for name in (error.name for error in find_in(step, x.Error) if error.is_dom_exception):
                if name not in _DOM_EXCEPTIONS:
                    message = (
                        f"Web IDL has no DOMException named {name}{_hint(name, frozenset(_DOM_EXCEPTIONS))}"
                    )
                    place = review.location(algorithm.name, step.number)
                    yield review.at(place, UNKNOWN_EXCEPTION, message, names=(name,))


def stale_links(review: Review) -> Iterator[Finding]:
    """All links to one missing name are one finding. What a step acts on has rules of its own."""
    text, defined = (
        _text(review),
        frozenset(found.name for block in review.model.idl for found in block.definitions),
    )
    problems = {link: _link_problem(review.model, defined, link) for link in set(_LINK.findall(text))}
    places: dict[tuple[str, str], list[Location]] = defaultdict(list)
    for link in _LINK.finditer(text) if any(problems.values()) else ():
        if problem := problems[link[1]]:
            location = _at(review, text, link.start())
            if problem[0] not in _named_by_steps(review, location.span):
                places[problem].append(location)
    for (name, message), (first, *others) in places.items():
        yield review.at(first, PROSE_MISMATCH, message, related=others, names=(name,))


def misdescribed_arguments(review: Review) -> Iterator[Finding]:
    text = _text(review)
    for block in _ARGUMENT_LIST.finditer(text):
        overloads = review.index.overloads(block[1], block[2])
        for argument in _ARGUMENT.finditer(text, *block.span()):
            name, said = argument.groups()
            declared = tuple(field.type for one in overloads for field in one.arguments if field.name == name)
            if declared and said not in (part.name for part in walk(declared)):
                message = f"{name} is described as {said}, but the IDL declares it as {declared[0].name}"
                location = _at(review, text, argument.start())
                yield review.at(location, PROSE_MISMATCH, message, operations=[block[2]], names=(name,))


def _text(review: Review) -> str:
    return normalise(review.spec.source.text) if review.spec.source else ""


def _at(review: Review, text: str, offset: int) -> Location:
    line = line_at(text, offset)
    return Location(Span(line, line, 0, review.spec.is_proposal))


def _named_by_steps(review: Review, at: Span) -> set[str]:
    steps = (
        step
        for algorithm in review.spec.written.algorithms
        for step in algorithm.all_steps()
        if step.span.in_proposal == at.in_proposal and step.span.line <= at.line <= step.span.end_line
    )
    nodes = (node for step in steps for node in walk(step.clause))
    named = (node for node in nodes if isinstance(node, x.Member | x.Text | x.Error))
    return {node.value if isinstance(node, x.Text) else node.name for node in named}


def _link_problem(model: Model, defined: frozenset[str], link: str) -> tuple[str, str] | None:
    """The name that does not exist, and a message. A name unlike any of ours is another standard's."""
    if (target := _TARGET.fullmatch(link.strip())) is None:
        return None
    owner, slot, value, member, arguments, argument = target.groups()
    if owner not in defined:
        hint = _hint(owner, defined | _EXCEPTIONS) if owner[0].isupper() and owner not in _EXCEPTIONS else ""
        is_ours = owner[:2] == model.roles.builder[:2] and owner[2:3].isupper()
        return (owner, f"this links to {owner}, which is not defined{hint}") if hint or is_ours else None
    if not (name := slot or value or member):
        return None
    known = member_names(model, owner, is_slot=bool(slot))
    if name not in known | {owner} and (known or slot):
        return name, f"this links to {name}, which {owner} does not have{_hint(name, frozenset(known))}"
    overloads = model.index.overloads(owner, "constructor" if name == owner else name)
    declared = frozenset(field.name for overload in overloads for field in overload.arguments)
    for named in re.findall(r"\w+", f"{arguments or ''} {argument or ''}") if overloads else ():
        if named not in declared:
            return (
                named,
                f"this links to an argument {named}, which {name}() does not have{_hint(named, declared)}",
            )
    return None


@lru_cache(maxsize=1024)
def _hint(name: str, known: frozenset[str]) -> str:
    return "".join(f"; did you mean {meant}?" for meant in get_close_matches(name, sorted(known), 1, _NEARLY))
