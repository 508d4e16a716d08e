"""The site's page "Test this browser", on the locked Chromium."""

import json

import pytest
from playwright.sync_api import sync_playwright

from tests.review.playground.driving import served
from tests.support import run_command, webnn_browser
from webnn_generator.specs import open_spec
from webnn_spec.compare.tabs import FLAG
from webnn_spec.folders import write_folder
from webnn_spec.site.browsers import published_page

# The tab is lost in the first call of sin().
LEAVING = """
    MLGraphBuilder.prototype.sin = () => {
        location.reload();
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


@pytest.mark.slow
def test_a_visitor_runs_the_suite_past_a_crash_and_saves_a_report_that_compare_reads(tmp_path, capsys):
    cases = [
        case("abs"),
        case("sin"),
        case("abs", data_type="int8"),
        case("slice", [0], [1], {"strides": [2]}),
    ]
    write_folder(tmp_path, published_page(open_spec(), cases))
    with served(tmp_path) as root, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=webnn_browser(), args=[FLAG]).new_page()
        page.add_init_script(LEAVING)
        page.goto(f"{root}test/")
        page.get_by_text("Run the suite").click()
        page.get_by_role("button", name="Go on").click()
        with page.expect_download() as download:
            page.get_by_text("Save the report").click()
        download.value.save_as(saved := tmp_path / "report.json")
        assert page.locator("#entries b").all_inner_texts() == ["sin, no-answer", "slice, refuses"]
    report = json.loads(saved.read_text())
    assert [report[key] for key in ("cases", "agree", "unsupported")] == [4, 1, 1]
    status, out, _ = run_command(
        capsys, "compare", "--browser", webnn_browser(), "--cases", saved, "--base", saved
    )
    assert status == 1
    assert "gone: sin: sin(float32[1]) now agrees" in out
    assert "0 new and 1 gone" in out
