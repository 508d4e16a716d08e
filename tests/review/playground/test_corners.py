"""What the page does when a run dies or is stopped, when a call fails oddly, and with a user's own work."""

import re

import pytest
from playwright.sync_api import expect

from tests.review.playground.test_keeping_work import lengthen
from tests.review.playground.test_runs import START

pytestmark = pytest.mark.slow


def saved(visitor, name):
    with visitor.page.expect_download() as saving:
        visitor.click(f"Save {name}")
    return saving.value.path().read_bytes().decode()


def test_the_list_of_stories_is_gone_when_the_question_comes(visitor):
    lengthen(visitor, 3)
    visitor.click("Stories")
    visitor.click("tile does not")
    visitor.expect_in("dialog", "discards your edits")
    expect(visitor.page.locator("#stories")).to_be_hidden()
    visitor.click("Keep")


def test_ones_own_call_outlives_a_scene_and_is_asked_about_for_a_story(visitor):
    visitor.go("#story=slice-strides")
    visitor.expect_in(".story", "The fix")
    visitor.call("6 * 7")
    visitor.click("The fix")
    visitor.expect_in(".story [aria-pressed=true]", "The fix")
    assert visitor.text_of("call") == "6 * 7"
    visitor.click("Stories")
    visitor.click("tile does not")
    visitor.expect_in("dialog", "discards your call")
    visitor.click("Keep")


def test_one_step_back_undoes_a_run_of_arrow_keys(visitor):
    visitor.call("6 * 7")
    visitor.page.get_by_label("Algorithm", exact=True).focus()
    visitor.press(*["ArrowUp"] * 5)
    visitor.page.go_back()
    visitor.expect_shown("slice")
    assert visitor.text_of("call") == "6 * 7"


def test_an_opened_file_keeps_the_call_and_its_line_ends_and_follows_later_edits(
    visitor, pin_source, tmp_path
):
    step = "        1. If |stride| is less than 1, then [=exception/throw=] a {{TypeError}}.\n"
    text = pin_source.replace(step, "").replace("\n", "\r\n")
    (tmp_path / "index.bs").write_bytes(text.encode())
    visitor.call("6 * 7")
    visitor.open_file(tmp_path / "index.bs")
    visitor.expect_in("#review .changed", "1 step deleted")
    visitor.expect_in("#source .remark.former", "Deleted from the pin here: If stride is less than 1")
    assert visitor.text_of("call") == "6 * 7"
    visitor.edit("+ |outputSizeRoundingExcess|", "+ 1")
    visitor.expect_in("#review .changed", "step 9.8; 1 step deleted")
    visitor.click("New operator")
    visitor.pick("add")
    assert saved(visitor, "index.bs") == text.replace("+ |outputSizeRoundingExcess|", "+ 1")
    assert "spaceToDepth" in saved(visitor, "proposal.bs")


def test_a_misspelt_member_is_underlined_and_its_fix_mends_it_and_a_step_tells_its_reading(visitor):
    before = visitor.text_of("source")
    visitor.edit("strides}} [=map/exists=]", "stride}} [=map/exists=]")
    expect(visitor.page.locator("#source .at-fault")).to_have_text(["stride"])
    visitor.click("Change to {{MLSliceOptions/strides}}")
    assert visitor.text_of("source") == before
    visitor.expect_in("#review .clean", "one")
    visitor.select("is less than 1")
    visitor.page.locator("#source .cm-line", has_text="is less than 1").hover()
    visitor.expect_in(".reading", "Step 9.5 is read as")
    visitor.expect_in(".reading pre", "if stride < 1")


def test_the_review_goes_on_when_a_run_is_stopped_during_an_edit(visitor):
    visitor.call("for (;;);")
    expect(visitor.page.locator(".stop")).to_be_visible()
    visitor.edit("+ |outputSizeRoundingExcess|", "+ 1")
    visitor.page.locator(".stop").click()
    visitor.expect_in("#review .finding", "another shape")
    visitor.expect_no("#review header .waiting")


def test_stop_comparing_keeps_the_defects(visitor):
    visitor.pick("MLOperandDescriptor/check dimensions")
    visitor.edit("shape}} is not [=valid dimension=]", "shape}} is 2")
    visitor.pick("relu")
    visitor.expect_in("#review h3", "Defects in relu")
    visitor.click("Stop comparing")
    visitor.expect_in("#review .partial", "Stopped before all was compared")
    visitor.expect_in("#review h3", "Defects in relu")
    visitor.expect_no("#review header .waiting")


def test_the_result_names_its_operator_and_an_error_that_was_caught(visitor):
    visitor.call(START + "builder.neg(x);")
    visitor.expect_in(".result .called", "neg() on line 4")
    visitor.call(START + "try { await builder.build({}); } catch {}")
    visitor.expect_in(".result .caught", "build() on line 4 failed")
    visitor.expect_no("#result", "calls no operator")


def test_an_invalid_state_has_its_line(visitor):
    visitor.call(START + "await builder.build({y: builder.neg(x)});\nbuilder.abs(x);")
    visitor.expect_in(".failure", "InvalidStateError on line 5")


def test_a_failed_conversion_opens_no_other_calls_trace(visitor):
    visitor.call(START + "builder.neg(x);\nbuilder.softmax(x, -1);")
    visitor.expect_in(".failure", "TypeError on line 5")
    visitor.click("Trace", "tab")
    visitor.expect_in(".trace", "did not come from a step")


@pytest.mark.parametrize(
    ("old", "new", "word"),
    [("0 to 5", "0 too 5", "too"), ("long> strides;", "long> strides other;", "other")],
)
def test_a_typo_in_a_cell_or_the_idl_is_underlined_at_its_word_and_gets_no_tick(visitor, old, new, word):
    visitor.edit(old, new)
    expect(visitor.page.locator("#source .at-fault")).to_have_text([word])
    visitor.expect_in("#review .review:not(.is-stale) .line-status", "")
    visitor.expect_no("#review header .waiting")
    visitor.expect_no("#review .clean")


def test_a_comment_that_is_never_closed_is_named(visitor):
    visitor.edit("1. Return", "<!-- 1. Return")
    visitor.expect_in("#source .remark.problem", "comment is never closed")


def test_a_deleted_row_is_listed_as_changed(visitor, pin_source, tmp_path):
    before, table = pin_source.split("<table id=tensor-limits-slice")
    table = re.sub(r"<tr>\s*<td>\*output\*.*?</tr>", "", table, count=1, flags=re.DOTALL)
    (tmp_path / "index.bs").write_text(f"{before}<table id=tensor-limits-slice{table}", "utf-8")
    visitor.open_file(tmp_path / "index.bs")
    visitor.expect_in("#review .changed", "the row output is gone")
