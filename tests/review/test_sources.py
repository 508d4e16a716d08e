import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import PROPOSAL, run_command
from webnn_generator import sources
from webnn_generator.problems import UnusableInput
from webnn_generator.sources import commit_of, read_source

TEXT = "«ünïcode»\r\n"


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        match self.path.partition("?")[0]:
            case "/a%20b.bs":
                self.answer(200, TEXT.encode())
            case "/proposal.bs":
                self.answer(200, PROPOSAL.read_bytes())
            case "/moved":
                self.answer(302, Location="/a%20b.bs")
            case "/loop":
                self.answer(302, Location="/loop")
            case "/cut":
                self.answer(200, b"half", Content_Length=8)
            case "/announced":
                self.answer(200, Content_Length=10**12)
            case "/large":
                self.answer(200, b"x" * 2**21)
            case "/page":
                self.answer(200, b"\n<!DOCTYPE html><title>index.bs</title>")
            case "/binary":
                self.answer(200, b"\xff\xfe")
            case "/garbage":
                self.wfile.write(b"not\nHTTP\n")
            case "/silent":
                self.server.ended.wait()
            case "/dripping":
                self.wfile.write(b"HTTP/1.0 200 OK\r\nSlow: ")
                while not self.server.ended.wait(0.01):
                    self.wfile.write(b"x")
            case _:
                self.answer(404)

    def log_message(self, *_arguments):
        pass


@pytest.fixture(scope="module")
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        server.ended = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.ended.set()
        server.shutdown()


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *arguments], text=True).strip()


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    git("init", "--quiet")
    (tmp_path / "sub").mkdir()
    for text in ("first", TEXT):
        (tmp_path / "index.bs").write_bytes(text.encode())
        (tmp_path / "sub/index.bs").write_bytes(b"inner")
        git("add", ".")
        git("commit", "--quiet", "--message", "Edit")
    return tmp_path


def refusal(spec):
    with pytest.raises(UnusableInput) as raised:
        read_source(spec)
    assert "\n" not in str(raised.value)
    return str(raised.value)


def test_a_url_is_read_exactly(server):
    source = read_source(f"{server}/a%20b.bs?raw=1")
    assert (source.text, source.file_name) == (TEXT, "a b.bs")
    assert read_source(f"{server}/moved").text == TEXT


def test_a_command_takes_a_url(server, capsys):
    status, output, _ = run_command(capsys, "errata", f"{server}/proposal.bs")
    assert status == 0
    assert output.endswith(" 0 are stale\n")
    line = f"webnn-spec: {server}/absent: the server answers with HTTP status 404\n"
    assert run_command(capsys, "errata", f"{server}/absent") == (2, "", line)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("loop", "HTTP status 302"),
        ("cut", "broke off after 4 bytes"),
        ("announced", "larger than the limit"),
        ("large", "larger than the limit"),
        ("page", "raw .bs file"),
        ("binary", "not UTF-8"),
        ("garbage", "the download failed"),
        ("with space", "the download failed"),
    ],
)
def test_a_failed_download_names_its_cause(server, monkeypatch, path, cause):
    monkeypatch.setattr(sources, "MAX_SOURCE_BYTES", 2**20)
    assert cause in refusal(f"{server}/{path}")


def test_a_download_ends_at_either_time_limit(server, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sources, "DOWNLOAD_SECONDS", 0.2)
        assert "took more than 0.2 s" in refusal(f"{server}/dripping")
    monkeypatch.setattr(sources, "SILENCE_SECONDS", 0.05)
    assert "no answer for 0.05 s" in refusal(f"{server}/silent")


def test_only_web_urls_are_read():
    assert "only http and https" in refusal(PROPOSAL.as_uri())


def test_a_revision_is_read_exactly(repository):
    texts = [read_source(name).text for name in ("HEAD:index.bs", "HEAD~1:index.bs", "HEAD:", "HEAD:sub")]
    assert texts == [TEXT, "first", TEXT, "inner"]


def test_a_file_that_exists_wins(repository):
    (repository / "HEAD:index.bs").write_text("a file")
    assert read_source("HEAD:index.bs").text == "a file"


def test_a_bad_revision_names_its_cause(repository, tmp_path_factory, monkeypatch):
    assert "no such revision" in refusal("nowhere:index.bs")
    assert "has no file other.bs" in refusal("HEAD:other.bs")
    monkeypatch.chdir(tmp_path_factory.mktemp("plain"))
    assert "not a git repository" in refusal("HEAD:index.bs")


def test_a_revision_that_a_clone_lacks_has_a_remedy(repository, tmp_path_factory, monkeypatch):
    git("branch", "base")
    monkeypatch.chdir(tmp_path_factory.mktemp("shallow"))
    git("clone", "--quiet", "--depth=1", "--no-single-branch", repository.as_uri(), ".")
    assert "git fetch --unshallow" in refusal("HEAD~1:index.bs")
    assert "but knows origin/base" in refusal("base:index.bs")


@pytest.mark.parametrize("revision", ["--output=written", "-p", "--help"])
def test_a_revision_is_never_an_option(repository, revision):
    before = sorted(repository.iterdir())
    assert "no such revision" in refusal(f"{revision}:index.bs")
    assert sorted(repository.iterdir()) == before


def test_the_commit_is_known_only_where_the_spec_tells(repository):
    head, parent = git("rev-parse", "HEAD"), git("rev-parse", "HEAD~1")
    known = [commit_of(name) for name in ("HEAD~1:index.bs", ".", f"https://example.invalid/{head}/index.bs")]
    assert known == [parent, head, head]
    (repository / "index.bs").write_text("edited")
    assert [commit_of(name) for name in (".", "sub", "https://example.invalid/main/index.bs")] == [None] * 3


def test_a_spec_from_a_pipe_is_read_once(capsys, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=(PROPOSAL.read_bytes(),), daemon=True).start()
    status, output, _ = run_command(capsys, "diff", pipe, "--only", "spaceToDepth")
    assert (status, "spaceToDepth is new" in output) == (1, True)
