"""Each word of an algorithm, IDL, a table or a slot is in a node, or else in a passage."""

import re

import pytest

from tests.generator.parse.wordings import GROUPS
from tests.generator.read import word_edits
from tests.generator.read.mistakes import CLEAN
from tests.generator.support import helper
from webnn_generator.parse.document import parse_document
from webnn_generator.read.markup import scan
from webnn_generator.syntax.actions import Heading, If, Throw, Unparsed

# Deleting one of these leaves a wording that means the same.
OPTIONAL = {
    "a",
    "an",
    "the",
    "then",
    "already",
    "also",
    "total",
    "s",
    "operation",
    "shape",
    "values",
    "running",
}
OPTIONAL |= {"and", "given", "with", "to", "of", "for", "is", "are", "each", "evenly", "all", "if", "either"}
OPTIONAL |= {"method", "constructor", "getter", "steps", "run", "perform", "these", "following", "new"}
OPTIONAL |= {"value", "returned", "by", "result", "equal", "than", "exactly", "that", "type", "exception"}
SLOT = "<dl dfn-for=MLGraph>\n: <dfn>\\[[x]]</dfn> of type {{boolean}}%s\n:: %s\n</dl>"
IDL = "<script type=idl>\n%s\n</script>"
GETTER = "<div algorithm>The <dfn attribute for=A>b</dfn> getter steps are to return 1. %s</div>"


def passages(text):
    """Each with its words as the source has them."""
    found = []
    for passage in parse_document(text).passages:
        lines = scan(text).text.split("\n")[passage.span.line - 1 : passage.span.end_line]
        lines[-1] = lines[-1][: passage.end_column]
        found.append((passage.kind, " ".join("\n".join(lines)[passage.span.column :].split())))
    return found


def edited(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new, 1)


def is_synonym(edit):
    is_scope = edit.section.text[edit.end] == "/"
    return not edit.new and (edit.old.lower() in OPTIONAL or is_scope)


def unnoticed(source, count):
    edits = word_edits.edits(source, count, seed=0)
    return [edit for edit in edits if not is_synonym(edit) and not word_edits.is_noticed(edit)]


def test_no_edit_of_a_word_in_a_proposal_goes_unnoticed():
    assert unnoticed(CLEAN + SLOT % ("", "Whether it is so.") + GETTER % "", 40) == []


@pytest.mark.slow
def test_no_edit_of_a_word_in_the_pin_goes_unnoticed(pin_source):
    assert [edit for edit in unnoticed(pin_source, 300) if not word_edits.is_in_unparsed_step(edit)] == []


@pytest.mark.slow
def test_no_wording_drops_a_name_or_a_number():
    def reading(step):
        model = parse_document(helper(f"1. {step}"), reuse=False)
        return model.algorithms, model.passages

    typed = re.compile(r"(?<=\|)\w+(?=\|)|(?<=[{/])[\w ]+(?=\}\})|\b\d+\b|(?<=\")\w+(?=\")")
    dropped = [
        (word[0], step)
        for step in (step for group in GROUPS for step in group)
        for word in typed.finditer(step)
        if reading(f"{step[: word.end()]}7{step[word.end() :]}") == reading(step)
    ]
    assert dropped == []


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        (GETTER % "If it is lost,\nreturn 2.", "unread", "If it is lost, return 2"),
        ("An {{A}} |a| is <dfn>big</dfn> if |a| is 9.\n1. Or if it is odd.", "unread", "Or if it is odd."),
        (edited("method steps are", "method steps, on odd days, are"), "unread", "on odd days"),
        (edited("|options|)</dfn>", "|options|) twice</dfn>"), "unread", "twice"),
        (edited("</summary>", "</summary>\nSkip them all.\n"), "unread", "Skip them all."),
        (edited("Make graph", "Never make graph"), "unread", "*Never make graph connections:*"),
        (edited("Make graph", "Wire graph"), "prose", "*Wire graph connections:*"),
        (edited("|blockSize| is 0", "|blockSize| is 0 (i.e. odd)"), "unread", "(i.e. odd)"),
        (edited("[=MLOperand/rank=]", "[=MLOperand/rank|size=]"), "unread", "[=MLOperand/rank|size=]"),
        (edited("Return |output|.", "Return |output|.\n\n        Note: Or not."), "prose", "Note: Or not."),
        (edited("Return |output|.", "Return |output|.\n<pre>\nor not\n</pre>"), "unread", "or not"),
        (edited("Return |output|.", "Return |output|. <span hidden>Or not</span>"), "unread", "Or not"),
        (edited("</caption>", " if small</caption>"), "unread", "if small"),
        (edited("<td>4</td>", "<td>4</td> or 5"), "unread", "or 5"),
        (edited("<td>4</td>", "<td>4, depending on {{input}}</td>"), "unread", ", depending on {{input}}"),
        (edited("same type as|", "same rank as|"), "unread", "[=/same rank as|same as=]"),
        (CLEAN + SLOT % (" or null", ""), "unread", "or null"),
        (CLEAN + SLOT % ("", "It must be true."), "unread", "It must be true"),
        (CLEAN + SLOT % ("", "A flag."), "prose", "A flag"),
        (IDL % '[Exposed=Window] enum A { "a" };', "unread", "Exposed=Window"),
        (IDL % "interface A { const long B = 1; };", "unread", "const long B = 1;"),
        (IDL % "A includes B;", "unread", "A includes B;"),
        (IDL % "callback A = long ();", "unread", "callback A = long ();"),
        (IDL % "dictionary A { long b = c; };", "unread", "long b = c;"),
        (IDL % "dictionary A { long b c; };", "unread", "long b c;"),
        (IDL % "dictionary A { }; // none", "prose", "// none"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_words_that_reach_no_node_are_a_passage(text, kind, words):
    assert (kind, words) in passages(text)


@pytest.mark.parametrize(("old", "new"), [(" and initialize all bytes to zeros", ""), ("-0, but", "1, but")])
def test_the_words_of_a_host_primitive_are_unread(pin_source, old, new):
    before, after = (parse_document(text).passages for text in (pin_source, pin_source.replace(old, new, 1)))
    assert [one.kind for one, other in zip(after, before, strict=True) if one != other] == ["unread"]


def test_wrapping_a_line_keeps_a_passage():
    one, other = (parse_document(GETTER % words).passages for words in ("Or else 2.", "Or\n  else 2."))
    assert one == other != ()


@pytest.mark.parametrize(
    ("steps", "kind"),
    [
        ("1. *Unless |x| is 0:*\n    1. Return 1.", If),
        ("1. *Return 1 on Sundays only:*\n    1. Return 1.", Unparsed),
        ("1. *Check if it fits:*\n    1. Return 1.", Heading),
        ("1. *Throw a {{TypeError}}.*", Throw),
        ('1. Throw a "{{TypeError}}" {{DOMException}}.', Unparsed),
        ("1. Return 2<sub>1</sub>.", Unparsed),
        ("1. Return whether |x| is in the open range [0, 1].", Unparsed),
    ],
)
def test_words_that_decide_are_read_or_refused(steps, kind):
    assert type(parse_document(helper(steps)).algorithms[0].steps[0].clause[0]) is kind
