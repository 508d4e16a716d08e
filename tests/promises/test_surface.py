"""A program written against a release keeps working."""

import json
from pathlib import Path

import pytest

from tests.promises import surface
from tests.support import PROPOSAL

RELEASES = {
    path.parent.name: json.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).parent.glob("*/surface.json"))
}


def lost(promised, present):
    gone = {name: sorted(set(facts) - set(present.get(name, []))) for name, facts in promised.items()}
    return {name: facts for name, facts in gone.items() if facts or name not in present}


def test_a_loss_would_be_noticed():
    assert lost({"a": ["x", "y"], "b": [], "c": ["z"]}, {"a": ["y", "w"], "c": ["z"]}) == {
        "a": ["x"],
        "b": [],
    }


@pytest.mark.parametrize("release", RELEASES)
def test_names_and_their_arguments_remain(release):
    assert lost(RELEASES[release]["python"], surface.python_names()) == {}


@pytest.mark.parametrize("release", RELEASES)
def test_commands_and_their_flags_remain(release):
    assert lost(RELEASES[release]["flags"], surface.flags()) == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "command"),
    [(release, command) for release in RELEASES for command in RELEASES[release]["json"]],
)
def test_json_keys_remain(release, command):
    assert set(RELEASES[release]["json"][command]) - set(surface.json_keys(command, PROPOSAL.parent)) == set()
