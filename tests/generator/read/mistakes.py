"""Ways to write the example proposal. Each reads as the original does; a mistake is on the marked line."""

import re

from tests.support import PROPOSAL

CLEAN = PROPOSAL.read_text("utf-8")
HERE = "\0"
_ZERO = "    1. If |blockSize| is 0, then [=exception/throw=] a {{TypeError}}.\n"
_FIRST = "    1. If [=this=] [="
_INTRO = "An example proposal."
_HEAD = re.search(r"<details.*</summary>\n", CLEAN, re.DOTALL)[0]
_TITLE = _HEAD.split("\n")[2].strip()
_FUTURE = "partial dictionary MLSpaceToDepthOptions { required long future; };"


def _swap(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new, 1)


def _after_step(text):
    return _swap(_ZERO, _ZERO + text)


def _in_container(start, end):
    return _swap(_HEAD, f"{start}\n{_TITLE}\n\n").replace("</details>", end)


def _as_html_list():
    text = re.sub(r"(?m)^( +)1\. (.*)", r"\1<li>\2", CLEAN).replace("</summary>", "</summary>\n<ol>")
    text = text.replace("connections:*", "connections:*\n<ol>").replace("    <li>Return", "</ol>\n<li>Return")
    return text.replace("</details>", "</ol>\n</details>")


HARMLESS = {
    "a tag in a code span": _swap(_INTRO, "For `0<size`, ``a`<div>`` and `<!--`."),
    "a tag in a fenced block": _swap(_INTRO, "```\n# i<n <!--\n1. Let |x| be 1.\n```\n"),
    "an escaped tag": _swap(_INTRO, "For 0&lt;size and 0 < size."),
    "many empty elements": _swap(_INTRO, f"<svg>{'<path d=M0 />' * 101}{'<path/>' * 101}</svg>"),
    "IDL in a note": CLEAN + f"<div class=note>\n<script type=idl>{_FUTURE}</script>\n</div>\n",
    "IDL as an example": CLEAN + f"<pre class='idl example'>{_FUTURE}</pre>\n",
    "IDL that is marked as none": CLEAN + f"<xmp class=idl data-no-idl>{_FUTURE}</xmp>\n",
    "IDL in <xmp>": _swap("<script type=idl>", "<xmp class=idl>").replace("</script>", "</xmp>"),
    "an algorithm as an example": CLEAN
    + "<div class=example>\n<div algorithm>\nTo <dfn>try</dfn> |x|:\n\n1. Return |x|.\n\n</div>\n</div>\n",
    "data-algorithm": _in_container("<div data-algorithm>", "</div>"),
    "no container": _in_container("", ""),
    "an HTML list": _as_html_list(),
    "a note as a step": _after_step("    1. NOTE: So |blockSize| divides.\n"),
    "a note element as a step": _after_step("    1. <p class=note>So |blockSize| divides.</p>\n"),
    "a note that is not closed": _after_step("\n        <p class=note>So it divides.\n\n"),
    "an issue under a step": _after_step("\n        Issue: Is it enough?\n\n"),
    "an escaped star": _swap(" * |blockSize|.", "\n        \\* |blockSize|."),
    "a star as an entity": _swap(" * |blockSize|.", "\n        &ast; |blockSize|."),
    "a wrap after a star": _swap(" * |blockSize|.", " *\n        |blockSize|."),
    "an unquoted value in a table": _swap('/"float32"}}', "/float32}}"),
    "a typed link to a value": _swap('/"nchw"}}', "/nchw!!enum-value}}"),
}
MISTAKES = {
    ("markup", "a bare <"): _swap(_INTRO, f"For 0<size, as usual.{HERE}"),
    ("markup", "a < that makes a tag"): _swap(_INTRO, f"For i<n and j>0.{HERE}"),
    ("markup", "a stray tick"): _swap(_INTRO, f"For `size.{HERE}") + "\nAnd `this.\n",
    ("markup", "a stray end tag"): _swap(_INTRO, f"Done.</div>{HERE}"),
    ("markup", "a comment in a comment"): _swap(_INTRO, f"<!-- one{HERE}\n\n<!-- two -->"),
    ("markup", "no space in a later step"): _swap(_ZERO, _ZERO.replace("1. ", f"1.{HERE}")),
    ("markup", "a bracket for a dot"): _swap(_FIRST, _FIRST.replace("1. ", f"1) {HERE}")),
    ("markup", "a wrap before a star"): _swap(" * |blockSize|.", f"\n        * {HERE}|blockSize|."),
    ("markup", "steps in no algorithm"): _swap(_INTRO, f"Steps:\n\n1. Let |x| be 1.{HERE}\n\n"),
    ("numbering", "a first step with no number"): _swap(_FIRST, f"\n    If {HERE}[=this=] [="),
    ("numbering", "a list from 3"): _swap(_FIRST, _FIRST.replace("1. ", f"3. {HERE}")),
    ("numbering", "a note that ends the list"): _after_step(f"\n    Note: {HERE}So it divides.\n\n"),
    ("numbering", "a wrap with no indent"): _swap(_ZERO, _ZERO.replace(" then", f"\n{HERE}then")),
    ("idl-error", "no semicolon after a member"): _swap('"nchw";', f'"nchw"{HERE}'),
    ("idl-error", "no semicolon after a definition"): _swap("};", f"}}{HERE}"),
    ("idl-error", "a member that is nonsense"): _swap('"nchw";', f'"nchw";\n  long @ x = {{}};{HERE}'),
    ("idl-error", "a bad default"): _swap('"nchw";', f'"nchw";\n  long x = 09;{HERE}'),
    ("idl-error", "a bare sequence"): _swap('"nchw";', f'"nchw";\n  sequence x;{HERE}'),
    ("idl-error", "a misspelt keyword"): _swap("</script>", f"dictonary A {{ long a; }};{HERE}\n</script>"),
    ("idl-error", "no last brace"): _swap("spaceToDepth;\n};", f"spaceToDepth;{HERE}"),
    ("idl-error", "an endless typedef"): _swap("</script>", f"typedef sequence<A> A;{HERE}\n</script>"),
    ("idl-error", "its own parent"): _swap("</script>", f"dictionary A : A {{}};{HERE}\n</script>"),
    ("idl-error", "its own member"): _swap("</script>", f"dictionary A {{ A a; }};{HERE}\n</script>"),
    **{
        ("unsupported", member): _swap("MLGraphBuilder {", f"MLGraphBuilder {{\n  {member}{HERE}")
        for member in (
            "const unsigned long MOST = 0x10;",
            "static boolean supports(DOMString name);",
            "static readonly attribute long count;",
            "getter MLOperand (unsigned long index);",
            "MLOperand sum(MLOperand... inputs);",
            "readonly maplike<DOMString, MLOperand>;",
            "iterable<MLOperand>;",
            "stringifier;",
        )
    },
}
