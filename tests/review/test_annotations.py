"""What a pull request's author and reviewers see on GitHub."""

import json
import re
from pathlib import Path

import pytest

from tests.review.check.samples import SOUND
from tests.review.test_settings import DEAD, WAIVER, commit
from tests.review.test_sources import git
from tests.support import run_command
from webnn_generator.sources import read_source
from webnn_spec.rendering.github import MOST_CHARACTERS, Annotation
from webnn_spec.rendering.head_lines import head_lines

SETTINGS = Path("webnn-spec.toml")


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("GITHUB_SHA", "GITHUB_EVENT_NAME"):
        monkeypatch.delenv(name, raising=False)


def commit_text(text):
    Path("index.bs").write_text(text, "utf-8")
    commit()


def merge(start, main, head):
    """As GitHub checks out a pull request."""
    commit_text(start)
    git("branch", "topic")
    commit_text(main)
    git("checkout", "--quiet", "topic")
    commit_text(head)
    git("checkout", "--quiet", "-")
    git("merge", "--quiet", "--no-edit", "topic")


@pytest.mark.parametrize("spec", ["index.bs", "HEAD:index.bs"])
def test_each_line_of_the_merge_is_found_in_the_head(spec):
    start = [f"{number}\n" for number in range(40)]
    main = ["a\n", "b\n", *start[:5], *start[9:15], "c\n", *start[16:20], "d\n", *start[20:]]
    head = [*start[:30], "new\n", *start[30:]]
    merge(*map("".join, (start, main, head)))
    on_head, merged = head_lines(read_source(spec)), Path("index.bs").read_text().splitlines(keepends=True)
    found = {text: head[on_head(line) - 1] for line, text in enumerate(merged, 1)}
    nearest = {"a\n": "0\n", "b\n": "0\n", "c\n": "15\n", "d\n": "19\n"}
    assert found == {text: text for text in merged} | nearest


@pytest.mark.parametrize(
    ("variables", "shift"), [({}, 0), ({"GITHUB_EVENT_NAME": "push"}, 40), ({"GITHUB_SHA": "0" * 40}, 40)]
)
def test_an_annotation_has_the_heads_line(capsys, monkeypatch, variables, shift):
    Path("head.bs").write_text(DEAD, "utf-8")
    line = json.loads(run_command(capsys, "check", "head.bs", "--static", "--format=json")[1])["findings"][0][
        "line"
    ]
    merge(SOUND, "\n" * 40 + SOUND, DEAD)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    printed = run_command(capsys, "check", "index.bs", "--static", "--format=github")[1]
    assert f"::error file=index.bs,line={line + shift},endLine={line + shift}," in printed


@pytest.mark.parametrize("command", [["check", "--static"], pytest.param(["review"], marks=pytest.mark.slow)])
def test_a_waiver_that_the_change_adds_cannot_be_missed(capsys, command):
    commit_text(SOUND)
    Path("index.bs").write_text(DEAD, "utf-8")
    SETTINGS.write_text(WAIVER.format("dead-step"))
    status, printed, _ = run_command(capsys, *command, "index.bs", "--base=HEAD:index.bs", "--format=github")
    assert status == 0
    assert re.search(r"(?m)^::warning file=index.bs,line=\d+.*title=dead-step.*It is clearer", printed)
    assert "1 waived by this change itself" in printed.splitlines()[-1]
    assert not re.search("adds 0|No new", printed)


def test_a_waiver_of_the_base_is_only_counted(capsys):
    SETTINGS.write_text(WAIVER.format("dead-step"))
    commit_text(SOUND)
    Path("index.bs").write_text(DEAD, "utf-8")
    SETTINGS.write_text(WAIVER.format("dead-step").replace("clearer", "plainer"))
    printed = run_command(capsys, "check", "index.bs", "--static", "--base=HEAD:index.bs")[1]
    assert printed.splitlines()[-1] == "No new findings; 1 waived"


@pytest.mark.parametrize("format_", ["github", "text"])
@pytest.mark.parametrize("trust", ["none", "spec"])
@pytest.mark.parametrize(
    "settings",
    [
        'kernels = "{}"',
        'tolerances."{}" = 1',
        '"{}" = 1',
        'format = "{}"',
        '[[waiver]]\nrule = "{0}"\nplace = "{0}"\nreason = "{0}"',
    ],
)
def test_settings_cannot_command_the_workflow(capsys, settings, trust, format_):
    Path("index.bs").write_text(SOUND, "utf-8")
    SETTINGS.write_text(settings.format(r"a\n::notice::forged\r::notice::forged ##[error]forged"))
    log = "".join(
        run_command(capsys, "check", "index.bs", "--static", f"--trust={trust}", f"--format={format_}")[1:]
    )
    assert "##[" not in log
    assert not any(line.strip().startswith("::notice") for line in log.splitlines())


@pytest.mark.parametrize("text", ["x" * 9000, "%" * 9000, "😀" * 9000, "\x00" * 9000, "a line\n" * 900])
def test_a_long_annotation_keeps_its_start_and_says_that_it_is_cut(text):
    message = str(Annotation("error", f"The cause\n{text}")).removeprefix("::error::")
    assert len(message.encode("utf-16-le")) // 2 <= MOST_CHARACTERS
    assert message.startswith("The cause%0A") and message.endswith("have all of it.")
