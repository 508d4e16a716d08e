"""Small specs for the tests of the parsers and the resolver."""

import re
import textwrap

from webnn_generator.core.resolve.model import resolve
from webnn_generator.parse.document import parse_document
from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec
from webnn_spec.engine.reference import compile_spec

_SHORTHANDS = {
    "RANK": "[=MLOperand/rank=]",
    "SHAPE": "[=MLOperand/shape=]",
    "TYPE": "[=MLOperand/dataType=]",
    "SIZE": "[=list/size=]",
    "THROW": "[=exception/throw=] a {{TypeError}}",
    "RANGE": "[=the range=]",
    "TABLE": "(according to [this table](#limits))",
}


def expanded(text):
    """Dedented, and with the markup that the capitals stand for."""
    return re.sub(r"\b[A-Z]{4,5}\b", lambda word: _SHORTHANDS.get(word[0], word[0]), textwrap.dedent(text))


def algorithm(heading, steps):
    body = textwrap.indent(expanded(steps).strip("\n"), "    ")
    return f"<details open algorithm>\n  <summary>\n    {heading}\n  </summary>\n{body}\n</details>\n"


def helper(steps, title="probe", given="[=/list=] |s| and integer |n|"):
    return algorithm(f"To <dfn>{title}</dfn> given {given}, run these steps:", steps)


def resolved_helper(steps, *others):
    return resolve(parse_document("\n".join([helper(steps), *others]))).by_name["probe"]


def proposal(text, **options):
    return parse_spec(Source("proposal.bs", text), **options)


def load(text):
    return compile_spec(proposal(text)).module
