"""Parses the clause of a step, and a tree of steps."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from webnn_generator.host import primitives
from webnn_generator.parse.actions import Actions
from webnn_generator.parse.builder import TOO_DEEP
from webnn_generator.parse.earley import parse_tree
from webnn_generator.parse.passages import PROSE, Ledger, Skipped
from webnn_generator.parse.readings import NoReading, TwoReadings
from webnn_generator.parse.tokens import STOP, WORD, Token, may_decide, sentences, skipped_by_tokens, tokenise
from webnn_generator.problems import MAX_STEP_DEPTH, MAX_STEP_TOKENS
from webnn_generator.read.lines import TextBlock
from webnn_generator.read.outline import Paragraph
from webnn_generator.syntax.actions import Action, Return, Step, Throw, Unparsed
from webnn_generator.syntax.digests import digest
from webnn_generator.syntax.expressions import Constant, Host, Rejected
from webnn_generator.syntax.walk import find

# The x keeps the hash one word: after digits, an "a" would be dropped as an article.
_PRINTED_UNPARSED = re.compile(r"\(unparsed x([0-9a-f]{8})\)")
_STEERING = re.compile(
    r"^(for|repeat|skip)\b|\b(unless|whenever|while|until|otherwise|else|only|except)\b"
    r"|(?<!check )(?<!determine )(?<!test )\b(if|when)\b",
    re.IGNORECASE,
)


class Reading(NamedTuple):
    node: Any
    skipped: tuple[Skipped, ...] = ()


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


def parse_phrase(start: str, tokens: Sequence[Token], builder: type[Actions] = Actions) -> Reading:
    """The node for tokens that form the rule `start`. Raises `NoReading`."""
    try:
        node = (building := builder(tokens)).node_of(parse_tree(start, tokens))
        return Reading(node, tuple(sorted(building.skipped)))
    except RecursionError:
        raise NoReading(TOO_DEEP) from None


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
    if [token.value for token in tokens[:2]] == ["for", "each"]:
        heading = takewhile(lambda token: token.value not in ("in", "of", "from"), tokens[:MAX_STEP_TOKENS])
        binds += [name.value for name in heading if name.kind == "VARIABLE"]
    nameless = digest_of_tokens([t._replace(value="") if t.kind == "VARIABLE" else t for t in tokens])
    form = (nameless, *(token.value for token in tokens[:MAX_STEP_TOKENS] if token.kind == "VARIABLE"))
    is_ambiguous, fault = isinstance(problem, TwoReadings), fault_in(tokens, problem)
    return Unparsed(
        digest_of_tokens(tokens), str(problem), is_ambiguous, tuple(binds), form, fault, _is_check(tokens)
    )


def _is_check(tokens: Sequence[Token]) -> bool:
    words = [token.value for token in tokens]
    exits = [position for position, word in enumerate(words) if word in ("throw", "return")]
    if words[:1] != ["if"] or not exits or len(sentences([*tokens])) > 1:
        return False
    with suppress(NoReading):
        match parse_phrase("sentence", sentences([*tokens[exits[-1] :]])[0]).node:
            case [Throw() | Return(Rejected() | Constant("failure"))]:
                return True
    return False


def parse_clause(text: str) -> tuple[Action, ...]:
    clause: tuple[Action, ...] = _read_clause(text, "sentence").node
    return clause


@lru_cache(maxsize=16384)
def _read_clause(text: str, start: str) -> Reading:
    tokens = tokenise(text)
    try:
        if len(tokens) > MAX_STEP_TOKENS:
            raise NoReading(f"the step is longer than the limit of {MAX_STEP_TOKENS} words")
        if start == "label" and sentences(tokens)[1:]:
            raise NoReading("the label of an arm is one value; give each its own line")
        parts = [parse_phrase(start, part) for part in sentences(tokens) or [[]]]
    except NoReading as problem:
        return Reading((unparsed(tokens, problem),))
    skipped = [*skipped_by_tokens(text), *(one for part in parts for one in part.skipped)]
    for title in (tokenise(token.value) for token in tokens if token.kind == "TITLE"):
        is_name = all(word.kind in (WORD, STOP) for word in title) and not may_decide(title)
        skipped.append(Skipped(PROSE if is_name else "a title over substeps is not read"))
    return Reading(tuple(action for part in parts for action in part.node), tuple(skipped))


def keep_host_to_its_steps(clause: tuple[Action, ...], text: str, algorithm: str) -> tuple[Action, ...]:
    for host in find(clause, Host):
        if not primitives()[host.primitive].belongs_to(algorithm):
            problem = NoReading(f"the host primitive {host.primitive} is not listed for this algorithm")
            return (unparsed(tokenise(text), problem),)
    return clause


def parse_steps(
    paragraphs: Iterable[Paragraph], algorithm: str, ledger: Ledger, prefix: str = ""
) -> tuple[Step, ...]:
    steps = []
    for paragraph in paragraphs:
        if paragraph.is_remark and not paragraph.children:
            ledger.skip(paragraph, [Skipped(PROSE)])
            continue  # though it takes a number
        number, text = f"{prefix}{paragraph.position}", _without_emphasis(paragraph)
        span = ledger.span(paragraph.line, paragraph.end_line, paragraph.column)
        if number.count(".") >= MAX_STEP_DEPTH:
            problem = NoReading(f"steps are nested deeper than the limit of {MAX_STEP_DEPTH}")
            steps.append(Step((unparsed(tokenise(text), problem),), (), number, span))
            ledger.skip_lines(str(problem), paragraph.line, paragraph.last_line)
            continue
        clause, skipped = _read_clause(text, "label" if paragraph.kind == "label" else "sentence")
        ledger.skip(TextBlock(text, paragraph.line, paragraph.end_line), skipped)
        substeps = parse_steps(paragraph.children, algorithm, ledger, f"{number}.")
        steps.append(Step(keep_host_to_its_steps(clause, text, algorithm), substeps, number, span))
    return tuple(steps)


def _without_emphasis(paragraph: Paragraph) -> str:
    """Words in italics are a title only over substeps, and only if they do not say when those run."""
    text = paragraph.text
    if text.startswith(("*", "_")) and (title := tokenise(text)[0]).kind == "TITLE":
        return title.value if _STEERING.search(title.value) or not paragraph.children else text
    return text
