"""Steps that are written key by key, and what the review says of them."""

import pytest

from tests.review.playground.conftest import at_both_widths

pytestmark = pytest.mark.slow

THROW = "then [=exception/throw=] a {{TypeError}}."


@at_both_widths
def test_a_step_can_be_typed_on_under_its_remark(visitor):
    visitor.pick("softmax")
    visitor.select("1. *Make graph")
    before = visitor.text_of("source")
    visitor.press("Home", "Home", "ArrowLeft", "Enter")
    visitor.type("1. If |axis| ")
    visitor.expect_in("#source .remark.problem", "")
    visitor.type("is ")
    visitor.settle()
    visitor.press("ArrowRight")  # to the start of the line under the remark
    visitor.type("x")
    visitor.press("Backspace", "ArrowLeft")
    visitor.type(f"equal to 0, {THROW}")
    visitor.expect_in("#python", "if axis == 0")
    step = f"    1. If |axis| is equal to 0, {THROW}\n"
    assert visitor.text_of("source") == before.replace("    1. *Make graph", f"{step}    1. *Make graph")


@at_both_widths
def test_a_key_at_the_end_of_a_line_with_an_erratum_under_it_adds_one_letter(visitor):
    visitor.select("given |outputDesc|.")
    visitor.expect_in("#source .remark.erratum", "slice-builder-argument")
    before = visitor.text_of("source")
    visitor.press("ArrowRight", "Space")
    assert visitor.text_of("source") == before.replace("given |outputDesc|.", "given |outputDesc|. ")
