"""Parses the clause of a step, and a tree of steps."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any

import lark

from webnn_generator.host import primitives
from webnn_generator.parse.actions import Actions
from webnn_generator.parse.builder import TOO_DEEP
from webnn_generator.parse.earley import parse_tree
from webnn_generator.parse.readings import NoReading, TwoReadings
from webnn_generator.parse.tokens import WORD, Token, sentences, tokenise
from webnn_generator.problems import MAX_STEP_DEPTH, MAX_STEP_TOKENS
from webnn_generator.read.outline import Paragraph
from webnn_generator.syntax.actions import Action, Step, Unparsed
from webnn_generator.syntax.digests import digest
from webnn_generator.syntax.expressions import Host
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import find

# The x keeps the hash one word: after digits, an "a" would be dropped as an article.
_PRINTED_UNPARSED = re.compile(r"\(unparsed x([0-9a-f]{8})\)")


def digest_of_tokens(tokens: Sequence[Token]) -> str:
    written = "".join(token.written for token in tokens if token.before is not None)
    if printed := _PRINTED_UNPARSED.fullmatch(written.replace("unparsed", "unparsed ")):
        return printed[1]
    # The ids of tables change from one revision to another, and so does "the result of (running)".
    words = (token for part in sentences([*tokens]) for token in part)
    kept = (
        token for token in words if token.kind != "TABLE" and (token.kind, token.value) != (WORD, "running")
    )
    return digest(" ".join(f"{token.scope}/{token.value}" for token in kept))


def parse_phrase(start: str, tokens: Sequence[Token], builder: type[Actions] = Actions) -> Any:
    """The node for tokens that form the rule `start`. Raises `NoReading`."""
    try:
        return builder(tokens).transform(parse_tree(start, tokens))
    except RecursionError:
        raise NoReading(TOO_DEEP) from None
    except lark.exceptions.VisitError as error:
        raise NoReading(TOO_DEEP) if isinstance(error.orig_exc, RecursionError) else error.orig_exc from None


def fault_in(tokens: Sequence[Token], problem: NoReading) -> tuple[str, int] | None:
    if problem.fault is None:
        return None
    earlier = takewhile(lambda token: token is not problem.fault, tokens)
    written = problem.fault.written
    return written, sum(token.written == written and token.before is not None for token in earlier) - (
        problem.fault.before is None
    )


def unparsed(tokens: Sequence[Token], problem: NoReading) -> Unparsed:
    binds = []
    for position, token in enumerate(tokens[:MAX_STEP_TOKENS]):
        if token.value == "be":
            start = max((i for i in range(position) if tokens[i].value in ("let", "and")), default=position)
            binds += [name.value for name in tokens[start:position] if name.kind == "VARIABLE"]
    nameless = digest_of_tokens([t._replace(value="") if t.kind == "VARIABLE" else t for t in tokens])
    form = (nameless, *(token.value for token in tokens[:MAX_STEP_TOKENS] if token.kind == "VARIABLE"))
    is_ambiguous = isinstance(problem, TwoReadings)
    return Unparsed(
        digest_of_tokens(tokens), str(problem), is_ambiguous, tuple(binds), form, fault_in(tokens, problem)
    )


@lru_cache(maxsize=16384)
def parse_clause(text: str, start: str = "sentence") -> tuple[Action, ...]:
    tokens = tokenise(text)
    try:
        if len(tokens) > MAX_STEP_TOKENS:
            raise NoReading(f"the step is longer than the limit of {MAX_STEP_TOKENS} words")
        return tuple(action for part in sentences(tokens) or [[]] for action in parse_phrase(start, part))
    except NoReading as problem:
        return (unparsed(tokens, problem),)


def keep_host_to_its_steps(clause: tuple[Action, ...], text: str, algorithm: str) -> tuple[Action, ...]:
    for host in find(clause, Host):
        if not primitives()[host.primitive].belongs_to(algorithm):
            problem = NoReading(f"the host primitive {host.primitive} is not listed for this algorithm")
            return (unparsed(tokenise(text), problem),)
    return clause


def parse_steps(
    paragraphs: Iterable[Paragraph], algorithm: str, at: Span, prefix: str = ""
) -> tuple[Step, ...]:
    """`at` is where line 1 of the paragraphs stands."""
    steps = []
    for paragraph in paragraphs:
        if paragraph.is_remark and not paragraph.children:
            continue  # though it takes a number
        number = f"{prefix}{paragraph.position}"
        span = Span(
            at.line + paragraph.line - 1, at.line + paragraph.end_line - 1, paragraph.column, at.in_proposal
        )
        if number.count(".") >= MAX_STEP_DEPTH:
            problem = NoReading(f"steps are nested deeper than the limit of {MAX_STEP_DEPTH}")
            steps.append(Step((unparsed(tokenise(paragraph.text), problem),), (), number, span))
            continue
        clause = parse_clause(paragraph.text, "label" if paragraph.kind == "label" else "sentence")
        clause = keep_host_to_its_steps(clause, paragraph.text, algorithm)
        steps.append(Step(clause, parse_steps(paragraph.children, algorithm, at, f"{number}."), number, span))
    return tuple(steps)
