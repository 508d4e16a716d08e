"""The example proposal, with defects put into it."""

from tests.support import PROPOSAL
from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec
from webnn_spec.check.finding import by_place
from webnn_spec.check.static import check_statically

SOUND = PROPOSAL.read_text("utf-8")
THROW = "then [=exception/throw=] a {{TypeError}}."
SHAPE = "|input|'s [=MLOperand/shape=]"
LAYOUT = "|options|.{{MLSpaceToDepthOptions/layout}}"
WRONG_SHAPE = "|channels| * |blockSize| * |blockSize|", "|channels| * |blockSize|"

_ANCHOR = "    1. Let |desc| be"


def replaced(old, new, text=SOUND):
    assert old in text
    return text.replace(old, new, 1)


def without_line(part, text=SOUND):
    (line,) = (line for line in text.splitlines(keepends=True) if part in line)
    return text.replace(line, "")


def with_steps(*steps, text=SOUND):
    """The steps go before the one that makes the descriptor. Each leading ">" is a level of nesting."""
    lines = (f"    {'    ' * (len(step) - len(step.lstrip('>')))}1. {step.lstrip('>')}\n" for step in steps)
    return replaced(_ANCHOR, "".join(lines) + _ANCHOR, text)


def with_helper(heading, *steps, text=SOUND):
    lines = "".join(f"    1. {step}\n" for step in steps)
    return f"{text}\n<details open algorithm>\n  <summary>\n    {heading}\n  </summary>\n{lines}</details>\n"


def spec_of(text, errata=True):
    return parse_spec(Source("proposal.bs", text), errata=errata)


def static_findings(text):
    findings = sorted(check_statically(spec_of(text, errata=False), ["spaceToDepth"]), key=by_place)
    return tuple(finding for finding in findings if finding.span.in_proposal)


def only_finding(text, rule, at):
    """The one finding, which must be of `rule` and on the line that holds `at`."""
    findings = static_findings(text)
    assert [finding.rule for finding in findings] == [rule], findings
    assert at in text.split("\n")[findings[0].span.line - 1]
    return findings[0]
