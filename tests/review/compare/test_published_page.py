"""The site's page "Test this browser", on the locked Chromium."""

import json
import subprocess
import sys
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.review.playground.driving import PATIENCE, served
from tests.support import webnn_browser
from webnn_generator.specs import open_spec
from webnn_spec.compare.formats import HEADINGS
from webnn_spec.compare.tabs import FLAG
from webnn_spec.folders import write_folder
from webnn_spec.site.browsers import published_page

pytestmark = pytest.mark.slow

# While the flag is set, the case that calls sin() never ends.
HANGING = """
    const { sin, build } = MLGraphBuilder.prototype;
    MLGraphBuilder.prototype.sin = function (x) {
        this.hangs = !localStorage.mended;
        return sin.call(this, x);
    };
    MLGraphBuilder.prototype.build = function (outputs) {
        if (!this.hangs) return build.call(this, outputs);
        setTimeout(() => (document.title = "hanging"), 200);
        return new Promise(() => {});
    };
"""


def case(method, *arguments, data_type="float32"):
    call = {"method": method, "arguments": [{"operand": "x"}, *arguments], "outputs": ["y"]}
    return {
        "name": method,
        "inputs": {"x": {"dataType": data_type, "shape": [1], "data": [2]}},
        "calls": [call],
    }


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    cases = [
        case("slice", [0], [1], {"strides": [2]}),
        case("abs"),
        case("abs", data_type="int8"),
        case("sin"),
    ]
    write_folder(folder, published_page(open_spec(), cases))
    with served(folder) as root, sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=webnn_browser(), args=[FLAG]), f"{root}test/"


@pytest.fixture
def new_tab(site):
    """Opens the page in a profile of the test's own."""
    browser, address = site
    context = browser.new_context()
    context.add_init_script(HANGING)

    def opened():
        page = context.new_page()
        page.goto(address)
        return page

    yield opened
    context.close()


def run_until_it_hangs(page, button):
    page.get_by_role("button", name=button).click()
    expect(page).to_have_title("hanging", timeout=PATIENCE)


def saved_report(page, path):
    with page.expect_download() as download:
        page.get_by_text("Save the report").click()
    download.value.save_as(path)
    return json.loads(path.read_text())


def test_a_case_that_a_reload_interrupts_is_run_again_and_the_result_outlasts_a_reload(new_tab, tmp_path):
    page = new_tab()
    for button in ("Run the suite", "Go on"):
        run_until_it_hangs(page, button)
        page.reload()
        expect(page.get_by_role("status")).to_contain_text("interrupted after 2 of 3 operators")
        expect(page.locator("#entries b")).to_have_text(["slice, refuses"])
    page.evaluate("localStorage.mended = true")
    page.get_by_role("button", name="Go on").click()
    first = saved_report(page, tmp_path / "first.json")
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("4 cases; 2 agree, 1 are unsupported, 1 differ.")
    expect(page.locator("#entries b")).to_have_text(["slice, refuses"])
    assert saved_report(page, tmp_path / "again.json") == first


def test_a_case_that_crashes_twice_has_no_answer_and_compare_reads_the_report(new_tab, tmp_path):
    for button in ("Run the suite", "Go on"):
        page = new_tab()
        run_until_it_hangs(page, button)
        with page.expect_event("crash"), suppress(Error):
            page.goto("chrome://crash")
        page.close()
    page = new_tab()
    page.get_by_role("button", name="Go on").click()
    report = saved_report(page, saved := tmp_path / "report.json")
    assert page.locator("#entries b").all_inner_texts() == ["slice, refuses", "sin, no-answer"]
    assert [report[key] for key in ("cases", "agree", "unsupported")] == [4, 1, 1]
    command = ["compare", "--browser", webnn_browser(), "--cases", saved, "--base", saved]
    done = subprocess.run([sys.executable, "-m", "webnn_spec", *command], capture_output=True, text=True)
    assert done.returncode == 1
    assert "gone: sin: sin(float32[1]) now agrees" in done.stdout
    assert "0 new and 1 gone" in done.stdout


def test_it_has_a_legend_a_link_home_and_the_sites_choice_of_light_or_dark(new_tab):
    page = new_tab()
    expect(page.locator("#legend dt")).to_have_text(["agree", "unsupported", *HEADINGS], use_inner_text=True)
    home = page.get_by_role("link", name="home").evaluate("link => link.href")
    assert page.url == f"{home}test/"
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    assert page.evaluate("JSON.parse(localStorage['/.__palette']).color.scheme") == "slate"
