"""A file that cannot be used gets one line that names the cause."""

import pytest

from tests.generator.support import helper, proposal
from webnn_generator import problems
from webnn_generator.parse.document import parse_document
from webnn_generator.problems import UnusableInput

FINE = helper("1. Return |n|.")


def idl(text):
    return f"<script type=idl>\n{text}\n</script>\n"


REFUSED = {
    "the file is empty": "\ufeff \r\n",
    "no IDL, no algorithm and no limits table": "# A shopping list\n1. Eggs.\n",
    "nor a proposal that adds to one": idl("interface Gamepad {};"),
    "line 2: an unresolved merge conflict": f"\r<<<<<<< HEAD\r{FINE}=======\r>>>>>>> theirs\r",
    "rendered HTML": f"<!doctype html><html lang=en>{FINE}",
    "cut off: the <details> on line 1 is never closed": FINE.partition("|n|.")[0],
    "cut off: the <script> on line 1": "<script type=idl>\ndictionary MLFoo {",
    "line 2: the IDL has a stray '@'": idl("@"),
    "typedef T0 is made of more than the limit": idl(
        "".join(f"typedef (T{n + 1} or T{n + 1}) T{n};" for n in range(40))
    ),
    "inherit deeper than the limit": idl("".join(f"dictionary D{n + 1} : D{n} {{}};" for n in range(40))),
    "types are nested deeper than the limit": idl(f"typedef {'sequence<' * 50}long{'>' * 50} MLNumber;"),
    "line 1: elements are nested deeper than the limit": "<b>" * 100_000 + FINE,
    "section is larger than the limit": "x" * (problems.MAX_SECTION_BYTES + 1),
    "file is larger than the limit": "x" * (problems.MAX_SOURCE_BYTES + 1),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_the_message_names_the_cause(cause):
    with pytest.raises(UnusableInput) as refusal:
        proposal(REFUSED[cause])
    assert cause in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_the_spec_is_refused_wherever_it_is_cut(pin_source):
    last_steps = pin_source.rindex("</details>")
    for end in range(2000, last_steps, last_steps // 40):
        for text in (pin_source[:end], pin_source[: pin_source.rfind("\n#", 0, end) + 1 or end]):
            with pytest.raises(UnusableInput, match="cut off"):
                parse_document(text)
