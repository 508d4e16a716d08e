"""Steps that are written key by key, and what the review says of them."""

import pytest
from playwright.sync_api import expect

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


def reviewed(visitor):
    visitor.settle()
    visitor.expect_in(".review[aria-busy=false]", "The search alone ran")


def retype(visitor, algorithm, old, new):
    visitor.pick(algorithm)
    visitor.select(old)
    visitor.type(new)
    reviewed(visitor)


def underlined(visitor):
    return "".join(visitor.page.locator("#source .at-fault").all_text_contents())


@at_both_widths
def test_an_unparsed_step_has_its_word_underlined_and_earns_no_tick(visitor):
    retype(visitor, "slice", "is less than 1", "is frobbed than 1")
    assert underlined(visitor) == "frobbed"
    visitor.expect_in("#review .gap", "Not compared")
    visitor.expect_no("#review .clean")


def test_a_rewording_earns_a_tick_and_no_proof(visitor):
    retype(visitor, "slice", "is less than 1", "is equal to 0")
    visitor.expect_in("#review .clean", "which is no proof")
    visitor.expect_no("#review :is(.gap, .partial)")


def test_a_misspelled_variable_is_underlined(visitor):
    retype(visitor, "slice", "|stride| is less", "|strde| is less")
    assert underlined(visitor) == "|strde|"


@at_both_widths
def test_a_typo_in_a_heading_is_marked_and_the_review_stays_with_its_operator(visitor):
    retype(visitor, "softmax", ">softmax(", ">sofmax(")
    visitor.expect_in("#source .remark.problem", "did you mean softmax?")
    assert underlined(visitor) == "sofmax"
    visitor.expect_in("#review h3", "Defects in softmax")
    visitor.expect_no("#review .clean")


def test_an_erratum_that_no_longer_applies_says_so_everywhere(visitor):
    retype(visitor, "slice", "given |outputDesc|.", "given |input| and |outputDesc|.")
    visitor.expect_in("#source .remark.lapsed", "slice-builder-argument no longer applies")
    visitor.expect_in("#review .gap", "slice-builder-argument")
    visitor.expect_no("#review .clean")
    visitor.click("See why")
    expect(
        visitor.page.locator("#review").get_by_label("slice-builder-argument", exact=True)
    ).not_to_be_checked()


@at_both_widths
def test_a_change_names_its_step_and_its_witness_brings_all_panes_to_it(visitor):
    retype(visitor, "clamp", "is greater than", "is greater than or equal to")
    visitor.pick("add")
    visitor.expect_in("#review .change", "clamp, step")
    visitor.page.locator(".change .witness").click()
    visitor.expect_shown("clamp")
    visitor.expect_in("#source .line-edited", "or equal to")
    visitor.expect_in("#result .failure", "TypeError")
    visitor.expect_in("#review h3", "Defects in clamp")


@at_both_widths
def test_a_pull_request_opens_on_what_it_changed(visitor, pin_source, tmp_path):
    step = "If |stride| is less than 1"
    (tmp_path / "index.bs").write_text(pin_source.replace(step, "If |stride| is less than 2"), "utf-8")
    visitor.pick("add")
    visitor.open_file(tmp_path / "index.bs")
    visitor.expect_in("#review .changed", "slice step 9.5")
    visitor.expect_shown("slice")
    expect(visitor.page.locator("#source .line-changed")).to_contain_text(["less than 2"])
    visitor.expect_in("#source .remark.former", "In the pin this meant: If stride is less than 1")
    visitor.click("See what that does")
    visitor.expect_in("#review .unchecked", "Only the picked operator is checked")
    visitor.expect_in("#review .change", "slice now refuses")


def test_an_edit_of_a_helper_links_the_operators_that_were_not_checked(visitor):
    retype(visitor, "argMax", "is greater than or equal to", "is greater than")
    visitor.page.locator("#review .unchecked").get_by_role("button", name="argMin").click()
    visitor.expect_in("#review h3", "Defects in argMin")


def test_a_changed_default_is_shown_as_code(visitor):
    retype(visitor, "leakyRelu", "0.01", "0.25")
    visitor.expect_in("#review .change code", "alpha")
    visitor.expect_no("#review .change", "`")


@at_both_widths
def test_an_operator_can_be_typed_from_nothing(visitor):
    visitor.click("New operator")
    visitor.write("Spec source", "")
    visitor.type(
        "<script type=idl>\npartial interface MLGraphBuilder { MLOperand same(MLOperand input); };\n"
    )
    visitor.type("</script>\n<details open algorithm>\n")
    visitor.type(
        "<summary>The <dfn method for=MLGraphBuilder>same(|input|)</dfn> method steps are:</summary>\n"
    )
    visitor.type("    1. Return |input|.")
    visitor.expect_shown("same")
    visitor.expect_in("#source .remark.problem", "still needs its </details>")
    visitor.expect_in("#call", "builder.same(")
    with visitor.page.expect_download() as saving:
        visitor.click("Save")
    assert saving.value.path().read_text("utf-8") == visitor.text_of("source")


def test_a_finding_goes_when_its_step_is_retyped(visitor):
    retype(visitor, "slice", "+ |outputSizeRoundingExcess|", "+ 1")
    visitor.expect_in("#source .remark.finding", "another shape")
    visitor.type("0")
    assert visitor.page.locator("#source .remark.finding", has_text="another shape").count() == 0


def test_the_review_leads_with_the_status_of_each_changed_line(visitor):
    retype(visitor, "clamp", "is greater than", "is less than")
    expect(visitor.page.locator("#review h3").first).to_have_text(
        "1 changed line: 1 different", timeout=60_000
    )
    visitor.expect_in("#review .line-status.different", "clamp now refuses")
    visitor.expect_in("#result .failure", "TypeError")
