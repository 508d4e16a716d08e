"""Each character of a source is in one range, which says what became of it."""

import pytest

from tests.generator.read.mistakes import CLEAN
from tests.generator.read.ranges import Ranges
from tests.generator.support import proposal
from webnn_generator.pin import pinned_model


def parts(text, words):
    """Those of the first line that has the words."""
    ranges = Ranges(text, proposal(text).written, is_proposal=True)
    number, line = next((n, line) for n, line in enumerate(text.splitlines(), 1) if words in line)
    return [
        (one.kind, line[one.start : one.end], *(type(n).__name__ for n in one.path[-1:]))
        for one in ranges.on(number)
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_columns_count_in_the_text_as_written(ending):
    text = CLEAN.replace("    1. Return |output|.", "\t1. Return <!-- né 😀 -->|output| (i.e. the result).")
    assert parts(text.replace("\n", ending), "Return <!--") == [
        ("layout", "\t1. "),
        ("read", "Return ", "Step"),
        ("layout", "<!-- né 😀 -->"),
        ("read", "|output| ", "Step"),
        ("unread", "(i.e. the result)", "Passage"),
        ("read", ".", "Step"),
    ]


def test_nodes_that_share_a_line_have_their_own_ranges():
    text = CLEAN.replace("<td>4</td>\n    <td>4</td>", "<td>4</td><td>a few</td>", 1)
    assert parts(text, "a few")[1:] == [
        ("read", "<td>4</td>", "Entry"),
        ("unread", "<td>a few</td>", "Entry"),
    ]
    text = CLEAN + "<script type=idl>\ndictionary A { long b; long c; // why\n};\n</script>"
    assert parts(text, "long b;") == [
        ("read", "dictionary A { ", "Container"),
        ("read", "long b; ", "Field"),
        ("read", "long c; ", "Field"),
        ("prose", "// why", "Passage"),
    ]


def test_the_ranges_of_the_pin_cover_it_and_no_step_is_prose(pin_source):
    ranges = Ranges(pin_source, pinned_model())
    for number, line in enumerate(pin_source.split("\n"), 1):
        found = ranges.on(number)
        assert [0, *(one.end for one in found)] == [*(one.start for one in found), len(line)]
        if "[=exception/throw=]" in line and line.lstrip().startswith("1."):
            assert {one.kind for one in found} - {"layout", "prose"}, number
