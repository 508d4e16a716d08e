"""The generated pages, before MkDocs has them."""

import tomllib
from functools import cache

import markdown
import pytest
from bs4 import BeautifulSoup

from tests.support import PROPOSAL, ROOT
from webnn_generator.errata.erratum import editorial_errata, listed_errata
from webnn_generator.pin import current_pin
from webnn_generator.ratings import Severity
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec, pinned_model
from webnn_spec.analysis.proof_report import as_json
from webnn_spec.check.checker import check
from webnn_spec.check.known import listed_findings
from webnn_spec.check.report import Report
from webnn_spec.check.scripts import emulations, witnesses
from webnn_spec.commands.new import proposal_for
from webnn_spec.engine import emulated
from webnn_spec.engine.reference import compile_spec
from webnn_spec.playground.examples import call_code, example_case
from webnn_spec.prover.summaries import summary_of
from webnn_spec.rendering.steps import plain
from webnn_spec.site.defects import Defects
from webnn_spec.site.facts import Facts
from webnn_spec.site.manual import finished
from webnn_spec.site.markup import prose
from webnn_spec.site.navigation import fitted
from webnn_spec.site.pages import Results, generated_pages

pytestmark = pytest.mark.slow

MARKUP = "&lt;img src=x onerror=alert(1)&gt; [link](https://example.org) **bold**"
AS_TEXT = "<img src=x onerror=alert(1)> [link](https://example.org) **bold**"
# Each erratum costs a compilation.
ERRATA = (
    "build-",
    "copy-",
    "is-nan-",
    "output-size",
    "pad-",
    "pool2d-output-sizes",
    "split-count-",
    "tensor-",
    "transpose-",
)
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
    spec = spec.with_errata(erratum for erratum in spec.errata if erratum.id.startswith(ERRATA))
    reference = compile_spec(spec, instrumented=True)
    examples = {name: example_case(reference, name) for name in ("transpose", "spaceToDepth", "argMin")}
    summary = summary_of(reference, "pad", with_widths=True)
    results = Results(check(spec, families=["static"]), examples, {}, {"pad": as_json(spec, [summary])})
    pages = generated_pages(Facts(spec), results, has_playground=False)
    return cache(
        lambda path: BeautifulSoup(markdown.markdown(pages[path], extensions=["attr_list"]), "html5lib")
    )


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
    javascript, rust = texts(transpose.select("details:not(.width) pre code"))[-2:]
    assert "export function transposeSteps(" in javascript and "pub fn transpose_steps(" in rust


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


def test_the_defects_start_with_those_that_stop_every_graph(page):
    defects = page("defects.md")
    severities = [Severity(name) for name in texts(defects.select(".defect .severity"))]
    assert severities == sorted(severities, key=list(Severity).index)
    assert len(defects.select(".stops")) == severities.count(Severity.BLOCKER) > 0
    assert texts(defects.select("h3"))[0] == "Building a graph"


def test_a_defect_has_its_text_its_line_and_what_it_gives_should_give_and_gives_in_chromium(page):
    defects, commit = page("defects.md"), current_pin().commit
    entry = defects.find(id="transpose-output-shape")
    assert "- Let output be the result of copying an MLOperand given input." in entry.get_text()
    assert texts(entry.select("dd[class]")) == [
        "float32[2, 3]",
        "float32[3, 2]",
        "Chromium 158 does what the correction says.",
    ]
    assert f"at commit {commit[:7]}" in defects.get_text()
    assert entry.select(f"a[href*='{commit}/index.bs#L']")


@pytest.mark.parametrize("path", ["site/docs/index.md", "site/docs/guides/editor.md"])
def test_the_defects_are_linked_from(path):
    assert "defects.md)" in (ROOT / path).read_text("utf-8")


def test_the_address_of_an_erratum_that_was_merged_still_leads_to_it(page):
    assert page("reference/errata.md").find(id="tile-output-size").find_previous("h2")["id"] == "output-size"


def test_every_operator_has_a_line_of_our_own(page):
    assert (
        tomllib.loads((ROOT / "site/operators.toml").read_text("utf-8")).keys()
        == pinned_model().index.operators.keys()
    )
    assert "convolution" in page("operators/conv2d.md").select_one(".summary").get_text()


def test_an_operator_has_the_errata_of_its_helpers_and_what_chromium_does(page):
    assert "copy-operand-descriptor" in texts(page("operators/split.md").select(".errata a"))
    assert "Strides larger than the padded input" in texts(
        page("operators/conv2d.md").select(".disagreements a")
    )


def test_corrected_cells_deleted_steps_and_the_conditions_of_rows_are_shown(page):
    assert texts(page("operators/is_nan.md").select(".limits td:has(del)")) == [
        "any float32, float16 erratum"
    ]
    assert "output2 if returnSequence is true" in [
        th.get_text(" ", strip=True) for th in page("operators/lstm.md").select(".limits th")
    ]
    (deleted,) = page("operators/max_pool2d.md").select(".text:-soup-contains('deleted by an erratum')")[:1]
    assert deleted.find("del") and not deleted.find_next_sibling().get_text()


def test_readers_see_neither_digests_nor_python_names(page):
    assert texts(page("operators/split.md").select("[id='split-6.1'] del")) == ["(words that cannot be read)"]
    assert "[[inputDescriptors]] of this MLGraph is read" in page("defects.md").get_text()


def test_an_operator_has_its_claims_and_the_widths_of_its_steps(page):
    pad = page("operators/pad.md")
    assert (
        "Proved for ranks and list lengths up to 6, with the errata applied: the steps always give an answer."
        in texts(pad.select(".claims li"))
    )
    widths = texts(pad.select(".steps .width"))
    assert any(text.startswith("fits int64") and "is outside uint32 in pad(" in text for text in widths)


def test_an_example_rests_on_no_choice_of_ours(page):
    values = texts(page("operators/arg_min.md").select(".input td"))
    assert len({float(value) for value in values if value.isdigit()}) == len(values) > 0


def test_a_step_reads_as_it_is_published():
    source = "Let |u| be 2<sup>|n| - 1</sup> - 1 in [[!IEEE-754-2019]], if |x|.{{A/[[B]]}} is `null`."
    assert plain(source) == "Let u be 2^(n - 1) - 1 in [IEEE-754-2019], if x.[[B]] is null."
    assert prose(source) == (
        "Let <var>u</var> be 2<sup><var>n</var> - 1</sup> - 1 in [IEEE-754-2019], "
        "if <var>x</var>.<code>[[B]]</code> is <code>null</code>."
    )


def test_a_table_shows_a_bar_without_its_backslash_and_a_command_keeps_it():
    assert (
        finished(r"<td><code>a\|b</code></td><pre>c\|d</pre>") == r"<td><code>a|b</code></td><pre>c\|d</pre>"
    )


def test_the_python_api_has_both_additions(page):
    assert {"constant(array)", "compute"} <= set(texts(page("reference/python-api.md").select("h3")))


def test_the_navigation_follows_the_pages_that_there_are():
    entries = [{"Home": "index.md"}, {"Gone": ["gone.md"]}, {"Rules": "rules/*"}, {"More": "*"}]
    paths = ["new.md", "rules/b.md", "rules/index.md", "index.md", "picture.png"]
    assert fitted(entries, paths) == [
        {"Home": "index.md"},
        {"Rules": ["rules/index.md", "rules/b.md"]},
        {"More": ["new.md"]},
    ]


def test_an_operator_says_its_shape_and_what_its_proofs_rest_on(page):
    pad = page("operators/pad.md")
    assert "plus its beginningPadding" in pad.select_one(".shape").get_text()
    assert "0 is a scalar" in pad.select_one(".legend").get_text()
    assert {"with the errata applied" in text for text in texts(pad.select(".claims .proved"))} == {True}


def test_an_operator_lists_only_the_errata_that_its_calls_reach():
    spec = open_spec().with_errata(e for e in listed_errata() if e.id.startswith(("cast-uint32", "clamp-")))
    defects = Defects(Facts(spec), Report(spec, ()))
    assert [defect.erratum for defect in defects.of("elu")] == []
    assert "cast-uint32-signedness" in [defect.erratum for defect in defects.of("clamp")]


def test_a_scripts_defect_has_its_correction_and_links_only_to_what_shows_it(shared):
    spec = open_spec(shared / "spec/index.bs").with_errata([])
    report = check(spec, only=["tanh", "instanceNormalization", "scatterElements"], families=["scripts"])
    defects = Defects(Facts(spec), report).all
    assert {defect.patch for defect in defects} == {
        "tanh-emulation", "instance-normalization-emulation", "scatter-elements-examples"
    }  # fmt: skip
    assert any("earlier faults" in defect.why_left for defect in defects if not defect.link)
    by_rule = {defect.finding.rule: [] for defect in defects}
    for defect in (defect for defect in defects if defect.link):
        by_rule[defect.finding.rule].append(call_code(defect.finding.witness))
    assert "new Float32Array([" in by_rule["emulation-differs"][0]
    assert len(by_rule["emulation-throws"]) >= 1
    assert [code.count("new Uint32Array([-") for code in by_rule["example-throws"]] == [1, 1, 1]


def test_each_known_finding_names_its_editorial_erratum_unless_the_editors_must_decide():
    named = {known.erratum for known in listed_findings() if not known.is_for_editors}
    assert named == {erratum.id for erratum in editorial_errata()}
    assert {known.erratum for known in listed_findings() if known.is_for_editors} == {""}


def test_the_table_of_defects_counts_them_as_still_in_the_spec(page):
    defects = page("defects.md")
    assert texts(defects.select(".severities thead th"))[2] == "still in the spec"
    counts = [int(row.select("td")[1].get_text()) for row in defects.select(".severities tbody tr")]
    assert sum(counts) == len(defects.select(".defect"))


def test_a_cause_says_first_if_it_is_build_that_fails(page):
    def first_words(anchor):
        return page("reference/disagreements.md").find(id=anchor).find_next("p").get_text()

    assert first_words("edge-padding").startswith("Every call is accepted, and then build()")
    assert "build()" not in first_words("scalar-updates")


def test_a_helper_with_an_operators_name_has_its_own_link():
    facts = Facts(open_spec())
    assert {facts.entry(one) for one in facts.model.algorithms if one.title == "cast"} == {
        "cast",
        "cast (helper)",
    }


def test_an_emulation_that_never_ends_is_a_defect_and_does_not_stop_the_build(monkeypatch):
    for module in (emulated, emulations, witnesses):
        monkeypatch.setattr(module, "CPU_SECONDS", 0.3)
    endless = proposal_for("scaleBy").replace("return builder.mul(", "for (;;); builder.mul(")
    spec = parse_spec(Source("proposal.bs", endless))
    spec = spec.with_errata(
        erratum for erratum in spec.errata if erratum.id.startswith(("build-", "tensor-"))
    )
    report = check(spec, families=["scripts"])
    example = example_case(compile_spec(spec, instrumented=True), "scaleBy")
    pages = generated_pages(Facts(spec), Results(report, {"scaleBy": example}, {}, {}), has_playground=True)
    (defect,) = BeautifulSoup(pages["defects.md"], "html.parser").select(
        ".defect:-soup-contains('does not end')"
    )
    assert "for (;;);" in defect.select_one(".call").get_text()
    assert "its emulation does not end" in pages["operators/scale_by.md"]
