"""The manual's Python runs."""

import re

import pytest

from tests.support import ROOT, run_command


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)
    assert found
    return found


@pytest.mark.parametrize("page", ["python.md", "cases.md", "dynamic.md", "proposals.md", "../../README.md"])
def test_the_examples_of_a_page_hold(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec("\n".join(blocks(f"site/docs/{page}", "python")), {})


def test_the_example_cases_pass(tmp_path, capsys):
    for position, block in enumerate(blocks("site/docs/cases.md", "json")):
        (tmp_path / f"{position}.json").write_text(block)
    assert run_command(capsys, "run", tmp_path)[:2] == (0, "3 passed, 0 failed, 0 skipped\n")
