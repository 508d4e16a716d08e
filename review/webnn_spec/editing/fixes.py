"""Quick fixes: the name that was meant, a wording that is read, and an erratum's correction."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain, islice

from webnn_generator.parse.suggestions import nearest_wordings, phrasebook
from webnn_generator.parse.tokens import tokenise
from webnn_generator.specs import Spec
from webnn_generator.syntax.actions import Unparsed
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import find
from webnn_spec.analysis.regions import Region, content_of, region_in, regions_at_fault, step_at
from webnn_spec.check.finding import Finding
from webnn_spec.editing.names import MARKUP, Place, vocabulary
from webnn_spec.patching.edits import corrected_text

_MOST = 3
_NEARLY = 0.7
_HINT = re.compile(r'did you mean "?([^"?]+)"?\?')
# Where a wording of the phrasebook can stand in a step, and the same part of that wording.
_CONDITION = re.compile(r"If (.+?)(?:, then .*|:)?$")
_VALUE = re.compile(r"(?:Let \|\w+\| be|Set \S+ to|Return) (.+?)\.?$")
_ACTION = re.compile(r"(?:If .+?, then )?(.+?)[.:]?$")
_POSSESSIVE = re.compile(r"(?<=[|}\]]) \[=")
_OPERAND = re.compile(r"\|\w+\|(?:\.\{\{[^{}]*\}\})*(?:'s \[=MLOperand/\w+=\])?|(?<![\w/])\d+\b")


@dataclass(frozen=True)
class Fix:
    """`text` takes the place of `region`. Its lines end in a line feed, whatever the file's do."""

    title: str
    region: Region
    text: str


def fixes_at(spec: Spec, findings: Iterable[Finding], lines: Span) -> list[Fix]:
    """For the findings and the errata that stand on these lines."""

    def is_here(span: Span) -> bool:
        is_near = span.line <= lines.end_line and lines.line <= span.end_line
        return is_near and span.in_proposal == lines.in_proposal

    fixes = [fix for finding in findings for fix in fixes_for(spec, finding, is_here)]
    names = dict.fromkeys(match.erratum.id for match in spec.corrected.matches if is_here(match.target.span))
    fixes += (fix for name in names for fix in _correction(spec, name, lines.in_proposal))
    return list(dict.fromkeys(fixes))


def fixes_for(spec: Spec, finding: Finding, is_wanted: Callable[[Span], bool] = bool) -> list[Fix]:
    fixes: list[Fix] = []
    for span in filter(is_wanted, (finding.span, *(other.span for other in finding.related))):
        for region in regions_at_fault(spec, span, finding.names):
            fixes += _near_misses(Place(spec, region.line, region.start, span.in_proposal), region, finding)
        fixes += islice(_wordings(spec, span), _MOST)
    return list(dict.fromkeys(fixes))


def _near_misses(place: Place, region: Region, finding: Finding) -> Iterator[Fix]:
    markup = place.markup
    if markup is None or region.line != region.end_line:
        hints = _HINT.findall(finding.message) if finding.names else []
        yield from (Fix(f"Change to {meant}", region, meant) for meant in hints)
        return
    known = vocabulary(place, markup.lastgroup or "", place.text[: markup.start()])
    if markup[0] in known:
        return
    # The words that two links share would make any two look alike.
    by_name = {_name_in(one): one for one in known}
    by_name |= {_name_in(one): one for one in known if _owner_in(one) == _owner_in(markup[0])}
    close = [by_name[name] for name in get_close_matches(_name_in(markup[0]), by_name, _MOST, _NEARLY)]
    close += [
        markup[0].replace(place.text[region.start : region.end], m) for m in _HINT.findall(finding.message)
    ]
    whole = Region(region.line, markup.start(), region.line, markup.end())
    yield from (Fix(f"Change to {meant}", whole, meant) for meant in close if MARKUP.fullmatch(meant))


def _name_in(markup: str) -> str:
    return markup.rpartition("/")[2].strip('[]{}=|"')


def _owner_in(markup: str) -> str:
    return markup.rpartition("/")[0]


def _wordings(spec: Spec, span: Span) -> Iterator[Fix]:
    """Only those with which the step is read."""
    _, step = step_at(spec.written, span.line, span.in_proposal)
    unread = next(find(step.clause, Unparsed), None) if step else None
    if not (step and unread and unread.fault and (region := content_of(spec, step.span))):
        return
    from webnn_generator.parse.clauses import parse_clause  # the parser is slow to import

    lines = (spec.text_of(step.span) or "").split("\n")
    lines[-1] = lines[-1][: region.end]
    text = " ".join("\n".join(lines)[region.start :].split())
    for new in dict.fromkeys(_rewritten(text, *unread.fault)):
        if not any(find(parse_clause(new), Unparsed)):
            yield Fix(f"Write: {new}", region, new)


def _rewritten(text: str, word: str, earlier: int) -> Iterator[str]:
    tokens = tokenise(text)
    positions = [n for n, token in enumerate(tokens) if token.written == word and token.before is not None]
    position = positions[earlier] if 0 <= earlier < len(positions) else len(tokens)
    yield from (f"{text[: gap.start()]}'s{text[gap.start() :]}" for gap in _POSSESSIVE.finditer(text))
    if position < len(tokens):
        start, end = tokens[position].start, tokens[position].start + len(word)
        words = set(re.findall(r"[A-Za-z]+", MARKUP.sub("", " ".join(chain(*phrasebook().values())))))
        yield from (
            text[:start] + near + text[end:] for near in get_close_matches(word, words, _MOST, _NEARLY)
        )
    for wording in nearest_wordings("sentence", tokens, position):
        for pattern in (_CONDITION, _VALUE, _ACTION):
            if (own := pattern.match(text)) and (theirs := pattern.match(wording)):
                yield from (
                    text[: own.start(1)] + new + text[own.end(1) :] for new in _filled(theirs[1], own[1])
                )
                break


def _filled(wording: str, phrase: str) -> Iterator[str]:
    """The wording with the phrase's variables in the order of its own, and likewise its numbers."""
    swaps: dict[str, str] = {}
    for is_number in (False, True):
        places, operands = (
            list(dict.fromkeys(found for found in _OPERAND.findall(text) if found.isdigit() == is_number))
            for text in (wording, phrase)
        )
        if len(places) != len(operands) and (operands or not is_number):
            return
        swaps |= zip(places, operands, strict=False)
    yield _OPERAND.sub(lambda found: swaps.get(found[0], found[0]), wording)


def _correction(spec: Spec, name: str, in_proposal: bool) -> Iterator[Fix]:
    matches = spec.matches_of(name)
    if all(match.target.span.in_proposal == in_proposal for match in matches):
        old = "\n".join(spec.lines(in_proposal) or ())
        new = corrected_text(old, spec.written, tuple(matches))
        start = _shared_length(old, new)
        kept = _shared_length(old[start:][::-1], new[start:][::-1])
        yield Fix(
            f"Apply the erratum {name}",
            region_in(old, 1, start, len(old) - kept),
            new[start : len(new) - kept],
        )


def _shared_length(one: str, other: str) -> int:
    return next(
        (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
    )
