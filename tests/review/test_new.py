"""`webnn-spec new` writes a proposal that is ready to edit."""

import pytest

from tests.bikeshed import Published
from tests.generator.support import proposal
from webnn_spec.check.checker import check
from webnn_spec.check.completeness import undescribed
from webnn_spec.check.static import check_statically
from webnn_spec.cli import main
from webnn_spec.commands.new import proposal_for


def test_the_proposal_has_every_part_and_all_of_it_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["new", "scaleBy"]) == 0
    spec = proposal((tmp_path / "scaleBy.bs").read_text("utf-8"))
    assert [
        one for one in (*check_statically(spec, ["scaleBy"]), *undescribed(spec)) if one.span.in_proposal
    ] == []
    assert [one for one in spec.written.passages if one.span.in_proposal and one.kind == "unread"] == []
    assert [(one.kind, one.functions) for one in spec.written.scripts[-1:]] == [("emulation", ("scaleBy",))]


def test_no_file_is_replaced(tmp_path, capsys):
    (path := tmp_path / "mine.bs").write_text("mine")
    assert main(["new", "scaleBy", "--out", str(path)]) == 2
    assert path.read_text() == "mine" and "exists already" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("space-to-depth", "no method's name"),
        ("../x", "no method's name"),
        ("ScaleBy", "no method's name"),
        ("conv2D", "conv2d already"),
        ("build", "build already"),
        ("operator", "MLOperatorOptions already"),
        ("delete", "reserved"),
    ],
)
def test_a_name_that_cannot_be_used_is_refused(name, cause, tmp_path, capsys):
    assert main(["new", name, "--out", str(tmp_path / "new.bs")]) == 2
    assert cause in capsys.readouterr().err and not any(tmp_path.iterdir())


@pytest.mark.slow
def test_the_proposal_passes_check():
    assert not check(proposal(proposal_for("scaleBy")), workers=1).findings


@pytest.mark.slow
def test_bikeshed_builds_it_by_itself_and_in_the_pin(tmp_path, pin_source):
    text, path = proposal_for("scaleBy"), tmp_path / "index.bs"

    def messages(source):
        path.write_text(source, "utf-8")
        return {message["text"] for message in Published(path).messages}

    assert messages(text) == set()
    in_pin = messages(
        pin_source.replace("### sigmoid ###", text[text.index("### scaleBy") :] + "\n### sigmoid ###")
    )
    assert not in_pin or in_pin <= messages(pin_source)
