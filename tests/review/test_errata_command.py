import json
import subprocess

import pytest

from tests.support import PROPOSAL, run_command
from webnn_generator.errata.erratum import editorial_errata, listed_errata, read_erratum
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec
from webnn_spec.patching.pointers import changes_at
from webnn_spec.patching.series import Series

SMALL = """<script type=idl>
interface MLGraphBuilder {
\tundefined first(long a,
\t                long b);
};
dictionary Options { long one; long two; };
</script>
<details open algorithm>
  <summary>The <dfn method for=MLGraphBuilder>first(|a|, |b|)</dfn> method steps are:</summary>
    1. If |a| is 1,
        then:
        1. Set |b| to 2.

            Note: This belongs to the step above.

    1. Set |b| to 2.
    1. Set |b| to 2.
    1. Return |b|.</details>"""
STEP = "1. Set |a| to 9."


def applied(folder, name, data, patch):
    (folder / name).write_bytes(data)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], cwd=folder, input=patch.encode(), check=True)
    return (folder / name).read_bytes()


def errata_patch(spec):
    return Series(spec).as_mailbox("A <a@example.org>")


def erratum_at(spec, line, verb, text, position=0):
    change = changes_at(spec.written, line, in_proposal=False)[position].replace("replace =", f"{verb} =")
    correction = f"text = {json.dumps(text)}" if text else ""
    return read_erratum(f"at-{line}-{verb}", f'format = 1\nreason = "A test."\n{change}\n{correction}')


def test_the_list_has_each_erratum_with_its_place(capsys):
    status, output, _ = run_command(capsys, "errata", "--format", "json")
    entries = json.loads(output)["errata"]
    assert (status, {entry["id"] for entry in entries}) == (0, {erratum.id for erratum in listed_errata()})
    assert [entries[0]["severity"], entries[-1]["severity"]] == ["blocker", "editorial"]
    assert all(entry["changes"][0]["line"] and not entry["stale"] for entry in entries)
    assert "replace MLGraphBuilder.gemm, step" in run_command(capsys, "errata", "--only", "gemm-c-shape")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--patch"], "name it as SPEC"),
        (["--patch", PROPOSAL], "a whole spec"),
        (["--only", "gem-c-shape"], "did you mean gemm-c-shape?"),
        (["--format", "issue"], "needs --only"),
        (["--at", "1"], "holds no step"),
    ],
)
def test_a_wrong_call_gets_one_line(capsys, arguments, cause):
    status, output, errors = run_command(capsys, "errata", *arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors


@pytest.mark.parametrize(
    ("identifier", "said"),
    [
        (
            "transpose-output-shape",
            [
                "# Bugfix: transpose",
                "builder.transpose(",
                "As written:",
                "Corrected:",
                "Chromium",
                "\n- Let output",
            ],
        ),
        ("gather-output-rank", ["#946, #953", "allowed ranks of output", "\n+ N"]),
        ("output-size", ["For the group to decide", "create an MLOperand"]),
        ("gather-counter", ["# Editorial: gather", "MLGraphBuilder.gather, step"]),
        ("split-emulation", ["In the section", "\n+ "]),
    ],
)
def test_an_issue_is_ready_to_file(capsys, identifier, said):
    status, issue, _ = run_command(capsys, "errata", "--only", identifier, "--format", "issue")
    assert (status, [words for words in said if words not in issue]) == (0, [])


def test_a_former_id_still_names_its_correction(pin_source, tmp_path, capsys):
    output = run_command(capsys, "errata", "--only", "tile-output-size", "--format", "json")[1]
    (entry,) = json.loads(output)["errata"]
    assert entry["id"] == "output-size"
    assert [change["place"] for change in entry["changes"]] == ["create an MLOperand"]


@pytest.mark.slow
def test_editorial_words_are_corrected_once_whatever_the_line_breaks(pin_source, tmp_path):
    spec = parse_spec(Source("index.bs", pin_source.replace("\n", "\r\n")), errata=False)
    series = Series(spec, editorial_errata())
    result = applied(tmp_path, "index.bs", spec.source.text.encode(), series.as_mailbox("A <a@example.org>"))
    assert (series.stale, result.count(b"\n")) == ({}, result.count(b"\r\n"))
    assert Series(open_spec(tmp_path, errata=False), editorial_errata()).applied == []


def test_one_erratum_is_a_patch_of_its_own_for_a_windows_file(pin_source, tmp_path, capsys):
    data = ("\ufeff" + pin_source.replace("\n", "\r\n")).encode()
    (tmp_path / "my spec.bs").write_bytes(data)
    arguments = ["errata", tmp_path / "my spec.bs", "--patch", "--only", "transpose-output-shape"]
    result = applied(tmp_path, "my spec.bs", data, run_command(capsys, *arguments)[1])
    assert result.count(b"\n") == result.count(b"\r\n") == data.count(b"\n") + 4
    assert len(set(data.split(b"\n")) - set(result.split(b"\n"))) <= 1


@pytest.mark.slow
def test_an_older_revision_is_patched_with_its_own_table_ids(shared, capsys):
    old = shared / "spec/revisions/2025-05-08-3aa67b3.bs"
    status, patch, errors = run_command(capsys, "errata", old, "--patch")
    assert (status, "#tensor-limits" in patch) == (0, False)
    assert "concat-count-typo is left out" in errors
    assert run_command(capsys, "errata", old, "--patch", "--only", "concat-count-typo")[:2] == (2, "")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("line", [10, 12, 16, 17, 18])
@pytest.mark.parametrize(
    ("verb", "text"),
    [
        ("precede", STEP),
        ("follow", STEP),
        ("delete", ""),
        ("replace", f"1. If |a| is 3, then:\n    {STEP}\n{STEP}"),
    ],
)
def test_each_kind_of_change_is_written_where_it_applies(tmp_path, newline, line, verb, text):
    spec = parse_spec(Source("index.bs", SMALL.replace("\n", newline)))
    spec = spec.with_errata([erratum_at(spec, line, verb, text)])
    result = applied(tmp_path, "index.bs", spec.source.text.encode(), errata_patch(spec)).decode()
    assert parse_spec(Source("index.bs", result)).written == spec.corrected.model != spec.written
    assert result.endswith("</details>")
    assert ("Note:" in result) == (line > 12 or verb in ("precede", "follow"))


def test_an_idl_member_keeps_its_layout_and_its_neighbours(tmp_path):
    spec = parse_spec(Source("index.bs", SMALL))
    errata = [
        erratum_at(spec, 3, "replace", "undefined first(long a, [EnforceRange] long b);"),
        erratum_at(spec, 6, "replace", "long two = 2;", position=1),
    ]
    result = applied(tmp_path, "index.bs", SMALL.encode(), errata_patch(spec.with_errata(errata))).decode()
    assert result == SMALL.replace(" long b", " [EnforceRange] long b").replace("two;", "two = 2;")
