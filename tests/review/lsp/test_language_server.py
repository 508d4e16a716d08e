"""The server as a process, driven over the protocol and by Neovim."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.language_server import commit, editing
from webnn_spec.lsp.diagnostics import MOST_DIAGNOSTICS

pytestmark = pytest.mark.slow

STEP = "If |stride| is less than 1"
TYPO = "<!-- 😀é --> If |strid| is less than 1"
ROUNDING = " + |outputSizeRoundingExcess|"


@pytest.fixture(scope="module")
def client(pin_source, tmp_path_factory):
    """Its file has CRLF line ends. The base has a defect of its own."""
    path = tmp_path_factory.mktemp("spec") / "index.bs"
    text = pin_source.replace("1. Let |first| be", "1. Let |spare| be 1.\n    1. Let |first| be")
    commit(path, text := text.replace("\n", "\r\n"))
    with editing(path) as client:
        client.text = text
        client.write(text)
        yield client


def position_of(text, words):
    before = text[: text.index(words)]
    return {"line": before.count("\n"), "character": len(before.rpartition("\n")[2].encode("utf-16-le")) // 2}


def test_what_the_git_base_has_is_not_reported(client):
    client.write(client.text)
    assert client.diagnostics() == []


def test_a_typo_is_marked_in_utf16_units_and_its_fix_mends_it(client):
    client.write(text := client.text.replace(STEP, TYPO))
    (found,) = client.diagnostics(final=False)
    assert (found["code"], found["range"]["start"]) == ("undefined-name", position_of(text, "|strid|"))
    fix, *_ = client.ask("codeAction", range=found["range"], context={"diagnostics": [found]})
    ((edit,),) = fix["edit"]["changes"].values()
    client.write(edit["newText"], edit["range"])
    assert client.diagnostics() == []


def test_the_search_follows_the_static_rules(client):
    client.write(client.text.replace(ROUNDING, ""))
    assert "wrong-shape" not in [found["code"] for found in client.diagnostics(final=False)]
    (found,) = [found for found in client.diagnostics() if found["code"] == "wrong-shape"]
    assert "witness: slice(" in found["message"]


def test_a_keystroke_ends_a_search_of_every_operator(client):
    client.write(client.text.replace('  "uint8"\r\n', '  "uint8",\r\n  "int16"\r\n'))
    client.diagnostics(final=False)
    client.ask("documentSymbol")
    client.write(client.text)
    assert client.diagnostics() == []
    assert Path(f"/proc/{client.process.pid}/task/{client.process.pid}/children").read_text().split() == []


@pytest.mark.parametrize(
    "typed",
    ["<!--", "{{", "[=", "|", "<div class=note>", "</details>", "<<<<<<< HEAD", "<script type=idl>", "\0"],
)
def test_half_typed_text_gets_a_short_answer(client, typed):
    client.write(text := client.text.replace(f"        1. {STEP}", f"{typed}\r\n        1. {STEP}"))
    found = client.diagnostics(final=False)
    assert len(found) <= MOST_DIAGNOSTICS + 1
    assert "no-answer" not in [one["code"] for one in found]
    for feature in ("hover", "completion", "definition"):
        client.ask(feature, position=position_of(text, "stride| is less"))


def test_the_outline_has_each_algorithm_in_its_section(client):
    client.write(client.text)
    sections = {section["name"]: section["children"] for section in client.ask("documentSymbol")}
    assert {"MLSliceOptions", "MLGraphBuilder.slice"} <= {child["name"] for child in sections["slice"]}


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_neovim_fixes_a_typo_and_sees_a_wrong_shape_and_a_hover(pin_source, tmp_path):
    commit(tmp_path / "index.bs", pin_source.replace("\n", "\r\n"))
    script = Path(__file__).with_name("edit.lua")
    command = ["nvim", "--clean", "--headless", "-n", "-l", script, sys.executable, STEP, TYPO, ROUNDING]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=True)
    seen = json.loads(done.stdout)
    assert seen["typo"] == [["undefined-name", "|strid|"]]
    assert (seen["fixed_line"].count("😀é --> If |stride| is less"), seen["after_fix"]) == (1, [])
    assert "wrong-shape" in [code for code, _ in seen["shape"]]
    assert "stride is a number" in seen["hover"] and "if stride < 1" in seen["hover"]
