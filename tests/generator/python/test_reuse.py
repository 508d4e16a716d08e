import pytest

from tests.support import PROPOSAL
from webnn_generator.python.package import emit_package
from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec

pytestmark = pytest.mark.slow


def emitted(source):
    package = emit_package(parse_spec(Source("proposal.bs", source)).core, instrumented=True)
    return package.files, package.sites


def test_reused_modules_are_what_a_cold_run_emits(monkeypatch):
    source = PROPOSAL.read_text("utf-8")
    variants = [
        "\n\n" + source,
        source.replace("<td>4</td>", "<td>3</td>"),
        source.replace("long blockSize", "long n"),
    ]
    first = emitted(source)
    warm = list(map(emitted, variants))
    monkeypatch.setenv("WEBNN_SPEC_NO_CACHE", "1")
    assert warm == list(map(emitted, variants))
    assert [first == other for other in warm] == [True, False, False]  # the core has no lines
