"""What is cut from the core, and what the analyses say of it. Nothing here runs a package."""

import difflib
import re

import pytest

from tests.generator.support import proposal
from tests.generator.targets import odd
from tests.support import ROOT, run_command
from webnn_generator.specs import open_spec
from webnn_generator.targets import layout
from webnn_generator.targets.cut import Cut
from webnn_generator.targets.files import Origin
from webnn_generator.targets.javascript.package import listings
from webnn_generator.targets.primitives import FLOAT_FORMATS
from webnn_runtime.data_types import DATA_TYPES
from webnn_spec.packages import TARGETS


def cut_of(steps, argument="[EnforceRange] unsigned long n"):
    return Cut(proposal(odd.proposal_text({"probe": (argument, steps)})).core, ["probe"])


def test_the_pin_has_no_gap_and_shares_nothing():
    cut = Cut(open_spec().core)
    assert (len(cut.operators), cut.gaps, cut.shares) == (len(cut.core.index.operators), [], False)


def test_the_float_formats_are_the_runtimes():
    floats = (one for one in DATA_TYPES.values() if one.is_float)
    assert {
        one.name: (one.fraction_bits, one.least_exponent, one.has_infinity) for one in floats
    } == FLOAT_FORMATS


@pytest.mark.parametrize(
    ("steps", "shares"),
    [
        ("1. Let |shape| be « 1 ».\n1. [=list/Append=] 2 to |shape|.", False),
        ("1. Let |shape| be « 1 ».\n1. Let |other| be |shape|.\n1. [=list/Append=] 2 to |shape|.", False),
        ("1. Let |shape| be « 1 ».\n1. Let |other| be |shape|.\n1. [=list/Append=] 2 to |other|.", True),
        ("1. Let |shape| be « 1 ».\n1. Let |both| be « |shape| ».\n1. [=list/Append=] 2 to |both|[0].", True),
        ("1. Let |shape| be « 1 ».\n1. [=Grow=] given |shape|.", True),
        ("1. Let |shape| be « 1 ».\n1. [=Grow=] given a [=list/clone=] of |shape|.", False),
        ("1. Let |shape| be |input|'s SHAPE.\n1. Set |shape|[0] to 1.", True),
        (
            "1. Let |shape| be « 1 ».\n1. Let |other| be « 1 ».\n1. [=list/For each=] |i| in RANGE 0 to 2, "
            "exclusive:\n    1. [=list/Append=] 2 to |other|.\n"
            "    1. If |i| is 0, then set |shape| to |other|.",
            True,
        ),
    ],
)
def test_lists_are_shared_only_where_a_step_can_tell(steps, shares):
    assert cut_of(steps).shares is shares


@pytest.mark.parametrize(
    ("phrase", "code"),
    [
        ("|n| + |input|'s RANK * 2", "[n + rank(input) * 2]"),
        ("|n| * |n| + 1", "[add(multiply(n, n), 1)]"),
        ("|n| / 2 - 1", "[subtract(divide(n, 2), 1)]"),
    ],
)
def test_javascript_uses_its_own_operators_only_where_they_are_exact(phrase, code):
    assert code in listings(cut_of(f"1. Let |shape| be « {phrase} »."))["MLGraphBuilder.probe"]


def test_wiring_that_can_get_stuck_still_does():
    steps = """1. Let |shape| be « 1 ».
1. Let |operator| be an [=operator=] for the "probe" operation, given |options|.
1. Set |operator|'s [=operator/inputs=] to |options|.{{MLOddOptions/others}}."""
    code = listings(cut_of(steps))["MLGraphBuilder.probe"]
    assert 'present(options.others, "others")' in code and "operator" not in code


@pytest.mark.parametrize("target", TARGETS)
def test_an_edit_of_one_step_changes_only_that_step(target):
    before, after = (
        TARGETS[target](cut_of(f"1. Let |shape| be « |n| + {added} »."), Origin()) for added in (1, 2)
    )
    lines = (
        line for name in before for line in difflib.ndiff(before[name].split("\n"), after[name].split("\n"))
    )
    assert [line[0] for line in lines if line[0] in "+-"] == ["-", "+"]


def test_a_group_breaks_only_if_it_is_too_long():
    short, long = (layout.call("f", layout.call("g", "x" * length), "y") for length in (1, 104))
    assert layout.laid_out(short, 2) == "f(g(x), y)"
    assert layout.laid_out(long, 2) == f"f(\n  g({'x' * 104}),\n  y,\n)"


@pytest.mark.slow
def test_generate_names_each_step_that_it_cannot_express(capsys, tmp_path):
    text, path = odd.proposal_text(odd.INEXPRESSIBLE), tmp_path / "odd.bs"
    path.write_text(text, "utf-8")
    status, _, errors = run_command(capsys, "generate", path, "--target", "rust", "--out", tmp_path / "out")
    lines = [int(line) for line in re.findall(r"odd.bs:(\d+): .* cannot express", errors)]
    named = [text.split("\n")[line - 1] for line in lines]
    assert status == 1 and len(named) == 3
    assert all(part in line for part, line in zip(("nullable", "|other|", "[[name]]"), named, strict=True))
    assert f"line {lines[1]}: MLGraphBuilder.same, step 2" in (tmp_path / "out/README.md").read_text("utf-8")


@pytest.mark.parametrize("name", ["LICENSE", "NOTICE"])
def test_the_node_binding_has_its_licence(name):
    assert (ROOT / "review/webnn_spec/js/package" / name).read_bytes() == (ROOT / name).read_bytes()
