"""A check reuses what earlier ones have found, and reports just what a fresh one does."""

import pytest

from webnn_generator import cache
from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec
from webnn_spec.check.checker import check
from webnn_spec.check.dynamic import rules
from webnn_spec.check.formats import render
from webnn_spec.check.scripts import rules as scripts

pytestmark = pytest.mark.slow

ONLY = ["tile", "softplus", "tanh", "split", "softmax", "hardSwish", "reduceL2"]


@pytest.fixture
def checked(tmp_path, monkeypatch):
    """Gives a report's JSON, the operators that were searched, and the number of scripts that ran."""
    monkeypatch.setattr(cache, "_folder", lambda: tmp_path)
    searched, ran = [], []
    examine, run_isolated = rules._examine, scripts.run_isolated
    monkeypatch.setattr(rules, "_examine", lambda *given: searched.append(given[-1]) or examine(*given))
    monkeypatch.setattr(scripts, "run_isolated", lambda *given: ran.extend(given[1]) or run_isolated(*given))

    def run(text, *, is_fresh=False):
        searched.clear()
        ran.clear()
        for entry in list(tmp_path.iterdir()) * is_fresh:
            entry.unlink()
        report = render(check(parse_spec(Source("index.bs", text)), only=ONLY), "json")
        return report, set(searched), {job.function for job in ran}

    return run


def edited(text, after, old, new):
    start = text.index(after)
    assert old in text[start:]
    return text[:start] + text[start:].replace(old, new, 1)


def test_moved_lines_change_the_places_and_nothing_runs_again(checked, pin_source):
    assert checked(pin_source)[1] == set(ONLY)
    moved = pin_source.replace("\n# ", "\n\n\n# ")
    report, searched, ran = checked(moved)
    assert "frozen" in report
    assert (searched, ran - {"", "reduceL2", "split"}) == (set(), set())
    assert report == checked(moved, is_fresh=True)[0]


@pytest.mark.parametrize(
    ("after", "old", "new", "rule", "searched", "ran"),
    [
        ("### tile ###", "] * |repetitions|", "] + |repetitions|", "wrong-shape", {"tile"}, set()),
        ("function tanh(", "builder.sub(", "builder.add(", "emulation-differs", set(), {"tanh"}),
        # The emulation of softplus calls log, which is not among the operators to check.
        (
            "<dfn method for=MLGraphBuilder>log(",
            "1. ",
            "1. [=exception/Throw=] a {{TypeError}}.\n    1. ",
            "emulation-throws",
            set(),
            {"softplus"},
        ),
    ],
)
def test_an_edit_is_examined_again(checked, pin_source, after, old, new, rule, searched, ran):
    checked(pin_source)
    text = edited(pin_source, after, old, new)
    report, again, scripts_again = checked(text)
    assert (f'"{rule}"' in report, again, ran <= scripts_again) == (True, searched, True)
    assert report == checked(text, is_fresh=True)[0]
