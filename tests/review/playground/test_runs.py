"""The Call pane is a console, and the Result pane shows what is so."""

import pytest
from playwright.sync_api import expect

from tests.review.playground.conftest import PHONE, at_both_widths
from tests.review.playground.driving import Visitor

pytestmark = pytest.mark.slow

START = """const context = await navigator.ml.createContext();
const builder = new MLGraphBuilder(context);
const x = builder.constant({dataType: "float16", shape: [3]}, Float16Array.of(128, 64.125, 0.1));
"""


def logged(visitor, code):
    visitor.call(code)
    visitor.settle()
    return visitor.page.locator(".log > *").all_text_contents()


def test_values_have_no_digits_that_they_lack(visitor):
    visitor.call(START + "builder.mul(x, x);")
    visitor.expect_output("float16 [3]")
    assert visitor.page.locator(".output td").all_inner_texts() == ["16384", "4112", "0.009995"]


@at_both_widths
def test_a_run_in_progress_marks_the_old_result_and_escape_stops_it(visitor):
    visitor.call("")
    visitor.type("for (;;);")
    visitor.expect_in("#result header", "out of date")
    expect(visitor.page.locator("#result-panel")).to_have_attribute("aria-busy", "true")
    expect(visitor.page.locator(".stop")).to_be_in_viewport()
    if visitor.page.viewport_size == PHONE:
        visitor.page.locator(".stop").click()
    else:
        visitor.press("Escape")
    visitor.expect_in("#result", "Stopped")
    expect(visitor.page.get_by_role("textbox", name="Call in JavaScript")).to_be_focused()
    visitor.press("Control+a")
    visitor.type("6 * 7")
    visitor.expect_in(".log", "42")


def test_an_interval_ends_with_its_run(visitor):
    lines = logged(visitor, START + "self.setInterval(() => builder.neg(x), 400); undefined")
    assert "cancelled" in lines[-1]
    assert logged(visitor, "await new Promise((done) => setTimeout(done, 900, 1))") == ["1"]
    visitor.expect_no(".failure")


def test_an_error_is_not_blamed_on_one_that_was_caught(visitor):
    visitor.call(START + "try { builder.slice(x, [9], [1]); } catch {}\nmissing();")
    visitor.expect_in(".failure", "ReferenceError on line 5")
    visitor.expect_no(".failure button")
    visitor.expect_no("#source .line-failed")


def test_a_rejection_leads_to_its_step_in_the_picker_the_source_and_the_call(visitor):
    visitor.call(START + "await builder.build({});")
    visitor.click("Show step")
    visitor.expect_shown("MLGraphBuilder.build")
    visitor.expect_in("#source .line-failed", "|outputs| is empty")
    visitor.expect_in("#call .line-failed", "builder.build({})")


def test_what_is_left_out_is_counted(visitor):
    lines = logged(
        visitor,
        START + 'const t = await context.createTensor({dataType: "int8", shape: [1], readable: true});\n'
        "for (let n = 0; n < 40; n++) await context.readTensor(t);\n"
        "for (let n = 0; n < 1200; n++) console.log(n);",
    )
    assert lines[-2:] == ["999", "200 more lines are not shown."]
    visitor.expect_in("#result", "the last 32 of 40 reads")
    visitor.expect_output("read 40 int8 [1] read on line 5")


@at_both_widths
def test_a_tensor_can_be_seen_whole(visitor):
    count = 'builder.identity(builder.constant({dataType: "int32", shape: %s}, Int32Array.from(%s)))'
    visitor.call(START + count % ("[20]", "Array(20).keys()"))
    visitor.expect_output("int32 [20]")
    assert visitor.output_values() == [str(n) for n in range(20)]
    visitor.call(START + count % ("[30, 20]", "Array(600).keys()"))
    visitor.expect_in(".output", "384 of 600 values")
    visitor.click("Show all")
    expect(visitor.page.locator(".output td")).to_have_count(600)


def test_the_call_that_fails_after_many_has_its_trace(visitor):
    visitor.call(START + "for (let n = 0; n < 1600; n++) builder.neg(x);\nbuilder.slice(x, [2], [4]);")
    visitor.expect_in(".failure", "Show step 9.7 of slice")
    visitor.click("Trace", "tab")
    visitor.expect_in(".step", "6 > 3 is true")


@at_both_widths
def test_the_last_expression_is_shown_and_a_syntax_error_is_marked_at_its_line(visitor):
    visitor.call(START)
    visitor.type("x.shape.map((size")
    visitor.expect_in(".failure", "SyntaxError on line 4")
    visitor.expect_in("#call .line-failed", "x.shape.map")
    visitor.type(") => size * 2) // twice")
    visitor.expect_in(".log .value", "[6]")


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("const navigator = 1; ({navigator, set: new Set([1n])});", ["{navigator: 1, set: Set {1n}}"]),
        ("[1, 2]", ["[1, 2]"]),
        ("Promise.resolve('a')", ['Promise {"a"}']),
        ("console.log('%s has %d', 'x', 2.5, [-0]); console.assert(1, 'no')", ["x has 2 [-0]"]),
        ("console.group('a'); console.count(); console.count()", ["a", "  default: 1", "  default: 2"]),
        ("console.log(1); console.clear(); console.assert(0, 'b')", ["Assertion failed: b"]),
        ("console.table([{a: 1}, {a: 22}])", ["(index) │ a \n0       │ 1 \n1       │ 22"]),
        ("console.time(); console.dir('s'); console.timeEnd('t')", ['"s"', "There is no timer t"]),
    ],
)
def test_the_console(visitor, code, lines):
    assert logged(visitor, code) == lines


@pytest.mark.parametrize("visitor", [PHONE], indirect=True)
def test_typing_and_running_leave_the_window_where_it_is(visitor):
    visitor.select("|outputSizeRoundingExcess|.")
    visitor.type("1")
    visitor.settle()
    top = visitor.page.evaluate("scrollY")
    visitor.type(" + 1.")
    visitor.expect_output("[4, 4]")
    visitor.press("Control+Enter")
    visitor.settle()
    assert visitor.page.evaluate("scrollY") == top
    expect(visitor.page.locator("#source .line-edited")).to_be_in_viewport()


def test_a_download_that_fails_can_be_tried_again(regular):
    newcomer = Visitor(regular.context.browser, regular.root)
    newcomer.page.route("**/libraries.zip", lambda route: route.abort())
    newcomer.go()
    newcomer.expect_in(".notice", "libraries.zip could not be downloaded")
    newcomer.expect_in(".notice", "Check your connection")
    newcomer.page.unroute("**/libraries.zip")
    newcomer.click("Try again")
    newcomer.expect_output("float32 [2, 3]")
    newcomer.context.close()
