"""What a file defines twice is reported, and left out the second time."""

import re

import pytest

from tests.generator.read.mistakes import CLEAN
from tests.generator.support import proposal
from webnn_generator.parse.document import parse_document
from webnn_spec.check.static import check_statically

EXTRA = """<script type=idl>
typedef long MLCount;
enum MLSide { "left", "right" };
dictionary MLBase { long size; };
dictionary MLMore : MLBase { long other; };
</script>
<dl dfn-for=MLGraph>
: <dfn>\\[[extra]]</dfn> of type {{boolean}}
</dl>
<div algorithm>
To <dfn>count</dfn> given |x|:
1. Return |x|.
</div>
"""
TEXT = CLEAN + EXTRA
PARTS = {
    "method": r"<details.*?</details>\n",
    "helper": r"<div algorithm>\nTo <dfn>count.*?</div>\n",
    "table": r"<table.*?</table>\n",
    "row": r"<tr>\s*<td>.*?</tr>\n",
    "operation": r"MLOperand spaceToDepth.*?;\n",
    "member": r"long other;",
    "typedef": r"typedef.*?\n",
    "dictionary": r"dictionary MLBase.*?\n",
    "enum value": r'"left", ',
    "slot": r": <dfn>\\\[\[extra.*?\n",
}


@pytest.mark.parametrize("part", PARTS)
def test_a_part_that_is_pasted_twice_is_one_finding(part):
    text = re.sub(PARTS[part], r"\g<0>\g<0>", TEXT, count=1, flags=re.DOTALL)
    spec = proposal(text)
    assert spec.written == proposal(TEXT).written
    (mistake,) = spec.written.mistakes
    assert any(passage.reason == mistake.message for passage in spec.written.passages)
    findings = check_statically(spec, ["spaceToDepth"])
    assert [finding.rule for finding in findings if "twice" in finding.message] == ["defined-twice"]


def test_a_member_cannot_repeat_an_inherited_one():
    (mistake,) = parse_document(TEXT.replace("long other", "long size")).mistakes
    assert mistake.message.startswith("MLMore.size is defined twice")


def test_a_pasted_heading_is_blamed_where_the_method_is_not_declared():
    pasted = re.search(PARTS["method"], CLEAN, re.DOTALL)[0].replace("is 0", "is 1")
    model = parse_document(f"## Other ## {{#other}}\n{pasted}{CLEAN}")
    assert model.algorithms == parse_document(CLEAN).algorithms
    assert [model.section_at(mistake.span) for mistake in model.mistakes] == ["other"]


@pytest.mark.parametrize("part", [r" *The <dfn method.*\n", r"(?s)<summary>.*?</summary>\n"])
def test_a_heading_that_stands_twice_over_one_list_of_steps_is_reported(part):
    model = parse_document(re.sub(part, r"\g<0>\g<0>", CLEAN, count=1))
    assert model == parse_document(CLEAN)
    assert [mistake.kind for mistake in model.mistakes] == ["repeated"]
