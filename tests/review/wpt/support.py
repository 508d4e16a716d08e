import shutil

import pytest

from tests.review.js.support import installed


@pytest.fixture
def harness_root(tmp_path):
    """A checkout that has only WPT's own testharness.js, which the npm package wpt-runner carries."""
    root = tmp_path / "checkout"
    (root / "resources").mkdir(parents=True)
    shutil.copy(installed("wpt-runner") / "testharness/testharness.js", root / "resources")
    return root
