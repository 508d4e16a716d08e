"""Proposals that need more than an operator's steps: dynamic shapes, and values from an emulation."""

import pytest
from playwright.sync_api import expect

from tests.review.playground.test_runs import START
from webnn_spec.commands.new import proposal_for

pytestmark = pytest.mark.slow

# Rows 2 and 3 of the input repeated, where it has 3 rows and where it has 2.
COMPUTED = ["3 Float32Array [4, 5, 0, 1]", "2 Float32Array [0, 1, 2, 3]"]


def test_one_graph_computes_at_several_sizes_and_a_bad_size_is_refused_at_its_step(visitor):
    visitor.click("Stories")
    visitor.click("One graph, several sizes")
    visitor.expect_in(".failure", "TypeError on line 11")
    visitor.expect_in(".failure", "[rows 2 and 3] MLContext.dispatch: MLGraphBuilder.slice, step 7.4")
    expect(visitor.page.locator(".log pre")).to_have_text(COMPUTED)
    expect(
        visitor.page.locator("#source .cm-line", has_text="Let |outputShapes| be").last
    ).to_be_in_viewport()
    visitor.expect_no(".notice")
    visitor.click("Show step 7.4 of slice")
    visitor.expect_in("#source .line-failed", "|starts|[|axis|] + |least|")
    visitor.click("Without it")
    visitor.expect_in(".failure", "dispatch() accepts sizes for which the graph has no result")
    expect(visitor.page.locator(".log pre")).to_have_text(COMPUTED)


def test_an_emulation_gives_the_values_of_an_operator_without_a_kernel(visitor):
    visitor.click("New operator")
    visitor.write("Spec source", proposal_for("scaleBy"))
    visitor.expect_in("#call", "builder.scaleBy(")
    visitor.call(START + "builder.scaleBy(x, {alpha: 2});")
    visitor.expect_output("float16 [3]")
    visitor.expect_in("#result", "The values of scaleBy() come from its emulation")
    assert visitor.output_values()[:2] == ["256", "128.25"]
    visitor.edit("builder.mul(input", "builder.add(input")
    expect(visitor.page.locator(".output td").first).to_have_text("130")
    visitor.expect_no("#review header .waiting")
    visitor.expect_in("#review .clean", "None found")
    visitor.edit("builder.add(input", "builder.ad(input")
    visitor.expect_in("#result", "its emulation throws TypeError")
    visitor.expect_no("#result", "come from its emulation")
