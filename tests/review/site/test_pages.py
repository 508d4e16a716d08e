"""The generated pages, before MkDocs has them."""

import markdown
import pytest
from bs4 import BeautifulSoup

from tests.support import PROPOSAL
from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec
from webnn_spec.check.checker import check
from webnn_spec.engine.reference import compile_spec
from webnn_spec.playground.examples import example_case
from webnn_spec.site.facts import Facts
from webnn_spec.site.navigation import fitted
from webnn_spec.site.pages import Results, generated_pages

MARKUP = "&lt;img src=x onerror=alert(1)&gt; [link](https://example.org) **bold**"
AS_TEXT = "<img src=x onerror=alert(1)> [link](https://example.org) **bold**"
HELPER = f"""
<details open algorithm>
  <summary>To <dfn>frob &lt;b&gt;it&lt;/b&gt; **bold**</dfn> given |x|, perform the following steps.</summary>
    1. Wibble {MARKUP} with |x|.
</details>
"""


@pytest.fixture(scope="module")
def page():
    """The pages of the pin with the example proposal and a helper whose text has markup."""
    spec = parse_spec(Source("proposal.bs", PROPOSAL.read_text("utf-8") + HELPER))
    reference = compile_spec(spec, instrumented=True)
    examples = {name: example_case(reference, name) for name in ("transpose", "spaceToDepth")}
    pages = generated_pages(
        Facts(spec), Results(check(spec, families=["static"]), examples, {}), has_playground=False
    )
    return lambda path: BeautifulSoup(markdown.markdown(pages[path], extensions=["attr_list"]), "html5lib")


def texts(found):
    return [" ".join(element.get_text().split()) for element in found]


def test_an_operator_has_its_signatures_example_limits_steps_and_errata(page):
    transpose = page("operators/transpose.md")
    idl, python = texts(transpose.select(".pair code"))
    assert "optional MLTransposeOptions options" in idl
    assert "permutation: Sequence[int] | None = None" in python
    assert [texts(row.select("td")) for row in transpose.select(".output tr")] == [
        ["1", "4"],
        ["2", "5"],
        ["3", "6"],
    ]
    assert "same as input" in texts(transpose.select(".limits td"))
    assert texts(transpose.select("#transpose-6 > *")) == ["6", "Return output.", "return output"]
    assert transpose.select_one("#transpose-4a .erratum")["href"].endswith("#transpose-output-shape")
    assert "transpose-output-shape" in texts(transpose.select("li a"))


def test_a_long_message_is_listed_as_one_string(page):
    message = 'raise invalid("any(item not in Between(0, rank(input) - 1) for item in options.permutation)")'
    assert message in page("operators/transpose.md").get_text()


def test_an_operator_that_only_delegates_shows_its_helper(page):
    assert "create an element-wise binary operation" in texts(page("operators/add.md").select("h3"))


def test_a_proposed_operator_has_a_shape_but_no_values(page):
    proposed = page("operators/space_to_depth.md")
    assert proposed.select(".output figcaption") and not proposed.select(".output td")
    assert "kernel" in proposed.get_text()


def test_the_matrix_tells_required_from_allowed(page):
    rows = {
        row.th.get_text(): texts(row.select("td")) for row in page("operators/index.md").select("tbody tr")
    }
    assert len(rows) == 96
    assert rows["abs"][:9] == ["●", "●", "●", "", "○", "", "○", "", "any"]


@pytest.mark.parametrize("path", ["reference/helpers.md", "reference/findings.md"])
def test_markup_in_a_title_or_a_step_stays_text(page, path):
    shown = page(path)
    assert "frob <b>it</b> **bold**" in shown.get_text()
    assert f"Wibble {AS_TEXT}" in shown.get_text()
    assert not shown.select("img, strong, h2 b, a b, a[href*='example.org']")


def test_without_the_playground_nothing_links_to_it(page):
    assert not page("reference/errata.md").select("a[href*='play/']")
    assert page("reference/errata.md").select("details")


def test_the_navigation_follows_the_pages_that_there_are():
    entries = [{"Home": "index.md"}, {"Gone": ["gone.md"]}, {"Rules": "rules/*"}, {"More": "*"}]
    paths = ["new.md", "rules/b.md", "rules/index.md", "index.md", "picture.png"]
    assert fitted(entries, paths) == [
        {"Home": "index.md"},
        {"Rules": ["rules/index.md", "rules/b.md"]},
        {"More": ["new.md"]},
    ]
