"""The built site, under a sub-path, in Chromium. No test may log an error or make an outside request."""

import base64
import json
import re
import signal
import subprocess
import sys
import zlib
from dataclasses import replace
from urllib.parse import unquote, urldefrag, urljoin

import numpy as np
import pytest
from bs4 import BeautifulSoup, SoupStrainer
from playwright.sync_api import expect

import webnn_ref
from tests.review.playground.driving import Visitor, chromium, served
from tests.review.site.defect_links import follow, links_of, without_review
from tests.support import PROPOSAL, ROOT
from webnn_generator.errata.erratum import listed_errata
from webnn_generator.python.names import snake_case
from webnn_generator.specs import open_spec
from webnn_spec.cli import main
from webnn_spec.engine.runner import Runner, output_names
from webnn_spec.playground.builder import operator_examples
from webnn_spec.playground.document import Document

pytestmark = pytest.mark.slow

BUILDER = "const builder = new MLGraphBuilder(await navigator.ml.createContext());\n"
FIVE = (
    BUILDER + 'const x = builder.constant({dataType: "int32", shape: [5]}, Int32Array.of(0, 1, 2, 3, 4));\n'
)
STRIDED = FIVE + "builder.slice(x, [0], [5], {strides: [2]});"
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
# Made by the first release. It is never to be made again, since it must open in every later one.
FORMAT_1_LINK = (
    "#v=1&show=seven&state=eJyNUk1v2zAM_SuETgmQue1pQ2r7sA3YpcOAobc4B9qiYwKyJEh0P5Dkv4-OuxTdaTeRlN57fE9HQ5"
    "Ylmy0cTUwhhoxOC1PmLnEUkNdIFVtXNz5iEkYH7IVSjx3Bz4cfCePwdWJnKcFRG78iJfQWMj2RX73X7OMk63s43ze-vFnAFbO0JM"
    "guQ4jkAd0hJJZh1AlAmadxxPRaPw4Epe09jCRDsNCHVH2krhe604XltC5v9Hb993oWihkw0VaJ3yBnfIC7Ah5I4GQpdydoCUSZEu"
    "XJCYQedlWXCIX9AdC_7_adFvmqYg8HVmJojJrypTEwr9pMt7fYwufLoW2LK9dvkin5_yO5Qu8qGThrOUMvSovZwjfjanPegAl9r6"
    "HtjLCjT4kiCQsHn81eh12wNEfaaUOghQo8Pf-T3QqfkQU8PvEBdbNidMVFF30LGveLrNZrTa4tFqPb4uL0qjEvjdnA0aLgo_6U7d"
    "WJDeQB58bubn_Wt-b8B80k1cM"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host") / "some/path"
    folder.mkdir(parents=True)
    (folder / "CNAME").write_text("not ours")
    quickly = ["--cases", str(ROOT / "spec/browsers/chromium.json"), "--only", "slice,conv2d"]
    assert main(["site", "--out", str(folder), *quickly]) == 0
    return folder


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def root(folder):
    with served(folder.parent.parent) as address:
        yield address + "some/path/"


@pytest.fixture(scope="module")
def regular(browser, root):
    """One visitor for most tests, since a page takes seconds to start."""
    return Visitor(browser, root, permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture
def visitor(regular):
    regular.go("play/#v=1")
    regular.click("Result", "tab")
    regular.click("Review", "tab")
    regular.expect_output("float32 [2, 3]")
    regular.complaints.clear()
    yield regular
    assert regular.complaints == []


@pytest.fixture
def newcomer(browser, root):
    newcomer = Visitor(browser, root)
    yield newcomer
    newcomer.context.close()
    assert newcomer.complaints == []


def test_every_link_within_the_site_leads_somewhere(folder):
    assert (folder / "CNAME").read_text() == "not ours"
    assert "This build checked only slice" in (folder / "defects/index.html").read_text()
    wanted = SoupStrainer(["article"])
    pages = {
        path.as_uri().removesuffix("index.html"): BeautifulSoup(
            path.read_text(), "html.parser", parse_only=wanted
        )
        for path in folder.rglob("index.html")
    }
    ids = {address: {found["id"] for found in page.select("[id]")} for address, page in pages.items()}
    links = {urljoin(address, a["href"]) for address, page in pages.items() for a in page.select("a[href]")}
    inner = [urldefrag(link) for link in links if link.startswith("file:")]
    assert len(inner) > 1000
    for page, anchor in inner:
        assert page in pages
        assert not anchor or page.endswith("/play/") or unquote(anchor) in ids[page], f"{page}#{anchor}"


def test_the_search_leads_to_an_operator_and_on_to_the_playground(newcomer):
    newcomer.go()
    newcomer.page.get_by_role("textbox", name="Search").press_sequentially("triangular")
    newcomer.page.locator(".md-search-result a[href*='operators/triangular']").first.click()
    newcomer.click("Open in the playground", "link")
    newcomer.expect_in("#python", "def triangular_steps")
    newcomer.expect_output("float32 [2, 3]")
    assert newcomer.output_values() == ["1", "2", "3", "0", "5", "6"]


def test_the_search_finds_a_name_as_it_is_written_in_code_and_puts_it_first(newcomer):
    names = open_spec().written.index.operators
    wanted = {
        name: f"operators/{snake_case(name)}/" for name in names if sum(name in other for other in names) > 1
    }
    wanted |= dict.fromkeys(["conv2d()", "builder.conv2d"], "operators/conv2d/")
    wanted |= {"reduce_sum": "operators/reduce_sum/", "int64": "operators/", "check": "check/"}
    wanted |= {"where": "operators/where/", "reduce mean": "operators/reduce_mean/"}
    wanted |= {name: f"reference/errata/#{name}" for name in ("gemm-c-shape", "tanh-emulation")}
    newcomer.go()
    first = newcomer.page.locator(".md-search-result__link").first
    for query, address in (wanted | {"convolution": "operators/conv"}).items():
        newcomer.page.get_by_role("textbox", name="Search").focus()
        newcomer.press("Control+a", "Backspace")
        expect(first).to_have_count(0)
        newcomer.type(query)
        expect(first).to_have_attribute("href", re.compile(f"/path/{address}" + "$" * address.endswith("/")))


def test_the_copy_button_takes_only_commands(regular):
    reader = regular.context.new_page()
    reader.goto(regular.root + "guides/editor/")
    reader.locator(".language-console").first.get_by_title("Copy to clipboard").click()
    copied = reader.evaluate("navigator.clipboard.readText()").split("\n")
    assert [line.split()[0] for line in copied] == ["perl", "webnn-spec"]
    reader.close()


def test_the_page_for_a_wrong_address_finds_home_under_a_sub_path(newcomer, folder):
    newcomer.page.route("**/no/such/page/", lambda route: route.fulfill(path=folder / "404.html"))
    newcomer.go("no/such/page/")
    expect(newcomer.page.get_by_role("link")).to_have_attribute("href", newcomer.root)
    newcomer.complaints[:] = [said for said in newcomer.complaints if "404" not in said]


def test_light_or_dark_holds_across_the_site(newcomer):
    newcomer.page.route("**/python.wasm", lambda route: None)  # Python has no part in it
    newcomer.go("play/")
    newcomer.click("Switch between light and dark")
    newcomer.go("defects/")
    expect(newcomer.page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    newcomer.go("play/")
    expect(newcomer.page.locator("html")).to_have_css("color-scheme", "dark")
    newcomer.go()
    newcomer.page.locator("label[title='Switch to light']").click()
    newcomer.go("play/")
    expect(newcomer.page.locator("html")).to_have_css("color-scheme", "light")


def test_on_a_phone_the_matrix_keeps_its_labels_and_step_numbers_do_not_wrap(newcomer):
    newcomer.page.set_viewport_size({"width": 390, "height": 800})
    newcomer.go("operators/")
    row = newcomer.page.locator(".matrix tr", has_text="softmax")
    row.locator("td").last.scroll_into_view_if_needed()
    expect(row.locator("th")).to_be_in_viewport(ratio=0.9)
    expect(newcomer.page.locator(".matrix thead th").last).to_be_in_viewport()
    newcomer.go("operators/lstm/")
    assert newcomer.page.locator(".steps > div > a").evaluate_all(
        "all => all.every(a => a.scrollWidth <= a.clientWidth)"
    )
    expect(newcomer.page.locator(".steps > div > a").last).to_have_css("white-space", "nowrap")


def test_an_edit_of_slice_changes_the_shape_and_is_reviewed(visitor):
    visitor.call(STRIDED)
    visitor.expect_output("int32 [3]")
    assert visitor.output_values() == ["0", "2", "4"]
    visitor.edit(" + |outputSizeRoundingExcess|", " + 2")
    visitor.expect_output("int32 [4]")
    visitor.expect_in("#python", "stride)) + 2")
    visitor.expect_in("#result .failure", "its kernel makes int32 [3]")
    visitor.expect_in("#review .finding", "wrong-shape")
    visitor.expect_in("#review .change", "slice now gives another shape")
    visitor.page.locator(".change .witness").first.click()
    visitor.expect_output("float32")


def test_a_shared_link_has_the_whole_state_and_runs_only_on_request(visitor, newcomer):
    visitor.call(STRIDED + 'console.log("it has run");')
    visitor.edit(" + |outputSizeRoundingExcess|", " + 7")
    visitor.click("Errata", "tab")
    visitor.page.locator("#review").get_by_label("tile-repetitions", exact=True).uncheck()
    visitor.click("Copy link")
    visitor.expect_in(".toolbar", "Copied")
    newcomer.page.goto(visitor.page.evaluate("navigator.clipboard.readText()"))
    newcomer.expect_in("#python", "stride)) + 7")
    newcomer.expect_in("[role=status]", "Ready")
    newcomer.expect_in("#review", "1 off")
    expect(newcomer.page.locator("#result")).not_to_contain_text("it has run")
    newcomer.click("Run the call")
    newcomer.expect_output("int32 [9]")
    newcomer.expect_in(".log", "it has run")


def test_a_link_of_format_1_opens(visitor):
    visitor.go("play/" + FORMAT_1_LINK)
    visitor.expect_in("#python", "def seven_steps")
    visitor.click("Run the call")
    visitor.expect_output("int8 [7]")


def test_an_edit_of_a_section_that_has_been_renamed_still_applies(visitor):
    text = (
        Document.of(None).sections["api-mlgraphbuilder-slice"].replace("+ |outputSizeRoundingExcess|", "+ 5")
    )
    state = base64.urlsafe_b64encode(zlib.compress(json.dumps({"edits": {"old-name": text}}).encode()))
    visitor.go(f"play/#v=1&show=slice&state={state.decode().rstrip('=')}")
    visitor.expect_output("float32 [7, 7]")
    visitor.expect_in("#python", "stride)) + 5")


@pytest.mark.parametrize(("link", "said"), [("v=99&show=add", "format 99"), ("v=1&state=eJxLy0", "damaged")])
def test_a_link_that_cannot_be_read_says_why(visitor, link, said):
    visitor.go(f"play/#{link}")
    visitor.expect_in(".notice", said)


def test_an_erratum_links_to_its_witness_with_the_erratum_off(visitor, folder):
    errata = BeautifulSoup((folder / "defects/index.html").read_text(), "html.parser")
    link = errata.find(id="transpose-output-shape").find_next("a", string="Run it in the playground")
    visitor.go(link["href"].removeprefix("../"))
    visitor.expect_in("#result .failure", "the steps of transpose promise")
    visitor.page.locator("#source").get_by_label("transpose-output-shape").first.check()
    visitor.expect_output("float32 [3, 2]")
    assert all(errata.find(id=erratum.id).select("a[href*='play/']") for erratum in listed_errata())


def test_a_sample_of_the_errata_and_findings_show_in_the_playground_as_stated(newcomer, folder):
    """`python -m benchmarks.site links` follows them all."""
    sample = {
        "build-descriptor-maps", "cast-uint32-signedness", "copy-operand-descriptor", "matmul-output-shape",
        "create-tensor-dimensions", "pool2d-padding", "tile-enforce-range", "dead-step-slice-step-9-4",
    }  # fmt: skip
    links = [link for link in links_of((folder / "defects/index.html").read_text()) if link.anchor in sample]
    assert len(links) == len(sample)
    newcomer.root += "play/"
    without_review(newcomer)
    for link in links:
        follow(newcomer, link)
    with pytest.raises(AssertionError, match="float32"):
        follow(newcomer, replace(next(link for link in links if link.has_call), gives="float32[9]"))


def test_code_has_no_access_to_the_page_or_the_network(visitor, root):
    visitor.call(
        "const tried = (act) => act().then(() => 'open', () => 'closed');\n"
        "console.log(origin, typeof document, typeof parent, await tried(async () => indexedDB.open('x')),"
        f" await tried(() => fetch({json.dumps(root)}, {{mode: 'no-cors'}})));"
    )
    visitor.expect_in(".log", "null undefined undefined closed closed")
    visitor.complaints[:] = [said for said in visitor.complaints if "Content Security Policy" not in said]


def test_markup_in_a_label_or_a_step_stays_text(visitor):
    visitor.call(FIVE + f"console.log('{MARKUP}'); builder.slice(x, [9], [1], {{label: '{MARKUP}'}});")
    visitor.expect_in(".failure", f"[{MARKUP}]")
    visitor.expect_in(".log", MARKUP)
    visitor.edit("is less than 1", "is " + MARKUP.replace("<", "&lt;") + MARKUP)
    visitor.expect_in("#source .remark.problem", "cannot read")
    visitor.expect_in(".failure", "Stuck")
    visitor.click("Trace", "tab")
    visitor.expect_in(".step", MARKUP)
    expect(visitor.page.locator("main img[src=x]")).to_have_count(0)
    expect(visitor.page.locator("main b", has_text="bold")).to_have_count(0)


def test_the_trace_marks_the_step_that_throws_and_steps_by_keyboard(visitor):
    visitor.call(FIVE + "builder.slice(x, [3], [4]);")
    visitor.expect_in(".failure", "step 9.7")
    visitor.expect_in("#call .line-failed", "builder.slice")
    visitor.page.get_by_role("tab", name="Result").press("ArrowRight")
    visitor.expect_in("#source .line-failed", "|starts|[|index|] + |inputSliceSize|")
    visitor.expect_in(".step", "7 > 5 is true")
    slider = visitor.page.get_by_role("slider")
    slider.press("ArrowLeft")
    visitor.expect_in(".step", "slice 9.6")
    visitor.expect_in("#python .line-traced", "if starts[index] > input_size")
    visitor.expect_in(".variables div", "inputSliceSize4")
    slider.press("Home")
    visitor.page.get_by_role("button", name="Next").press("Enter")
    visitor.expect_in(".step", "slice 2")


def test_steps_and_python_light_each_other_up(visitor):
    visitor.select("Let |inputSize| be")
    visitor.expect_in("#python .line-pointed", "input_size = input_shape[index]")
    visitor.page.locator("#python .cm-line", has_text="output_shape = List()").click()
    visitor.expect_in("#source .line-pointed", "Let |outputShape| be")


def test_an_edit_of_the_idl_takes_effect_and_a_broken_one_shows_in_place(visitor):
    visitor.edit("long> strides;", "long> strides strides;")
    expect(visitor.page.locator("#source .line-problem")).to_contain_text("strides strides")
    visitor.edit("strides strides;", "strides; required long more;")
    visitor.expect_in(".failure", "more")


def test_a_pasted_operator_gets_an_example_and_a_check(visitor):
    visitor.click("New operator")
    visitor.expect_in("#call", "builder.spaceToDepth(")
    visitor.write("Spec source", PROPOSAL.read_text("utf-8").replace("paceToDepth", "queezeBlocks"))
    visitor.expect_in("#call", "builder.squeezeBlocks(")
    visitor.expect_in("#result", "kernel")
    visitor.expect_in("#review .change", "squeezeBlocks is new")


def test_a_runaway_can_be_stopped(visitor):
    visitor.call("for (;;);")
    visitor.page.locator(".status").get_by_role("button", name="Stop").click()
    visitor.expect_in("#result", "Stopped")
    visitor.call(STRIDED)
    visitor.expect_output("int32 [3]")


def test_an_error_that_nothing_awaits_is_shown(visitor):
    visitor.call("async function main() { await 0; buidler.neg(); } main();")
    visitor.expect_in("#result", "buidler is not defined")
    visitor.call("setTimeout(() => later(), 50);")
    visitor.expect_in("#result", "later is not defined")


def test_what_is_read_into_a_buffer_is_shown_with_its_true_digits(visitor):
    visitor.call("""const context = await navigator.ml.createContext();
const tensor = await context.createTensor({dataType: "float32", shape: [2], readable: true, writable: true});
context.writeTensor(tensor, new Float32Array([16777215, 1.0000001]));
await context.readTensor(tensor, new Float32Array(2));""")
    visitor.expect_output("read 1 float32 [2]")
    assert visitor.page.locator(".tensor.output td").all_inner_texts() == ["16777215", "1.0000001"]


def test_a_helper_and_a_method_have_a_call_too(visitor):
    visitor.pick("bidirectionally broadcast the shapes")
    visitor.expect_in("#python", "def bidirectionally_broadcast_the_shapes")
    visitor.pick("MLContext.dispatch")
    visitor.expect_output("y float32 [2, 2]")
    assert visitor.output_values() == ["1", "4", "9", "16"]


@pytest.mark.parametrize(
    ("story", "scenes"),
    [
        (
            "slice forgets",
            {"The bug": "promise float32 [5]", "Half a fix": "promise float32 [2]", "The fix": "024"},
        ),
        ("tile does not", {"The bug": "promise float32 [2, 2]", "The fix": "121212343434"}),
        ("Which shape", {"As it stands": "12304050060070008000", "Read the other way": "TypeError"}),
        ("transpose keeps", {"As published": "promise float32 [2, 3]", "With the erratum": "142536"}),
    ],
)
def test_each_scene_of_a_story_ends_as_it_says(visitor, story, scenes):
    visitor.click("Stories")
    visitor.click(story)
    for scene, shown in scenes.items():
        visitor.click(scene)
        visitor.expect_in("#result .failure, #result .output", shown)


def test_every_operator_has_an_example_and_every_eighth_gives_the_native_result(visitor):
    examples, runner = operator_examples(open_spec()), Runner(webnn_ref)
    assert examples.keys() == runner.api.operators.keys()
    for operator, case in list(examples.items())[::8]:
        visitor.pick(operator)
        expect(visitor.page.locator(".result")).to_have_attribute("data-operator", operator)
        arrays = list(runner.run(case, output_names(case)).values.values())
        captions = visitor.page.locator(".output figcaption code").all_inner_texts()
        assert captions == [f"{array.dtype} {list(array.shape)}" for array in arrays], operator
        native = np.concatenate([array.ravel() for array in arrays])
        np.testing.assert_array_equal(
            np.float64(visitor.output_values()).astype(native.dtype), native, operator
        )


def test_a_narrow_dark_window_has_no_sideways_scrolling(browser, root):
    phone = Visitor(browser, root, viewport={"width": 360, "height": 740}, color_scheme="dark")
    for path in ("operators/", "operators/conv2d/", "defects/", "play/#v=1&story=tile-shape"):
        phone.go(path)
        phone.page.wait_for_selector("h1")
        assert phone.page.evaluate("document.documentElement.scrollWidth") == 360, path
    assert phone.page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(14, 17, 23)"
    phone.context.close()


def test_another_revision_opens_by_address_and_a_stranger_from_disk_is_refused(visitor, folder, root, shared):
    (folder / "old.bs").write_bytes((shared / "spec/revisions/2025-02-26-658d493.bs").read_bytes())
    visitor.click("Open")
    visitor.page.get_by_label("From disk").set_input_files(folder / "CNAME")
    visitor.expect_in(".notice", "CNAME cannot be opened")
    visitor.click("Open")
    visitor.page.get_by_label("From an address").fill(root + "old.bs")
    visitor.click("Fetch")
    visitor.expect_in("#source header", "old.bs")
    visitor.settle()
    visitor.pick("slice")
    visitor.expect_output("float32 [3, 5]")  # pull request 805: the shape of the input


def test_play_serves_a_spec_on_loopback_until_it_is_interrupted(browser, shared):
    command = [sys.executable, "-m", "webnn_spec", "play", shared / "spec/index.bs", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            visitor = Visitor(browser, server.stdout.readline().strip())
            assert visitor.root.startswith("http://127.0.0.1:")
            visitor.go("#v=1&story=slice-strides")
            visitor.expect_output("float32 [5]")
            visitor.select("Issue(391)")  # only the real source has it
            visitor.context.close()
        finally:
            server.send_signal(signal.SIGINT)
    assert (server.returncode, visitor.complaints) == (0, [])
