"""The whole series, as an editor would take it: applied with `git am`, built with Bikeshed, and checked."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.bikeshed import Published
from webnn_generator.errata.erratum import editorial_errata, listed_errata
from webnn_generator.specs import open_spec
from webnn_spec.check.checker import check
from webnn_spec.check.identity import identify
from webnn_spec.check.known import listed_findings
from webnn_spec.check.static import check_statically
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

pytestmark = pytest.mark.slow


def git(folder, *arguments, given=None):
    command = ["git", "-c", "user.name=Editor", "-c", "user.email=editor@example.org", *arguments]
    return subprocess.run(command, cwd=folder, input=given, check=True, capture_output=True).stdout.decode()


@pytest.fixture(scope="module")
def patched(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spec")
    shutil.copyfile(shared / "spec/index.bs", folder / "index.bs")
    for command in (["init"], ["add", "."], ["commit", "-m", "The pin"]):
        git(folder, *command)
    command = [sys.executable, "-m", "webnn_spec", "errata", "index.bs", "--patch"]
    printed = subprocess.run(command, cwd=folder, check=True, capture_output=True)
    assert printed.stderr == b""
    git(folder, "am", "--whitespace=error", given=printed.stdout)
    return folder


def test_each_erratum_is_one_commit_that_says_why(patched):
    commits = [text.strip() for text in git(patched, "log", "--reverse", "--format=%B%x00").split("\0")[1:-1]]
    bodies = {commit.partition("\n")[0].partition(": ")[2]: " ".join(commit.split()) for commit in commits}
    errata = (*listed_errata(), *editorial_errata())
    assert sorted(bodies) == sorted(erratum.title for erratum in errata)
    assert all(e.reason[:30].replace("-", "") in bodies[e.title].replace("-", "") for e in errata)
    kinds = [commit.partition(":")[0] for commit in commits]
    assert kinds == ["Bugfix"] * kinds.count("Bugfix") + ["Editorial"] * kinds.count("Editorial")
    assert "See #946, #953." in bodies["gather()'s table leaves out a scalar output"]
    assert "Needs discussion" in bodies["No operator checks the size of its output"]


def test_only_the_words_at_fault_change(patched):
    root = git(patched, "rev-list", "--max-parents=0", "HEAD").strip()
    words = git(patched, "diff", "--word-diff", "--word-diff-regex=[[:alnum:]]+|[^[:space:]]", root)
    assert '[=ConvertToInt=](|x|, 32, "[-signed-]{+unsigned+}").' in words
    added = "\n".join(re.findall(r"(?m)^\+.*", git(patched, "diff", root)))
    assert added.count("checking dimensions") == 2  # for operands, and for tensors
    assert not re.search(r"\]\]\}\} (does not )?\[=map/exist", added)


def test_it_needs_no_erratum_and_passes_every_witness(patched):
    assert open_spec(patched).corrected.applied == ()
    runner = Runner(compile_spec(open_spec(patched, errata=False)).module)
    assert [e.id for e in listed_errata() for witness in e.witnesses if judge(runner, witness)] == []


def test_bikeshed_builds_it_without_a_warning(patched):
    assert Published(patched / "index.bs").messages == []


def test_nothing_known_is_left_but_what_the_editors_must_decide(patched):
    """All of the text is read, and a sample is run. `python -m benchmarks.defects SHARED series` runs all."""
    spec = open_spec(patched, errata=False)
    sample = ["batchNormalization", "build", "cast", "clamp", "gather", "softplus", "tile", "transpose"]
    found = [*check_statically(spec), *check(spec, only=sample).findings]
    left = {identify(spec, finding) for finding in found}
    assert left and left <= {known.identity for known in listed_findings() if known.is_for_editors}


@pytest.mark.parametrize(
    ("autocrlf", "applying"),
    [("true", "am"), ("true", "am --keep-cr"), ("true", "apply"), ("false", "am --keep-cr")],
)
def test_it_applies_to_a_windows_checkout(pin_source, tmp_path, autocrlf, applying):
    (tmp_path / "index.bs").write_text(pin_source, "utf-8", newline="\r\n")
    for command in (["init"], ["config", "core.autocrlf", autocrlf], ["add", "."], ["commit", "-m", "Pin"]):
        git(tmp_path, *command)
    command = [
        sys.executable,
        "-m",
        "webnn_spec",
        "errata",
        "index.bs",
        "--patch",
        "--only=concat-count-typo",
    ]
    git(tmp_path, *applying.split(), given=subprocess.check_output(command, cwd=tmp_path))
    text = (tmp_path / "index.bs").read_bytes()
    assert text.count(b"\r\n") == text.count(b"\n")
    assert "concat-count-typo" in open_spec(tmp_path).corrected.stale
