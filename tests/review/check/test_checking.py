"""What is new, what is known, and what is searched."""

from dataclasses import asdict, replace

import pytest

from tests.review.check.samples import (
    SOUND,
    THROW,
    WRONG_SHAPE,
    replaced,
    spec_of,
    with_steps,
    without_line,
)
from tests.support import PROPOSAL_KERNELS
from webnn_generator.problems import UnusableInput
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec, pinned_model
from webnn_generator.syntax.printer.document import print_section
from webnn_spec.check import novelty
from webnn_spec.check.checker import check
from webnn_spec.check.identity import identify, quote
from webnn_spec.check.known import read_known
from webnn_spec.check.request import Examination
from webnn_spec.check.scope import changed_operations
from webnn_spec.settings import Waiver

REPEATED = f"If |blockSize| is 0, {THROW} "


def rules(findings):
    return [finding.rule for finding in findings]


def statically(text, **more):
    return check(spec_of(text), families=["static"], **more)


@pytest.fixture
def searched(monkeypatch):
    """The operations of each search, which is not made."""
    requests = []
    monkeypatch.setattr(
        "webnn_spec.check.dynamic.rules.check_dynamically",
        lambda _spec, operations, *_: requests.append(operations) or Examination(),
    )
    return requests


def test_a_cause_that_two_families_see_is_one_finding_with_a_witness():
    text = replaced(*WRONG_SHAPE, replaced("given |blockSize| and |options|", "given |options|"))
    report = check(spec_of(text), kernels=PROPOSAL_KERNELS)
    assert rules(report.findings) == ["wrong-shape", "not-wired"]
    assert all(finding.witness["calls"][0]["method"] == "spaceToDepth" for finding in report.findings)
    assert ([known.erratum for known in report.known], report.notes) == (["output-size"], ())


def test_a_finding_of_the_base_is_not_new_when_it_moves_or_is_reworded():
    base = spec_of(with_steps(REPEATED))
    reworded = with_steps(
        f"If |depth| is 7, {THROW}", f"If |blockSize| is less than 1, and |blockSize| is 0, {THROW}"
    )
    assert statically("\n\n" + reworded, base=base).findings == ()


def test_the_base_is_not_searched_when_it_gets_the_witness_right(monkeypatch):
    monkeypatch.delattr(novelty, "examine")
    report = check(spec_of(replaced(*WRONG_SHAPE)), base=spec_of(SOUND), kernels=PROPOSAL_KERNELS)
    assert rules(report.findings) == ["wrong-shape"]


def test_a_second_finding_like_one_of_the_base_is_new():
    report = statically(with_steps(REPEATED, REPEATED), base=spec_of(with_steps(REPEATED)))
    assert [(finding.rule, finding.step) for finding in report.findings] == [("dead-step", "12")]


@pytest.mark.parametrize(
    "change",
    [WRONG_SHAPE, ("<td>4</td>", "<td>3 to 4</td>"), ('= "nchw"', '= "nhwc"')],
    ids=["step", "table", "IDL"],
)
def test_only_the_operation_that_is_edited_has_changed(change):
    assert changed_operations(spec_of(SOUND), spec_of("\n" + replaced(*change))) == ["spaceToDepth"]


def test_a_later_check_searches_again_only_what_changed_or_was_faulty(searched):
    def again(text, since):
        return check(spec_of(text), since=since, families=["static", "dynamic"])

    again("\n" + SOUND, statically(SOUND))
    assert searched == []
    faulty = without_line("[=operator/output=]")
    read = statically(faulty)
    assert (rules(again(faulty, read).findings), searched) == (["not-wired"], [])
    shown = replace(read, findings=(replace(read.findings[0], witness={"calls": []}),))
    assert (rules(again(faulty, shown).findings), searched) == (["not-wired"], [("spaceToDepth",)])


def test_errata_and_listed_findings_are_known_unless_the_text_is_taken_as_written():
    report = check(open_spec(), only=["gather_nd"], families=["static"])
    assert report.findings == ()
    assert {"gather-nd-type-typo", "gather-nd-builder-argument", None} <= {f.erratum for f in report.known}
    report = check(open_spec(errata=False), only=["gatherND"], families=["static"])
    assert (rules(report.findings), report.known) == (["unparsed", "arity", "dead-step"], ())


def test_an_unknown_operation_is_refused_with_the_nearest_name():
    with pytest.raises(UnusableInput, match="no operation 'conv2'; did you mean conv2d"):
        check(open_spec(), only=["conv2"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("format = 2", "format 2"), ("format = 1\n[[group]]", "'findings' is missing"), ("=", "Invalid")],
)
def test_a_broken_list_of_known_findings_is_refused(text, cause):
    with pytest.raises(UnusableInput, match=cause):
        read_known(text)


@pytest.mark.parametrize("kernel", [lambda x, size, layout: x.shap, lambda x, size, layout: None])
def test_a_bug_in_a_kernel_is_no_defect_of_the_spec(kernel):
    report = check(spec_of(SOUND), kernels={"spaceToDepth": kernel})
    assert report.findings == ()
    assert "did not run: the kernel of spaceToDepth" in report.notes[0]


def test_a_method_without_steps_is_one_finding_in_its_own_file():
    report = check(spec_of(replaced("<details open algorithm>", "<details open class=example>")))
    assert [(f.rule, f.span.in_proposal) for f in report.findings] == [("idl-mismatch", True)]


def test_a_step_that_cannot_be_read_is_not_examined_also_if_the_base_has_it():
    text = with_steps("Frobnicate |depth| gently.")
    report = statically(replaced(*WRONG_SHAPE, text), base=spec_of(text))
    assert report.findings == ()
    assert [(gap.reason, gap.step) for gap in report.not_examined] == [
        ("not-asked", None),
        ("unparsed", "11"),
    ]


@pytest.mark.slow
def test_what_stops_every_graph_comes_first():
    report = check(
        open_spec(errata=False), only=["build", "transpose", "slice"], families=["static", "dynamic"]
    )
    ranked = [(f.rating.severity, f.operations[0]) for f in report.findings]
    assert ranked[0] == ("blocker", "build")
    assert ranked.index(("major", "transpose")) < ranked.index(("editorial", "slice"))


def section_of(operator):
    return print_section(pinned_model(), pinned_model().by_name[f"MLGraphBuilder.{operator}"].section)


def test_a_listed_finding_is_new_if_the_base_had_got_rid_of_it():
    faulty = section_of("gather")
    first, declaration, rest = faulty.partition("Let |dimCount| be")
    base = spec_of(first + declaration + rest.replace(declaration, "Set |dimCount| to"))
    assert rules(statically(faulty, base=base, only=["gather"]).findings) == ["redeclared-name"]


def test_an_erratum_does_not_hide_a_defect_that_comes_back():
    faulty = section_of("pad")
    base = spec_of(replaced('"padding" operation', '"pad" operation', faulty))
    (finding,) = statically(faulty, base=base).findings
    assert (finding.rule, finding.erratum) == ("returned-defect", None)
    assert finding.message == next(e.reason for e in base.errata if e.id == "pad-operator-name")


def test_a_new_step_that_an_erratum_would_correct_is_quoted_as_written(pin_source):
    old = replaced(
        "If |inputs| [=list/size=] is not a [=valid tensor count=]",
        "If |inputs| [=list/is empty=]",
        pin_source,
    )
    base, head = (parse_spec(Source("index.bs", text)) for text in (old, pin_source))
    (finding,) = check(head, base=base, only=["concat"], families=["static"]).findings
    assert (finding.rule, finding.rating.severity) == ("unparsed", "editorial")
    assert (quote(head, finding)[:14], finding.expected[:16]) == ("If inputs size", "If inputs's size")
    stored = Waiver(**asdict(identify(head, finding)) | {"rule": "returned-defect", "reason": "later"})
    assert check(head, base=base, only=["concat"], families=["static"], waivers=[stored]).findings == ()
