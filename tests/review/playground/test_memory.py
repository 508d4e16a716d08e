"""A call that uses up the memory. The browser has a small heap, so that the machine does not feel it."""

import time

import pytest

from tests.review.playground.driving import PATIENCE, Visitor, chromium, served

pytestmark = pytest.mark.slow

# Playwright gives up on a page one of whose frames has crashed, so the page goes on by itself.
GO_ON = """async () => {
  const text = (selector) => document.querySelector(selector)?.textContent ?? "";
  const until = async (holds) => { while (!holds()) await new Promise((done) => setTimeout(done, 100)); };
  await until(() => text("[role=status]") === "Failed");
  const seen = [text(".notice p"), text("#result header .waiting") || "no old result"];
  await until(() => !text("#review header .waiting"));
  [...document.querySelectorAll("#call button")].find((button) => button.textContent === "Example").click();
  await until(() => text(".tensor.output figcaption"));
  document.title = `Recovered: ${seen}`;
}"""


def test_the_page_says_so_and_goes_on(playground):
    with served(playground) as root, chromium("--js-flags=--max-old-space-size=256") as browser:
        visitor, targets = Visitor(browser, root), browser.new_browser_cdp_session()
        visitor.go()
        visitor.settle()
        visitor.page.evaluate(f"void ({GO_ON})()")
        visitor.call("const all = []; for (;;) all.push(new Array(2 ** 20).fill(0.5));")
        deadline, titles = time.monotonic() + PATIENCE / 1000, ""
        while "Recovered" not in titles and time.monotonic() < deadline:
            time.sleep(0.5)
            titles = " ".join(target["title"] for target in targets.send("Target.getTargets")["targetInfos"])
    assert "used up its memory.,no old result" in titles
