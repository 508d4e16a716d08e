"""The manual's Python runs."""

import re

import pytest

from tests.support import ROOT, run_command


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)
    assert found
    return found


@pytest.mark.parametrize("page", ["python.md", "recipes.md", "proposals.md", "../../README.md"])
def test_the_examples_of_a_page_hold(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec("\n".join(blocks(f"site/docs/{page}", "python")), {})


def test_the_example_case_passes(tmp_path, capsys):
    (tmp_path / "case.json").write_text(*blocks("site/docs/cases.md", "json"))
    assert run_command(capsys, "run", tmp_path)[:2] == (0, "1 passed, 0 failed, 0 skipped\n")
