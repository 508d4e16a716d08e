"""Nothing that a user has written is lost, and a link that leads nowhere says so."""

import pytest
from playwright.sync_api import expect

from tests.review.playground.conftest import at_both_widths
from tests.support import PROPOSAL
from webnn_spec.playground.links import fragment

pytestmark = pytest.mark.slow


def lengthen(visitor, by):
    visitor.select("|outputSizeRoundingExcess|.")
    visitor.type(f"{by}.")
    visitor.expect_output(f"[{2 + by}, {2 + by}]")


@at_both_widths
def test_edits_are_saved_while_a_notice_shows(visitor):
    visitor.go("#v=1&state=eJxLy0")
    visitor.expect_in(".notice", "damaged")
    lengthen(visitor, 5)
    visitor.page.go_back()
    visitor.expect_output("[2, 3]")
    assert visitor.page.url.endswith("state=eJxLy0")
    visitor.page.go_forward()
    visitor.expect_output("[7, 7]")


def test_a_reload_keeps_the_last_key_and_runs_ones_own_call(visitor, tmp_path):
    (tmp_path / "notes.txt").write_text("Milk, eggs.")
    visitor.open_file(tmp_path / "notes.txt")
    visitor.expect_in(".notice", "notes.txt cannot be opened")
    lengthen(visitor, 4)
    visitor.page.get_by_role("textbox", name="Call in JavaScript").focus()
    visitor.press("Control+End")
    visitor.type('"mi" + "ne"')
    visitor.page.reload()
    visitor.expect_output("[6, 6]")
    visitor.expect_in(".log", "mine")


@at_both_widths
def test_open_asks_before_it_drops_edits_and_undo_stays_within_the_file(visitor, tmp_path):
    (tmp_path / "new.bs").write_bytes(PROPOSAL.read_bytes())
    visitor.click("New operator")
    visitor.write("Spec source", "My draft")
    visitor.open_file(tmp_path / "new.bs")
    visitor.expect_in("dialog", "Opening new.bs discards your edits")
    visitor.click("Keep")
    visitor.settle()
    assert visitor.text_of("source") == "My draft"
    visitor.open_file(tmp_path / "new.bs")
    visitor.click("Discard")
    visitor.expect_in("#python", "def space_to_depth_steps")
    visitor.page.get_by_role("textbox", name="Spec source").focus()
    visitor.press("Control+z", "Control+z")
    assert visitor.text_of("source") == PROPOSAL.read_text("utf-8")
    visitor.page.go_back()
    visitor.expect_in("#source", "My draft")


def test_a_story_asks_before_it_drops_edits_but_not_between_scenes(visitor):
    lengthen(visitor, 3)
    visitor.click("Stories")
    visitor.click("tile does not")
    visitor.click("Discard")
    visitor.click("The fix")
    visitor.expect_output("[4, 6]")
    visitor.expect_no("dialog")


@at_both_widths
def test_a_deleted_algorithm_stays_in_the_picker_and_comes_back(visitor):
    whole = visitor.text_of("source")
    for undo in (lambda: visitor.click("Undo edits"), lambda: visitor.press("Control+z")):
        visitor.page.get_by_role("textbox", name="Spec source").focus()
        visitor.press("Control+a", "Backspace")
        expect(visitor.page.locator("option", has_text="slice (deleted)")).to_be_attached()
        visitor.pick("add")
        visitor.pick("slice")
        visitor.expect_in("#source header", "Undo edits")
        visitor.page.get_by_role("textbox", name="Spec source").focus()
        undo()
        visitor.expect_in("#python", "def slice_steps")
        assert visitor.text_of("source") == whole


def test_undoing_the_edits_of_a_proposal_asks(visitor):
    visitor.click("New operator")
    visitor.write("Spec source", "My draft")
    visitor.click("Undo edits")
    visitor.expect_in("dialog", "discards what you have written")
    visitor.press("Escape")
    visitor.expect_no("dialog")
    assert visitor.text_of("source") == "My draft"


@at_both_widths
def test_back_undoes_example(visitor):
    visitor.call("")
    visitor.type("6 * 7")
    visitor.click("Example")
    visitor.expect_in("#call", "builder.slice(")
    visitor.page.go_back()
    visitor.expect_in(".log", "42")


def test_the_link_of_a_story_has_its_scene(visitor):
    visitor.go("#story=slice-strides")
    visitor.click("The fix")
    visitor.click("Example")
    visitor.settle()
    link = visitor.page.url
    visitor.go("#show=add")
    visitor.expect_shown("add")
    visitor.page.goto(link)
    visitor.expect_in(".story [aria-pressed=true]", "The fix")


@pytest.mark.parametrize(
    ("link", "missing", "meant", "shown"),
    [
        ("show=conv2", "conv2", "conv2d", "conv2d"),
        ("v=1&show=Conv2d", "Conv2d", "conv2d", "conv2d"),
        ("story=tile-sha", "tile-sha", "tile-shape", "tile"),
    ],
)
def test_a_link_to_what_is_not_there_offers_the_near_miss(visitor, link, missing, meant, shown):
    visitor.go(f"#{link}")
    visitor.expect_in(".notice", f"“{missing}”")
    visitor.click(f"Show {meant}")
    visitor.expect_shown(shown)
    visitor.expect_no(".notice")


def test_a_link_may_switch_an_erratum_off_by_its_former_id(visitor):
    visitor.go(fragment("tile", off=["tile-output-size"]))
    visitor.click("Errata", "tab")
    expect(visitor.page.locator("#review").get_by_label("output-size", exact=True)).not_to_be_checked()
