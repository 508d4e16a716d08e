"""Markup is read as Bikeshed reads it, or else the mistake is reported."""

import json
import subprocess

import pytest

from tests.generator.read.mistakes import CLEAN, HARMLESS, HERE, MISTAKES
from tests.generator.support import load, proposal
from tests.support import run_command
from webnn_generator.problems import UnusableInput
from webnn_generator.specs import open_spec

OWN = "MLGraphBuilder.spaceToDepth"
SHARED_MISTAKES = {
    "no-space-after-number": [("markup", 51)],
    "smart-quoted-enum": [("markup", 55), ("markup", 59)],
    "static-operation": [("unsupported", 10)],
    "unclosed-comment": [("markup", 47)],
    "unclosed-paragraph": [("numbering", 54)],
    "wrapped-at-star": [("markup", 59)],
}


def mistakes_of(spec):
    return [(mistake.kind, mistake.span.line) for mistake in spec.written.mistakes]


def include(path, more=""):
    return f"<pre class=include>\npath: {path}\n{more}</pre>\n"


@pytest.fixture(scope="module")
def clean():
    return proposal(CLEAN).written


@pytest.mark.parametrize("way", HARMLESS)
def test_harmless_markup_changes_nothing(clean, way):
    spec = proposal(HARMLESS[way])
    assert (mistakes_of(spec), spec.written == clean) == ([], True)


@pytest.mark.parametrize("way", MISTAKES, ids=lambda way: way[1])
def test_a_mistake_is_reported_on_its_line_and_costs_nothing_else(clean, way):
    spec = proposal(MISTAKES[way].replace(HERE, ""))
    line = MISTAKES[way].partition(HERE)[0].count("\n") + 1
    assert (mistakes_of(spec), spec.written == clean) == ([(way[0], line)], True)


def test_each_shared_file_reads_as_its_writer_meant(shared, clean):
    for path in (path for path in (shared / "markup").glob("*.bs") if path.stem != "more"):
        spec = open_spec(path)
        assert mistakes_of(spec) == SHARED_MISTAKES.get(path.stem, []), path.name
        assert spec.written.algorithms == clean.algorithms, path.name
        assert (spec.written.idl == clean.idl) == (path.stem != "include"), path.name


def test_a_note_takes_a_number():
    numbers = [step.number for step in proposal(HARMLESS["a note as a step"]).written.by_name[OWN].steps]
    assert numbers[3:5] == ["4", "6"]


def test_a_step_can_use_a_constant_and_an_option_a_callback():
    text = CLEAN.replace("MLGraphBuilder {", "MLGraphBuilder { const long LEAST = 0x2;")
    text = text.replace("|blockSize| is 0", "|blockSize| is less than {{MLGraphBuilder/LEAST}}")
    text = text.replace('"nchw";\n};', '"nchw"; MLHook hook; }; callback MLHook = undefined (long a);')
    webnn = load(text)
    builder = webnn.MLGraphBuilder(webnn.ml.create_context())
    x = builder.input("x", data_type="float32", shape=[1, 1, 2, 2])
    assert builder.space_to_depth(x, 2).shape == (1, 4, 1, 1)
    with pytest.raises(webnn.ValidationError):
        builder.space_to_depth(x, 1)


def test_a_mixin_adds_its_members(clean):
    text = CLEAN.replace("partial interface MLGraphBuilder", "MLGraphBuilder includes A; interface mixin A")
    assert proposal(text).written.index.operators == clean.index.operators


def test_included_files_count_at_the_line_that_includes_them(tmp_path, clean, monkeypatch):
    start, end = CLEAN.index("<script"), CLEAN.index("<table")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/outer.bs").write_text(include("idl.bs", "macros:\n  layout: nchw\n"))
    (tmp_path / "parts/idl.bs").write_text(CLEAN[start:end].replace("nchw", "[LAYOUT]"))
    (tmp_path / "index.bs").write_text(text := CLEAN[:start] + include("parts/outer.bs") + CLEAN[end:])
    monkeypatch.chdir(tmp_path)
    subprocess.run("git init -q . && git add .", shell=True, check=True)
    for spec in map(open_spec, (tmp_path, ":index.bs")):
        assert (mistakes_of(spec), spec.written == clean) == ([], True)
        assert spec.written.idl[-1].span.line == 4
        assert spec.written.by_name[OWN].steps[-1].span.line == text[: text.index("</details>")].count("\n")


@pytest.mark.parametrize("path", ["missing.bs", "../outside.bs", "link.bs"])
def test_a_file_that_is_not_in_the_folder_is_not_included(tmp_path, clean, path):
    (folder := tmp_path / "spec").mkdir()
    (tmp_path / "outside.bs").write_text('<script type=idl>enum Outside { "a" };</script>')
    (folder / "link.bs").symlink_to(tmp_path / "outside.bs")
    (folder / "index.bs").write_text(include(path) + CLEAN)
    spec = open_spec(folder)
    assert (mistakes_of(spec), spec.written == clean) == ([("markup", 1)], True)


def test_a_file_that_includes_itself_is_refused(tmp_path):
    (tmp_path / "index.bs").write_text(include("index.bs") + CLEAN)
    with pytest.raises(UnusableInput, match="line 1: more than 200 files"):
        open_spec(tmp_path)


@pytest.mark.slow
def test_the_commands_report_mistakes(tmp_path, capsys):
    text = (
        MISTAKES["idl-error", "a bad default"]
        .replace(HERE, "")
        .replace("    1. If [=this", "    1.If [=this")
    )
    (tmp_path / "index.bs").write_text(text)
    status, output, _ = run_command(capsys, "generate", tmp_path, "--out", tmp_path, "--format=json")
    assert (status, [part["line"] for part in json.loads(output)["unparsed"]]) == (1, [7, 52])
    status, output, _ = run_command(capsys, "check", tmp_path, "--format=json")
    found = {(finding["rule"], finding["line"]) for finding in json.loads(output)["findings"]}
    assert (status, found >= {("unparsed", 7), ("markup", 52)}) == (1, True)
