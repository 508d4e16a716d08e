"""One started page for each module of browser tests. No test may log an error or make an outside request."""

from itertools import count

import pytest

from tests.review.playground.driving import Visitor, chromium, served
from webnn_generator.specs import open_spec
from webnn_spec.engine.reference import compile_spec
from webnn_spec.playground.assets import asset_folders
from webnn_spec.playground.builder import write_playground
from webnn_spec.playground.examples import example_case

OPERATORS = ("add", "clamp", "conv2d", "matmul", "slice", "softmax", "split", "tile", "transpose")
WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
_visits = count()


@pytest.fixture(scope="session")
def playground(tmp_path_factory):
    """The page finds the examples of the other operators itself."""
    folder, spec = tmp_path_factory.mktemp("playground"), open_spec()
    reference = compile_spec(spec, instrumented=True)
    examples = {name: example_case(reference, name) for name in OPERATORS}
    write_playground(folder, asset_folders(), spec, examples)
    return folder


@pytest.fixture(scope="module")
def regular(playground):
    with served(playground) as root, chromium() as browser:
        yield Visitor(browser, root)


@pytest.fixture
def visitor(regular, request):
    regular.page.set_viewport_size(getattr(request, "param", WIDE))
    regular.go(f"#v=1&visit={next(_visits)}")
    regular.click("Result", "tab")
    regular.click("Review", "tab")
    regular.expect_shown("slice")
    regular.settle()
    regular.complaints.clear()
    yield regular
    assert regular.complaints == []


at_both_widths = pytest.mark.parametrize("visitor", [WIDE, PHONE], ids=["wide", "phone"], indirect=True)
